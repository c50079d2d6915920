"""Turns each hand-in into a bot with a private folder, from which it is hashed, built and run.

So what was handed in stays as it was, and a later change to it cannot reach the games.
"""

import os
import tempfile
from contextlib import suppress
from functools import cached_property
from itertools import count
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.system import tree
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.describing import commands_in, described
from maifi_udp.tournament.entries.inbox import HandIn
from maifi_udp.tournament.entries.members import MAX_BYTES
from maifi_udp.tournament.entries.remarks import on_borrowed_code, on_packages
from maifi_udp.tournament.entries.rooting import find_root
from maifi_udp.tournament.entries.secrets import Secrets
from maifi_udp.tournament.entries.unpacking import overlay, unpack
from maifi_udp.tournament.errors import MachineError, SettingError
from maifi_udp.tournament.model.entrants import LocalBot, Submission
from maifi_udp.tournament.play import blame

NOTHING_HANDED_IN = "nothing was handed in"

_PREFIX = ".incoming-"
_LONGEST_FLAW = 400


class Desk:
    """Its folders lie in `store`, until they are moved out or it is closed."""

    def __init__(
        self, store: Path, config: Config, secrets: Secrets, most_bytes: int = MAX_BYTES
    ) -> None:
        """`most_bytes` is the limit on a hand-in once it is unpacked."""
        self.secrets = secrets
        self._store, self._config, self._numbers = store, config, count(1)
        self._most_bytes = most_bytes
        self._left_out = {store.resolve(), *secrets.paths}
        self._provided = secrets.provided()

    @cached_property
    def scratch(self) -> Path:
        try:
            self._store.mkdir(mode=0o700, exist_ok=True)
            return Path(tempfile.mkdtemp(prefix=_PREFIX, dir=self._store))
        except OSError as error:
            problem = f"cannot write {self._store}: {error.strerror}"
            raise MachineError(f"{problem}; mend that") from None

    def close(self) -> None:
        if "scratch" in vars(self):
            tree.remove(self.scratch)
            with suppress(OSError):  # It is not empty.
                self._store.rmdir()

    def clear_up_after_others(self) -> None:
        """A runner that was killed leaves its folders behind."""
        for folder in set(self._store.glob(f"{_PREFIX}*")) - {vars(self).get("scratch")}:
            tree.remove(folder)

    def receive(self, hand_in: HandIn) -> tuple[LocalBot, Submission]:
        """The first of its choices that makes a bot, or else a blank with a `flaw`.

        It raises only `MachineError`.
        """
        passed_over: dict[str, str] = {}
        for label, sources in hand_in.choices.items():
            bot, noticed = self._open(hand_in, sources)
            if bot.flaw is None:
                noticed += _on_the_choice(hand_in, label, passed_over)
                remarks = [*hand_in.submission.remarks, *noticed]
                return bot, replace(hand_in.submission, source=label, remarks=remarks)
            passed_over[label] = bot.flaw
        source, flaw = next(iter(passed_over.items()), (None, NOTHING_HANDED_IN))
        return replace(hand_in.blank(), flaw=flaw), replace(hand_in.submission, source=source)

    def _open(self, hand_in: HandIn, sources: list[Path]) -> tuple[LocalBot, list[str]]:
        folder = self.scratch / str(next(self._numbers))
        wrapping = folder.with_suffix(".wrapping")
        try:
            with problems_in():
                return self._unwrap(hand_in.name, sources, wrapping, folder)
        except SettingError as error:
            flaw = str(error)
        except OSError as error:
            blame.check_for_a_shortage(error, f"write {self._store}")
            file = os.fsdecode(error.filename2 or error.filename or sources[0])
            flaw = f"{Path(file).name[:99]}: {error.strerror}; make it readable, or rename it"
        tree.remove(wrapping)
        flaw = flaw.replace(f"{folder}{os.sep}", "")
        return replace(hand_in.blank(), flaw=printable(flaw[:_LONGEST_FLAW])), []

    def _unwrap(
        self, name: str, sources: list[Path], wrapping: Path, folder: Path
    ) -> tuple[LocalBot, list[str]]:
        defaults = self._config.submission_defaults()
        commands = commands_in(defaults)
        wrapping.mkdir()
        unpack(sources, wrapping / "top", commands, self._most_bytes, self._left_out)
        find_root(wrapping / "top", commands, self._most_bytes).rename(folder)
        noticed = list(on_borrowed_code(folder))  # Before the organiser's files come.
        overlay(self._provided, folder)
        bot = replace(described(name, folder, defaults), cwd=str(folder))
        return bot, [*noticed, *on_packages(bot, folder)]


def _on_the_choice(hand_in: HandIn, label: str, passed_over: dict[str, str]) -> list[str]:
    others = [
        f"{other} ({passed_over[other]})" if other in passed_over else other
        for other, files in hand_in.choices.items()
        if not set(files) <= set(hand_in.choices[label])
    ]
    return [f"is judged by {label}, and not by {listed(others)}"] if others else []
