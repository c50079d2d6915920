"""What a runner keeps in a results file: bots, games, withdrawals and stops.

It keeps `sheets` up to date as games arrive, so nothing in a run reads the whole file twice.
"""

import json
import sqlite3
from collections.abc import Iterable, Iterator, Mapping
from contextlib import AbstractContextManager, closing, contextmanager
from pathlib import Path

import msgspec
from msgspec.structs import astuple

from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.entrants import Entrant, LocalBot
from maifi_udp.tournament.model.judging import Judging
from maifi_udp.tournament.model.records import (
    FAULTS,
    NO_LONGER_NEEDED,
    Ending,
    GameRecord,
    KnownFiles,
    LaunchRecord,
    Outcome,
    Withdrawal,
)
from maifi_udp.tournament.model.scoresheet import Scoresheet
from maifi_udp.tournament.model.stages import PlannedStage
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.storage import opening, schema
from maifi_udp.tournament.storage.locks import only_runner
from maifi_udp.tournament.storage.results import Results, StoredBot
from maifi_udp.tournament.storage.writer import Writer, journal_for, wait_for_readers


class Store(Writer):
    def snapshot(self) -> AbstractContextManager[Results]:
        """For any thread to enter. Its sheets may be a little ahead of its records, or behind."""
        sheets = {name: sheet.only(self.stages) for name, sheet in self.sheets.items()}

        @contextmanager
        def read() -> Iterator[Results]:
            with opening.reading(self.path) as connection:
                results = Results(self.path, connection)
                results.sheets = sheets
                yield results

        return read()

    def to_play(self, stored: StoredBot, games: range) -> range:
        """Of these games of one stage, those that are neither forfeit nor past the bot's stop."""
        stop = min(games.stop, self.last_game(stored) + 1)
        if withdrawal := stored.withdrawals.get(self.deck.stage_of(games.start).id):
            stop = min(stop, withdrawal.first_forfeit)
        return range(games.start, max(games.start, stop))

    def missing(self, stored: StoredBot, games: range) -> list[int]:
        """Those of `to_play` that it has yet to play."""
        sheet = self.sheets[stored.name]
        return [game for game in self.to_play(stored, games) if sheet.outcome(game) is None]

    def first_missing(self, stored: StoredBot, games: range) -> int | None:
        wanted = self.to_play(stored, games)
        first = self.sheets[stored.name].first_missing(wanted)
        return first if first in wanted else None

    def add(self, stored: StoredBot, record: GameRecord) -> bool:
        """False if the bot was not to play this game, or has it already."""
        sheet, game = self.sheets[stored.name], record.game
        may_be_unwanted = stored.withdrawals or stored.stopped_at
        if sheet.outcome(game) or (
            may_be_unwanted and not self.to_play(stored, range(game, game + 1))
        ):
            return False
        self._write("INSERT INTO games VALUES (?,?,?,?,?,?,?,?,?,?)", stored.id, *astuple(record))
        sheet.add([(game, record.outcome, record.think_us)], self.deck.stage_of(game).id)
        return True

    def add_launch(self, stored: StoredBot, launch: LaunchRecord) -> None:
        self._write(
            "INSERT INTO launches VALUES (NULL,?,?,?,?,?,?,?,?)", stored.id, *astuple(launch)
        )
        if stored.stopped_at is not None:
            self._cut_launches(stored, stored.stopped_at)

    def enter(
        self, entrant: Entrant, fingerprint: dict[str, str], series: str | None = None
    ) -> None:
        """Add a bot. If the file has one of this name, that loses its games and starts afresh."""
        name, command = entrant.name, entrant.command if isinstance(entrant, LocalBot) else []
        if old := self.bots.get(name):
            self._forget_play(old)
        number = old.id if old else 1 + max((bot.id for bot in self.bots.values()), default=0)
        self._write(
            "REPLACE INTO bots (id, name, command, fingerprint, series) VALUES (?,?,?,?,?)",
            *(number, name, json.dumps(command), json.dumps(fingerprint), series),
        )
        self.bots[name] = StoredBot(number, name, list(command), fingerprint, series=series)
        self.sheets[name] = Scoresheet()

    def remove(self, stored: StoredBot) -> None:
        self._forget_play(stored)
        self._write("DELETE FROM bots WHERE id = ?", stored.id)
        self.sheets.pop(stored.name)
        del self.bots[stored.name]

    def set_files(self, stored: StoredBot, files: KnownFiles) -> None:
        text = json.dumps(msgspec.structs.asdict(files))
        self._write("UPDATE bots SET files = ? WHERE id = ?", text, stored.id)
        stored.files = files

    def add_boards(self, boards: Mapping[int, StoredBoard]) -> None:
        """By game. The ones that the file has already stay as they are."""
        for game, board in boards.items():
            self._write("INSERT OR IGNORE INTO boards VALUES (?,?,?)", game, *board)

    def aim(self, stages: list[PlannedStage], judging: Judging, *, has_other_bots: bool) -> None:
        """Say what the file is to hold. With a new aim, the stop rule starts over."""
        if (stages, judging) == (self.stages, self.judging) and not has_other_bots:
            return
        for name, value in vars(judging).items():
            self._set(name, value)
        if judging.until_decided:
            # It may now decide earlier, and must not drop the games of an earlier aim.
            self.settled = {name: sheet.highest_game for name, sheet in self.sheets.items()}
            self._set("settled", self.settled)
        self.stages, self.judging = stages, judging
        self.games, self.deck = self.blocks[-1][-1], self._new_deck()
        self._set("games", self.games)
        self._set("needs", self._needs())
        for stage in stages if self.has_stages else ():
            settings = json.dumps(stage.terms.as_settings() | {"points": stage.points})
            self._write(
                "INSERT OR REPLACE INTO stages VALUES (?,?,?)", stage.id, stage.name, settings
            )
            for ends in stage.ends:
                self._write("INSERT OR REPLACE INTO stage_games VALUES (?,?,?)", *ends, stage.id)
        for stored in self.bots.values():
            self._update(stored, stopped_at=None)
            self._save_withdrawals(stored)
            self.forfeit_through(stored, self._last_forfeit(stored))

    def withdraw(self, stored: StoredBot, stage: PlannedStage, withdrawal: Withdrawal) -> None:
        """The games are forfeit even if a parallel shard has played them.

        That way the results are those of playing the games in order, whatever `--jobs` is.
        """
        first, earlier = withdrawal.first_forfeit, stored.withdrawals.get(stage.id)
        if (earlier and earlier.first_forfeit <= first) or self._is_past_the_stop(stored, first):
            return
        last = self._last_forfeit(stored)
        stored.withdrawals[stage.id] = withdrawal
        self._save_withdrawals(stored)
        self._drop_games(stored, [(max(start, first), end) for start, end in stage.ends])
        self.forfeit_through(stored, last)

    def withdraw_from_all(self, stored: StoredBot, cause: str) -> None:
        """Forfeit what the bot has yet to play, if anything."""
        for stage in self.stages:
            missing = (self.first_missing(stored, block) for block in stage.blocks)
            if first := next(filter(None, missing), None):
                self.withdraw(stored, stage, Withdrawal(first, cause))

    def forfeit_through(self, stored: StoredBot, last: int) -> None:
        """Store the forfeits of the bot's withdrawals, up to this game."""
        statement = "INSERT INTO games (bot, game, outcome, note, requests) VALUES (?,?,?,?,x'')"
        for stage in (stage for stage in self.stages if stage.id in stored.withdrawals):
            sheet, withdrawal = self.sheets[stored.name], stored.withdrawals[stage.id]
            note = f"withdrawn: {withdrawal.cause}"
            for start, end in stage.ends:
                due = range(max(start, withdrawal.first_forfeit), min(end, last) + 1)
                games = range(sheet.first_missing(due), due.stop)
                with self._writing():
                    self._db.executemany(
                        statement, ((stored.id, n, "forfeit", note) for n in games)
                    )
                sheet.add(((game, Outcome.FORFEIT, 0) for game in games), stage.id)

    def stop(self, stored: StoredBot, last: int) -> None:
        """Make this the bot's last game. How far beyond it a shard had got changes no figure."""
        late = (n for n in self.sheets[stored.name].games_ending(*FAULTS) if n > last)
        if fault := self.record(stored, next(late, 0)):
            self._note_late_fault(stored, f"{fault.outcome} in game {fault.game}: {fault.note}")
        self._update(stored, stopped_at=last)
        if stored.withdrawal and self._is_past_the_stop(stored, stored.withdrawal.first_forfeit):
            self._note_late_fault(stored, stored.withdrawal.cause)
            stored.withdrawals.clear()
            self._save_withdrawals(stored)
        self._drop_games(stored, [(last + 1, self.games)])
        self._cut_launches(stored, last)
        self.forfeit_through(stored, last)

    def set_decisions(self, decisions: Iterable[tuple[str, str, str, int]]) -> None:
        """Each is two bots' names, their verdict, and the game at which it came."""
        self._write("DELETE FROM decisions")
        for a, b, *rest in decisions:
            statement = "INSERT INTO decisions VALUES (NULL,?,?,?,?)"
            self._write(statement, self.bots[a].id, self.bots[b].id, *rest)

    def set_invitation(self, stored: StoredBot, port: int, secret: str) -> None:
        self._update(stored, port=port, secret=secret)

    def note_dealt(self, stored: StoredBot, game: int) -> None:
        self._update(stored, dealt=game)
        self.commit()

    def note_seed_shown(self) -> None:
        self.seed_was_shown = True
        self._set("seed_was_shown", True)
        self.commit()

    def _last_forfeit(self, stored: StoredBot) -> int:
        """The stop rule asks for forfeits as it needs them, since its cap is seldom reached."""
        if self.judging.until_decided and stored.stopped_at is None:
            return self.sheets[stored.name].highest_game
        return self.last_game(stored)

    def _is_past_the_stop(self, stored: StoredBot, first_forfeit: int) -> bool:
        """Whether a withdrawal rests on anything that happened after the bot's last game."""
        if (last := stored.stopped_at) is None:
            return False
        ends_in_a_fault = self.sheets[stored.name].outcome(last) in FAULTS
        return first_forfeit > last + ends_in_a_fault

    def _forget_play(self, stored: StoredBot) -> None:
        self._write("DELETE FROM games WHERE bot = ?", stored.id)
        self._write("DELETE FROM launches WHERE bot = ?", stored.id)
        stored.withdrawals.clear()
        self._save_withdrawals(stored)
        if self.late_faults.pop(stored.name, None):
            self._set("late_faults", self.late_faults)

    def _note_late_fault(self, stored: StoredBot, fault: str) -> None:
        """Its game is dropped, but the bot must not pass for one that has no faults."""
        self.late_faults.setdefault(stored.name, fault)
        self._set("late_faults", self.late_faults)

    def _drop_games(self, stored: StoredBot, ends: list[tuple[int, int]]) -> None:
        statement = "DELETE FROM games WHERE bot = ? AND game BETWEEN ? AND ?"
        if sum(self._write(statement, stored.id, *each) for each in ends):
            self.sheets[stored.name] = self._read_sheet(stored)

    def _save_withdrawals(self, stored: StoredBot) -> None:
        earliest = astuple(stored.withdrawal) if stored.withdrawal else (None, None)
        self._write(
            "UPDATE bots SET withdrawn_at = ?, cause = ? WHERE id = ?", *earliest, stored.id
        )
        if self.has_stages:
            rows = [
                (name, stage, *astuple(withdrawal))
                for name, each in self.bots.items()
                for stage, withdrawal in sorted(each.withdrawals.items())
            ]
            self._set("withdrawals", rows)

    def _needs(self) -> list[str]:
        used = {
            "boards": any(stage.terms.from_files for stage in self.stages),
            "stop_rule": self.judging.until_decided,
            "stages": self.has_stages,
            "limits": self.stages[0].terms.limits is not None,
            "series": any(stored.series for stored in self.bots.values()),
        }
        return [feature for feature in schema.FEATURES if used.get(feature)]

    def _cut_launches(self, stored: StoredBot, last: int) -> None:
        self._write("DELETE FROM launches WHERE bot = ? AND first_game > ?", stored.id, last)
        own = "WHERE bot = ? AND first_game + games >"
        self._write(f"UPDATE launches SET relaunched = 0 {own} ?", stored.id, last)
        self._write(
            f"UPDATE launches SET games = ? - first_game, ending = ?, cause = ? {own} ?",
            *(last + 1, Ending.INTERRUPTED, NO_LONGER_NEEDED, stored.id, last + 1),
        )


@contextmanager
def open_store(path: Path, terms: Terms, games: int, *, seed_was_drawn: bool) -> Iterator[Store]:
    """Be the file's only runner. The other arguments are used if the file is new.

    An older file is migrated in the first transaction, so it changes only if the run starts.
    """
    with only_runner(path), opening.explained(path):
        opening.holds_results(path)
        with closing(sqlite3.connect(path)) as connection:
            wait_for_readers(connection)
            connection.execute("PRAGMA synchronous = FULL")
            if not schema.format_of(connection):
                connection.execute("BEGIN")
                schema.migrate(connection)
                settings = terms.as_settings() | {
                    "games": games,
                    "seed_was_drawn": seed_was_drawn,
                    "seed_was_shown": False,
                }
                rows = [(name, json.dumps(value)) for name, value in settings.items()]
                connection.executemany("INSERT INTO settings VALUES (?, ?)", rows)
                connection.commit()
            opening.check_format(path, schema.format_of(connection))
            with journal_for(path, connection):
                connection.execute("BEGIN IMMEDIATE")
                schema.migrate(connection)
                yield Store(path, connection)
