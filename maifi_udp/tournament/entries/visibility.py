"""Settles, for each bot in a sandbox, which further paths it sees and which it must not."""

import os
from collections.abc import Sequence
from functools import cached_property
from pathlib import Path
from typing import TYPE_CHECKING

from msgspec.structs import replace

from maifi_udp.settings import PathName
from maifi_udp.text.wording import is_text
from maifi_udp.tournament.entries.bot_files import Footprint, Surroundings
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play.sandbox import system

if TYPE_CHECKING:
    from maifi_udp.tournament.entries.secrets import Secrets


class Views:
    def __init__(
        self,
        settings: StageSettings,
        around: Surroundings,
        secrets: "Secrets",
        mounts: Sequence[PathName],
    ) -> None:
        self._is_needed = settings.sandbox
        self._around = around
        self._secrets = secrets
        self._mounts = [Path(mount).absolute() for mount in mounts]

    def confined(self, program: Program, bot: Footprint | None) -> Program:
        """The program with its view, if there is a sandbox. `bot` says where its own files are."""
        if not self._is_needed:
            return program
        cwd = Path(os.path.realpath(bot.cwd if bot else os.sep))
        own = [] if bot is None or bot.is_enclosed else self._around.possessions(bot)
        at_or_above = {above for path in (*own, cwd) for above in (path, *path.parents)}
        others = self._possessions - at_or_above
        entries = (self._secrets.entries | self._secrets.projects) - at_or_above
        secrets = self._secrets.of_the_contest | others | entries
        # The organiser's own command may name a script that lies outside its folder.
        is_seen_whole = cwd not in (Path.home().resolve(), Path(os.sep), Path("/tmp"))
        named = [path for path in own if not (is_seen_whole and path.is_relative_to(cwd))]
        shown = [
            str(path)
            for path in (*self._mounts, *named)
            if secrets.isdisjoint([path.resolve(), *path.resolve().parents])
        ]
        # A whole inbox is hidden, so that a folder that is handed in during the run is too.
        closed = self._secrets.inboxes - {cwd}
        # Then the entries in them need no listing, one by one.
        if cwd not in self._secrets.inboxes:
            secrets -= self._plain_entries - others - self._secrets.of_the_contest
        hidden = filter(is_text, map(str, [*secrets, *closed]))  # The rest lie in an inbox.
        return replace(program, shown=shown, hidden=list(hidden))

    @cached_property
    def _installed(self) -> set[Path]:
        return {Path(path).resolve() for path in system.paths()}

    @cached_property
    def _possessions(self) -> set[Path]:
        """The folders and files of all the organiser's own bots."""
        return {
            path
            for bot in self._around.bots
            if not bot.is_enclosed
            for path in self._around.possessions(bot)
            # An interpreter that a bot's command names is not that bot's.
            if (bot.has_own_cwd and path.is_dir()) or self._installed.isdisjoint(path.parents)
        }

    @cached_property
    def _plain_entries(self) -> set[Path]:
        """The entries that nothing shows, once their inbox is hidden."""
        inboxes = self._secrets.inboxes
        return {each for each in self._secrets.entries if each.parent in inboxes} - self._installed
