"""A running tournament: live standings on a terminal, plain lines in a pipe."""

from collections.abc import Mapping, Sequence
from datetime import timedelta
from time import monotonic
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from maifi_udp.cli.tables import new_table
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.store import Store

_SECONDS_BETWEEN_LINES = 5.0
_ROWS_BESIDE_THE_BOTS = 6


class Display:
    def __init__(
        self, console: Console, store: Store, names: Sequence[str], logs: Mapping[str, BotLog]
    ) -> None:
        self.console = console
        self._store = store
        self._bots = [store.bots[name] for name in names]
        self._logs = logs
        self._total = store.games * len(names)
        self._left_at_start = self.games_left()
        self._started = self._last_line_at = monotonic()
        self._last_line_left = self._left_at_start
        self._withdrawn = {stored.id for stored in self._bots if stored.withdrawn_at is not None}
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
        return self._total - sum(self._store.played[stored.id] for stored in self._bots)

    def update(self) -> None:
        self._announce_withdrawals()
        now, left = monotonic(), self.games_left()
        if self.console.is_terminal:
            self._live.update(self._standings(), refresh=True)
        elif now - self._last_line_at >= _SECONDS_BETWEEN_LINES and left != self._last_line_left:
            self._last_line_at, self._last_line_left = now, left
            self.say(self._progress())

    def _announce_withdrawals(self) -> None:
        for stored in self._bots:
            if stored.withdrawn_at is not None and stored.id not in self._withdrawn:
                self._withdrawn.add(stored.id)
                self.say(f"{stored.name} is withdrawn: {stored.cause}")
                log = self._logs[stored.name]
                if tail := log.tail():
                    self.say(
                        "\n".join(
                            [f"  its output ends ({log.path}):", *(f"  | {line}" for line in tail)]
                        )
                    )

    def _progress(self) -> str:
        left = self.games_left()
        line = f"{self._total - left} of {self._total} games played"
        if played := self._left_at_start - left:
            seconds = round((monotonic() - self._started) * left / played)
            line += f", about {timedelta(seconds=seconds)} left"
        return line

    def _standings(self) -> Group:
        played, won = self._store.played, self._store.won
        rates = {stored.id: won[stored.id] / max(played[stored.id], 1) for stored in self._bots}
        ranked = sorted(self._bots, key=lambda stored: -rates[stored.id])
        table = new_table("bot", "games", "wins", "rate")
        for stored in ranked[: max(self.console.height - _ROWS_BESIDE_THE_BOTS, 1)]:
            figures = (str(played[stored.id]), str(won[stored.id]), f"{rates[stored.id]:.1%}")
            table.add_row(Text(stored.name), *figures)
        bar = ProgressBar(self._total, self._total - self.games_left(), width=40)
        return Group(table, bar, Text("\n" + self._progress()))
