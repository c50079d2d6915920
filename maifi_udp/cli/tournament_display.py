"""A running tournament: live standings on a terminal, plain lines in a pipe."""

from collections.abc import Iterator, Sequence
from datetime import timedelta
from itertools import islice
from time import monotonic
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from maifi_udp.cli.tables import new_table, print_standings
from maifi_udp.text.wording import counted
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.store import Store

_SECONDS_BETWEEN_LINES = 5.0
_ROWS_BESIDE_THE_BOTS = 6
_INTERVALS_SHOWN = 6


class Display:
    def __init__(
        self, console: Console, store: Store, names: Sequence[str], runner: Runner
    ) -> None:
        self.console = console
        self._store = store
        self._bots = [store.bots[name] for name in names]
        self._logs = runner.logs
        self._duels = runner.stop_rule.duels
        self._played_at_start = self._last_line_played = self._played()
        self._started = self._last_line_at = monotonic()
        self._withdrawn = {
            (stored.id, each.cause) for stored in self._bots for each in stored.withdrawals.values()
        }
        self._live = Live(console=console, auto_refresh=False, transient=True)

    def __enter__(self) -> Self:
        if self.console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._live.stop()

    def say(self, *lines: str) -> None:
        for line in lines:
            self.console.print(line, soft_wrap=True)

    def games_left(self) -> int:
        return sum(map(self._store.games_left, self._bots))

    def update(self) -> None:
        self.announce_withdrawals()
        now, played = monotonic(), self._played()
        if self.console.is_terminal:
            self._live.update(self._standings(), refresh=True)
        elif (
            now - self._last_line_at >= _SECONDS_BETWEEN_LINES and played != self._last_line_played
        ):
            self._last_line_at, self._last_line_played = now, played
            self.say(self._progress(), *self._intervals())

    def show_final(self, standings: Standings) -> None:
        self.say("")
        print_standings(self.console, standings)

    def _played(self) -> int:
        return sum(self._store.sheets[stored.name].games for stored in self._bots)

    def announce_withdrawals(self, log: BotLog | None = None) -> None:
        """Each with the end of this log, or else of the bot's own."""
        for stored in self._bots:
            for stage in self._store.stages:
                withdrawal = stored.withdrawals.get(stage.id)
                if withdrawal and (stored.id, withdrawal.cause) not in self._withdrawn:
                    self._withdrawn.add((stored.id, withdrawal.cause))
                    where = f" from the stage {stage.name!r}" if stage.name and not log else ""
                    self.say(f"{stored.name} is withdrawn{where}: {withdrawal.cause}")
                    self._quote(log or self._logs[stored.name])

    def _quote(self, log: BotLog) -> None:
        if tail := log.tail():
            self.say(f"  its output ends ({log.path}):", *(f"  | {line}" for line in tail))

    def _progress(self) -> str:
        played, left = self._played(), self.games_left()
        if self._duels:
            decided = sum(duel.is_decided for duel in self._duels.values())
            return phrases.progress_until_decided(played, decided, len(self._duels))
        line = f"{played} of {counted(played + left, 'game')} played"
        if new := played - self._played_at_start:
            seconds = round((monotonic() - self._started) * left / new)
            line += f", about {timedelta(seconds=seconds)} left"
        return line

    def _intervals(self) -> Iterator[str]:
        undecided = (item for item in self._duels.items() if not item[1].is_decided)
        for (a, b), duel in islice(undecided, _INTERVALS_SHOWN):
            low, high, _ = phrases.points(duel.interval, self._store.judging.margin)
            yield f"  {a} less {b}: {low} to {high} points as of game {duel.split.games}"

    def _standings(self) -> Group:
        sheets, intervals = self._store.sheets, list(self._intervals())
        ranked = sorted(self._bots, key=lambda stored: -sheets[stored.name].win_rate)
        table = new_table("bot", "games", "wins", "rate")
        for stored in ranked[
            : max(self.console.height - _ROWS_BESIDE_THE_BOTS - len(intervals), 1)
        ]:
            sheet = sheets[stored.name]
            table.add_row(
                Text(stored.name), str(sheet.games), str(sheet.wins), f"{sheet.win_rate:.1%}"
            )
        progress = Text("\n".join(["", self._progress(), *intervals]))
        if self._duels:  # Nobody knows how far there is to go.
            return Group(table, progress)
        played = self._played()
        return Group(table, ProgressBar(played + self.games_left(), played, width=40), progress)
