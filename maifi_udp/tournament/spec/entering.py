"""Makes entrants of what a user typed."""

import re
import shlex
from collections import Counter
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant

MAX_NAME = 64


def parse_bot_flag(text: str) -> LocalBot:
    """`NAME=COMMAND`, or a command alone."""
    name, equals, command = text.partition("=")
    if not equals or re.search(r"\s-|^env\s", name):  # That "=" is part of the command.
        return local_bot(None, text, Path.cwd())
    return local_bot(name.strip(), command, Path.cwd())


def remote_entrant(name: str) -> RemoteEntrant:
    return RemoteEntrant(name=checked_name(name))


def check_distinct(entrants: list[Entrant]) -> None:
    for name, count in Counter(entrant.name for entrant in entrants).items():
        if count > 1:
            raise SettingError(f"duplicate name {name!r}; give each bot a name of its own")


def local_bot(name: str | None, command: str | list[str], cwd: Path) -> LocalBot:
    try:
        words = shlex.split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise SettingError(
            f"the command of {name or 'a bot'!r}, {command!r}: {error}; mend its quotes"
        ) from None
    if not words:
        raise SettingError(f"the command of {name or 'a bot'!r} is empty; give one")
    if name is None:
        script = next((word for word in words if re.search(r"\.[a-z]+$", word)), words[0])
        name = Path(script.removeprefix(BUILTIN)).stem
    entrant = LocalBot(name=checked_name(name), command=words)
    return entrant if entrant.builtin else replace(entrant, cwd=str(cwd))


def checked_name(name: str) -> str:
    visible = re.sub("[\u200c\u200d]", "", name)  # Emoji and some scripts need these joiners.
    if not visible.strip() or len(name) > MAX_NAME or not visible.isprintable():
        raise SettingError(f"name {name[:MAX_NAME]!r} must be 1 to {MAX_NAME} printable characters")
    return name
