"""Whether a bot is still the one that earned the games in a results file.

A bot is known by its settings, and by its own files. A change to either makes it another bot. Only
its author knows whether it uses a neighbour, so a change to one of those is a question. What
changes while it plays is its output, unless that is code that it had before.
"""

import os
from collections.abc import Iterable, Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from math import inf
from pathlib import Path

from msgspec import structs

from maifi_udp.system import tree
from maifi_udp.system.hashing import file_hash, has_file_hash
from maifi_udp.system.shell import is_a_program
from maifi_udp.text.wording import counted, printable
from maifi_udp.tournament.entries.bot_files import (
    Footprint,
    Surroundings,
    is_an_opaque_link,
    is_aside,
    is_litter,
    is_source,
    locate,
)
from maifi_udp.tournament.model.contest import Entry, Run
from maifi_udp.tournament.model.records import KnownFiles

# A killed runner's last sign of life is a little old, and its bots get a moment to end.
_SECONDS_AFTER_A_KILL = 2.0
_UNWATCHED = "-"
_BUILT_SUFFIXES = (".class", ".jar", ".so", ".dylib", ".dll", ".wasm")
_BUILDERS = ("sh", "bash", "make", "cargo", "dotnet", "gradle", "mvn")


@dataclass
class Drift:
    """How a bot differs now from what the results file knows of it."""

    #: The parts of its fingerprint that differ. These and `own_files` make it another bot.
    settings: list[str] = field(default_factory=list)
    #: By path, whether each is "new", "missing" or "edited".
    own_files: dict[str, str] = field(default_factory=dict)
    #: Paths from its `cwd`.
    changed_neighbours: list[str] = field(default_factory=list)
    #: The keys of the neighbours that are gone. A results file does not have their names.
    lost_neighbours: list[str] = field(default_factory=list)
    #: Files of its own that it is now seen to write to.
    rewritten: list[str] = field(default_factory=list)
    #: What to keep in the results file from now on.
    files: KnownFiles = field(default_factory=KnownFiles)
    #: Likewise, if it is to be stored in a newer form.
    fingerprint: dict[str, str] | None = None

    @property
    def changes(self) -> list[str]:
        """What makes it another bot, in words."""
        files = (
            f"file {name}" if state == "edited" else f"{state} file {name}"
            for name, state in self.own_files.items()
        )
        return [*self.settings, *map(printable, files)]

    @property
    def questions(self) -> list[str]:
        """The neighbours that have changed, in words."""
        names = list(map(printable, self.changed_neighbours))
        if self.lost_neighbours:
            names.append(counted(len(self.lost_neighbours), "deleted file"))
        return names

    def accept_the_neighbours(self, bot: Footprint) -> None:
        """Take them as they are now."""
        files = self.files
        for name in self.changed_neighbours:
            known = files.written if _key(name) in files.written else files.neighbours
            known[_key(name)] = _rough_hash(bot, name)
        self.forget_the_lost_neighbours()

    def forget_the_lost_neighbours(self) -> None:
        for key in self.lost_neighbours:
            del self.files.neighbours[key]


@dataclass
class CodeInUse:
    """Files of code, each by name with its path and its hash."""

    files: dict[str, tuple[Path, str]] = field(default_factory=dict)

    def changed(self) -> list[str]:
        files = self.files.items()
        return [printable(name) for name, (path, known) in files if not has_file_hash(path, known)]


def code_in_use(bot: Footprint, known: KnownFiles, around: Surroundings) -> CodeInUse:
    listing = around.listing(bot, shares_folder=known.shares_folder)
    code = CodeInUse()
    for name in (*listing.own, *listing.neighbours):
        before = known.own.get(name) or known.neighbours.get(_key(name), _UNWATCHED)
        if before != _UNWATCHED and _is_code(bot, name):
            code.files[name] = locate(bot, name), before
    return code


def with_those_of(bot: Footprint, known: KnownFiles, names: Iterable[str]) -> KnownFiles:
    """With these files among its own, if it has no hash of them yet."""
    names = (name for name in map(os.path.normpath, names) if _key(name) not in known.neighbours)
    return structs.replace(known, own={name: _own_hash(bot, name) for name in names} | known.own)


def named_files(bot: Footprint, around: Surroundings) -> dict[str, str]:
    """The files that its command names, as parts of its fingerprint."""
    return {f"file {name}": file_hash(locate(bot, name)) or "" for name in around.named_by(bot)}


def known_files(bot: Footprint, around: Surroundings) -> KnownFiles:
    own, neighbours, is_complete = around.listing(bot)
    return KnownFiles(
        own={name: _own_hash(bot, name) for name in own},
        neighbours={_key(name): _rough_hash(bot, name) for name in neighbours},
        shares_folder=not is_complete,
        has_every_file=bot.is_enclosed,
    )


def changed_settings(entry: Entry, fingerprint: Mapping[str, str]) -> list[str]:
    return [
        part
        for part in dict.fromkeys([*entry.fingerprint, "link", "build"])
        if not part.startswith("file ") and entry.fingerprint.get(part) != fingerprint.get(part)
    ]


