"""Runs our asynchronous work in a thread of a Dask worker, for as long as it is wanted."""

import asyncio
import threading
from collections.abc import Callable, Coroutine, Iterator
from contextlib import contextmanager, suppress
from typing import Any, ClassVar, TypeVar

from maifi_udp.system import loop
from maifi_udp.tournament.engine.workers.local import LocalWorkers

T = TypeVar("T")

_SECONDS_BETWEEN_LOOKS = 0.2
_SECONDS_IDLE = 5.0


def run_while_wanted(
    work: Callable[[LocalWorkers], Coroutine[Any, Any, T]],
    is_wanted: Callable[[], bool],
    env: dict[str, str] | None = None,
) -> T | None:
    async def supervise(here: LocalWorkers) -> T | None:
        working = asyncio.create_task(work(here))
        while is_wanted() and not working.done():
            await asyncio.wait([working], timeout=_SECONDS_BETWEEN_LOOKS)
        working.cancel()
        with suppress(asyncio.CancelledError):
            result = await working
            return result if is_wanted() else None
        return None

    with _Lane.taken(env) as lane:
        return lane.runner.run(supervise(lane.workers))


class _Lane:
    """A loop and a seat's process, which start slowly, and so wait a while for a next shard."""

    #: Taking a lane out of this list is atomic, so no two threads ever use one.
    idle: ClassVar[list["_Lane"]] = []

    def __init__(self, env: dict[str, str] | None) -> None:
        self.env = env
        self.runner = loop.new_runner()
        self.workers = LocalWorkers(1, env)
        self._timer: threading.Timer | None = None

    @classmethod
    @contextmanager
    def taken(cls, env: dict[str, str] | None) -> Iterator["_Lane"]:
        lane = next((each for each in cls.idle[:] if each.env == env and each._take()), None)
        lane = lane or cls(env)
        try:
            yield lane
        finally:
            lane._timer = threading.Timer(_SECONDS_IDLE, lane._close)
            lane._timer.daemon = True
            cls.idle.append(lane)
            lane._timer.start()

    def _take(self) -> bool:
        try:
            self.idle.remove(self)
        except ValueError:
            return False
        if self._timer:
            self._timer.cancel()
        return True

    def _close(self) -> None:
        if self._take():
            with self.runner:
                self.runner.run(self.workers.__aexit__())
