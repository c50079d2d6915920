"""A bot as its user describes it, with no look at its files."""

import os
import re
import shutil
from collections import Counter
from collections.abc import Callable, Iterable
from dataclasses import dataclass, field
from inspect import iscoroutinefunction
from pathlib import Path
from typing import Annotated, Any, NamedTuple, SupportsIndex, TypeAlias

from msgspec import Meta

from maifi_udp.protocol.messages import GameInfo
from maifi_udp.settings import Choice, Key, PathName, given_in, up_to
from maifi_udp.settings.board import XAxis
from maifi_udp.system.shell import split
from maifi_udp.tournament.config.checking import UNCHECKED, checked, checked_name, typed_as
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import (
    ARCHIVE,
    Link,
    PackedFunction,
)
from maifi_udp.tournament.model.variants import Variant

# What stands between two "=", unless it could be a variable, a path or a quoted word.
_REST_OF_A_NAME = re.compile(r"""(?![A-Za-z_]\w*=)([^\s/\\'"]+)=""")
# What names a kind of bot, as "builtin:" does. A drive of Windows has only one letter.
_KIND = re.compile(r"^[a-z]{2,}:")

Policy: TypeAlias = Callable[[GameInfo], Iterable[SupportsIndex]]
Paths = Annotated[
    list[Annotated[PathName, Meta(min_length=1)]], Meta(description="a list of paths")
]
_Variables = Annotated[
    dict[Annotated[str, Meta(pattern="^[^=]+$")], str],
    Meta(description="""a table of strings, with no '=' in a name: { A = "1" }"""),
]

Command = Annotated[
    str | list[str] | None,
    Key(
        "What to run, as a line or a list of words. `{host}` and `{port}` stand for the seat's "
        "address, a first word `{python}` for the tournament's Python, and a word may start "
        "with `~`. No shell runs it, so use `sh -c '...'` for anything more."
    ),
]
Build = Annotated[
    str | list[str] | None,
    Key("What builds it: a line for `/bin/sh` (on Windows, for `cmd`), or a list of words."),
]
Env = Annotated[_Variables | None, Key("Further variables for it.")]
Axis = Annotated[Choice[XAxis] | None, Key("What its `x` counts.", unless_given=XAxis.COLUMN)]
ActionReplies = Annotated[
    bool | None,
    Key("Make it false for a bot that never reads the reply to a move.", unless_given=True),
]


@dataclass(frozen=True, kw_only=True)
class CommandConfig:
    """How a program is run, and how it speaks."""

    command: Command = None
    env: Env = None
    link: Annotated[Choice[Link] | None, Key("What it speaks. Default: as `--link` says.")] = None
    x_axis: Axis = None
    action_replies: ActionReplies = None

    def protocol_options(self, usual_link: str | None = None) -> dict[str, Any]:
        """The fields of a `Player`, but for its name."""
        return {
            "link": Link(self.link or usual_link or Link.UDP),
            "x_axis": str(self.x_axis or XAxis.COLUMN),
            "action_replies": self.action_replies is not False,
        }


@dataclass(frozen=True, kw_only=True)
class SubmissionConfig(CommandConfig):
    """All that a `bot.toml` can say. A contest gives its defaults under the same keys."""

    build: Build = None


@dataclass(frozen=True, kw_only=True)
class BotConfig(SubmissionConfig):
    path: Annotated[
        PathName | None,
        Key(
            "A folder or an archive, which is built as a submission is. `PATH@REV` is that folder "
            "at a git revision. The other keys then take the place of its `bot.toml`'s."
        ),
    ] = None
    policy: Policy | None = field(default=None, metadata=UNCHECKED)
    cwd: Annotated[PathName | None, Key("Where it runs. Default: beside the TOML file.")] = None
    files: Annotated[
        Paths | None, Key("The files, folders and patterns that it is known by, from its `cwd`.")
    ] = None
    remote: Annotated[bool, Key("It runs on its own machine, and has no command.")] = False
    port: Annotated[
        Annotated[int, up_to(65_535)] | None, Key("The port of a remote entrant's seat.")
    ] = None

    def __post_init__(self) -> None:
        if self.remote:
            if given_in(self).keys() & {"command", "policy", "path", "cwd", "env", "files"}:
                raise SettingError(
                    "a remote entrant has no command, path, cwd, env or files; leave it out"
                )
        elif self.path is not None:
            for key in sorted(given_in(self).keys() & {"policy", "cwd", "files"}):
                problem = f"a bot with a path plays in a copy of it; leave out {key}"
                raise SettingError(problem, setting=key)
        elif self.policy is not None:
            if self.command is not None:
                raise SettingError("it has both a command and a policy; keep one", setting="policy")
            if isinstance(self.policy, type):
                raise SettingError("it is a class; give an instance of it", setting="policy")
            if not callable(self.policy) or iscoroutinefunction(self.policy):
                problem = "it must be a plain function from a board to a cell, and not an async one"
                raise SettingError(problem, setting="policy")
        if self.build is not None and self.path is None:
            problem = "a build runs in a copy of the bot's folder; give that folder as its path"
            raise SettingError(problem, setting="build")
        if not (self.remote or self.path) and self.policy is None and self.command is None:
            raise SettingError(
                "command is missing; give one, or a path, or remote = true, or in Python a policy",
                setting="command",
            )
        if self.port is not None and not self.remote:
            raise SettingError("port is for remote entrants; leave it out", setting="port")


