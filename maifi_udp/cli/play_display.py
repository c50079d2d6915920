"""What `play` shows: a progress bar and boards on a terminal, and a summary at the end."""

import time
from typing import Self

from rich.console import Console, Group
from rich.live import Live
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn
from rich.text import Text

from maifi_udp.cli.drawing import draw
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.text.wording import counted

_FRAME_SECONDS = 0.08
_LAST_FRAME_SECONDS = 0.6


class PlayDisplay:
    def __init__(self, bot: str, games: int | None) -> None:
        self.played = 0
        self._won = 0
        self._bot = bot
        self._started = time.perf_counter()
        self._console = Console(highlight=False)
        self._progress = Progress(
            bot, BarColumn(), MofNCompleteColumn(), "won {task.fields[won]}", TimeRemainingColumn()
        )
        self._task = self._progress.add_task(bot, total=games, won=0)
        self._live = Live(self._progress, console=self._console, transient=True)

    def __enter__(self) -> Self:
        if self._console.is_terminal:
            self._live.start()
        return self

    def __exit__(self, failure: type[BaseException] | None, *_: object) -> None:
        self._live.stop()
        if self.played:
            seconds = time.perf_counter() - self._started
            print(
                f"{self._bot} won {self._won} of {counted(self.played, 'game')} "
                f"({self._won / self.played:.1%}) in {seconds:.1f} s"
            )
        elif failure is None:
            print("the server has no games left")

    def show(self, info: GameInfo) -> None:
        is_last = info.state != "inprogress"
        if self._console.is_terminal:
            board = Text.from_ansi(draw(info.layout, colour=True), no_wrap=True, overflow="ignore")
            self._live.update(Group(board, self._progress), refresh=True)
            time.sleep(_LAST_FRAME_SECONDS if is_last else _FRAME_SECONDS)
        elif is_last:
            self._console.print(f"game {self.played + 1}: {info.state}")
            print(draw(info.layout, colour=False))

    def count(self, last: GameInfo) -> None:
        self.played += 1
        self._won += last.state == "won"
        self._progress.update(self._task, completed=self.played, won=self._won)
