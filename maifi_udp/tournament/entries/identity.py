"""Whether a bot is still the one that earned the games in a results file.

A bot is known by its settings, and by its own files. A change to either makes it another bot. A
change to a neighbour, which it may or may not use, earns a warning. What changes while it plays is
taken to be its output, unless that is code that it had before.
"""

import os
from collections.abc import Mapping
from dataclasses import dataclass, field
from hashlib import sha256
from math import inf
from pathlib import Path

from maifi_udp.bots import REVISIONS
from maifi_udp.system import tree
from maifi_udp.system.shell import is_a_program
from maifi_udp.text.wording import printable
from maifi_udp.tournament.entries.bot_files import (
    Surroundings,
    is_an_opaque_link,
    is_aside,
    is_litter,
    is_source,
    locate,
)
from maifi_udp.tournament.entries.stamps import has_stamp, stamp
from maifi_udp.tournament.model.contest import Entry, Run
from maifi_udp.tournament.model.entrants import Entrant, Link, LocalBot, RemoteEntrant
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
    #: Files of its own that it is now seen to write to.
    rewritten: list[str] = field(default_factory=list)
    #: What to keep in the results file from now on.
    files: KnownFiles = field(default_factory=KnownFiles)

    @property
    def changes(self) -> list[str]:
        """What makes it another bot, in words."""
        files = (
            f"file {name}" if state == "edited" else f"{state} file {name}"
            for name, state in self.own_files.items()
        )
        return [*self.settings, *map(printable, files)]

    @property
    def changed_files(self) -> list[str]:
        return list(map(printable, [*self.own_files, *self.changed_neighbours]))


def fingerprint(entrant: Entrant, around: Surroundings) -> dict[str, str]:
    """Its settings, and the files that its command names. The keys are part of the format."""
    command, env = (entrant.command, entrant.env) if isinstance(entrant, LocalBot) else ([], {})
    # The environment may hold secrets, so the results file gets only its hash.
    parts = {
        "command": repr(command),
        "env": sha256(repr(sorted(env.items())).encode()).hexdigest(),
        "x_axis": entrant.x_axis,
        "action_replies": str(entrant.action_replies),
    }
    if entrant.link is Link.HTTP:
        parts["link"] = entrant.link
    if isinstance(entrant, LocalBot) and entrant.build:
        parts["build"] = repr(entrant.build)
    if isinstance(entrant, RemoteEntrant):
        return parts | {"cwd": ""}
    if entrant.builtin:
        return parts | {"built-in strategy": str(REVISIONS.get(entrant.builtin))}
    if entrant.flaw:
        return parts | {"cwd": ""}
    named = {
        f"file {name}": stamp(locate(entrant, name)) or "" for name in around.named_by(entrant)
    }
    if entrant.function:
        return parts | named | {"function": entrant.function.digest}
    return parts | (named or {"cwd": "" if entrant.is_submission else entrant.cwd or ""})


def known_files(entrant: Entrant, around: Surroundings) -> KnownFiles:
    if isinstance(entrant, RemoteEntrant) or entrant.builtin or entrant.flaw:
        return KnownFiles()
    own, neighbours, is_complete = around.listing(entrant)
    return KnownFiles(
        own={name: _own_stamp(entrant, name) for name in own},
        neighbours={_key(name): _rough_stamp(entrant, name) for name in neighbours},
        shares_folder=not is_complete,
        has_every_file=entrant.is_submission,
    )


def compare(
    entrant: Entrant,
    entry: Entry,
    around: Surroundings,
    runs: Mapping[int, Run],
    *,
    has_just_played: bool = False,
    copy: Path | None = None,
) -> Drift:
    """`copy` is where a submission's earlier version was built."""
    known = entry.files
    if known.has_only_named_files:
        known = known_files(entrant, around)
        known.own |= entry.files.own
    result = Drift(files=known)
    if isinstance(entrant, LocalBot) and entrant.is_submission:
        result = _compare_submission(entrant, known, known_files(entrant, around), copy)
    elif isinstance(entrant, LocalBot) and not entrant.builtin:
        played = inf, inf
        if run := runs.get(known.open_run or 0):
            played = run.started_at, inf if has_just_played else run.seen_at + _SECONDS_AFTER_A_KILL
        result = _compare_files(entrant, known, around, played)

    now = fingerprint(entrant, around)
    if isinstance(entrant, LocalBot):
        # With no file to know it by, as in `python -m bot`, its folder is the next best thing.
        is_known_by_files = entrant.is_submission or bool(entry.files.own)
        now["cwd"] = entry.fingerprint.get("cwd", "") if is_known_by_files else entrant.cwd or ""
    result.settings = [
        part
        for part in dict.fromkeys([*entry.fingerprint, "link", "build"])
        if not part.startswith("file ") and entry.fingerprint.get(part) != now.get(part)
    ]
    if result.settings and not getattr(entrant, "is_submission", False):
        result.own_files = {}  # Another command has other files.
    return result


