"""Lists what a folder, a zip or a tarball holds, in one form, before anything is written."""

import bz2
import gzip
import lzma
import os
import posixpath
import re
import stat
import struct
import tarfile
import time
import unicodedata
import zipfile
import zlib
from collections.abc import Callable, Collection, Iterator
from contextlib import contextmanager, suppress
from functools import partial
from itertools import islice
from math import inf
from pathlib import Path, PurePosixPath
from typing import IO, Any, NamedTuple

from maifi_udp.system import tree
from maifi_udp.text.wording import in_megabytes, printable
from maifi_udp.tournament.entries.bot_files import is_litter
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import ARCHIVE, MAX_FILES

MAX_BYTES = 1 << 30

# These are higher than the limits, since an environment is listed before it is left out.
_MOST_LISTED = 5 * MAX_FILES
_BYTES_LISTED_PER_BYTE_KEPT = 4
_ZIP_LISTING_BYTES = 300 * _MOST_LISTED
_TAR_LISTING_BYTES = 1600 * _MOST_LISTED
_TAR_MARK = slice(257, 262)
_COMPRESSED: dict[bytes, Callable[[Path], Any]] = {
    b"\x1f\x8b": gzip.open,
    b"BZh": bz2.open,
    b"\xfd7zXZ": lzma.open,
}
_UTF8_FLAG = 0x800
_PASSWORD_FLAG = 0x1
_DAMAGE = (
    *(zipfile.BadZipFile, tarfile.TarError, zlib.error, lzma.LZMAError, struct.error),
    *(EOFError, ValueError, LookupError, OverflowError, RuntimeError),
)


class Member(NamedTuple):
    """A folder has neither `content` nor `link`."""

    path: PurePosixPath
    content: Callable[[], IO[bytes] | None] | None = None
    link: str | None = None
    size: int = 0
    mode: int = 0
    changed_at: float = 0


def too_much(most_bytes: int = MAX_BYTES) -> SettingError:
    size = in_megabytes(most_bytes)
    return SettingError(f"it has over {MAX_FILES} files or {size} once unpacked; hand in less")


def in_a_folder(folder: Path, left_out: Collection[Path]) -> list[Member]:
    """Pipes, devices and the like are passed over."""
    folder = folder.resolve()

    def members() -> Iterator[Member]:
        for path, status in tree.walk(
            folder, skips=lambda path: path in left_out or is_litter(path.name), on_error=tree.fail
        ):
            name = PurePosixPath(path.relative_to(folder))
            if stat.S_ISREG(status.st_mode):
                yield of_a_file(path, name, status)
            elif stat.S_ISLNK(status.st_mode):
                yield Member(name, link=os.readlink(path))
            elif stat.S_ISDIR(status.st_mode):
                yield Member(name)

    return _all_of(members())


def of_a_file(path: Path, name: PurePosixPath, status: os.stat_result) -> Member:
    return Member(
        name, lambda: path.open("rb"), None, status.st_size, status.st_mode, status.st_mtime
    )


def is_an_archive(path: Path) -> bool:
    """By its name, or by its content if it has no extension. A jar or a document is a zip too."""
    if not os.path.isfile(path):
        return False
    if path.suffix or not os.access(path, os.R_OK):
        return ARCHIVE.search(path.name) is not None
    return _head(path).startswith(tuple(_COMPRESSED)) or zipfile.is_zipfile(path)


