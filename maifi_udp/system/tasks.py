import asyncio
from collections.abc import AsyncIterator, Awaitable, Callable, Iterable
from contextlib import asynccontextmanager
from typing import TypeVar

from maifi_udp.system import usable_cores

ItemT = TypeVar("ItemT")


@asynccontextmanager
async def task_group() -> AsyncIterator[asyncio.TaskGroup]:
    """A `TaskGroup` that raises its first error bare, so that it can be caught by its class."""
    try:
        async with asyncio.TaskGroup() as tasks:
            yield tasks
    except BaseExceptionGroup as errors:
        first = errors.exceptions[0]
        raise first from first.__cause__


async def for_each(
    items: Iterable[ItemT], jobs: int | None, work: Callable[[ItemT], Awaitable[None]]
) -> None:
    """So many at a time, or one for each core."""
    turns = asyncio.Semaphore(jobs or usable_cores())

    async def in_turn(item: ItemT) -> None:
        async with turns:
            await work(item)

    async with task_group() as tasks:
        for item in items:
            tasks.create_task(in_turn(item))
