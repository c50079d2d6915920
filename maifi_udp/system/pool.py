"""Calls a function in other processes, from any program.

`multiprocessing` would either fork, which is unsafe in a program with threads, or import the main
script again, which needs a `__main__` guard. These are fresh interpreters that do neither.
"""

import pickle
import sys
from collections import deque
from collections.abc import Callable, Iterable, Iterator
from concurrent.futures import Future, ThreadPoolExecutor
from contextlib import ExitStack, suppress
from queue import SimpleQueue
from subprocess import PIPE, Popen
from typing import Any, TypeVar

from maifi_udp.system.shell import APART

T = TypeVar("T")
R = TypeVar("R")

_TASKS_AHEAD = 4


def map_in_processes(function: Callable[[T], R], tasks: Iterable[T], jobs: int) -> Iterator[R]:
    """As `map`. It raises what the function does, or `ChildProcessError` if a process dies."""
    idle: SimpleQueue[Any] = SimpleQueue()

    def call(task: T) -> R:
        process = idle.get()
        try:
            process.stdin.write(pickle.dumps((function, task)))
            process.stdin.flush()
            error, result = pickle.load(process.stdout)
        except (OSError, EOFError, pickle.UnpicklingError):
            raise ChildProcessError("a worker process died") from None
        finally:
            idle.put(process)
        if error is not None:
            raise error
        return result  # type: ignore[no-any-return]

    with ExitStack() as stack:
        threads = ThreadPoolExecutor(jobs)
        for _ in range(jobs):
            command = [sys.executable, "-P", "-m", __name__]
            process = Popen(command, stdin=PIPE, stdout=PIPE, **APART)
            stack.callback(process.communicate)
            stack.callback(process.kill)
            idle.put(process)
        stack.callback(threads.shutdown, cancel_futures=True)
        in_flight: deque[Future[R]] = deque()
        for task in tasks:
            in_flight.append(threads.submit(call, task))
            if len(in_flight) > _TASKS_AHEAD * jobs:
                yield in_flight.popleft().result()
        while in_flight:
            yield in_flight.popleft().result()


def _serve() -> None:
    """Until its caller closes the pipes, or dies."""
    with suppress(EOFError, BrokenPipeError), open(1, "wb") as answers:
        while True:
            function, task = pickle.load(sys.stdin.buffer)
            try:
                answer = None, function(task)
            except Exception as error:
                answer = error, None  # type: ignore[assignment]
            pickle.dump(answer, answers)
            answers.flush()


if __name__ == "__main__":
    _serve()
