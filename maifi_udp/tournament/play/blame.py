"""Tells a failure of the machine from the bot's. The first stops the run, and costs no game."""

import re
from collections.abc import Iterable
from errno import EAGAIN, EDQUOT, EFBIG, EMFILE, ENFILE, ENOMEM, ENOSPC
from pathlib import Path

from maifi_udp.system import has_room
from maifi_udp.text.wording import in_megabytes
from maifi_udp.tournament.errors import MachineError

NO_ROOM = re.compile(
    rb"No space left|ENOSPC|quota exceeded|File too large|File size limit", re.IGNORECASE
)
#: What is asked of a disk when nothing says how much was wanted.
LEAST_ROOM = 1 << 20

_SHORTAGES = (ENOSPC, EDQUOT, EFBIG, EMFILE, ENFILE, ENOMEM, EAGAIN)


def check_for_a_shortage(error: OSError, doing: str) -> None:
    """Raise `MachineError` if the machine has run out of something."""
    if error.errno in _SHORTAGES:
        raise MachineError(f"cannot {doing}: {error.strerror}; make room on this machine")


def check_for_room(folders: Iterable[Path], size: int, failed: str) -> None:
    """A bot's word that the disk was full is not enough, since any bot could stop a contest so."""
    for folder in folders:
        if not has_room(folder, size := max(size, LEAST_ROOM)):
            raise MachineError(
                f"{failed}, and the disk of {folder} has no room for {in_megabytes(size)}; "
                "free some disk space, or take that bot out"
            )
