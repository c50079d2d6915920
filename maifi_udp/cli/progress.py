"""Progress on standard error: a bar on a terminal, and a line now and then in a pipe."""

import sys
from collections.abc import Callable, Iterator
from contextlib import contextmanager
from time import perf_counter

from rich.console import Console
from rich.progress import BarColumn, MofNCompleteColumn, Progress, TimeRemainingColumn

_SECONDS_BETWEEN_FRAMES = 0.1
_SECONDS_BETWEEN_LINES = 5.0


@contextmanager
def progress(what: str, total: int) -> Iterator[Callable[[int], None]]:
    """Yields a function to tell how many are done."""
    console = Console(stderr=True)
    columns = (what, BarColumn(), MofNCompleteColumn(), TimeRemainingColumn())
    bar = Progress(
        *columns, console=console, auto_refresh=False, transient=True, redirect_stdout=False
    )
    task = bar.add_task(what, total=total)
    shown_at = perf_counter()

    def update(done: int) -> None:
        nonlocal shown_at
        pause = _SECONDS_BETWEEN_FRAMES if console.is_terminal else _SECONDS_BETWEEN_LINES
        if perf_counter() - shown_at >= pause:
            shown_at = perf_counter()
            if console.is_terminal:
                bar.update(task, completed=done, refresh=True)
            else:
                print(f"{what}: {done} of {total}", file=sys.stderr)

    if console.is_terminal:
        with bar:
            yield update
    else:
        yield update
