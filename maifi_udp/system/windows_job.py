"""A job object: Windows kills its processes when the last handle closes, however that comes."""

import ctypes
import sys
from ctypes import wintypes

assert sys.platform == "win32"

_kernel = ctypes.WinDLL("kernel32", use_last_error=True)
_kernel.CreateJobObjectW.restype = _kernel.OpenProcess.restype = wintypes.HANDLE

_ACCOUNTING, _PROCESS_IDS, _LIMITS = 1, 3, 9
_NO_DIALOG_ON_A_CRASH, _KILL_ON_CLOSE = 0x400, 0x2000
_MAY_ASSIGN = 0x101
_MOST_LISTED = 4096
_TICKS_A_SECOND = 1e7


class _Limits(ctypes.Structure):
    """JOBOBJECT_EXTENDED_LIMIT_INFORMATION."""

    _fields_ = (
        ("times", ctypes.c_int64 * 2),
        ("flags", wintypes.DWORD),
        ("working_set", ctypes.c_size_t * 2),
        ("processes", wintypes.DWORD),
        ("affinity", ctypes.c_size_t),
        ("classes", wintypes.DWORD * 2),
        ("io", ctypes.c_uint64 * 6),
        ("memory", ctypes.c_size_t * 4),
    )


class _ProcessIds(ctypes.Structure):
    _fields_ = (
        ("assigned", wintypes.DWORD),
        ("listed", wintypes.DWORD),
        ("ids", ctypes.c_size_t * _MOST_LISTED),
    )


class Job:
    """Its methods raise `OSError`."""

    def __init__(self) -> None:
        self._handle = wintypes.HANDLE(_checked(_kernel.CreateJobObjectW(None, None)))
        limits = _Limits(flags=_KILL_ON_CLOSE | _NO_DIALOG_ON_A_CRASH)
        _checked(
            _kernel.SetInformationJobObject(
                self._handle, _LIMITS, ctypes.byref(limits), ctypes.sizeof(limits)
            )
        )

    def add(self, pid: int) -> None:
        """Whatever it starts from now on belongs to the job too."""
        process = wintypes.HANDLE(_checked(_kernel.OpenProcess(_MAY_ASSIGN, False, pid)))
        try:
            _checked(_kernel.AssignProcessToJobObject(self._handle, process))
        finally:
            _kernel.CloseHandle(process)

    def pids(self) -> list[int]:
        self._query(_PROCESS_IDS, found := _ProcessIds())
        return list(found.ids[: found.listed])

    def cpu_seconds(self) -> float:
        self._query(_ACCOUNTING, found := (ctypes.c_int64 * 6)())
        return float(found[0] + found[1]) / _TICKS_A_SECOND

    def kill(self) -> None:
        _kernel.TerminateJobObject(self._handle, 1)

    def close(self) -> None:
        _kernel.CloseHandle(self._handle)

    def _query(self, kind: int, into: "ctypes.Structure | ctypes.Array[ctypes.c_int64]") -> None:
        """If that fails, it reads as zeros."""
        _kernel.QueryInformationJobObject(
            self._handle, kind, ctypes.byref(into), ctypes.sizeof(into), None
        )


def _checked(result: int | None) -> int:
    if not result:
        raise ctypes.WinError(ctypes.get_last_error())
    return result
