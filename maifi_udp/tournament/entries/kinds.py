"""The kinds of bot that an organiser can name. `submitted.py` has those that are handed in."""

import os
from dataclasses import dataclass, replace
from pathlib import Path
from typing import Any, Self

from msgspec import structs

from maifi_udp.bots import BOTS, REVISIONS, why_unavailable, with_options
from maifi_udp.settings import Given, given_in
from maifi_udp.tournament.config.bots import NamedBot, SubmissionConfig, split_revision
from maifi_udp.tournament.config.checking import keys_of, problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.bot_files import Footprint, Surroundings, is_source, matches
from maifi_udp.tournament.entries.identity import (
    CodeInUse,
    Drift,
    changed_settings,
    code_in_use,
    compare_in_place,
    named_files,
    time_at_play,
    with_those_of,
)
from maifi_udp.tournament.entries.site import Site
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.entrants import (
    BUILTIN,
    PYTHON,
    Link,
    PackedFunction,
    Program,
    RemoteEntrant,
    expanded,
)
from maifi_udp.tournament.play.commands import unfilled_words, why_it_cannot_start
from maifi_udp.tournament.storage.botlog import BotLog

# -P keeps a stray random.py in the current folder from shadowing the real one.
_OUR_MODULE = (PYTHON, "-P", "-m")
# Those that are quick, and play on any install.
_USUAL_BOTS = ("random", "simple", "exact")


@dataclass(frozen=True, kw_only=True)
class Remote(Source):
    """An entrant on another machine, which connects to a seat of its own."""

    port: int | None = None

    can_be_redone = False

    @classmethod
    def of(cls, bot: NamedBot, common: dict[str, Any]) -> Self | None:
        return cls(**common, port=bot.config.port) if bot.config.remote else None

    def may_have_seen_the_boards(self, contest: Contest, *, is_a_new_version: bool) -> bool:
        # A report shows the boards that have been played. In a match those are over for all.
        return contest.highest_played > 0 and not contest.is_a_match

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> None:
        return None

    @property
    def invitation(self) -> RemoteEntrant:
        return RemoteEntrant(**self._as_a_player(), port=self.port)


@dataclass(frozen=True, kw_only=True)
class Builtin(Source):
    """One of our own bots. The rest of its command is its options."""

    @classmethod
    def of(cls, bot: NamedBot, common: dict[str, Any]) -> Self | None:
        if not bot.command[0].startswith(BUILTIN):
            return None
        _refuse_settings(bot, "built-in bot", x_axis="column", link=Link.UDP, files=None)
        return replace(cls(**common), link=Link.UDP)

    @property
    def strategy(self) -> str:
        return self.command[0].removeprefix(BUILTIN)

    def why_unfit(self, site: Site) -> str | None:
        return self.why_it_cannot_run(site.settings.sandbox)

    def why_it_cannot_run(self, in_a_sandbox: bool) -> str | None:
        return self.mistake() or why_unavailable(self.strategy)

    def mistake(self) -> str | None:
        if self.strategy not in BOTS:
            return f"no such built-in bot; use one of {', '.join(BUILTIN + name for name in BOTS)}"
        try:
            with_options(self.strategy, self.command[1:])
        except ValueError as error:
            return str(error)
        return None

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> Program:
        program = Program(
            **self._as_a_player(),
            command=[*_OUR_MODULE, "maifi_udp.bots", self.strategy, *self.command[1:]],
            env=self.env,
            has_our_python=True,
            is_stateless=True,
        )
        return site.views.confined(program, None)

    def _own_fingerprint(self, around: Surroundings) -> dict[str, str]:
        return {"built-in strategy": str(REVISIONS.get(self.strategy))}


@dataclass(frozen=True, kw_only=True)
class Command(Source):
    """A program that runs where it is, and may write to its folder."""

    cwd: str
    has_own_cwd: bool = False
    #: Patterns for the files that it is known by, if its folder is not to decide that.
    files: list[str] | None = None

    @classmethod
    def of(cls, bot: NamedBot, common: dict[str, Any]) -> Self | None:
        files = None if bot.config.files is None else list(map(str, bot.config.files))
        return cls(**common, cwd=bot.cwd, has_own_cwd=bot.has_own_cwd, files=files)

    @property
    def footprint(self) -> Footprint:
        return Footprint(self.name, self.cwd, expanded(self.command), self.has_own_cwd, self.files)

    def drift(
        self, contest: Contest, around: Surroundings, site: Site, *, has_just_played: bool = False
    ) -> Drift:
        entry = contest.bots[self.name]
        return self._drift_from(entry, contest, around, has_just_played=has_just_played)

    def _drift_from(
        self, entry: Entry, contest: Contest, around: Surroundings, *, has_just_played: bool
    ) -> Drift:
        run = contest.runs.get(entry.files.open_run or 0)
        played = time_at_play(run, has_just_ended=has_just_played)
        drift = compare_in_place(self.footprint, entry, around, played)
        # With no file to know it by, as in `python -m bot`, its folder is the next best thing.
        cwd = entry.fingerprint.get("cwd", "") if entry.files.own else self.cwd
        if settings := changed_settings(entry, self.fingerprint(around) | {"cwd": cwd}):
            return replace(drift, settings=settings, own_files={})  # Another command has others.
        return drift

    def code_in_use(self, entry: Entry, around: Surroundings) -> CodeInUse:
        return code_in_use(self.footprint, entry.files, around)

    def hint_on_a_change(self, drift: Drift) -> str:
        if drift.settings:
            return "give it a new name"
        return (
            "give it a new name. If it does not use those files, set its files to the ones it does"
        )

    def why_it_cannot_run(self, in_a_sandbox: bool) -> str | None:
        if os.path.isdir(self.cwd):
            for pattern in self.files or ():
                if not matches(self.footprint, pattern):
                    return f"{pattern!r} in its files matches nothing; give paths from its cwd"
        return why_it_cannot_start(self.program(), in_a_sandbox=in_a_sandbox)

    def likely_mistake(self) -> str | Message | None:
        return unfilled_words(self.name, self.command) or missing_script(
            self.footprint, repr(self.cwd)
        )

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> Program:
        return site.views.confined(self.program(), self.footprint)

    def program(self) -> Program:
        """What is checked, and then launched."""
        return Program(**self._as_a_player(), command=self.command, folder=self.cwd, env=self.env)

    def _own_fingerprint(self, around: Surroundings) -> dict[str, str]:
        return named_files(self.footprint, around) or {"cwd": self.cwd}


