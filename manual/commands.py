"""Every command and flag, from their help."""

from collections.abc import Iterator
from inspect import cleandoc
from itertools import groupby
from typing import Any

from maifi_udp.cli import make_command
from manual.markdown import table


def blocks() -> Iterator[str]:
    yield "# Commands"
    yield (
        "This is what each command's `--help` says. A `TIME` is a number of seconds, or a number "
        "with one of the units `us`, `µs`, `ms`, `s`, `min` and `h`."
    )
    yield from _command("maifi-udp", make_command())


def _command(name: str, command: Any) -> Iterator[str]:
    arguments = [each for each in command.params if each.param_type_name == "argument"]
    yield f"## {name}"
    yield cleandoc(command.help)
    if arguments:
        yield f"Usage: `{' '.join([name, *map(_argument, arguments)])}`"
        yield table(("Argument", "Meaning"), ((f"`{_argument(a)}`", a.help) for a in arguments))
    flags = [each for each in command.params if each not in arguments]
    for panel, some in groupby(flags, lambda each: each.rich_help_panel):
        yield table((panel or "Flag", "Meaning"), map(_flag, some))
    for word, below in getattr(command, "commands", {}).items():
        yield from _command(f"{name} {word}", below)


def _argument(argument: Any) -> str:
    word = (argument.metavar or argument.name.upper()) + "..." * (argument.nargs != 1)
    return word if argument.required else f"[{word}]"


def _flag(flag: Any) -> tuple[str, str]:
    meaning, value = flag.help, flag.metavar
    if "|" in value:
        meaning += f" One of: {value.replace('|', ', ')}."
        value = "CHOICE"
    if flag.required:
        meaning += " It is required."
    elif value and flag.default not in (None, ""):
        meaning += f" Default: {str(flag.default).removesuffix('.0')}."
    spellings = (f"`{f'{word} {value}'.strip()}`" for word in (*flag.opts, *flag.secondary_opts))
    return ", ".join(spellings), meaning
