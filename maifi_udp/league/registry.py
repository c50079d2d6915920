"""The league's own SQLite file. Each method is one transaction, and is on disk when it returns.

The server, `invite` and `final` may all have it open.

- `facts` has the final's `seed`, `frozen_at` once the final has begun, and the `final` as JSON.
  `chosen_at/ID` is when a team last asked for the version with that id, if after its upload.
  `sha256/PATH` is the checksum of the upload at that path. `file_name/ID` is what a team called a
  version's file, `free/ID` marks one that costs no quota, and `verdict` is the final's, as JSON.
  Release 1.5 kept none of these five.
- `teams` has the SHA-256 of each token, and the numbers of the version that is `active` and of the
  one that is `shown` in the table.
- `versions` has each upload, with its state and its path.
- `scores` has a version's public figures as JSON, under a hash of the `rules`.
"""

import secrets
import sqlite3
from collections.abc import Callable, Collection, Iterator, Sequence
from contextlib import closing, contextmanager
from hashlib import sha256
from pathlib import Path
from typing import Any

import msgspec

from maifi_udp.league.model import Final, LeagueError, PublicScore, State, Team, Verdict, Version
from maifi_udp.league.rules import order_of_choice
from maifi_udp.text.seeds import random_seed

FORMAT = 1
#: A file that a backup has, until a league is opened in it.
MARK_OF_A_BACKUP = "backup.txt"
_APPLICATION_ID = int.from_bytes(b"MAIL")
_SECONDS_TO_WAIT_FOR_OTHERS = 10
_TABLES = (
    "CREATE TABLE facts (name TEXT PRIMARY KEY, value TEXT NOT NULL)",
    """CREATE TABLE teams (
        id INTEGER PRIMARY KEY,
        name TEXT NOT NULL UNIQUE,
        token_hash TEXT UNIQUE,
        is_yardstick INTEGER NOT NULL DEFAULT 0,
        is_removed INTEGER NOT NULL DEFAULT 0,
        active INTEGER,
        shown INTEGER
    )""",
    """CREATE TABLE versions (
        id INTEGER PRIMARY KEY,
        team INTEGER NOT NULL REFERENCES teams,
        number INTEGER NOT NULL,
        uploaded_at REAL NOT NULL,
        state TEXT NOT NULL,
        upload TEXT,
        hash TEXT,
        cause TEXT,
        UNIQUE (team, number)
    )""",
    """CREATE TABLE scores (
        version INTEGER NOT NULL REFERENCES versions,
        rules TEXT NOT NULL,
        scored_at REAL NOT NULL,
        mean REAL NOT NULL,
        score TEXT NOT NULL,
        PRIMARY KEY (version, rules)
    )""",
    f"PRAGMA application_id = {_APPLICATION_ID}",
    f"PRAGMA user_version = {FORMAT}",
)
_TEAMS = "SELECT id, name, is_yardstick, active, shown FROM teams WHERE NOT is_removed"
_IS_SCORED = "EXISTS (SELECT 1 FROM scores WHERE version = versions.id AND rules = :rules)"
_FACT = "(SELECT value FROM facts WHERE facts.name = '{}/' || versions.id)"
_CHOSEN_AT = f"coalesce({_FACT.format('chosen_at')}, uploaded_at)"
_VERSIONS = f"""
    SELECT versions.id, name, number, uploaded_at, state, upload, hash, cause, {_IS_SCORED},
        is_yardstick, {_CHOSEN_AT}, {_FACT.format("file_name")}, {_FACT.format("free")} NOTNULL
    FROM versions JOIN teams ON team = teams.id WHERE NOT is_removed"""
_SCORES = """FROM scores JOIN versions ON version = versions.id JOIN teams ON team = teams.id
    WHERE rules = :rules AND NOT is_removed"""
_OF_ITS_TEAM = "id = (SELECT team FROM versions WHERE id = :id)"


