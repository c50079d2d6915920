"""The folders of the versions: an upload, and beside it all that is made of it."""

import os
import re
import secrets
from collections.abc import Collection, Iterator
from contextlib import contextmanager
from pathlib import Path
from typing import IO, NamedTuple

from maifi_udp.system import tree
from maifi_udp.tournament.storage.botlog import builds_folder, log_folder
from maifi_udp.tournament.versions.bot_files import is_source


class VersionFolder(NamedTuple):
    upload: Path

    @property
    def results(self) -> Path:
        return self.upload.with_name("results.db")

    @property
    def report(self) -> Path:
        return self.upload.with_name("report.html")

    @property
    def builds(self) -> Path:
        return builds_folder(self.results)

    def logs(self) -> list[Path]:
        """That of its trial, and then those of its games."""
        return sorted(log_folder(self.results).glob("*.log"))

    def forget_its_games(self) -> None:
        for file in self.results.parent.glob(f"{self.results.name}*"):
            if file.is_file():
                file.unlink()
        tree.remove(self.builds)


class Shelf:
    def __init__(self, league_folder: Path) -> None:
        self._folder = league_folder / "versions"

    def of(self, upload: str | None) -> VersionFolder:
        assert upload is not None
        return VersionFolder(self._folder / upload)

    @contextmanager
    def new_upload(self, file_name: str) -> Iterator[tuple[str, IO[bytes]]]:
        """Its path from the shelf, and the file to write. It is removed if the block fails."""
        is_code = is_source(file_name) or file_name.endswith(".jar")
        is_plain = re.fullmatch(r"\w[\w .()-]{0,99}", file_name, re.ASCII)
        name = "upload.zip"  # An archive's content tells its kind.
        if is_code:
            name = file_name if is_plain else f"bot.{file_name.rpartition('.')[2]}"
        path = self._folder / (upload := f"{secrets.token_hex(8)}/{name}")
        try:
            path.parent.mkdir(parents=True)
            with path.open("xb") as file:
                yield upload, file
        except BaseException:
            self.discard(upload)
            raise

    def sync(self, upload: str) -> None:
        """Put it on the disk itself, with each name that leads to it."""
        path = self._folder / upload
        for place in (path, *path.parents[:3]):
            descriptor = os.open(place, os.O_RDONLY)
            try:
                os.fsync(descriptor)
            finally:
                os.close(descriptor)

    def discard(self, upload: str) -> None:
        tree.remove((self._folder / upload).parent)

    def keep_only(self, uploads: Collection[str]) -> None:
        """The rest were cut off on their way in, or on their way out."""
        kept = {(self._folder / upload).parent for upload in uploads}
        for folder in set(self._folder.glob("*")) - kept:
            tree.remove(folder)
