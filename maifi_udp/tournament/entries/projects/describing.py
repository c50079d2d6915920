"""How a folder is built and run: by its `bot.toml`, by the contest's default, or as is usual."""

import os
import re
from collections.abc import Iterator
from pathlib import Path

from maifi_udp.settings import Given
from maifi_udp.system import tree
from maifi_udp.system.shell import has_a_folder
from maifi_udp.text.files import read_text
from maifi_udp.text.toml import parse_untrusted_toml
from maifi_udp.tournament.config.bots import SubmissionConfig
from maifi_udp.tournament.config.checking import checked_table, keys_of, problems_in
from maifi_udp.tournament.entries.bot_files import is_source
from maifi_udp.tournament.entries.projects.sources import Sources
from maifi_udp.tournament.entries.projects.usual import usual_commands
from maifi_udp.tournament.entries.rooting import BOT_TOML
from maifi_udp.tournament.errors import SettingError

_NEEDED_BY = {"make": "[Mm]akefile", "cargo": "Cargo.toml"}
_MOST_FILES_NAMED = 100


def commands_in(given: Given) -> str:
    """The text of a `command` and a `build`, to look for names in."""
    parts = (given.get(key) or "" for key in ("command", "build"))
    return " ".join(part if isinstance(part, str) else " ".join(part) for part in parts)


def described(folder: Path, defaults: Given) -> SubmissionConfig:
    """How the folder is built and run. This may add a link, where a file goes by another name."""
    own = _read_bot_toml(folder)
    if "command" in own:  # The default build is for the default command.
        defaults = {**defaults, "build": None}
        _link_other_cases(folder, {**defaults, **own})
    elif not ("command" in defaults and _fits(folder, {**defaults, **own})):
        command, build = usual_commands(Sources.in_folder(folder))
        defaults = {**defaults, "command": command, "build": build}
    return _merged(defaults, own)


def settings_in(folder: Path, defaults: Given) -> SubmissionConfig:
    """The folder's `bot.toml` over the defaults, with no look at its other files."""
    return _merged(defaults, _read_bot_toml(folder))


def has_a_bot_toml(folder: Path) -> bool:
    return any(map(BOT_TOML.fullmatch, os.listdir(folder)))


def may_play(folder: Path) -> bool:
    """False if nothing in the folder gives a sign of being a bot."""
    sources = Sources.in_folder(folder)
    return bool(has_a_bot_toml(folder) or sources.speakers or sources.ending(".jar"))


def _merged(defaults: Given, own: Given) -> SubmissionConfig:
    env = {**defaults.get("env", {}), **own.get("env", {})}
    return SubmissionConfig(**{**defaults, **own, "env": env})


def _read_bot_toml(folder: Path) -> Given:
    names = sorted(filter(BOT_TOML.fullmatch, os.listdir(folder)), key=lambda n: n != "bot.toml")
    if not names:
        return {}
    file = folder / names[0]
    # An error quotes a line of it, so a link could make us read any file aloud.
    if not (os.path.isfile(file) and file.resolve().is_relative_to(folder.resolve())):
        raise SettingError("bot.toml is not a file of this folder; put a plain file there")
    text = read_text(file)
    with problems_in("bot.toml: "):
        return checked_table(parse_untrusted_toml(text), keys_of(SubmissionConfig))


def _fits(folder: Path, given: Given) -> bool:
    """Whether the contest's default can be meant for this folder."""
    _link_other_cases(folder, given)
    wanted = list(_files_named(given))
    if not wanted or any(any(folder.glob(pattern)) for pattern in wanted):
        return True
    place = folder / wanted[0]
    if place.suffix == ".java" or place.parent != folder or "*" in place.name:
        return False
    match Sources.in_folder(folder).programs():
        case [program] if program.suffix == place.suffix and not place.is_symlink():
            tree.alias(place, program)
            return True
    return False


def _link_other_cases(folder: Path, given: Given) -> None:
    """On Windows and macOS, `bot.py` also finds `Bot.py`."""
    for name in _files_named(given):
        place = folder / name
        is_inside = Path(os.path.realpath(place.parent)).is_relative_to(folder.resolve())
        if is_inside and os.path.isdir(place.parent) and not os.path.lexists(place):
            alike = [
                each for each in os.listdir(place.parent) if each.lower() == place.name.lower()
            ]
            if len(alike) == 1:
                tree.alias(place, alike[0])


def _files_named(given: Given) -> Iterator[str]:
    """The files that a command and a build name, as patterns from their folder."""
    words = re.findall(r"""[^\s"';&|<>=()]+""", commands_in(given))[:_MOST_FILES_NAMED]
    for number, word in enumerate(words):
        is_handed_in = number == 0 and has_a_folder(word) and not given.get("build")
        if word in _NEEDED_BY:
            yield _NEEDED_BY[word]
        elif (is_source(word) or word.endswith(".jar") or is_handed_in) and not re.search(
            r"^[/~$]|\.\.|\*\*", word
        ):
            yield os.path.normpath(word)
