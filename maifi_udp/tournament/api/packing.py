"""Lists the files of a bot's folder that a contest would take, for a team that uploads it."""

from collections.abc import Iterable
from pathlib import Path

from maifi_udp.tournament.entries.members import MAX_BYTES, Member, in_a_folder
from maifi_udp.tournament.entries.unpacking import wanted

__all__ = ["MAX_BYTES", "files_to_hand_in"]


def files_to_hand_in(folder: Path) -> Iterable[Member]:
    """The members of the folder, less its litter and its environments."""
    return wanted(in_a_folder(folder, ()), "")
