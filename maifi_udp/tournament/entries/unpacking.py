"""Writes a hand-in out as a plain folder, less its litter and within the limits."""

import os
import re
from collections.abc import Collection, Iterable, Iterator, Mapping, Sequence
from itertools import islice
from pathlib import Path, PurePosixPath

from maifi_udp.system import tree
from maifi_udp.system.shell import is_a_legal_name
from maifi_udp.text.wording import printable
from maifi_udp.tournament.entries import members
from maifi_udp.tournament.entries.bot_files import MARKERS, is_litter, is_source
from maifi_udp.tournament.entries.members import MAX_BYTES, Member, too_much
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import MAX_FILES

_MOST_DEPTH = 100
_BYTES_AT_ONCE = 1 << 16
_MOST_SCRIPTS_READ = 20
_SCRIPT = re.compile(r"bot\.toml.*|makefile|.*\.sh", re.IGNORECASE)
_PARTS_OF_AN_ENVIRONMENT = ("bin", "lib", "lib64", "include", "share", "Scripts", "Lib", "Include")


def unpack(
    source: Path, target: Path, commands: str, most_bytes: int, left_out: Collection[Path] = ()
) -> None:
    """Unpack a folder or an archive into a new folder. It may raise `OSError`.

    `commands` is the text of the contest's own.
    """
    target.mkdir()
    if source.is_dir():
        _write(wanted(members.in_a_folder(source, left_out), commands), target, most_bytes)
        return
    with members.in_an_archive(source, most_bytes) as listed:
        _write(listed := wanted(listed, commands), target, most_bytes)
    for link in (member.path for member in listed if member.link is not None):
        if not Path(os.path.realpath(target / link)).is_relative_to(target.resolve()):
            problem = f"its archive has the link {str(link)!r}, which leads outside its folder"
            raise SettingError(f"{problem}; put the file itself there")


def add_files(files: Mapping[PurePosixPath, Path], target: Path, most_bytes: int) -> None:
    """Copy loose files into a folder, under these names. What it has already stays."""
    listed = [
        members.of_a_file(file, name, file.stat())
        for name, file in files.items()
        if file.is_file() and not os.path.lexists(target / name)
    ]
    if listed:
        _write(listed, target, most_bytes)


def check_that_one_is_a_bot(files: Sequence[Path]) -> None:
    """By their kind alone. It raises `OSError` for a file that is gone."""
    if not any(map(can_be_a_bot, files)):
        files[0].stat()
        raise SettingError(
            f"{printable(files[0].name)} is not a folder, a zip, a tarball or a source file; "
            "hand in one of those"
        )


def overlay(listed: list[Member], target: Path) -> None:
    """The organiser's files take the place of any that the entry has under their names."""
    for member in listed[1:]:  # A folder comes before its entries, so no link is followed.
        place = target / member.path
        is_a_folder = not (member.content or member.link)
        if place.is_symlink() or place.is_file():
            place.unlink()
        elif not is_a_folder:
            tree.remove(place)
    _write(listed, target, MAX_BYTES)


def can_be_a_bot(source: Path) -> bool:
    """By its kind alone."""
    is_code = is_source(source.name) or source.suffix == ".jar"
    return os.path.isdir(source) or members.is_an_archive(source) or (is_code and source.is_file())


def wanted(listed: list[Member], commands: str) -> list[Member]:
    """An environment or a build's cache was made for another machine, so it stays only if named."""
    if any(len(member.path.parts) > _MOST_DEPTH for member in listed):
        raise SettingError(f"its folders are nested over {_MOST_DEPTH} deep; hand in less")
    kept = _outside((member for member in listed if not is_litter(str(member.path))), ())
    if environments := set(_environments(kept)):
        scripts = (
            each for each in _outside(kept, environments) if _SCRIPT.fullmatch(each.path.name)
        )
        text = " ".join([commands, *map(_start_of, islice(scripts, _MOST_SCRIPTS_READ))])
        named = set(re.findall(r"(?<![\w.-])([\w.-]+)/", text))
        kept = _outside(kept, {folder for folder in environments if folder.name not in named})
    return kept


def _environments(listed: list[Member]) -> Iterator[PurePosixPath]:
    paths = [member.path for member in listed]
    projects = {path.parent for path in paths if is_source(path.name) or path.name == "bot.toml"}
    for marker in (path for path in paths if path.name in MARKERS):
        if marker.name == "pyvenv.cfg" and marker.parent in projects:  # As by `python -m venv .`
            yield from (marker.parent / name for name in _PARTS_OF_AN_ENVIRONMENT)
        elif marker.parent.parts:
            yield marker.parent


def _outside(listed: Iterable[Member], folders: Collection[PurePosixPath]) -> list[Member]:
    """The members outside these folders.

    Of two with one name the later counts, as in any archiver.
    """
    starts = {folder.parts for folder in folders}
    depths = {len(start) for start in starts}
    by_path = {
        member.path: member
        for member in listed
        if member.path.parts and not any(member.path.parts[:depth] in starts for depth in depths)
    }
    return list(by_path.values())


def _start_of(member: Member) -> str:
    content = member.content and member.content()
    if content is None:
        return ""
    with content:
        return content.read(_BYTES_AT_ONCE).decode(errors="replace")


def _write(listed: list[Member], target: Path, most_bytes: int) -> None:
    """Links come last, when every folder is a real one, so that nothing is written through one."""
    if len(listed) > MAX_FILES:
        raise too_much(most_bytes)
    for name in {part for member in listed for part in member.path.parts}:
        if not is_a_legal_name(name):
            raise SettingError(f"this system cannot have a file called {name[:99]!r}; rename it")
    folders: set[PurePosixPath] = set()
    for member in listed:
        folders.update(member.path.parents, () if member.content or member.link else [member.path])
        if len(folders) > MAX_FILES:
            raise too_much(most_bytes)
    room = most_bytes - tree.BYTES_FOR_ANY_FILE * len(folders.union(each.path for each in listed))
    if sum(member.size for member in listed) > room:
        raise too_much(most_bytes)
    for folder in sorted(folders):
        (target / folder).mkdir(exist_ok=True)
    for member in listed:
        if content := member.content and member.content():
            with content, (place := target / member.path).open("xb") as file:
                while part := content.read(_BYTES_AT_ONCE):
                    if (room := room - len(part)) < 0:  # An archive may lie about its sizes.
                        raise too_much(most_bytes)
                    file.write(part)
            place.chmod(0o755 if member.mode & 0o111 else 0o644)
            os.utime(place, (member.changed_at, member.changed_at))
    for member in listed:
        if member.link:
            (target / member.path).symlink_to(member.link)
