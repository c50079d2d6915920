"""How a process ended."""

import signal
from typing import NamedTuple

#: A process of ours exits with this once it has printed why, as its last line.
STATUS_WITH_A_CAUSE = 86

_SIGKILL = 9
_FIRST_CRASH_CODE = 0xC0000000  # Of Windows.


class Exit(NamedTuple):
    #: Negative for a signal.
    status: int
    #: Of the process, and of those descendants that it waited for.
    cpu_seconds: float
    #: 0 if it cannot be told.
    peak_bytes: int


def describe_exit(status: int) -> str:
    if status >= _FIRST_CRASH_CODE:
        return f"it crashed with the code 0x{status:X}"
    if status >= 0:
        return f"it exited with status {status}"
    name = "Killed, as when memory runs out" if -status == _SIGKILL else signal.strsignal(-status)
    return f"it was killed by signal {-status} ({name})"
