"""Who plays in a tournament: programs that it launches, and entrants that connect to it."""

import os
import re
import sys
from enum import StrEnum
from typing import NamedTuple

from msgspec import Struct

BUILTIN = "builtin:"
#: As the first word of a command, it is the Python that runs the tournament.
PYTHON = "{python}"
#: Where a submission finds itself in a sandbox.
SUBMISSION_FOLDER = "/bot"
#: The most files that a bot can be known by.
MAX_FILES = 20_000
MAX_SUBMISSIONS = 5000
ARCHIVE = re.compile(r"\.(zip|tgz|tbz2?|txz|tar(\.\w{2,3})?|gz|rar|7z)$", re.IGNORECASE)


class Link(StrEnum):
    """What its seat speaks."""

    UDP = "udp"
    HTTP = "http"


class PackedFunction(Struct, frozen=True):
    #: What `maifi_udp.bots.function` reads.
    pickled: bytes
    #: The hash of its content, as it is taken now and as an older results file has it.
    digest: str
    older_digest: str
    #: The user's own modules that it imports.
    files: list[str]


class RefusedVersion(Struct, frozen=True):
    """A new version that could not play, so that the earlier one has kept its place."""

    #: It is empty if the hand-in made no bot at all.
    version: str
    cause: str


class Student(Struct, frozen=True):
    id: str
    #: Their row of the roster, by the title of each column.
    row: dict[str, str]
    #: Where that row stands. None once the student is no longer on the roster.
    line: int | None = None


class RosterHeader(Struct, frozen=True):
    """What a roster has above its students, to write it back with. It names nobody."""

    #: The course site that exported it, if one did.
    site: str
    #: The header and any rows that are about the columns, with their cells as they were.
    rows: list[dict[str, str]]


class Submission(Struct, frozen=True, omit_defaults=True):
    """How a bot was handed in."""

    #: The name of its file or folder. None for a student who has handed in nothing.
    source: str | None = None
    #: Those of the roster for whom it counts.
    students: list[Student] = []
    #: Each is worded to follow the bot's name.
    remarks: list[str] = []
    refusal: RefusedVersion | None = None
    #: Its students now have another bot, as when they have joined a team.
    is_superseded: bool = False


class Player(Struct, frozen=True, kw_only=True):
    """What a seat knows of the bot that sits at it."""

    name: str
    x_axis: str = "column"
    action_replies: bool = True
    link: Link = Link.UDP


class Recipe(NamedTuple):
    """How a worker of a cluster makes its own built copy of a bot's folder."""

    version: str
    build: list[str] | None
    seconds: float


class Program(Player, frozen=True, kw_only=True):
    """A bot that is ready to be launched. It says what the bot can do, and not what kind it was."""

    #: Split into words.
    command: list[str]
    folder: str | None = None
    env: dict[str, str] = {}
    stdin: bytes | None = None
    #: With one, the folder is on the runner's machine alone, and has not been built.
    recipe: Recipe | None = None

    #: It runs in our own Python, and so needs no help to find this package.
    has_our_python: bool = False
    #: It carries nothing from game to game, so its shards can be joined.
    is_stateless: bool = False
    #: Our own code speaks for it. So it never exits by choice, and its last line says why it did.
    has_our_client: bool = False
    #: The cause of a fault quotes its output, for an organiser who reads no logs.
    is_quoted: bool = False

    #: Where a sandbox puts its folder, if not at the folder's own path.
    mount_point: str | None = None
    #: For a sandbox: further paths that it may read, and those that it must not find in any.
    shown: list[str] = []
    hidden: list[str] = []


class RemoteEntrant(Player, frozen=True, kw_only=True):
    #: Its port, if the organiser chose one.
    port: int | None = None


def expanded(command: list[str]) -> list[str]:
    """A command as this machine runs it, with its own Python and the home folder for `~`."""
    words = [os.path.expanduser(word) for word in command]
    return [sys.executable, *words[1:]] if words[:1] == [PYTHON] else words