class Registry:
    """The league's database. Any method raises `LeagueError` if the file cannot be used."""

    def __init__(self, folder: Path, rules: str, seed: str | None = None) -> None:
        """Only scores under these `rules` count. A new file gets this seed, or draws one."""
        self._path = folder / "league.db"
        self._rules = rules
        try:
            if not self._path.exists():
                _check_that_it_is_new(self._path)
            folder.mkdir(mode=0o700, exist_ok=True)
            folder.chmod(0o700)  # It may have come from a backup.
            if (folder / MARK_OF_A_BACKUP).exists():
                # A backup has no journal. One that it was copied over would now corrupt it.
                Path(f"{self._path}-journal").unlink(missing_ok=True)
                (folder / MARK_OF_A_BACKUP).unlink()
        except OSError as error:
            raise LeagueError(f"cannot make {folder}: {error.strerror}; mend that") from None
        with self._explained():
            self._db = sqlite3.connect(
                self._path, timeout=_SECONDS_TO_WAIT_FOR_OTHERS, isolation_level=None
            )
        try:
            self._prepare(seed)
        except LeagueError:
            self.close()
            raise

    def close(self) -> None:
        self._db.close()

    @property
    def edition(self) -> tuple[int, int]:
        """A value that changes whenever this process or another changes the league."""
        return self._rows("PRAGMA data_version")[0][0], self._db.total_changes

    @property
    def seed(self) -> str:
        """The seed of the final."""
        return self._fact("seed") or ""

    @property
    def seed_hash(self) -> str:
        return sha256(self.seed.encode()).hexdigest()

    @property
    def verdict(self) -> Verdict | None:
        text = self._fact("verdict")
        return msgspec.json.decode(text, type=Verdict) if text else None

    def note_verdict(self, verdict: Verdict) -> None:
        self._note("verdict", _as_json(verdict))

    def copy_to(self, path: Path) -> None:
        """The copy is of one moment, even while another process writes."""
        with self.snapshot(), closing(sqlite3.connect(path)) as copy:
            self._db.backup(copy)

    def check_that_it_is_whole(self) -> None:
        if self._rows("PRAGMA integrity_check") != [("ok",)]:
            raise LeagueError("league.db is damaged; restore an earlier backup")

    @property
    def is_frozen(self) -> bool:
        return self._fact("frozen_at") is not None

    @property
    def final(self) -> Final | None:
        text = self._fact("final")
        return msgspec.json.decode(text, type=Final) if text else None

    def freeze(self, now: float) -> None:
        self._rows("INSERT OR IGNORE INTO facts VALUES ('frozen_at', :now)", now=now)

    def publish(self, final: Final) -> None:
        """Only the first final is kept."""
        self._rows("INSERT OR IGNORE INTO facts VALUES ('final', :final)", final=_as_json(final))

    def teams(self) -> dict[str, Team]:
        return {row[1]: _as(Team, row) for row in self._rows(f"{_TEAMS} ORDER BY id")}

    def team(self, name: str) -> Team | None:
        rows = self._rows(f"{_TEAMS} AND name = :name", name=name)
        return _as(Team, rows[0]) if rows else None

    def team_ids(self) -> dict[str, int]:
        """By name, even those of removed teams."""
        return dict(self._rows("SELECT name, id FROM teams"))

    def count_uploads(self) -> dict[str, int]:
        """By state."""
        of_teams = "FROM versions JOIN teams ON team = teams.id WHERE NOT is_yardstick"
        return dict(self._rows(f"SELECT state, count(*) {of_teams} GROUP BY state"))

    def removed_teams(self) -> set[str]:
        rows = self._rows("SELECT name FROM teams WHERE is_removed AND NOT is_yardstick")
        return {name for (name,) in rows}

    def team_of(self, token: str) -> Team | None:
        rows = self._rows(f"{_TEAMS} AND token_hash = :hash", hash=_hash(token))
        return _as(Team, rows[0]) if rows else None

    def invite(self, names: Sequence[str]) -> dict[str, str]:
        """A new token for each. Only its hash is kept."""
        tokens = {name: secrets.token_hex(24) for name in names}
        with self.transaction():
            for name, token in tokens.items():
                self._enrol(name, is_reference_bot=False)
                self._rows(
                    "UPDATE teams SET token_hash = :hash WHERE name = :name",
                    hash=_hash(token),
                    name=name,
                )
        return tokens

    def remove(self, names: Sequence[str]) -> None:
        """Their versions stay, in case they are invited again."""
        with self.transaction():
            for name in names:
                statement = "UPDATE teams SET is_removed = 1, token_hash = NULL WHERE name = :name"
                self._rows(statement, name=name)

    def set_reference_bots(self, names: Collection[str], now: float) -> None:
        """Enrol each reference bot as a team with one version and no token."""
        with self.transaction():
            self._rows("UPDATE teams SET is_removed = 1 WHERE is_yardstick")
            for name in names:
                if (team := self._enrol(name, is_reference_bot=True)).active is None:
                    self.accept(self.add_version(team, f"yardstick-{team.id}/-", now), "")

    def versions(self, team: str | None = None) -> list[Version]:
        """Oldest first."""
        return self._versions("name = :team" if team else "1", team=team)

    def waiting(self) -> list[Version]:
        return self._versions("state = :state", state=State.WAITING)

    def active(self) -> list[Version]:
        return self._versions("number = active")

    def uploads(self) -> set[str]:
        """The paths of all uploads, even those of removed teams."""
        return {upload for (upload,) in self._rows("SELECT upload FROM versions") if upload}

    def checksum(self, upload: str) -> str | None:
        return self._fact(f"sha256/{upload}")

    def note_checksum(self, upload: str, checksum: str | None) -> None:
        self._note(f"sha256/{upload}", checksum)

    def retry_false_duplicates(self) -> None:
        """Release 1.5 took a change to a package for no change, and left the old code active."""
        if self.is_frozen:
            return
        with self.transaction():
            for active in self.active():
                latest = max(self.versions(active.team), key=order_of_choice)
                is_a_copy = latest.state is State.DUPLICATE and latest.hash == active.hash
                if is_a_copy and latest.upload and latest.chosen_at > active.chosen_at:
                    self.settle(latest, State.WAITING, None)

    def add_version(
        self, team: Team, upload: str, now: float, file_name: str = "", *, is_free: bool = False
    ) -> Version:
        with self.transaction():
            self._rows(
                """INSERT INTO versions (team, number, uploaded_at, state, upload)
                VALUES (:team, :number, :now, :state, :upload)""",
                team=team.id,
                number=len(self.versions(team.name)) + 1,
                now=now,
                state=State.WAITING,
                upload=upload,
            )
            number = self.versions(team.name)[-1].id
            if file_name:
                self._note(f"file_name/{number}", file_name)
            if is_free:
                self._note(f"free/{number}", "1")
            return self.version(number)

    def version(self, id: int) -> Version:
        """Read a version again. Its team must not have been removed."""
        (version,) = self._versions("versions.id = :id", id=id)
        return version

    def settle(
        self, version: Version, state: State, cause: str | None, hash: str | None = None
    ) -> None:
        self._rows(
            """UPDATE versions SET state = :state, cause = :cause, hash = coalesce(:hash, hash)
            WHERE id = :id""",
            state=state,
            cause=cause,
            hash=hash,
            id=version.id,
        )

    def accept(self, version: Version, hash: str) -> None:
        with self.transaction():
            self.settle(version, State.ACCEPTED, None, hash)
            self._put_forward(self.version(version.id))

    def choose(self, version: Version, at: float) -> None:
        """Record when the team asked for this version.

        If it was not accepted, it is tried again.
        """
        with self.transaction():
            if at > version.chosen_at:
                self._note(f"chosen_at/{version.id}", repr(at))
            if version.state is State.ACCEPTED:
                self._activate_unless_outdated(self.version(version.id))
            else:
                self.settle(version, State.WAITING, None)

    def take_as(self, version: Version, earlier: Version) -> None:
        """The same content is never played twice, or a team could try until it got lucky."""
        with self.transaction():
            version, cause = self.version(version.id), f"it is the same as version {earlier.number}"
            self.settle(version, State.DUPLICATE, cause, earlier.hash)
            if earlier.upload is None:
                self.set_upload(earlier, version.upload)
                self.set_upload(version, None)
            self.choose(earlier, version.chosen_at)
            self._put_forward(self.version(earlier.id))

    def take_back(self, version: Version, cause: str) -> bool:
        """Reject an active version after all, unless its team has nothing to fall back on."""
        with self.transaction():
            others = [each for each in self.versions(version.team) if each.id != version.id]
            kept = sorted((each for each in others if each.upload), key=order_of_choice)
            accepted = [each for each in kept if each.state is State.ACCEPTED]
            untried = [each for each in kept if each.state is State.REPLACED]
            if accepted:
                untried = [each for each in untried if each.chosen_at > accepted[-1].chosen_at]
            if not (accepted or untried):
                return False
            self.settle(version, State.REJECTED, cause)
            self._rows(f"UPDATE teams SET active = NULL WHERE {_OF_ITS_TEAM}", id=version.id)
            for each in untried:
                self.settle(each, State.WAITING, None)
            if accepted:
                self._activate(accepted[-1])
            return True

    def set_upload(self, version: Version, upload: str | None) -> None:
        self._rows(
            "UPDATE versions SET upload = :upload WHERE id = :id", upload=upload, id=version.id
        )

    def record(self, version: Version, score: PublicScore, now: float) -> None:
        with self.transaction():
            self._rows(
                """INSERT INTO scores VALUES (:id, :rules, :now, :mean, :score)
                ON CONFLICT (version, rules) DO UPDATE SET mean = :mean, score = :score""",
                id=version.id,
                now=now,
                mean=score.summary["score"],
                score=_as_json(score),
            )
            self._show_if_scored(version)

    def migrate_scores(self, earlier_key: Callable[[], str]) -> None:
        """Keep the scores that these same rules earned under another key."""
        (count, current) = self._rows("SELECT count(*), total(rules = :rules) FROM scores")[0]
        if count and not current:
            self._rows("UPDATE scores SET rules = :rules WHERE rules = :key", key=earlier_key())

    def shown_scores(self) -> dict[str, PublicScore]:
        return dict(self._scores("name", "number = shown"))

    def scores_of(self, team: str) -> dict[int, PublicScore]:
        """By the number of the version."""
        return dict(self._scores("number", "name = :team", team=team))

    def history(self) -> list[tuple[str, float, float]]:
        """The team, the time and the mean of each score.

        The time is when the version last came to count, and a team's end with the one in the table.
        """
        moment = f"max(scored_at, CAST({_CHOSEN_AT} AS REAL))"
        return self._rows(f"SELECT name, {moment}, mean {_SCORES} ORDER BY number = shown, 2")

    @contextmanager
    def snapshot(self) -> Iterator[None]:
        """Make the calls inside the block read the league as it was at one moment."""
        with self._explained(), self._db:
            self._db.execute("BEGIN")
            self._fact("seed")
            yield

    @contextmanager
    def transaction(self) -> Iterator[None]:
        """Make the calls inside the block succeed or fail together."""
        if self._db.in_transaction:
            yield
            return
        with self._explained(), self._db:
            self._db.execute("BEGIN IMMEDIATE")
            yield

    def _prepare(self, seed: str | None) -> None:
        self._rows("PRAGMA synchronous = EXTRA")
        if not self._rows("SELECT 1 FROM sqlite_master"):
            with self.transaction():
                if not self._rows("SELECT 1 FROM sqlite_master"):  # Another may have been quicker.
                    _check_that_it_is_new(self._path)
                    for statement in _TABLES:
                        self._rows(statement)
                    self._rows(
                        "INSERT INTO facts VALUES ('seed', :seed)", seed=seed or random_seed()
                    )
        if self._rows("PRAGMA application_id") != [(_APPLICATION_ID,)]:
            raise LeagueError(f"{self._path} is not a league's file; move it away")
        if (found := self._rows("PRAGMA user_version")[0][0]) > FORMAT:
            problem = f"{self._path} has the newer format {found}, and this release reads {FORMAT}"
            raise LeagueError(f"{problem}; upgrade maifi-udp")
        if seed not in (None, self.seed):
            raise LeagueError(
                "the hash of another seed has been published; take seed out of the file"
            )

    def _enrol(self, name: str, *, is_reference_bot: bool) -> Team:
        self._rows(
            """INSERT INTO teams (name, is_yardstick) VALUES (:name, :kind)
            ON CONFLICT (name) DO UPDATE SET is_removed = 0""",
            name=name,
            kind=is_reference_bot,
        )
        team: Team = _as(Team, self._rows(f"{_TEAMS} AND name = :name", name=name)[0])
        if team.is_reference_bot != is_reference_bot:
            kind = "a [[bot]]" if team.is_reference_bot else "a team"
            raise LeagueError(f"the name {name!r} belongs to {kind}; give another")
        return team

    def _put_forward(self, accepted: Version) -> None:
        """The uploads that its team made before it need no trial any more."""
        for each in self.versions(accepted.team):
            if each.state is State.WAITING and order_of_choice(each) < order_of_choice(accepted):
                self.settle(each, State.REPLACED, "a newer upload was accepted while it waited")
        self._activate_unless_outdated(accepted)

    def _activate_unless_outdated(self, version: Version) -> None:
        """A team's latest action stands, however long a trial takes."""
        active = self._versions("number = active AND name = :team", team=version.team)
        if all(order_of_choice(each) <= order_of_choice(version) for each in active):
            self._activate(version)

    def _activate(self, version: Version) -> None:
        statement = f"UPDATE teams SET active = :number WHERE {_OF_ITS_TEAM}"
        self._rows(statement, number=version.number, id=version.id)
        self._show_if_scored(version)

    def _show_if_scored(self, version: Version) -> None:
        self._rows(
            f"""UPDATE teams SET shown = active WHERE {_OF_ITS_TEAM} AND active = :number
            AND EXISTS (SELECT 1 FROM scores WHERE version = :id AND rules = :rules)""",
            id=version.id,
            number=version.number,
        )

    def _versions(self, condition: str, **values: object) -> list[Version]:
        rows = self._rows(f"{_VERSIONS} AND {condition} ORDER BY versions.id", **values)
        return [_as(Version, row) for row in rows]

    def _scores(
        self, key: str, condition: str, **values: object
    ) -> Iterator[tuple[Any, PublicScore]]:
        for found, text in self._rows(f"SELECT {key}, score {_SCORES} AND {condition}", **values):
            yield found, msgspec.json.decode(text, type=PublicScore)

    def _note(self, name: str, value: str | None) -> None:
        self._rows("REPLACE INTO facts VALUES (:name, :value)", name=name, value=value)

    def _fact(self, name: str) -> str | None:
        rows = self._rows("SELECT value FROM facts WHERE name = :name", name=name)
        return rows[0][0] if rows else None

    def _rows(self, statement: str, /, **values: object) -> list[Any]:
        with self._explained():
            return self._db.execute(statement, {"rules": self._rules, **values}).fetchall()

    @contextmanager
    def _explained(self) -> Iterator[None]:
        try:
            yield
        except sqlite3.Error as error:
            is_damaged = getattr(error, "sqlite_errorname", "") in (
                "SQLITE_CORRUPT",
                "SQLITE_NOTADB",
            )
            hint = (
                "restore a copy" if is_damaged else "check that its disk has room, and is writable"
            )
            raise LeagueError(f"{self._path}: {error}; {hint}") from None


def _check_that_it_is_new(path: Path) -> None:
    """A league starts afresh only in a folder that holds no upload, and no copy of a league."""
    for found in path.parent.glob("*/*"):
        raise LeagueError(
            f"{path} is missing or empty, but {found.parent} holds files; restore league.db "
            f"from a backup to that very path, or for a new league move {path.parent.name} away"
        )


def _as(kind: Any, row: Sequence[object]) -> Any:
    return msgspec.convert(dict(zip(kind.__struct_fields__, row, strict=True)), kind, strict=False)


def _as_json(value: object) -> str:
    return msgspec.json.encode(value).decode()


def _hash(token: str) -> str:
    """A token is too long to be guessed, so it needs no salt and no slow hash."""
    return sha256(token.encode(errors="replace")).hexdigest()