@contextmanager
def in_an_archive(path: Path, most_bytes: int) -> Iterator[list[Member]]:
    """The members of an archive of any kind.

    Damage that shows while one is read is explained too.
    """
    head = _head(path)
    name = printable(path.name)
    if head.startswith((b"Rar!", b"7z\xbc\xaf")):
        raise SettingError(f"{name} is a RAR or 7z archive; hand in a zip or a tarball")
    opener = next((each for mark, each in _COMPRESSED.items() if head.startswith(mark)), None)
    # A tarball may end with a zip, which the library would find.
    is_a_zip = not (opener or head[_TAR_MARK] == b"ustar") and zipfile.is_zipfile(path)
    if not (opener or is_a_zip or re.search(rb"^PK|[\0-\x08]", head)):
        kind = "a text file, and not a zip or a tarball" if head else "empty"
        raise SettingError(f"{name} is {kind}; hand in an archive, or a source file such as bot.py")
    try:
        with opener(path) if opener else path.open("rb") as stream:
            reader = _Rationed(stream, _ZIP_LISTING_BYTES if is_a_zip else _TAR_LISTING_BYTES)
            members = _all_of(_in_a_zip(reader) if is_a_zip else _in_a_tarball(reader, most_bytes))
            reader.ration = inf
            yield members
    except (*_DAMAGE, OSError) as error:
        if getattr(error, "errno", None):  # Only the system's errors have one.
            raise
        problem = f"{name} is damaged, or is not a zip or a tarball; pack it again"
        raise SettingError(problem) from None


class _Rationed:
    """The libraries read a header whole, however large it claims to be."""

    def __init__(self, stream: IO[bytes], ration: float) -> None:
        self._stream = stream
        self.ration = ration

    def read(self, size: int = -1) -> bytes:
        self.ration -= max(size, 0)
        if self.ration < 0:
            raise too_much()
        return self._stream.read(size)

    def __getattr__(self, name: str) -> Any:
        return getattr(self._stream, name)


def _in_a_zip(reader: Any) -> Iterator[Member]:
    archive = zipfile.ZipFile(reader)
    for info in archive.infolist():
        if info.flag_bits & _PASSWORD_FLAG:
            raise SettingError("its zip has a password; pack it again without one")
        # The library would expand the other methods with no bound.
        if info.compress_type not in (zipfile.ZIP_STORED, zipfile.ZIP_DEFLATED):
            raise SettingError("its zip is compressed by a rare method; pack it again with deflate")
        name = info.filename
        mode = info.external_attr >> 16
        if not info.flag_bits & _UTF8_FLAG:
            with suppress(UnicodeError):  # macOS writes UTF-8, and does not say so.
                name = name.encode("cp437").decode()
        if name.endswith(("/", "\\")):
            yield Member(_inside(name))
        elif stat.S_ISLNK(mode):
            yield Member(_inside(name), link=os.fsdecode(archive.open(info).read(4096)))
        else:
            changed_at = time.mktime((*info.date_time, 0, 0, -1))
            content = partial(archive.open, info)
            yield Member(_inside(name), content, None, info.file_size, mode, changed_at)


def _in_a_tarball(reader: Any, most_bytes: int) -> Iterator[Member]:
    archive = tarfile.TarFile(fileobj=reader)
    size = 0
    for info in archive:
        # Before the next header is read, since all that lies before it must be expanded.
        size += info.size
        if not 0 <= info.size <= most_bytes or size > _BYTES_LISTED_PER_BYTE_KEPT * most_bytes:
            raise too_much(most_bytes)
        path = _inside(info.name)
        if info.isreg():
            content = partial(archive.extractfile, info)
            yield Member(path, content, None, info.size, info.mode, info.mtime)
        elif info.issym():
            yield Member(path, link=info.linkname)
        elif info.islnk():
            yield Member(
                path, link=posixpath.relpath(f"/{_inside(info.linkname)}", f"/{path.parent}")
            )
        else:
            yield Member(path if info.isdir() else PurePosixPath())


def _inside(name: str) -> PurePosixPath:
    path = PurePosixPath(unicodedata.normalize("NFC", name.replace("\\", "/")))
    is_the_top = path == PurePosixPath("/")  # Some cloud drives list it.
    if os.pardir in path.parts or (re.match("/|[A-Za-z]:/", str(path)) and not is_the_top):
        raise SettingError(f"its archive has {name[:99]!r}, outside its folder; pack it again")
    return PurePosixPath() if is_the_top else path


def _all_of(members: Iterator[Member]) -> list[Member]:
    listed = list(islice(members, _MOST_LISTED + 1))
    if len(listed) > _MOST_LISTED:
        raise too_much()
    return listed


def _head(path: Path) -> bytes:
    with path.open("rb") as file:
        return file.read(_TAR_MARK.stop)