def time_at_play(run: Run | None, *, has_just_ended: bool) -> tuple[float, float]:
    """From when until when a bot may have written to its files in this run."""
    if run is None:
        return inf, inf
    return run.started_at, inf if has_just_ended else run.seen_at + _SECONDS_AFTER_A_KILL


def _recorded(bot: Footprint, entry: Entry, around: Surroundings) -> KnownFiles:
    """The files that the entry knows of. Any that it could not record are taken as they are."""
    if not entry.files.has_only_named_files:
        return entry.files
    known = known_files(bot, around)
    known.own |= entry.files.own
    return known


def compare_exactly(bot: Footprint, entry: Entry, around: Surroundings, copy: Path) -> Drift:
    """Compare a bot that plays in a built `copy`, where any difference in its files is a change."""
    known = _recorded(bot, entry, around)
    now = known_files(bot, around)
    before = known.own
    if not known.has_every_file:
        unlisted = (name for name in now.own if name not in before)
        before = {name: before[name] for name in before if not is_litter(name)}
        before |= {name: now.own[name] for name in unlisted if _was_there(bot, name, copy)}
    changes = {}
    for name in now.own | before:
        # An earlier release may have listed it by a path through a link.
        if (found := now.own.get(name) or _own_hash(bot, name)) != before.get(name):
            changes[name] = "new" if name not in before else "edited" if found else "missing"
    return Drift(own_files=changes, files=now)


def _was_there(bot: Footprint, name: str, copy: Path) -> bool:
    """Whether a file that an older results file does not list is as it was when the bot played."""
    path = locate(bot, name)
    if not copy.is_dir():  # Nothing is left to tell by, but the file's kind.
        return path.is_symlink() or is_aside(bot, name)
    if path.is_symlink() or not (copy / name).is_file():
        return os.path.lexists(copy / name)
    was_rewritten_by_the_build = (copy / name).stat().st_mtime > path.stat().st_mtime
    return was_rewritten_by_the_build or file_hash(copy / name) == file_hash(path)


def compare_in_place(
    bot: Footprint, entry: Entry, around: Surroundings, played: tuple[float, float]
) -> Drift:
    """Compare a bot that plays in its own folder, and may have written there while it `played`."""
    known = _recorded(bot, entry, around)
    listing = around.listing(bot, shares_folder=known.shares_folder)
    files = KnownFiles(
        own=dict(known.own),
        neighbours=dict(known.neighbours),
        written=dict(known.written),
        shares_folder=not listing.is_complete,
    )
    result = Drift(files=files)
    gone = [name for name in known.own if not os.path.isfile(locate(bot, name))]
    own = {*listing.own, *(name for name in gone if listing.is_complete or _is_named(bot, name))}
    for name in dict.fromkeys([*listing.own, *listing.neighbours, *gone]):
        path = locate(bot, name)
        key = _key(name)
        before = known.own.get(name) or known.neighbours.get(key) or known.written.get(key)
        if before is not None and (before == _UNWATCHED or has_file_hash(path, before)):
            continue
        may_be_output = before is None or key in known.written or not _is_code(bot, name)
        if may_be_output and played[0] <= _changed_at(path) <= played[1]:
            if files.own.pop(name, None) and name in own:
                result.rewritten.append(name)
            files.neighbours.pop(key, None)
            # In a shared folder, a file that it has made itself may be any bot's output later.
            is_watched = name in own or before is not None
            files.written[key] = _rough_hash(bot, name) if is_watched else _UNWATCHED
        elif name in own and key not in known.written:
            state = "missing" if name in gone else "edited"
            result.own_files[name] = "new" if before is None else state
        elif before is None:
            files.neighbours[key] = _rough_hash(bot, name)
        else:
            result.changed_neighbours.append(name)
    unseen = files.neighbours.keys() - map(_key, (*listing.own, *listing.neighbours))
    if unseen and bot.patterns is None and (near := around.everything_near(bot)) is not None:
        result.lost_neighbours = sorted(unseen - set(map(_key, near)))
    return result


def _is_code(bot: Footprint, name: str) -> bool:
    program = os.path.basename(bot.words[0])
    may_build_it = program in _BUILDERS or program.endswith(".sh")
    is_built = name.endswith(_BUILT_SUFFIXES) or is_a_program(locate(bot, name))
    return is_source(name) or (is_built and (_is_named(bot, name) or not may_build_it))


def _is_named(bot: Footprint, name: str) -> bool:
    words = (word.rpartition("=")[2] for word in bot.words)
    return name in map(os.path.normpath, words)


def _changed_at(path: Path) -> float:
    """When a file last changed, or if it is gone, when the nearest folder above it did."""
    return next(
        tree.changed_at(os.stat(above)) / 1e9
        for above in (path, *path.absolute().parents)
        if os.path.exists(above)
    )


def _own_hash(bot: Footprint, name: str) -> str:
    if is_an_opaque_link(bot, name):
        return f"link to {os.readlink(locate(bot, name))!a}"
    return file_hash(locate(bot, name)) or ""


def _rough_hash(bot: Footprint, name: str) -> str:
    return file_hash(locate(bot, name), may_be_rough=True) or _UNWATCHED


def _key(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:16]
