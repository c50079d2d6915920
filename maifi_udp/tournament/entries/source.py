"""A source is a bot as it was given, before it is prepared. Each kind of entry is a subclass.

The engine asks a source what it can do, and never what kind it is. The defaults here suit a bot
of the organiser's own that has no files.
"""

from abc import ABC, abstractmethod
from collections.abc import Iterable
from dataclasses import dataclass, field
from hashlib import sha256
from pathlib import Path
from typing import Any, ClassVar

from maifi_udp.tournament.entries.bot_files import Footprint, Surroundings
from maifi_udp.tournament.entries.identity import CodeInUse, Drift, changed_settings, known_files
from maifi_udp.tournament.entries.site import Site
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.entrants import (
    Link,
    Player,
    Program,
    RefusedVersion,
    RemoteEntrant,
    Submission,
)
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.records import KnownFiles
from maifi_udp.tournament.model.variants import Variant
from maifi_udp.tournament.storage.botlog import BotLog


@dataclass(frozen=True, kw_only=True)
class Source(ABC):
    name: str
    #: What the results file shows of it, split into words.
    command: list[str] = field(default_factory=list)
    env: dict[str, str] = field(default_factory=dict)
    x_axis: str = "column"
    action_replies: bool = True
    link: Link = Link.UDP
    variant: Variant | None = None
    #: How it was handed in, if it was.
    submission: Submission | None = None

    #: If it cannot run, it forfeits and the others play. Otherwise it stops the run.
    forfeits_if_unfit: ClassVar[bool] = False
    #: A new version must pass a trial, or else the version that has played keeps its place.
    keeps_its_last_version: ClassVar[bool] = False
    #: Its games can be dropped and played afresh.
    can_be_redone: ClassVar[bool] = True

    # What it is known by.

    @property
    def footprint(self) -> Footprint | None:
        """None if it has no files."""
        return None

    def fingerprint(self, around: Surroundings) -> dict[str, str]:
        """The bot's settings, and the files that its command names.

        The keys are part of the format.
        """
        parts = {
            "command": repr(self.command),
            # The environment may hold secrets, so the results file gets only its hash.
            "env": sha256(repr(sorted(self.env.items())).encode()).hexdigest(),
            "x_axis": self.x_axis,
            "action_replies": str(self.action_replies),
        }
        if self.link is Link.HTTP:
            parts["link"] = self.link
        return parts | self._own_fingerprint(around)

    def known_files(self, around: Surroundings) -> KnownFiles:
        return known_files(self.footprint, around) if self.footprint else KnownFiles()

    def drift(
        self, contest: Contest, around: Surroundings, site: Site, *, has_just_played: bool = False
    ) -> Drift:
        """How it differs from the bot of its name that the contest has."""
        entry = contest.bots[self.name]
        return Drift(settings=changed_settings(entry, self.fingerprint(around)), files=entry.files)

    def code_in_use(self, entry: Entry, around: Surroundings) -> CodeInUse:
        """The code that its launches read where it lies, and that must not change meanwhile."""
        return CodeInUse()

    def hint_on_a_change(self, drift: Drift) -> str | Message:
        """What the user can do instead of playing this one bot afresh."""
        return "give it a new name"

    def may_have_seen_the_boards(self, contest: Contest, *, is_a_new_version: bool) -> bool:
        """An author's own bot may have, but nobody gains by that."""
        return False

    # Getting it ready.

    def why_unfit(self, site: Site) -> str | None:
        """What is known to keep it from playing, before anything is built or changed."""
        # A cluster's workers each ask `why_it_cannot_run` for themselves.
        return None if site.cluster else self.why_it_cannot_run(site.settings.sandbox)

    def why_it_cannot_run(self, in_a_sandbox: bool) -> str | None:
        """What this machine lacks for it, with a hint."""
        return None

    def mistake(self) -> str | None:
        """What is wrong with it on any machine."""
        return None

    def likely_mistake(self) -> str | Message | None:
        """What will probably keep it from working, though it can be run."""
        return None

    def needs_a_build(self, site: Site, entry: Entry | None = None) -> bool:
        return False

    @abstractmethod
    async def prepare(
        self, site: Site, log: BotLog, entry: Entry | None = None
    ) -> Program | Fault | None:
        """The program to launch, or why the bot is at fault. None if nothing is launched.

        A build is kept for the bot's `entry`, if it has one. It raises only `MachineError`.
        """

    @property
    def invitation(self) -> RemoteEntrant | None:
        """The seat to open for it, if it connects by itself."""
        return None

    def refusal_of(self, entry: Entry, version: str) -> RefusedVersion | None:
        """The refusal of this very version by an earlier run, if there was one."""
        refusal = entry.submission.refusal if entry.submission and self.submission else None
        return refusal if refusal and refusal.version == version else None

    def last_version(self, site: Site, entry: Entry, refusal: RefusedVersion) -> "Source":
        """What plays in its place, if it `keeps_its_last_version`."""
        raise NotImplementedError

    def _own_fingerprint(self, around: Surroundings) -> dict[str, str]:
        return {"cwd": ""}

    def _as_a_player(self) -> dict[str, Any]:
        return {name: getattr(self, name) for name in Player.__struct_fields__}


def surroundings_of(sources: Iterable[Source], not_bots: Iterable[Path]) -> Surroundings:
    return Surroundings(filter(None, (source.footprint for source in sources)), not_bots)
