"""The one list of what no entry may see, whether in a mount, in `provide` or in its own folder."""

import os
from collections.abc import Iterable
from pathlib import Path

from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries import members
from maifi_udp.tournament.entries.bot_files import own_folder
from maifi_udp.tournament.entries.kinds import Unopened, sources_of
from maifi_udp.tournament.entries.members import Member
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.storage.botlog import kept_beside
from maifi_udp.tournament.storage.outputs import outputs_in


def run_files(config: Config, results: Path | None) -> list[Path]:
    """The contest's own files, which belong to no bot. A link among the boards is followed."""
    named = config.organisers_files()
    boards = (folder for folder in config.board_paths() if folder.is_dir())
    linked = [each for folder in boards for each in folder.iterdir() if each.is_symlink()]
    return [*(kept_beside(results) if results else ()), *named, *linked]


def own_folders(config: Config) -> list[Path]:
    """The folders that the organiser's own bots have to themselves."""
    bots = filter(None, (source.footprint for source in sources_of(config)))
    return list(filter(None, map(own_folder, bots)))


class Secrets:
    """Every path is a real one, with no link in it."""

    def __init__(self, config: Config, results: Path | None, entries: Iterable[Path] = ()) -> None:
        """`entries` are the files and folders that were handed in."""
        self._provide = _real(config.provide) if config.provide else None
        shared = [*map(_real, config.mounts or ()), *filter(None, [self._provide])]
        outputs = [path for folder in shared for path in outputs_in(folder)]
        if self._provide in set(map(_real, config.board_paths())):
            raise SettingError(
                "provide names the folder that holds the boards; move them out", setting="provide"
            )
        #: The contest's own files, and what our commands have left in the shared folders.
        self.of_the_contest = set(map(_real, [*run_files(config, results), *outputs])) - {
            self._provide
        }
        entries = list(entries)
        self.entries = set(map(_real, entries))
        #: What the organiser's own bots are built from.
        self.projects = {_real(bot.path) for bot in sources_of(config) if isinstance(bot, Unopened)}
        #: The folders that the entries lie in.
        self.inboxes = set(map(_real, {entry.parent for entry in entries}))
        #: With the contest's own files go the bots' code, and whatever lies beside the entries.
        self.paths = {*self.of_the_contest, *self.entries, *self.inboxes, *own_folders(config)}

    def provided(self) -> list[Member]:
        """What is added to each entry: the folder `provide`, less its litter and its secrets."""
        if self._provide is None:
            return []
        with problems_in(f"provide names {str(self._provide)!r}, but "):
            if not self._provide.is_dir():
                raise SettingError("that is not a folder; check the path", setting="provide")
            return members.in_a_folder(self._provide, self.paths | self.projects)

    def withheld(self) -> list[Path]:
        """The secrets that lie in the folder `provide`, by their paths from there."""
        inside = {path for path in self.paths if self._provide in path.parents and path.exists()}
        outermost = (path for path in inside if inside.isdisjoint(path.parents))
        return sorted(path.relative_to(self._provide or "") for path in outermost)


def _real(path: str | os.PathLike[str]) -> Path:
    return Path(os.path.realpath(path))
