"""Checks a bot's command before any game is played."""

import os
import re
import unicodedata
from codecs import BOM_UTF8
from collections.abc import Mapping
from typing import NamedTuple

from msgspec.structs import replace

from maifi_udp.bots import BOTS
from maifi_udp.system import shell
from maifi_udp.tournament.errors import CannotRunError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.entrants import BUILTIN, Program, expanded
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.play import runtimes
from maifi_udp.tournament.play.sandbox import system

_NO_SHELL = "a command runs without a shell"
_SHELL_WORDS = ("source", ".", "export", "set", "exec", "ulimit", "(")
_SHELL_OPERATOR = re.compile(r"&&?|\|\|?|;|<|[12]?>>?|2>&1")
_ASSIGNMENT = re.compile(r"[A-Za-z_]\w*=")
_UNFILLED = re.compile(r"(-[\w-]+=)?\{(?!host\}|port\}|python\})\w+\}")
_HEAD_BYTES = 256  # As much as Linux reads for a #! line.


class Hints(NamedTuple):
    """What a bot's author can do about a mistake, which depends on how the bot was given."""

    cd: str = "set its cwd, or use sh -c '...'"
    missing_file: str = "check the path, and quote it if it has spaces"
    #: Its name was typed before an "=", which may have cut the name short.
    has_a_typed_name: bool = True


_USUAL_HINTS = Hints()


def why_it_cannot_start(
    bot: Program, *, in_a_sandbox: bool = False, hints: Hints = _USUAL_HINTS
) -> str | None:
    """The cause and a hint, as far as they can be told without running it."""
    if in_a_sandbox:
        bot = replace(bot, env={"PATH": system.search_path()} | bot.env)
    if not os.path.isdir(bot.folder or "."):
        return f"the folder {bot.folder!r} does not exist; check its cwd"
    program = expanded(bot.command)[0]
    if program == "cd":  # Some systems have a program of this name, which does nothing.
        return f"{_NO_SHELL}, so it cannot cd; {hints.cd}"
    if (file := _find(bot, program)) is not None:
        return _why_it_is_no_program(bot, file)
    if shell_syntax := _as_shell_syntax(bot, hints):
        return shell_syntax
    if odd := re.search(r"[^\S ]|[“”‘’]", program):
        character = unicodedata.name(odd[0], "a control character")
        return f"{program!r} holds {character}; type the command again"
    if shell.has_a_folder(program) and os.path.isdir(os.path.join(bot.folder or "", program)):
        return f"{program!r} is a folder; give it as the bot's path, in place of a command"
    if shell.has_a_folder(program):
        file = os.path.join(bot.folder or "", program)
        return f"{file!r} does not exist; {hints.missing_file}"
    if not shell.IS_WINDOWS and (program == "py" or program.endswith(".exe")):
        instead = "python3" if program.startswith("py") else f"./{program.removesuffix('.exe')}"
        return f"{program!r} is a command of Windows; write {instead}"
    if "@" in program:
        return f"{program!r} is not on PATH, and {program.partition('@')[0]!r} is not a folder"
    if program in BOTS:
        return f"{program!r} is not on PATH; did you mean {BUILTIN}{program}?"
    if os.path.isfile(os.path.join(bot.folder or "", program)):
        return f"{program!r} is not on PATH; put ./ or its interpreter before it"
    return f"{program!r} is not on PATH; install it, or give its path"


def not_ready(name: str, fault: Fault) -> CannotRunError:
    """For a bot whose build has failed, with the end of what that printed."""
    said = (f"| {line}" for line in fault.output.splitlines())
    return CannotRunError(*said, Message("bot {!r} cannot run: {}", name, fault.note), bots=[name])


def cannot_run(reasons: Mapping[str, str], *, others_can: bool = False) -> list[Message]:
    """A line for each of these bots."""
    lines = [Message("bot {!r} cannot run: {}", name, reason) for name, reason in reasons.items()]
    if lines and others_can:
        hint = "{}. Or add {keep_going}, to forfeit what cannot run and play the rest"
        lines[-1] = Message(hint, lines[-1])
    return lines


def unfilled_words(name: str, command: list[str]) -> str | Message | None:
    """A warning of words that a shell or a sweep would have acted on, and nothing here does."""
    if operator := next(filter(_SHELL_OPERATOR.fullmatch, command), None):
        return f"{_NO_SHELL}, so {name} gets {operator!r} as an argument; use sh -c '...'"
    if blank := next(filter(_UNFILLED.fullmatch, command), None):
        return Message("{} gets {!r} as it stands; to fill it in, add {vary}", name, blank)
    return None


def _find(bot: Program, program: str) -> str | None:
    return shell.find_program(program, bot.folder, runtimes.search_path(bot.env))


def _as_shell_syntax(bot: Program, hints: Hints) -> str | None:
    program, *rest = expanded(bot.command)
    hint = "put env before it, or set its env"
    if _ASSIGNMENT.match(program):
        problem = f"{_NO_SHELL}, so {program!r} sets no variable; {hint}"
        if not hints.has_a_typed_name:
            return problem
        whole_name = f"{bot.name}={program.partition('=')[0]}"
        return f"{problem}. If the bot's name is {whole_name!r}, write it without '='"
    if program in _SHELL_WORDS or program.startswith("("):
        return f"{_NO_SHELL}, so {program!r} means nothing; use sh -c '...'"
    # `--bot "DEPTH=2 python bot.py"` reads as a bot called DEPTH.
    is_a_variable = re.fullmatch(r"[A-Z_][A-Z0-9_]*", bot.name)
    if is_a_variable and rest and (_ASSIGNMENT.match(rest[0]) or _runs(bot, rest[0])):
        setting = f"{bot.name}={bot.command[0]}"
        return f"{program!r} was not found. If {setting!r} is meant to set a variable, {hint}"
    return None


def _runs(bot: Program, program: str) -> bool:
    return (file := _find(bot, program)) is not None and shell.is_a_program(file)


def _why_it_is_no_program(bot: Program, file: str) -> str | None:
    if shell.IS_WINDOWS:  # It has no run bit, and reads no #! line.
        return (
            None
            if shell.is_a_program(file)
            else f"{file!r} is no program; put its interpreter first"
        )
    if not shell.is_a_program(file):
        return f"{file!r} is not executable; chmod +x it, or put its interpreter first"
    try:
        with open(file, "rb") as content:
            head = content.read(_HEAD_BYTES)
    except OSError:  # A program may be runnable and not readable.
        return None
    if head.startswith(BOM_UTF8 + b"#!"):
        return f"{file!r} has a byte order mark before its #! line; save it as UTF-8 without one"
    if not head.startswith(b"#!"):
        no_line = f"{file!r} has no #! line; add one, or put its interpreter first"
        return None if b"\0" in head else no_line
    line = os.fsdecode(head[2:].partition(b"\n")[0])
    if "\r" in line:
        return (
            f"the #! line of {file!r} ends in CRLF, as on Windows; "
            "save it with LF line endings, or put its interpreter first"
        )
    interpreter, *arguments = line.split() or [""]
    needed = [os.path.join(".", interpreter)]
    if (
        os.path.basename(interpreter) == "env"
        and arguments
        and re.fullmatch(r"\w[\w.+-]*", arguments[0])
    ):
        needed.append(arguments[0])
    for program in needed:
        if not _runs(bot, program):
            return (
                f"the #! line of {file!r} names {program!r}, which is not installed; mend the line"
            )
    return None
