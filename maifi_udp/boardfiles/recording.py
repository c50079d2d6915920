"""The binary recordings of four Minesweeper programs, whose boards ms-toollib reads."""

import json
import subprocess
import sys
from importlib.util import find_spec
from tempfile import TemporaryDirectory

from maifi_udp.boardfiles.lines import Damaged

NAME = "a recording"
_KINDS = ("avf", "evf", "mvf", "rmv")
_SECONDS = 20
# The library ends its whole process on some damaged files, so it gets one of its own.
_READER = """
import sys, ms_toollib
video = getattr(ms_toollib, sys.argv[1].title() + "Video")(raw_data=list(sys.stdin.buffer.read()))
video.parse()
print(video.board)
"""


def kind_of(suffix: str, data: bytes) -> str | None:
    """Only one of the four has a mark of its own."""
    kind = "rmv" if data.startswith(b"*rmv") else suffix.removeprefix(".")
    return kind if kind in _KINDS else None


def read(kind: str, data: bytes) -> list[str]:
    if find_spec("ms_toollib") is None:
        hint = """in the project's folder, run: pip install ".[recordings]\""""
        raise Damaged(f"reading .{kind} files needs ms-toollib; {hint}")
    command = [sys.executable, "-P", "-c", _READER, kind]
    try:
        with TemporaryDirectory() as folder:  # It leaves a crash.log where it dies.
            done = subprocess.run(
                command, input=data, capture_output=True, timeout=_SECONDS, cwd=folder
            )
        board = json.loads(done.stdout)
    except (subprocess.TimeoutExpired, ValueError):
        board = None
    if not board:
        raise Damaged("ms-toollib finds no board in it; save it again, or export it as RAWVF")
    return ["".join("*" if cell < 0 else "." for cell in row) for row in board]