def _compare_submission(
    bot: LocalBot, known: KnownFiles, now: KnownFiles, copy: Path | None
) -> Drift:
    """A submission plays in a copy, so any difference in what was handed in is a change."""
    before = known.own
    if not known.has_every_file:
        unlisted = (name for name in now.own if name not in before)
        before = {name: before[name] for name in before if not is_litter(name)}
        before |= {name: now.own[name] for name in unlisted if _was_there(bot, name, copy)}
    changes = {}
    for name in now.own | before:
        # An earlier release may have listed it by a path through a link.
        if (found := now.own.get(name) or _own_stamp(bot, name)) != before.get(name):
            changes[name] = "new" if name not in before else "edited" if found else "missing"
    return Drift(own_files=changes, files=now)


def _was_there(bot: LocalBot, name: str, copy: Path | None) -> bool:
    """Whether a file that an older results file does not list is as it was when the bot played."""
    path = locate(bot, name)
    if copy is None or not copy.is_dir():  # Nothing is left to tell by, but the file's kind.
        return path.is_symlink() or is_aside(bot, name)
    if path.is_symlink() or not (copy / name).is_file():
        return os.path.lexists(copy / name)
    was_rewritten_by_the_build = (copy / name).stat().st_mtime > path.stat().st_mtime
    return was_rewritten_by_the_build or stamp(copy / name) == stamp(path)


def _compare_files(
    bot: LocalBot, known: KnownFiles, around: Surroundings, played: tuple[float, float]
) -> Drift:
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
        path, key = locate(bot, name), _key(name)
        before = known.own.get(name) or known.neighbours.get(key) or known.written.get(key)
        if before is not None and (before == _UNWATCHED or has_stamp(path, before)):
            continue
        is_new_or_output = before is None or key in known.written
        if (is_new_or_output or not _is_code(bot, name)) and played[0] <= _changed_at(
            path
        ) <= played[1]:
            if files.own.pop(name, None) and name in own:
                result.rewritten.append(name)
            files.neighbours.pop(key, None)
            files.written[key] = _rough_stamp(bot, name) if name in own else _UNWATCHED
        elif name in own and key not in known.written:
            state = "missing" if name in gone else "edited"
            result.own_files[name] = "new" if before is None else state
        elif before is None:
            files.neighbours[key] = _rough_stamp(bot, name)
        else:
            result.changed_neighbours.append(name)
    return result


def _is_code(bot: LocalBot, name: str) -> bool:
    program = os.path.basename(bot.command[0])
    may_build_it = program in _BUILDERS or program.endswith(".sh")
    is_built = name.endswith(_BUILT_SUFFIXES) or is_a_program(locate(bot, name))
    return is_source(name) or (is_built and (_is_named(bot, name) or not may_build_it))


def _is_named(bot: LocalBot, name: str) -> bool:
    words = (word.rpartition("=")[2] for word in bot.words())
    return name in map(os.path.normpath, words)


def _changed_at(path: Path) -> float:
    """For a file that is gone, when the nearest folder above it changed."""
    return next(
        tree.changed_at(os.stat(above)) / 1e9
        for above in (path, *path.absolute().parents)
        if os.path.exists(above)
    )


def _own_stamp(bot: LocalBot, name: str) -> str:
    if is_an_opaque_link(bot, name):
        return f"link to {os.readlink(locate(bot, name))!a}"
    return stamp(locate(bot, name)) or ""


def _rough_stamp(bot: LocalBot, name: str) -> str:
    return stamp(locate(bot, name), may_be_rough=True) or _UNWATCHED


def _key(name: str) -> str:
    return sha256(os.fsencode(name)).hexdigest()[:16]