@dataclass(frozen=True, kw_only=True)
class Function(Command):
    """A Python function, which our own client plays."""

    function: PackedFunction

    @classmethod
    def of(cls, bot: NamedBot, common: dict[str, Any]) -> Self | None:
        if bot.function is None:
            return None
        _refuse_settings(bot, "function", x_axis="column", link=Link.UDP)
        return super().of(bot, common | {"link": Link.UDP, "function": bot.function})

    @property
    def footprint(self) -> Footprint:
        return super().footprint._replace(imports=self.function.files, has_known_code=True)

    def drift(
        self, contest: Contest, around: Surroundings, site: Site, *, has_just_played: bool = False
    ) -> Drift:
        entry = contest.bots[self.name]
        if entry.fingerprint.get("function") == self.function.older_digest:
            # It keeps its version. What the older release overlooked is taken as it is now.
            entry = structs.replace(
                entry,
                fingerprint=entry.fingerprint | {"function": self._digest},
                files=with_those_of(self.footprint, entry.files, self.function.files),
            )
        drift = self._drift_from(entry, contest, around, has_just_played=has_just_played)
        return replace(drift, fingerprint=entry.fingerprint)

    @property
    def _digest(self) -> str:
        """The prefix tells it from an older one, which may have missed an edit."""
        return f"2:{self.function.digest}"

    def program(self) -> Program:
        return structs.replace(
            super().program(),
            command=[*_OUR_MODULE, "maifi_udp.bots.function"],
            stdin=self.function.pickled,
            has_our_python=True,
            has_our_client=True,
        )

    def _own_fingerprint(self, around: Surroundings) -> dict[str, str]:
        return named_files(self.footprint, around) | {"function": self._digest}


@dataclass(frozen=True, kw_only=True)
class Unopened(Source):
    """A bot that was given by its path. The staging area makes a `Project` of it."""

    path: Path
    revision: str | None
    #: The keys of a `bot.toml` that were given beside the path.
    overrides: Given

    @classmethod
    def of(cls, bot: NamedBot, common: dict[str, Any]) -> Self | None:
        if bot.config.path is None:
            return None
        path, revision = split_revision(str(bot.config.path))
        given = given_in(bot.config)
        overrides = {key: given[key] for key in keys_of(SubmissionConfig) if key in given}
        return cls(**common, path=path.absolute(), revision=revision, overrides=overrides)

    def why_it_cannot_run(self, in_a_sandbox: bool) -> str | None:
        return None if self.path.exists() else f"{str(self.path)!r} does not exist; check its path"

    async def prepare(self, site: Site, log: BotLog, entry: Entry | None = None) -> None:
        raise NotImplementedError


#: Each is asked in turn whether a bot is of its kind. The last takes any.
_KINDS = (Remote, Unopened, Function, Builtin, Command)


def sources_of(config: Config) -> list[Source]:
    """The bots that the config names, without the submissions. Raises `SettingError`."""
    sources: list[Source] = []
    for bot in config.named_bots:
        common = bot.config.protocol_options(config.link)
        common.update(
            name=bot.name, variant=bot.variant, command=bot.command, env=bot.config.env or {}
        )
        with problems_in(f"bot {bot.name!r}: "):
            sources.append(next(filter(None, (kind.of(bot, common) for kind in _KINDS))))
    return sources


def usual_sources(kept: Contest | None) -> list[Source]:
    """If none is named. A command is never run just because a results file names it."""
    if kept is None:
        return [Builtin(name=name, command=[BUILTIN + name]) for name in _USUAL_BOTS]
    sources: list[Source] = []
    for name, entry in kept.bots.items():
        options = protocol_options_of(entry)
        if entry.is_remote:
            sources.append(Remote(name=name, **options))
        elif entry.command[0].startswith(BUILTIN):
            sources.append(Builtin(name=name, command=entry.command, **options))
    return sources


def protocol_options_of(entry: Entry) -> dict[str, Any]:
    return {
        "x_axis": entry.fingerprint["x_axis"],
        "action_replies": entry.fingerprint["action_replies"] == str(True),
        "link": Link.HTTP if "link" in entry.fingerprint else Link.UDP,
    }


def missing_script(bot: Footprint, where: str) -> str | None:
    """A warning, if its command names a script that is not in its folder."""
    script = next((word for word in bot.words[1:] if not word.startswith("-")), "")
    is_a_file_name = " " not in script and (is_source(script) or script.endswith(".jar"))
    if is_a_file_name and not os.path.exists(os.path.join(bot.cwd, script)):
        return f"the command of {bot.name} names {script!r}, which is not in {where}"
    return None


def _refuse_settings(bot: NamedBot, kind: str, **usual: object) -> None:
    """We run some kinds in our own way, so these settings can only have their usual values."""
    for key, value in usual.items():
        if getattr(bot.config, key) not in (None, value):
            raise SettingError(f"a {kind} has no {key} to set; leave it out", setting=key)
