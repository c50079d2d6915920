"""The folders of the versions: an upload, and beside it all that is made of it."""

import filecmp
import os
import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager, suppress
from pathlib import Path
from typing import IO, NamedTuple

from maifi_udp.system import tree
from maifi_udp.system.hashing import file_hash
from maifi_udp.tournament.api.hosting import builds_folder, is_source, log_folder

#: What any archive is kept as, since its content tells its kind.
ARCHIVES_NAME = "upload.zip"

_OURS = re.compile("[0-9a-f]{16}")
_PENDING = ".pending"


class VersionFolder(NamedTuple):
    upload: Path

    @property
    def results(self) -> Path:
        return self.upload.with_name("results.db")

    @property
    def report(self) -> Path:
        return self.upload.with_name("report.html")

    @property
    def rules(self) -> Path:
        """A file with the key of the rules under which `results` was played."""
        return self.upload.with_name("results.rules")

    @property
    def builds(self) -> Path:
        return builds_folder(self.results)

    def logs(self) -> list[Path]:
        """The log of the version's trial, and then the log of its games."""
        return sorted(log_folder(self.results).glob("*.log"))

    def forget_its_games(self) -> None:
        for file in self.results.parent.glob(f"{self.results.name}*"):
            if file.is_file():
                file.unlink()
        tree.remove(self.builds)


class UploadStore:
    """A folder is *pending* on its way in or out, and only the registry says which way it goes.

    So after a kill nothing has to be guessed, and no other folder is ever deleted unasked.
    """

    def __init__(self, league_folder: Path) -> None:
        self.folder = league_folder / "versions"

    def of(self, upload: str | None) -> VersionFolder:
        assert upload is not None
        return VersionFolder(self.folder / upload)

    def has(self, upload: str | None) -> bool:
        if upload is None:
            return False
        return self.pending_file(upload).is_file() or self.of(upload).upload.is_file()

    def pending_file(self, upload: str) -> Path:
        folder, name = upload.split("/")
        return self.folder / f"{folder}{_PENDING}" / name

    def pending(self) -> set[Path]:
        return {each for each in self.folder.glob(f"*{_PENDING}") if _OURS.fullmatch(each.stem)}

    @contextmanager
    def new_upload(self, file_name: str) -> Iterator[tuple[str, IO[bytes]]]:
        """Yields its path from the store, and the pending file to write. Then call `settle`."""
        is_code = is_source(file_name) or file_name.endswith(".jar")
        is_plain = re.fullmatch(r"\w[\w .()-]{0,99}", file_name, re.ASCII)
        name = ARCHIVES_NAME
        if is_code:
            name = file_name if is_plain else f"bot.{file_name.rpartition('.')[2]}"
        path = self.pending_file(upload := f"{secrets.token_hex(8)}/{name}")
        try:
            path.parent.mkdir(parents=True)
            with path.open("xb") as file:
                yield upload, file
        except BaseException:
            tree.remove(path.parent)
            raise

    def sync(self, upload: str) -> str | None:
        """Put a pending upload on the disk itself, with its folders. Returns its checksum."""
        path = self.pending_file(upload)
        for place in (path, *path.parents[:3]):
            descriptor = os.open(place, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)
        return file_hash(path)

    def is_a_copy(self, pending: str, of: str) -> bool:
        new = self.pending_file(pending)
        old = self.of(of).upload
        return new.name == old.name and old.is_file() and filecmp.cmp(new, old, shallow=False)

    def make_pending(self, upload: str) -> None:
        with suppress(FileNotFoundError):
            self.of(upload).upload.parent.rename(self.pending_file(upload).parent)

    def settle(self, upload: str, *, is_kept: bool) -> None:
        _settle(self.pending_file(upload).parent, is_kept)

    def recover(self, uploads: Collection[str]) -> None:
        """Settle what a killed server left pending. `uploads` are those that the registry has."""
        kept = {self.pending_file(upload).parent for upload in uploads}
        for folder in self.pending():
            _settle(folder, folder in kept)

    def unknown(self, uploads: Collection[str]) -> list[str]:
        """The names of the versions' folders that none of these uploads lies in."""
        names = (folder.name for folder in self.folder.glob("*"))
        known = {upload.partition("/")[0] for upload in uploads}
        return sorted(name for name in names if _OURS.fullmatch(name) and name not in known)


def _settle(pending: Path, is_kept: bool) -> None:
    if is_kept:
        pending.rename(pending.with_suffix(""))
    else:
        tree.remove(pending)
