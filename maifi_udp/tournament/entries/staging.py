"""Turns each hand-in into a bot with a private folder, from which it is hashed, built and run.

So what was handed in stays as it was, and a later change to it cannot reach the games.
"""

import os
import tempfile
from contextlib import suppress
from dataclasses import replace
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec import structs

from maifi_udp.system import git, tree
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.bot_files import Surroundings
from maifi_udp.tournament.entries.building import BuildCache
from maifi_udp.tournament.entries.downloads.inbox import HandIn
from maifi_udp.tournament.entries.kinds import Unopened
from maifi_udp.tournament.entries.members import MAX_BYTES
from maifi_udp.tournament.entries.projects.describing import commands_in, described, settings_in
from maifi_udp.tournament.entries.remarks import on_borrowed_code, on_packages
from maifi_udp.tournament.entries.rooting import find_root
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.shared_builds import SharedBuilds
from maifi_udp.tournament.entries.site import Site
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.entries.submitted import Project, Rejected, Submitted
from maifi_udp.tournament.entries.unpacking import overlay, unpack
from maifi_udp.tournament.entries.visibility import Views
from maifi_udp.tournament.errors import MachineError, SettingError
from maifi_udp.tournament.model.entrants import Submission
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play import blame

NOTHING_HANDED_IN = "nothing was handed in"

_PREFIX = ".incoming-"
_LONGEST_FLAW = 400


class StagingArea:
    """Unpacks hand-ins into folders in `store`, where they lie until they are moved or it is
    closed.
    """

    def __init__(
        self, store: Path, config: Config, secrets: Secrets, most_bytes: int = MAX_BYTES
    ) -> None:
        """`most_bytes` is the limit on a hand-in once it is unpacked."""
        self.store = store
        self._config = config
        self._defaults = config.submission_defaults()
        self._secrets = secrets
        self._numbers = count(1)
        self._most_bytes = most_bytes
        self._left_out = {store.resolve(), *secrets.paths}
        self._provided = secrets.provided()

    @cached_property
    def scratch(self) -> Path:
        try:
            self.store.mkdir(mode=0o700, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=self.store))
        except OSError as error:
            problem = f"cannot write {self.store}: {error.strerror}"
            raise MachineError(f"{problem}; mend that") from None

    def close(self) -> None:
        if "scratch" in vars(self):
            tree.remove(self.scratch)
            with suppress(OSError):  # It is not empty.
                self.store.rmdir()

    def clear_up_after_others(self) -> None:
        """A runner that was killed leaves its folders behind."""
        for folder in set(self.store.glob(f"{_PREFIX}*")) - {vars(self).get("scratch")}:
            tree.remove(folder)

    def receive(self, hand_in: HandIn) -> Submitted | Rejected:
        """The first of its choices that makes a bot. It raises only `MachineError`."""
        passed_over: dict[str, str] = {}
        for label, sources in hand_in.choices.items():
            bot = self._open(hand_in.name, sources)
            if isinstance(bot, Submitted):
                remarks = [
                    *hand_in.submission.remarks,
                    *bot.submission.remarks,
                    *_on_the_choice(hand_in, label, passed_over),
                ]
                submission = structs.replace(hand_in.submission, source=label, remarks=remarks)
                return replace(bot, submission=submission)
            passed_over[label] = bot.flaw
        source, flaw = next(iter(passed_over.items()), (None, NOTHING_HANDED_IN))
        submission = structs.replace(hand_in.submission, source=source)
        return Rejected(name=hand_in.name, flaw=flaw, submission=submission)

    def open(self, bot: Source) -> Source:
        """A bot of the organiser's own, unpacked if it has a path. Raises `SettingError`."""
        if not isinstance(bot, Unopened):
            return bot
        with problems_in(f"bot {bot.name!r}: "):
            if problem := bot.why_it_cannot_run(in_a_sandbox=False):
                raise SettingError(problem, setting="path")
            try:
                return self._open_a_project(bot, self.scratch / str(next(self._numbers)))
            except git.GitError as error:
                raise SettingError(str(error), setting="path") from None
            except OSError as error:
                blame.check_for_a_shortage(error, f"write {self.store}")
                raise SettingError(f"{error.filename}: {error.strerror}; mend that") from None

    def _open_a_project(self, bot: Unopened, folder: Path) -> Project:
        source = bot.path
        if bot.revision is not None:
            git.export(bot.path, bot.revision, source := folder.with_suffix(".git-export"))
        self._unpack([source], folder, commands_in(bot.overrides))
        defaults = {"link": bot.link}
        describe = settings_in if "command" in bot.overrides else described
        settings = describe(folder, defaults)
        settings = replace(settings, **{**bot.overrides, "env": (settings.env or {}) | bot.env})
        return Project.of(bot.name, folder, settings, variant=bot.variant)

    def _unpack(self, sources: list[Path], folder: Path, commands: str) -> None:
        (wrapping := folder.with_suffix(".wrapping")).mkdir()
        try:
            unpack(sources, wrapping / "top", commands, self._most_bytes, self._left_out)
            find_root(wrapping / "top", commands, self._most_bytes).rename(folder)
        finally:
            tree.remove(wrapping)

    def _open(self, name: str, sources: list[Path]) -> Submitted | Rejected:
        folder = self.scratch / str(next(self._numbers))
        try:
            with problems_in():
                return self._unwrap(name, sources, folder)
        except SettingError as error:
            flaw = str(error)
        except OSError as error:
            blame.check_for_a_shortage(error, f"write {self.store}")
            file = os.fsdecode(error.filename2 or error.filename or sources[0])
            flaw = f"{Path(file).name[:99]}: {error.strerror}; make it readable, or rename it"
        flaw = flaw.replace(f"{folder}{os.sep}", "")
        return Rejected(name=name, flaw=printable(flaw[:_LONGEST_FLAW]))

    def _unwrap(self, name: str, sources: list[Path], folder: Path) -> Submitted:
        self._unpack(sources, folder, commands_in(self._defaults))
        remarks = list(on_borrowed_code(folder))  # Before the organiser's files come.
        overlay(self._provided, folder)
        settings = described(folder, self._defaults)
        remarks += on_packages(settings, folder)
        return Submitted.of(name, folder, settings, submission=Submission(remarks=remarks))

    def site_for(self, settings: StageSettings, around: Surroundings) -> Site:
        """Where the bots that are `around` get ready, and keep their builds in the store."""
        config = self._config
        builds = BuildCache(
            self.store,
            settings,
            config.build_time,
            SharedBuilds(config.shared_builds) if config.shared_builds else None,
        )
        views = Views(settings, around, self._secrets, config.mounts or [])
        return Site(settings, builds, views, self._defaults, has_a_cluster=bool(config.cluster))


def _on_the_choice(hand_in: HandIn, label: str, passed_over: dict[str, str]) -> list[str]:
    others = [
        f"{other} ({passed_over[other]})" if other in passed_over else other
        for other, files in hand_in.choices.items()
        if not set(files) <= set(hand_in.choices[label])
    ]
    return [f"is judged by {label}, and not by {listed(others)}"] if others else []
