"""Finds the files that a bot may depend on.

A file is named by its path from the bot's `cwd`, or as its command spells it.
"""

import glob
import os
import re
import stat
from collections.abc import Iterable, Iterator, Sequence
from contextlib import suppress
from functools import cached_property, partial
from itertools import filterfalse, islice
from pathlib import Path
from typing import NamedTuple

from maifi_udp.system import tree
from maifi_udp.system.shell import find_program, has_a_folder
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import MAX_FILES
from maifi_udp.tournament.storage.opening import is_marked_as_ours
from maifi_udp.tournament.storage.outputs import EXPORT

MAX_NEIGHBOURS = 1000

_LEFT_OUT = re.compile(
    r"__pycache__|node_modules|\.(git|hg|svn|idea|vscode|gradle|tox|hypothesis|ipynb_checkpoints)"
    r"|\.(\w+_)?cache|\.DS_Store|Thumbs\.db|.*~|\..*\.sw[op]|\.?#.*|\.nfs\w+"
    r"|.*\.(md|html|pdf|log|ipynb)"
)
# What systems and tools add to a folder, which is no part of a submission.
_LITTER = re.compile(
    r"(^|/)(__MACOSX|\._[^/]*|\.DS_Store|Thumbs\.db|desktop\.ini|__pycache__"
    r"|\.(git|hg|svn|idea|vs|vscode|ipynb_checkpoints))(/|$)"
)
#: A folder that holds one of these is an environment or a cache.
MARKERS = ("pyvenv.cfg", "conda-meta", "CACHEDIR.TAG")
_BESIDE_RESULTS = re.compile(r"(-wal|-shm|-journal|\.logs|\.builds)$")
_SOURCE = re.compile(
    r"\.(c|cc|cjs|cpp|cs|cxx|go|h|hpp|hs|java|jl|js|kt|lua|mjs|ml|php|pl|py|r|rb|rs|scala|sh|swift|ts|zig)$",
    re.IGNORECASE,
)


class Footprint(NamedTuple):
    """Where to look for a bot's files."""

    name: str
    cwd: str
    #: Its command, as this machine runs it.
    words: list[str]
    #: Whether `cwd` was chosen for it, and is not the folder of the contest.
    has_own_cwd: bool
    #: Patterns for the files that it is known by, if its folder is not to decide that.
    patterns: list[str] | None = None
    #: The user's own modules that a function imports.
    imports: Sequence[str] = ()
    #: Those are all its code, so no other source in its folder matters to it.
    has_known_code: bool = False
    #: It is all of a stranger's folder, and must not lead us to anything outside that.
    is_enclosed: bool = False


class Listing(NamedTuple):
    own: list[str]
    neighbours: list[str]
    #: Its folder or its `files` say what is its own, and not only its command.
    is_complete: bool


