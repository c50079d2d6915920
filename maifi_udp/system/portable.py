"""What any system can tell of the machine."""

import os
import shutil
from pathlib import Path


def own_cores() -> list[int]:
    """A process cannot be tied to a core here."""
    return []


def usable_cores() -> int:
    return os.cpu_count() or 1


def is_on_a_local_disk(path: Path) -> bool:
    """It cannot be told here, and the answer is False if in doubt."""
    return False


def has_room(folder: Path, size: int) -> bool:
    return shutil.disk_usage(folder).free >= size
