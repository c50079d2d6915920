"""Shows a run's events: live standings on a terminal, and plain lines in a pipe."""

from time import perf_counter
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress_bar import ProgressBar
from rich.text import Text

from maifi_udp.tournament.api.terminal import new_table
from maifi_udp.tournament.events import Event, Finished, Progress

_SECONDS_BETWEEN_LINES = 5.0
_ROWS_BESIDE_THE_BOTS = 6


class Display:
    def __init__(self, console: Console) -> None:
        #: The run's closing lines, which belong below the final table.
        self.conclusion = ""
        self._console = console
        self._live = Live(
            console=console, auto_refresh=False, transient=True, redirect_stdout=False
        )
        self._last_line_at = perf_counter()
        self._last_line_played = 0

    def __enter__(self) -> Self:
        return self

    def __exit__(self, *exc_info: object) -> None:
        self._live.stop()

    def show(self, event: Event) -> None:
        if isinstance(event, Finished):
            self.conclusion = event.text
        elif not isinstance(event, Progress):
            self._console.print(event.text, soft_wrap=True)
        elif self._console.is_terminal:
            self._live.start()
            self._live.update(self._standings(event), refresh=True)
        elif (
            perf_counter() - self._last_line_at >= _SECONDS_BETWEEN_LINES
            and event.played != self._last_line_played
        ):
            self._last_line_at = perf_counter()
            self._last_line_played = event.played
            self._console.print(event.text, soft_wrap=True)

    def _standings(self, progress: Progress) -> Group:
        has_points = any(score.points != score.wins for score in progress.scores)
        table = new_table(
            "bot", *(["points", "score"] if has_points else []), "games", "wins", "rate"
        )
        rows = self._console.height - _ROWS_BESIDE_THE_BOTS - progress.text.count("\n")
        for name, games, wins, points, score in progress.scores[: max(rows, 1)]:
            scores = [f"{points:.15g}", f"{score:.3f}"] if has_points else []
            table.add_row(Text(name), *scores, str(games), str(wins), f"{wins / max(games, 1):.1%}")
        bar = [ProgressBar(progress.total, progress.played, width=40)] if progress.total else []
        return Group(table, *bar, Text(f"\n{progress.text}"))
