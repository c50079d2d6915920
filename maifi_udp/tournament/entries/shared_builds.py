"""Built copies that outlast a results file, by their version, within a bounded size.

A bot plays in a copy of what is kept here, so it cannot change that.
"""

import os
import tempfile
from contextlib import suppress
from pathlib import Path

from maifi_udp.system import tree

MOST_BYTES = 1 << 30


class SharedBuilds:
    """A cache of builds that several runs may use at once. A failure only costs a new build."""

    def __init__(self, folder: Path, most_bytes: int = MOST_BYTES) -> None:
        self._folder = folder
        self._most_bytes = most_bytes

    def has(self, version: str) -> bool:
        return (self._folder / version).is_dir()

    def fetch(self, version: str, target: Path) -> bool:
        """Make a copy of its build at this new path, if there is one."""
        try:
            os.utime(self._folder / version)
            target.mkdir()
            tree.copy(self._folder / version, target, skips=lambda path: False)
        except OSError:
            tree.remove(target)
            return False
        return True

    def keep(self, version: str, built: Path) -> None:
        with suppress(OSError):
            self._folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self._folder) as scratch:
                (copy := Path(scratch, version)).mkdir()
                tree.copy(built, copy, skips=lambda path: False)
                copy.rename(self._folder / version)
            self._drop_the_longest_unused()

    def _drop_the_longest_unused(self) -> None:
        room = self._most_bytes
        for copy in sorted(self._folder.iterdir(), key=os.path.getmtime, reverse=True):
            if (size := tree.size_of(copy)) > room:
                tree.remove(copy)
            else:
                room -= size
