"""Turns each hand-in into a bot with a private folder, from which it is hashed, built and run.

So what was handed in stays as it was, and a later change to it cannot reach the games.
"""

import os
import tempfile
from collections.abc import Collection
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
from maifi_udp.tournament.entries.downloads.attempts import Attempt, attempt_of
from maifi_udp.tournament.entries.downloads.inbox import HandIn
from maifi_udp.tournament.entries.kinds import Unopened
from maifi_udp.tournament.entries.members import MAX_BYTES
from maifi_udp.tournament.entries.projects.describing import (
    commands_in,
    described,
    has_a_bot_toml,
    may_play,
    settings_in,
)
from maifi_udp.tournament.entries.remarks import on_borrowed_code, on_other_programs, on_packages
from maifi_udp.tournament.entries.rooting import find_root
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.shared_builds import SharedBuilds
from maifi_udp.tournament.entries.site import Cluster, Site
from maifi_udp.tournament.entries.source import Source
from maifi_udp.tournament.entries.submitted import Project, Rejected, Submitted
from maifi_udp.tournament.entries.unpacking import (
    add_files,
    check_that_one_is_a_bot,
    overlay,
    unpack,
)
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
        """The latest of its attempts that makes a bot.

        It raises `SettingError` if nothing tells which of two that is, and `MachineError`.
        """
        flaws: dict[str, str] = {}
        chosen: dict[str, Submitted] = {}
        has_a_choice = sum(map(len, hand_in.attempts)) > 1
        for attempts in hand_in.attempts:
            opened = {each.label: self._open(hand_in.name, each) for each in attempts}
            flaws |= {label: bot.flaw for label, bot in opened.items() if isinstance(bot, Rejected)}
            bots = {label: bot for label, bot in opened.items() if isinstance(bot, Submitted)}
            # A script that only plots the results must not displace an earlier bot.
            players = {
                k: bot for k, bot in bots.items() if not has_a_choice or may_play(bot.folder)
            }
            chosen = players or chosen or bots
            if players:
                break
        if chosen:
            _check_that_they_are_alike(hand_in.name, chosen)
            label, bot = next(iter(chosen.items()))
            remarks = [
                *hand_in.submission.remarks,
                *bot.submission.remarks,
                *_on_the_choice(hand_in, label, flaws, alike=chosen),
            ]
            submission = structs.replace(hand_in.submission, source=label, remarks=remarks)
            return replace(bot, submission=submission)
        source, flaw = next(iter(flaws.items()), (None, NOTHING_HANDED_IN))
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
        self._unpack(attempt_of(source), folder, commands_in(bot.overrides))
        defaults = {"link": bot.link}
        describe = settings_in if "command" in bot.overrides else described
        settings = describe(folder, defaults)
        settings = replace(settings, **{**bot.overrides, "env": (settings.env or {}) | bot.env})
        return Project.of(bot.name, folder, settings, variant=bot.variant)

    def _unpack(self, attempt: Attempt, folder: Path, commands: str) -> None:
        if attempt.package is None:
            check_that_one_is_a_bot(list(attempt.files.values()))
            folder.mkdir()
        else:
            (wrapping := folder.with_suffix(".wrapping")).mkdir()
            try:
                top = wrapping / "top"
                unpack(attempt.package, top, commands, self._most_bytes, self._left_out)
                find_root(top, commands, self._most_bytes).rename(folder)
            finally:
                tree.remove(wrapping)
        add_files(attempt.files, folder, self._most_bytes)

    def _open(self, name: str, attempt: Attempt) -> Submitted | Rejected:
        folder = self.scratch / str(next(self._numbers))
        try:
            with problems_in():
                return self._unwrap(name, attempt, folder)
        except SettingError as error:
            flaw = str(error)
        except OSError as error:
            blame.check_for_a_shortage(error, f"write {self.store}")
            file = os.fsdecode(error.filename2 or error.filename or attempt.label)
            flaw = f"{Path(file).name[:99]}: {error.strerror}; make it readable, or rename it"
        flaw = flaw.replace(f"{folder}{os.sep}", "")
        return Rejected(name=name, flaw=printable(flaw[:_LONGEST_FLAW]))

    def _unwrap(self, name: str, attempt: Attempt, folder: Path) -> Submitted:
        self._unpack(attempt, folder, commands_in(self._defaults))
        remarks = list(on_borrowed_code(folder))  # Before the organiser's files come.
        overlay(self._provided, folder)
        settings = described(folder, self._defaults)
        remarks += on_packages(settings, folder)
        if not (self._defaults.get("command") or has_a_bot_toml(folder)):
            remarks += on_other_programs(folder)
        return Submitted.of(name, folder, settings, submission=Submission(remarks=remarks))

    def site_for(
        self, settings: StageSettings, around: Surroundings, cluster: Cluster | None = None
    ) -> Site:
        """Where the bots that are `around` get ready, and keep their builds in the store."""
        config = self._config
        builds = BuildCache(
            self.store,
            settings,
            config.build_time,
            SharedBuilds(config.shared_builds, config.mounts or ())
            if config.shared_builds
            else None,
        )
        views = Views(settings, around, self._secrets, config.mounts or [])
        return Site(settings, builds, views, self._defaults, cluster)


def _check_that_they_are_alike(name: str, bots: dict[str, Submitted]) -> None:
    """Each member of a team may have handed in the same files."""
    if len(bots) > 1 and len({bot.version for bot in bots.values()}) > 1:
        raise SettingError(
            f"{name} has several entries, and nothing tells which is the latest: "
            f"{listed(list(bots))}; move away those that do not count"
        )


def _on_the_choice(
    hand_in: HandIn, label: str, flaws: dict[str, str], alike: Collection[str]
) -> list[str]:
    labels = (attempt.label for attempts in hand_in.attempts for attempt in attempts)
    others = [
        f"{each} ({flaws[each]})" if each in flaws else each for each in labels if each not in alike
    ]
    return [f"is judged by {label}, and not by {listed(others)}"] if others else []
