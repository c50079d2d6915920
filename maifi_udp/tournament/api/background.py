"""Runs the engine on a thread of its own, apart from the caller's loop and its signals."""

import asyncio
import threading
from collections.abc import Awaitable, Callable
from concurrent.futures import Future
from contextlib import suppress
from queue import Empty, SimpleQueue
from typing import Generic, TypeVar

from maifi_udp.system import loop
from maifi_udp.tournament.events import Event, Progress

T = TypeVar("T")

_SECONDS_TO_NOTICE_CTRL_C = 0.25


class Background(Generic[T]):
    def __init__(self, work: Callable[[Callable[[Event], None]], Awaitable[T]]) -> None:
        """`work` is given a function by which to send events."""
        self.outcome: Future[T] = Future()
        self._events: SimpleQueue[Event | None] = SimpleQueue()
        self._is_unwanted: Future[None] = Future()
        self._latest: Progress | None = None
        self._thread = threading.Thread(target=self._run, args=[work], name="maifi-tournament")

    def start(self) -> None:
        self._thread.start()

    def next_event(self) -> Event | None:
        """Wait for one. It is None at the end. A slow caller is spared progress that is stale."""
        while True:
            with suppress(Empty):  # On Windows, Ctrl-C does not end a wait.
                event = self._events.get(timeout=_SECONDS_TO_NOTICE_CTRL_C)
                if not isinstance(event, Progress) or self._latest is event:
                    return event

    def cancel(self) -> None:
        """The work ends as soon as it has saved its games, and `outcome` is then done."""
        self._is_unwanted.cancel()

    def wait(self) -> None:
        """A second Ctrl-C must not cut the saving short."""
        while self._thread.ident and not self.outcome.done():
            with suppress(KeyboardInterrupt):
                self.outcome.exception()
        if self._thread.ident:
            self._thread.join()

    def _send(self, event: Event) -> None:
        if isinstance(event, Progress):
            self._latest = event
        self._events.put(event)

    def _run(self, work: Callable[[Callable[[Event], None]], Awaitable[T]]) -> None:
        async def until_unwanted() -> T:
            task = asyncio.ensure_future(work(self._send))
            is_unwanted = asyncio.wrap_future(self._is_unwanted)
            is_unwanted.add_done_callback(lambda _: task.cancel())
            task.add_done_callback(lambda _: is_unwanted.cancel())
            return await task

        try:
            self.outcome.set_result(loop.run(until_unwanted()))
        except BaseException as error:
            self.outcome.set_exception(error)
        finally:
            self._events.put(None)
