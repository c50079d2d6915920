"""Finds the bot's own folder, inside the wrappers and archives that it came in."""

import os
import re
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.entries.members import is_an_archive
from maifi_udp.tournament.entries.projects.manifests import MANIFESTS
from maifi_udp.tournament.entries.unpacking import unpack
from maifi_udp.tournament.errors import SettingError

# Windows hides the extension that Notepad adds.
BOT_TOML = re.compile(r"bot\.toml(\.txt)?", re.IGNORECASE)

_DOCUMENT = re.compile(
    r"\..*|readme.*|licen[cs]e.*|(?!requirements|cmakelists).*\.txt"
    r"|.*\.(md|pdf|docx?|odt|rtf|html?|pptx?|png|jpe?g)",
    re.IGNORECASE,
)
_MOST_NESTED_ARCHIVES = 2


def find_root(folder: Path, commands: str, most_bytes: int) -> Path:
    """`commands` is the text of the contest's own. An inner archive is unpacked beside `folder`."""
    root = folder
    archives = 0
    named = set(re.findall(r"[\w-]+", commands))
    while not (entries := sorted(root.iterdir())) or not any(map(_is_a_bot_toml, entries)):
        if not entries:
            raise SettingError("it is empty; hand in the bot's source files")
        parts = [each for each in entries if each.is_dir() or not is_a_document(each.name)]
        parts = [each for each in parts if not each.name.startswith(".") and _has_a_file(each)]
        folders = [each for each in parts if each.is_dir() and not each.is_symlink()]
        if parts and all(map(_is_a_packed_file, parts)):
            if len(parts) > 1 or (archives := archives + 1) > _MOST_NESTED_ARCHIVES:
                names = listed([printable(each.name) for each in parts])
                raise SettingError(f"it holds further archives ({names}); hand in a single one")
            outer = root
            root = folder.with_name(f"{folder.name}-{archives}")
            unpack(parts[0], root, commands, most_bytes)
            tree.remove(outer)
        elif parts != folders:
            break
        elif len(inner := _the_only_bot(folders, named)) == 1:
            root = inner[0]
        else:
            break
    return root


def is_a_document(name: str) -> bool:
    return _DOCUMENT.fullmatch(name) is not None


def _the_only_bot(folders: list[Path], named: set[str]) -> list[Path]:
    """The folders that may be a wrapper. A package, or a folder that the command names, is none."""
    described = [
        folder for folder in folders if any(_is_a_bot_toml(path) for path, _ in tree.walk(folder))
    ]
    is_a_part = any(each.name in named or _holds_a_package(each) for each in folders)
    return described or ([] if is_a_part else folders)


def _holds_a_package(folder: Path) -> bool:
    is_a_project = any((folder / name).exists() for name in MANIFESTS)
    return (folder.name == "src" and not is_a_project) or (folder / "__main__.py").exists()


def _is_a_bot_toml(path: Path) -> bool:
    return BOT_TOML.fullmatch(path.name) is not None


def _is_a_packed_file(path: Path) -> bool:
    return not path.is_symlink() and is_an_archive(path)


def _has_a_file(path: Path) -> bool:
    return path.is_symlink() or path.is_file() or any(files for *_, files in os.walk(path))
