"""Built copies that outlast a results file, by their version.

A bot plays in a copy of what is kept here, so it cannot change that.
"""

import os
import tempfile
from collections.abc import Collection, Iterable
from contextlib import suppress
from functools import cached_property
from hashlib import sha256
from itertools import islice
from pathlib import Path

from platformdirs import user_cache_path

from maifi_udp.settings import PathName
from maifi_udp.system import tree

MOST_BYTES = 1 << 30

_MOST_MOUNTED_FILES = 2000


def cache_folder() -> Path:
    return user_cache_path("maifi-udp", appauthor=False)


class SharedBuilds:
    """A cache of builds that several runs may use at once. A failure only costs a new build."""

    def __init__(self, folder: Path, mounts: Iterable[PathName] = ()) -> None:
        """A build may read the `mounts`, so it is out of date once they have changed."""
        self.folder = folder
        self._mounts = list(map(Path, mounts))

    def has(self, version: str) -> bool:
        return self._place_of(version).is_dir()

    def fetch(self, version: str, target: Path) -> bool:
        """Make a copy of the version's build at this new path, if there is one."""
        try:
            os.utime(self._place_of(version))
            target.mkdir()
            tree.copy(self._place_of(version), target, skips=lambda path: False)
        except OSError:
            tree.remove(target)
            return False
        return True

    def keep(self, version: str, built: Path) -> None:
        with suppress(OSError):
            self.folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            with tempfile.TemporaryDirectory(dir=self.folder, prefix=".") as scratch:
                (copy := Path(scratch, version)).mkdir()
                tree.copy(built, copy, skips=lambda path: False)
                copy.rename(self._place_of(version))

    def forget(self, versions: Collection[str]) -> None:
        for version in versions:
            for copy in self.folder.glob(f"{version}*"):
                self._remove(copy)

    def versions(self) -> set[str]:
        return {copy.name.partition("-")[0] for copy in self.folder.glob("[!.]*")}

    def trim(self, most_bytes: int = MOST_BYTES) -> None:
        """Drop the builds that were used longest ago. The latest stays, however large it is."""
        with suppress(OSError):
            copies = sorted(self.folder.glob("[!.]*"), key=os.path.getmtime, reverse=True)
            for number, copy in enumerate(copies):
                if (most_bytes := most_bytes - tree.size_of(copy)) < 0 and number:
                    self._remove(copy)

    def _remove(self, copy: Path) -> None:
        """Rename a build before deleting it, so that no run mistakes half of one for a whole."""
        with suppress(OSError):
            tree.remove(copy.rename(copy.with_name(f".{copy.name}")))

    def _place_of(self, version: str) -> Path:
        return self.folder / f"{version}{self._mark_of_the_mounts}"

    @cached_property
    def _mark_of_the_mounts(self) -> str:
        def is_ours(path: Path) -> bool:
            """A mount may hold the contest, whose files change as it is played."""
            return path.suffix in (".league", ".logs", ".builds", ".log") or ".db" in path.name

        files = [
            (str(path), status.st_size, status.st_mtime_ns)
            for mount in self._mounts
            for path, status in islice(tree.walk(mount, skips=is_ours), _MOST_MOUNTED_FILES)
            if not path.is_dir()
        ]
        return f"-{sha256(repr(files).encode()).hexdigest()[:16]}" if self._mounts else ""
