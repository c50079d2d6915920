"""A league's file: a contest file with a `[league]` table, and the places that follow from it."""

import json
from collections.abc import Mapping
from contextlib import suppress
from dataclasses import asdict, dataclass, replace
from datetime import date, datetime, time, timedelta
from functools import cached_property
from hashlib import sha256
from pathlib import Path
from typing import Annotated, Any

from maifi_udp.settings import Key, up_to
from maifi_udp.system import tree
from maifi_udp.system.hashing import file_hash
from maifi_udp.text.files import read_start, read_text
from maifi_udp.text.toml import parse_toml
from maifi_udp.tournament.api.hosting import (
    Schedule,
    kept_beside,
    own_folders,
    provided_files,
    resolve,
)
from maifi_udp.tournament.api.settings import (
    Config,
    Size,
    SubmissionConfig,
    checked_table,
    in_bytes,
    keys_of,
    problems_in,
    read_contest,
)
from maifi_udp.tournament.errors import SettingError

_NOT_IN_A_LEAGUE = {
    "until_decided": "each version plays the same number of games",
    "until_best": "each version plays the same number of games",
    "vary": "each version plays the same stages",
}


@dataclass(frozen=True, kw_only=True)
class LeagueSettings:
    title: Annotated[str, Key("The heading of the pages.")] = "Minesweeper league"
    uploads_per_day: Annotated[int, up_to(10_000), Key("A team's uploads in any 24 hours.")] = 10
    upload_size: Annotated[
        Size,
        Key("The largest upload. Unpacked, it may be ten times that, or 16 MB if that is more."),
    ] = "20MB"
    closes_at: Annotated[
        Any,
        Key(
            "The date or time at which uploads and changes of version end. A time with no zone is "
            "the machine's, and a date alone lasts to its end. Default: never."
        ),
    ] = None


