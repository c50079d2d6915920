"""Lays out a sandbox's files, as arguments for bubblewrap.

A folder that has something hidden below it is never mounted whole and then covered in places: a
cover cannot be put on a file that does not exist yet, such as a journal, and falls off when an
editor replaces the file. Its other entries are mounted one by one.
"""

import os
from collections.abc import Iterable
from pathlib import Path

from maifi_udp.tournament.errors import MachineError

_MOST_MOUNTS = 1000
_READ_ONLY = ("--ro-bind-try", "--symlink")


class Layout:
    def __init__(self, hidden: Iterable[str]) -> None:
        """What lies below a hidden folder can still be shown by name, as Python in a home."""
        self._hidden = {Path(os.path.realpath(path)) for path in hidden}
        self._above_hidden = {parent for path in self._hidden for parent in path.parents}
        self._mounts: dict[Path, tuple[str, ...]] = {}
        self._passed_through: set[Path] = set()

    def show(self, path: str) -> None:
        """Read-only, at its own place, and also by the links that `path` goes through."""
        real = Path(os.path.realpath(path))
        spelled = Path(os.path.abspath(path))
        if self.show_at(real, real) and spelled != real:
            self._mounts.setdefault(spelled, ("--symlink", str(real)))
        for step in (Path(path), *Path(path).parents):
            if step.name == os.pardir:  # It leads nowhere, unless the folder before it exists.
                self._passed_through.add(Path(os.path.abspath(step.parent)))

    def show_at(self, real: Path, place: Path) -> bool:
        """False if it is hidden."""
        if real in self._hidden:
            return False
        if real.is_symlink():
            self._mounts.setdefault(place, ("--symlink", os.readlink(real)))
        elif real not in self._above_hidden:
            self._mounts.setdefault(place, ("--ro-bind-try", str(real)))
        elif os.access(real, os.R_OK):
            for entry in real.iterdir():
                self.show_at(entry, place / entry.name)
                if len(self._mounts) > _MOST_MOUNTS:
                    raise MachineError(
                        f"{real} has too many entries to hide the contest's files among them; "
                        "move the contest out of it, or give each bot a cwd of its own"
                    )
        return True

    def put(self, place: str, *options: str) -> None:
        """Anything else, in place of what may have been shown there."""
        self._mounts[Path(place)] = options

    def arguments(self) -> list[str]:
        arguments = []
        places = dict.fromkeys(self._passed_through, ("--dir",)) | self._mounts
        for place, options in sorted(places.items()):  # A folder comes before its entries.
            around = next((self._mounts[up] for up in place.parents if up in self._mounts), ("",))
            if not (options[0] in (*_READ_ONLY, "--dir") and around[0] in _READ_ONLY):
                arguments += [*options, str(place)]
        return arguments