class Bot:
    """The long form of a bot. Its keywords are the keys of a `[[bot]]` table, but for `name`.

    In place of `command` it can have `policy`, a function that is given a `GameInfo` and returns
    the `(x, y)` of a cell to open. That may be a lambda, a bound method or an object with
    `__call__`, but not a class or an `async` function. An exception is a crash, and so is a result
    that is no cell of the board. Choosing an open cell changes nothing, so a function that keeps
    doing it runs out of time.

    The function is copied with cloudpickle when the `Tournament` is made, and every launch starts
    from that copy. So a random generator of your own repeats its numbers in each launch, though
    the functions of the module `random` do not.

    - One from a script or a notebook travels whole. It is known by its code, its parameters and
      the values that it uses, but for the state of random generators. Another version of Python
      compiles other code, and so makes a new version of it.
    - One from a module of your own is imported afresh, without any global that you set since. It
      is known by that module's file.
    - Both are also known by the files of your modules that they import, wherever the import stands.
    - One from an installed package is known by its name.

    The runner cannot tell which files a function opens. So it asks about any data in the current
    folder that has changed, as for a bot in a shared one, unless `files` lists those that count.
    """

    @typed_as(BotConfig)
    def __init__(self, **keywords: Any) -> None:
        self.config = checked(BotConfig, keywords)


class NamedBot(NamedTuple):
    """One bot of a tournament, as it was when the tournament was made."""

    name: str
    variant: Variant | None
    config: BotConfig
    #: Split into words. For a function it only gives the name, and a remote entrant has none.
    #: A bot with a path has none either, unless it was given one.
    command: list[str]
    function: PackedFunction | None
    cwd: str
    #: Whether `cwd` was chosen for it, and is not the folder of the contest.
    has_own_cwd: bool


def named(name: str, variant: Variant | None, bot: BotConfig, home: Path) -> NamedBot:
    """`home` is the folder of the contest."""
    function = None
    command = []
    if bot.policy is not None:
        from maifi_udp.tournament.config.functions import pack

        function = pack(bot.policy, bot.cwd)
        command = [f"function:{getattr(bot.policy, '__name__', type(bot.policy).__name__)}"]
    elif bot.command is not None:
        command = words_of(bot.command, name)
    cwd = Path(os.path.expanduser(bot.cwd or "")).absolute()
    has_own_cwd = bool(bot.cwd) and not home.resolve().is_relative_to(os.path.realpath(cwd))
    return NamedBot(checked_name(name), variant, bot, command, function, str(cwd), has_own_cwd)


def in_long_form(bot: object) -> BotConfig:
    if isinstance(bot, Bot):
        return bot.config
    if callable(bot):
        return checked(BotConfig, {"policy": bot})
    if not isinstance(bot, str | list | tuple):
        raise SettingError("it must be a command, a function or a Bot", setting="bots")
    return checked(BotConfig, {"command": bot})


def parse_bot_flag(text: str) -> tuple[str, Bot]:
    """`NAME=COMMAND` or `NAME=PATH`, or with no name. A name may hold a value, as `edge=0.01`."""
    if _is_a_bots_path(text) and ("=" not in text or os.path.exists(text)):
        return name_for_a_path(text), Bot(path=text)
    name, equals, command = text.partition("=")
    if equals and _is_a_bots_path(command):
        return name.strip(), Bot(path=command)
    if not equals or re.search(r"\s-|^env\s", name):  # That "=" is part of the command.
        name = name_for(text)
        command = text
    elif more := _REST_OF_A_NAME.match(command):
        name = f"{name}={more[1]}"
        command = command[more.end() :]
    return name.strip(), bot_from_text(command, name.strip())


def bot_from_text(text: str, name: str = "the bot") -> Bot:
    """A path, which needs no quotes, or else a command."""
    if _is_a_bots_path(text):
        return Bot(path=text)
    words = words_of(text, name)
    is_a_path = len(words) == 1 and _is_a_bots_path(words[0])
    return Bot(path=words[0]) if is_a_path else Bot(command=words)


def split_revision(path: str) -> tuple[Path, str | None]:
    """`PATH@REV` in its parts. Either may hold an "@" itself."""
    path = os.path.expanduser(path)
    if not os.path.lexists(path):
        for at in re.finditer("@", path):
            if os.path.isdir(folder := path[: at.start()]):
                return Path(folder), path[at.end() :]
    return Path(path), None


def name_for_a_path(text: str) -> str:
    path, revision = split_revision(text)
    name = ARCHIVE.sub("", Path(os.path.abspath(path)).name)
    return f"{name}@{revision}" if revision else name


def _is_a_bots_path(text: str) -> bool:
    """A program on PATH comes before a folder of the same name."""
    path, _ = split_revision(text)
    is_an_archive = os.path.isfile(path) and ARCHIVE.search(path.name) is not None
    return bool(text.strip()) and (os.path.isdir(path) or is_an_archive) and not shutil.which(text)


def words_of(command: str | list[str], name: str = "a bot") -> list[str]:
    try:
        words = split(command) if isinstance(command, str) else command
    except ValueError as error:
        raise SettingError(
            f"the command of {name!r}, {command!r}: {error}; mend its quotes"
        ) from None
    if not (words and words[0]):
        raise SettingError(f"the command of {name!r} is empty; give one")
    return words


def name_for(command: str | list[str]) -> str:
    """A bot with no name takes that of its script, or else of its program."""
    words = words_of(command)
    script = next((word for word in words if re.search(r"\.[a-z]+$", word)), words[0])
    return Path(_KIND.sub("", script)).stem


def check_distinct(names: Iterable[str]) -> None:
    for name, count in Counter(names).items():
        if count > 1:
            hint = 'give each bot a name of its own, which in a flag is "NAME=COMMAND"'
            raise SettingError(f"duplicate name {name!r}; {hint}")