class Surroundings:
    """The bots of a run, and the files of the run itself, which belong to none of them."""

    def __init__(self, bots: Iterable[Footprint], run_files: Iterable[Path]) -> None:
        self.bots = list(bots)
        # With them goes the runner's own output, in case that is sent to a file.
        self._skipped = _identities([*run_files, 1, 2])
        self._homes = {bot.name: _home(bot) for bot in self.bots}
        #: Where each lives: in its home if it has one, or else in its `cwd`.
        self._places = {
            bot.name: locate(bot, self._homes[bot.name] or "").resolve() for bot in self.bots
        }

    @cached_property
    def _claims(self) -> dict[str, set[tuple[int, int]]]:
        return {
            bot.name: _identities(locate(bot, name) for name in self.named_by(bot))
            for bot in self.bots
        }

    def named_by(self, bot: Footprint) -> list[str]:
        """The files that its command names, as it spells them."""
        return [
            name for name in _named_paths(bot) if _is_wanted_file(locate(bot, name), self._skipped)
        ]

    def possessions(self, bot: Footprint) -> list[Path]:
        """What is its own and no rival's business: its folder if it has one, and its files."""
        home = self._homes[bot.name]
        names = [*self.named_by(bot), *([] if home is None else [home])]
        return [Path(os.path.realpath(locate(bot, name))) for name in names]

    def listing(self, bot: Footprint, *, shares_folder: bool = False) -> Listing:
        named = [os.path.normpath(name) for name in self.named_by(bot)]
        if bot.is_enclosed:
            return Listing(_distinct(named, _every_file(bot)), [], is_complete=True)
        if bot.patterns is not None:
            return Listing(
                _distinct(named, _listed_files(bot, self._skipped)), [], is_complete=True
            )

        place = self._places[bot.name]
        others = {name: other for name, other in self._places.items() if name != bot.name}
        shares_folder |= any(other.is_relative_to(place) for other in others.values())
        home = None if shares_folder else self._homes[bot.name]
        at_home = (
            [] if home is None else list(islice(_walk(bot, home, self._skipped), MAX_FILES + 1))
        )
        if len(at_home) > MAX_FILES:
            home = None
            at_home = []
        if home == os.curdir:
            return Listing(_distinct(named, at_home), [], is_complete=True)

        # Each bot's scripts and home are watched as its own, and not as anyone's neighbours.
        homes = [
            other
            for name, other in others.items()
            if self._homes[name] and not place.is_relative_to(other)
        ]
        skipped = self._skipped.union(
            *self._claims.values(), _identities([*homes, place] if home else homes)
        )
        nearby = _distinct(
            *(islice(_walk(bot, root, skipped), MAX_NEIGHBOURS) for root in _roots(named))
        )
        if bot.has_known_code:
            nearby = list(filterfalse(is_source, nearby))
        return Listing(_distinct(named, at_home), nearby, is_complete=home is not None)

    def everything_near(self, bot: Footprint) -> list[str] | None:
        """The paths in the bot's folders, even those of other bots. None if there are too many."""
        names = []
        for root in _roots(map(os.path.normpath, self.named_by(bot))):
            start = locate(bot, root)
            walk = tree.walk(start, skips=_is_left_out, follows_links=True)
            paths = [path for path, _ in islice(walk, MAX_FILES)]
            if len(paths) == MAX_FILES:
                return None
            names += [os.path.normpath(Path(root, path.relative_to(start))) for path in paths]
        return names


def _roots(named: Iterable[str]) -> list[str]:
    """The folders in which a bot may find files that it does not name."""
    folders = (os.path.dirname(name) or os.curdir for name in named if is_source(name))
    return _distinct(folders, [os.curdir])


def own_folder(bot: Footprint) -> Path | None:
    """The real path of the folder that a bot has to itself, if it has one."""
    home = _home(bot)
    return None if home is None else Path(os.path.realpath(locate(bot, home)))


def locate(bot: Footprint, name: str) -> Path:
    return Path(bot.cwd, name)


def is_source(name: str) -> bool:
    return _SOURCE.search(name) is not None


def is_litter(name: str) -> bool:
    return _LITTER.search(name) is not None


def _named_paths(bot: Footprint) -> Iterator[str]:
    yield from bot.imports
    for place, word in enumerate(bot.words):
        name = word.partition("=")[2] if word.startswith("-") else word
        is_looked_up = place == 0 and not has_a_folder(word)
        if name and not is_looked_up and os.path.exists(locate(bot, name)) and _may_read(bot, name):
            yield name
        elif place == 0 and not is_looked_up and (file := find_program(name, bot.cwd, "")):
            # Windows also finds it without its extension.
            yield from filter(partial(_may_read, bot), [name + os.path.splitext(file)[1]])


def _home(bot: Footprint) -> str | None:
    """The folder that it may have to itself: its `cwd`, or the one below that holds its program."""
    if bot.has_own_cwd:
        return os.curdir
    cwd = locate(bot, "").resolve()
    for name in _named_paths(bot):
        folder = name if locate(bot, name).is_dir() else os.path.dirname(name)
        place = locate(bot, folder).resolve()
        between = [above for above in (place, *place.parents) if cwd in above.parents]
        is_installed = any(map(_is_left_out, between)) or not place.is_relative_to(cwd)
        if not is_installed:
            return os.path.normpath(folder) if between else None
        if is_source(name):
            break
    return None


