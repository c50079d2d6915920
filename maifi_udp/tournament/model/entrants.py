"""Who plays in a tournament: bots that it launches, and entrants that connect from elsewhere."""

import os
import sys
from enum import StrEnum
from typing import TypeAlias

from msgspec import Struct

from maifi_udp.tournament.model.variants import Variant

BUILTIN = "builtin:"
#: As the first word of a command, it is the Python that runs the tournament.
PYTHON = "{python}"
#: Where a submission finds itself in a sandbox.
SUBMISSION_FOLDER = "/bot"
#: The most files that a bot can be known by.
MAX_FILES = 20_000


class Link(StrEnum):
    """What its seat speaks."""

    UDP = "udp"
    HTTP = "http"


class PackedFunction(Struct, frozen=True):
    #: What `maifi_udp.bots.function` reads.
    pickled: bytes
    #: The hash of its content, and the user's own modules that it imports.
    digest: str
    files: list[str]


class Refusal(Struct, frozen=True):
    """A new version that could not play, so that the earlier one has kept its place."""

    #: It is empty if the hand-in made no bot at all.
    version: str
    cause: str


class Submission(Struct, frozen=True, omit_defaults=True):
    """How a bot was handed in."""

    #: The name of its file or folder. None for a student who has handed in nothing.
    source: str | None = None
    #: Its row of the roster.
    student: dict[str, str] = {}
    #: Each is worded to follow the bot's name.
    remarks: list[str] = []
    refusal: Refusal | None = None


class _Player(Struct, frozen=True, kw_only=True):
    name: str
    x_axis: str = "column"
    action_replies: bool = True
    link: Link = Link.UDP
    variant: Variant | None = None


class LocalBot(_Player, frozen=True, kw_only=True):
    #: Split into words.
    command: list[str]
    #: If it has one, the command only names it.
    function: PackedFunction | None = None
    cwd: str | None = None
    env: dict[str, str] = {}
    #: Whether `cwd` was chosen for it, and is not the folder of the contest.
    has_own_cwd: bool = False
    #: Patterns for the files that it is known by, if its folder is not to decide that.
    files: list[str] | None = None

    #: Its folder is an entrant's, so nothing in it is trusted, and no flaw in it stops the run.
    is_submission: bool = False
    #: Why what was handed in makes no bot.
    flaw: str | None = None
    build: list[str] | None = None
    #: Where a submission lies once it has been built. Until then it is in its private `cwd`.
    copy: str | None = None

    #: For a sandbox: further paths that it may read, and those that it must not find in any.
    shown: list[str] = []
    hidden: list[str] = []

    @property
    def folder(self) -> str | None:
        """Where the files that it runs with really are."""
        return self.copy or self.cwd

    def words(self) -> list[str]:
        """The command, with a leading `~` as the home folder of whoever runs it."""
        words = [os.path.expanduser(word) for word in self.command]
        return [sys.executable, *words[1:]] if words[:1] == [PYTHON] else words

    @property
    def builtin(self) -> str | None:
        """Its name, if it is a built-in bot. The rest of the command is then its options."""
        program = self.command[0] if self.command else ""
        return program.removeprefix(BUILTIN) if program.startswith(BUILTIN) else None


class RemoteEntrant(_Player, frozen=True, kw_only=True):
    #: Its port, if the organiser chose one.
    port: int | None = None


Entrant: TypeAlias = LocalBot | RemoteEntrant
