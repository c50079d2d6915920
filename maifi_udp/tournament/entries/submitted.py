"""The bots that were handed in, or given by a path. Each plays in a built copy."""

import re
from contextlib import suppress
from dataclasses import dataclass, field, replace
from functools import cached_property
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from maifi_udp.system.shell import has_a_folder, in_a_shell
from maifi_udp.tournament.config.bots import SubmissionConfig, words_of
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.entries.bot_files import Footprint, Surroundings
from maifi_udp.tournament.entries.building import HINTS, why_it_does_not_start
from maifi_udp.tournament.entries.identity import (
    Drift,
    changed_settings,
    compare_exactly,
    named_files,
)
from maifi_udp.tournament.entries.kinds import missing_script
from maifi_udp.tournament.entries.projects.describing import described, settings_in
from maifi_udp.tournament.entries.site import Site
from maifi_udp.tournament.entries.source import Source, surroundings_of
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest, Entry, version_of
from maifi_udp.tournament.model.entrants import (
    BUILTIN,
    SUBMISSION_FOLDER,
    Program,
    Recipe,
    RefusedVersion,
    Submission,
    expanded,
)
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.play.commands import unfilled_words, why_it_cannot_start
from maifi_udp.tournament.storage.botlog import BotLog


@dataclass(frozen=True, kw_only=True)
class HandedIn(Source):
    submission: Submission = field(default_factory=Submission)

    forfeits_if_unfit = True
    keeps_its_last_version = True

    def last_version(self, site: Site, entry: Entry, refusal: RefusedVersion) -> Source:
        """Only its copy is left, which has the settings that a results file does not keep."""
        submission = structs.replace(
            entry.submission or Submission(), students=self.submission.students, refusal=refusal
        )
        copy = site.builds.copy_of(entry)
        with suppress(OSError, SettingError), problems_in():
            if (unbuilt := site.builds.unbuilt_copy_of(entry)).is_dir() and not copy.is_dir():
                settings = described(unbuilt, site.defaults)
                return Submitted.of(self.name, unbuilt, settings, submission=submission)
            settings = replace(settings_in(copy, site.defaults), command=entry.command, build=None)
            return Submitted.of(self.name, copy, settings, submission=submission)
        flaw = f"the copy of its earlier version is gone from {copy.parent.name}"
        return Rejected(name=self.name, flaw=flaw, submission=submission)


@dataclass(frozen=True, kw_only=True)
class Rejected(HandedIn):
    """A hand-in that makes no bot, or a student who has handed in nothing."""

    flaw: str
    command: list[str] = field(default_factory=lambda: ["(none)"])

    def why_unfit(self, site: Site) -> str:
        return self.flaw

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> Fault:
        return Fault(FaultKind.CANNOT_RUN, self.flaw)


@dataclass(frozen=True, kw_only=True)
class Project(Source):
    """A folder of source files, which is built and played in a copy."""

    #: A private copy of what was given.
    folder: Path
    build: list[str] | None = None

    @classmethod
    def of(cls, name: str, folder: Path, settings: SubmissionConfig, **more: Any) -> Self:
        """Raises `SettingError` if the settings make no bot."""
        # Unlike a bot, a build often needs a shell, as for `javac *.java`.
        build = in_a_shell(settings.build) if isinstance(settings.build, str) else settings.build
        if build and not build[0]:
            raise SettingError(
                "its build starts with an empty word; name a program, or leave it out"
            )
        command = words_of(settings.command or [], name)
        if re.search("[\b\f\r]", "".join(command)):
            raise SettingError("its command has a backslash; write paths with /")
        if command[0].startswith(BUILTIN):
            raise SettingError("a submission cannot be a built-in bot; give its own command")
        return cls(
            name=name,
            command=command,
            env=settings.env or {},
            **more,
            folder=folder,
            build=build or None,
            **settings.protocol_options(),
        )

    @property
    def footprint(self) -> Footprint:
        words = expanded(self.command)
        return Footprint(self.name, str(self.folder), words, has_own_cwd=True, is_enclosed=True)

    @cached_property
    def version(self) -> str:
        """The hash of the folder as it was when this was first read, which is before any build."""
        around = surroundings_of([self], ())
        return version_of(self.fingerprint(around), self.known_files(around))

    def drift(
        self, contest: Contest, around: Surroundings, site: Site, *, has_just_played: bool = False
    ) -> Drift:
        entry = contest.bots[self.name]
        drift = compare_exactly(self.footprint, entry, around, site.builds.copy_of(entry))
        now = self.fingerprint(around) | {"cwd": entry.fingerprint.get("cwd", "")}
        return replace(drift, settings=changed_settings(entry, now))

    def hint_on_a_change(self, drift: Drift) -> Message:
        return Message("give another {db}")

    def why_unfit(self, site: Site) -> None:
        return None  # It is checked once it has been built.

    def why_it_cannot_run(self, in_a_sandbox: bool) -> str | None:
        """Look only for a program on PATH, since the bot's folder has yet to be built and moved."""
        if self.build or has_a_folder(self.command[0]):
            return None
        return why_it_cannot_start(self._program(None), in_a_sandbox=in_a_sandbox, hints=HINTS)

    def likely_mistake(self) -> str | Message | None:
        missing = None if self.build else missing_script(self.footprint, "its folder")
        return unfilled_words(self.name, self.command) or missing

    def needs_a_build(self, site: Site, entry: Entry | None = None) -> bool:
        return bool(self.build) and not site.builds.has(self.folder, entry)

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> Program | Fault:
        unbuilt = site.views.confined(self._program(self.folder), self.footprint)
        if site.cluster:
            recipe = Recipe(self.version, self.build, site.builds.seconds)
            program = structs.replace(site.builds.keep_unbuilt(unbuilt, entry), recipe=recipe)
            return await site.cluster.build(program, log) or program
        version = entry.version if entry else self.version
        built = await site.builds.build(unbuilt, self.build, version, log, entry)
        if isinstance(built, Fault):
            return built
        return why_it_does_not_start(built, self.build, site.settings) or built

    def _program(self, folder: Path | None) -> Program:
        return Program(
            **self._as_a_player(),
            command=self.command,
            folder=str(folder) if folder else None,
            env=self.env,
            is_quoted=True,
            mount_point=SUBMISSION_FOLDER,
        )

    def _own_fingerprint(self, around: Surroundings) -> dict[str, str]:
        build = {"build": repr(self.build)} if self.build else {}
        return build | (named_files(self.footprint, around) or {"cwd": ""})


@dataclass(frozen=True, kw_only=True)
class Submitted(HandedIn, Project):
    def hint_on_a_change(self, drift: Drift) -> Message:
        return Message("every changed one with {accept_changes}")

    def may_have_seen_the_boards(self, contest: Contest, *, is_a_new_version: bool) -> bool:
        return is_a_new_version and contest.has_been_complete