def _every_file(bot: Footprint) -> Iterator[str]:
    """The files and links of a submission's folder, which holds only what it will run with."""
    folder = locate(bot, "")
    for path, status in tree.walk(folder):
        if not stat.S_ISDIR(status.st_mode):
            yield str(path.relative_to(folder))


def is_an_opaque_link(bot: Footprint, name: str) -> bool:
    """Whether it is a submission's link that leads to no file of its own."""
    path = locate(bot, name)
    return (
        bot.is_enclosed
        and os.path.islink(path)
        and not (_may_read(bot, name) and os.path.isfile(path))
    )


def _listed_files(bot: Footprint, skipped: set[tuple[int, int]]) -> Iterator[str]:
    found = (
        name
        for pattern in bot.patterns or ()
        for match in matches(bot, pattern)
        for name in _walk(bot, os.path.normpath(match), skipped)
    )
    yield from islice(found, MAX_FILES)
    if next(found, None):
        raise SettingError(f"bot {bot.name!r} has over {MAX_FILES} files; list fewer in files")


def matches(bot: Footprint, pattern: str) -> list[str]:
    pattern = os.path.expanduser(pattern)
    if os.path.exists(locate(bot, pattern)):
        return [pattern]
    found = glob.glob(pattern, root_dir=bot.cwd, recursive=True)
    return sorted(name for name in found if not any(map(_LEFT_OUT.fullmatch, Path(name).parts)))


def _walk(bot: Footprint, root: str, skipped: set[tuple[int, int]]) -> Iterator[str]:
    """The files at or below `root`, nearest first. Links are followed, each folder once."""
    start = locate(bot, root)
    folders = 0

    def name_of(path: Path) -> str:
        return os.path.normpath(os.path.join(root, path.relative_to(start)))

    def skips(path: Path) -> bool:
        is_foreign = _identities([path]) <= skipped
        return is_foreign or _is_left_out(path) or _belongs_to_results(path, skipped)

    if not _identities([start]) <= skipped:
        for path, status in tree.walk(start, skips=skips, follows_links=True):
            if stat.S_ISREG(status.st_mode):
                yield name_of(path)
            elif (folders := folders + 1) > MAX_FILES:
                return


def _may_read(bot: Footprint, name: str) -> bool:
    """A submission must not send us outside its folder, by a link or by its command."""
    if not bot.is_enclosed:
        return True
    return Path(os.path.realpath(locate(bot, name))).is_relative_to(os.path.realpath(bot.cwd))


def is_aside(bot: Footprint, name: str) -> bool:
    """Whether the file is a document, a log or an export, or lies in a package or a cache."""
    steps = (locate(bot, str(step)) for step in (Path(name), *Path(name).parents[:-1]))
    return any(_is_left_out(step) or _belongs_to_results(step, set()) for step in steps)


def _is_left_out(path: Path) -> bool:
    is_cache = os.path.isdir(path) and any(os.path.exists(path / marker) for marker in MARKERS)
    return is_cache or _LEFT_OUT.fullmatch(path.name) is not None


def _belongs_to_results(path: Path, skipped: set[tuple[int, int]]) -> bool:
    """Any tournament's results file, what lies beside one, or an export of one."""
    main = Path(_BESIDE_RESULTS.sub("", str(path)))
    if not _is_wanted_file(main, skipped):
        return main != path and os.path.isfile(main)
    if not is_source(main.name) and is_marked_as_ours(main):
        return True
    with suppress(OSError):
        if path.suffix in (".csv", ".json"):
            with path.open("rb") as file:
                return EXPORT.match(file.read(1024)) is not None
    return False


def _is_wanted_file(path: Path, skipped: set[tuple[int, int]]) -> bool:
    try:
        status = path.stat()
    except OSError:
        return False
    return stat.S_ISREG(status.st_mode) and tree.identity(status) not in skipped


def _identities(files: Iterable[Path | int]) -> set[tuple[int, int]]:
    identities = set()
    for file in files:
        with suppress(OSError):
            identities.add(tree.identity(os.stat(file)))
    return identities


def _distinct(*names: Iterable[str]) -> list[str]:
    return list(dict.fromkeys(name for group in names for name in group))