class LeagueConfig:
    """Making it raises `SettingError` for any mistake in the file."""

    def __init__(self, path: Path) -> None:
        self.path = path = path.absolute()
        self.folder = path.with_suffix(".league")
        tournament = read_contest(path, {})
        self.builds = self.folder / "builds"
        self.final_folder = self.folder / "final"
        #: A copy of the final's results, so that a backup of the folder has them.
        self.kept_results = self.final_folder / "results.db"
        #: The final's results file.
        self.results = Path(tournament.db or path.with_suffix(".db"))
        # Some settings are passed over, so that `check` and `tournament` can use the same file.
        self._tournament = replace(
            tournament,
            sandbox=True,
            submissions=None,
            require=[],
            watch=False,
            fresh_boards=False,
            shared_builds=self.builds,
        )
        with problems_in(f"{path.name}: "):
            #: The file as it was read, and what it has outside its `[league]` table.
            self.content = read_start(path)
            self.contest_keys = parse_toml(read_text(path))
            table = self.contest_keys.pop("league", {})
            if not isinstance(table, dict):
                raise SettingError("league must be a table that starts with [league]")
            with problems_in("[league]: "):
                given = checked_table(
                    table, keys_of(LeagueSettings), above=keys_of(Config), header="[league]"
                )
                self.settings = LeagueSettings(**given)
                _moment(self.settings.closes_at)
            for key, why in _NOT_IN_A_LEAGUE.items():
                if getattr(tournament, key):
                    raise SettingError(f"a league has no {key}, since {why}; leave it out")
            if tournament.sandbox is False:
                raise SettingError("a league always uses the sandbox; leave out sandbox = false")
            for bot in tournament.named_bots:
                if bot.config.remote:
                    raise SettingError(f"a league has no remote entrant; take {bot.name!r} out")
            self.schedule: Schedule = resolve(self.final_config({}, None)).schedule

    @property
    def closes_at(self) -> float | None:
        """In seconds since 1970."""
        return _moment(self.settings.closes_at)

    def has_run_out(self, now: float) -> bool:
        return (closes_at := self.closes_at) is not None and now >= closes_at

    def final_report(self, team_id: int) -> Path:
        return self.final_folder / f"{team_id}.html"

    @property
    def reference_bots(self) -> Mapping[str, object]:
        return self._tournament.bots

    @property
    def chosen_seed(self) -> str | None:
        return None if self._tournament.seed is None else self.schedule.stages[0].settings.seed

    @property
    def roster(self) -> Path | None:
        return Path(self._tournament.roster) if self._tournament.roster else None

    @property
    def has_stand_ins(self) -> bool:
        """Whether versions play drawn boards in place of the files, which are for the final."""
        return bool(self.schedule.boards) and not self._tournament.same_boards

    @property
    def upload_bytes(self) -> int:
        return in_bytes(self.settings.upload_size)

    @cached_property
    def rules_key(self) -> str:
        """Two scores can share a table only if they were earned under the same one."""
        return self._key_with(provided_files(self.final_config({}, None), self.results))

    def rules_key_of_1_5(self) -> str:
        """The key of these rules in release 1.5, which counted every file in `provide`."""
        if not self._tournament.provide:
            return self.rules_key
        folder = Path(self._tournament.provide)
        return self._key_with([path.relative_to(folder) for path, _ in tree.walk(folder)])

    def _key_with(self, provided: list[Path]) -> str:
        stages = [
            (stage.name or None, stage.points, stage.games, _as_in_a_key(asdict(stage.settings)))
            for stage in self.schedule.stages
        ]
        defaults = {key: getattr(self._tournament, key) for key in keys_of(SubmissionConfig)}
        folder = Path(self._tournament.provide or "")
        files = [
            (str(name), file_hash(folder / name)) for name in provided if (folder / name).is_file()
        ]
        rules = [stages, self.schedule.boards, defaults, files]
        if self.has_stand_ins:
            rules.append("stand-ins")
        return sha256(json.dumps(rules, sort_keys=True).encode()).hexdigest()

    def version_config(self, name: str, upload: Path | None, jobs: int = 1) -> Config:
        """The tournament of one bot, on a seed drawn for it. A reference bot has no upload."""
        secrets = [self.folder, *kept_beside(self.results), *filter(None, [self.roster])]
        if upload:
            secrets += own_folders(self._tournament)
        return replace(
            self._tournament,
            seed=None,
            roster=None,
            team_column=None,
            baseline=None,
            db=None,
            jobs=jobs,
            accept_changes=upload is None,
            bots={} if upload else {name: self.reference_bots[name]},
            hand_ins={name: upload} if upload else {},
            secrets=secrets,
            has_stand_ins=self.has_stand_ins,
        )

    def final_config(self, uploads: Mapping[str, Path | None], seed: str | None) -> Config:
        """`seed` is the league's own, which counts unless the file chooses one."""
        tournament = self._tournament
        return replace(
            tournament,
            seed=seed if tournament.seed is None else tournament.seed,
            db=self.results,
            accept_changes=tournament.accept_changes is not False,  # As of a reference bot.
            same_boards=True,  # No entry can change once the final has begun.
            hand_ins=uploads,
            secrets=[self.folder],
        )


def _as_in_a_key(settings: dict[str, Any]) -> dict[str, Any]:
    """A later setting counts only if it is used, so that an upgrade keeps a league's table.

    A revision of the rules keeps the mean score, and each version has a seed of its own anyway.
    """
    del settings["revision"]
    for name in ("no_guess", "in_rounds", "min_turn"):
        if not settings[name]:
            del settings[name]
    return settings | {"seed": None}


def _moment(given: object) -> float | None:
    """A time with no zone is this machine's, and a day alone lasts to its end."""
    if isinstance(given, str):
        with suppress(ValueError):
            given = (datetime if ":" in given else date).fromisoformat(given.strip())
    with suppress(ValueError, OverflowError):
        if isinstance(given, datetime):
            return given.timestamp()
        if isinstance(given, date):
            return datetime.combine(given + timedelta(days=1), time()).timestamp()
    if given is not None:
        raise SettingError("closes_at must be a date or a time, such as 2027-03-01T17:00:00+01:00")
    return None
