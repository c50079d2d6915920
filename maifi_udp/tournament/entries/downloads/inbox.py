"""Lists what was handed in, and gives each hand-in its name. It opens none of them."""

import glob
import os
import re
from bisect import bisect_left
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from maifi_udp.settings import PathName
from maifi_udp.text.names import KnownNames
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.checking import MAX_NAME, checked_name
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.bot_files import is_litter
from maifi_udp.tournament.entries.downloads.roster import Roster
from maifi_udp.tournament.entries.unpacking import own_name, uploader_of
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import ARCHIVE, Submission
from maifi_udp.tournament.model.updates import Note

MAX_SUBMISSIONS = 2000

_OF_THE_ORGANISER = re.compile(
    r"readme(\.\w+)?|index\.html|.*\.(csv|xlsx|toml|db(-\w+)?)", re.IGNORECASE
)
_BESIDE_RESULTS = (".db.logs", ".db.builds")
# Files that came out of one download differ by less than this, in an order that means nothing.
_SECONDS_ALIKE = 2


class HandIn(NamedTuple):
    name: str
    #: By its label, each folder, file or set of files that may be its bot. The likeliest is first.
    #: There is none for a student who has handed in nothing.
    choices: dict[str, list[Path]]
    submission: Submission

    @property
    def sources(self) -> list[Path]:
        return [path for paths in self.choices.values() for path in paths]


class Inbox:
    def __init__(self, config: Config, not_bots: Collection[Path]) -> None:
        """`not_bots` are the contest's own files, which a pattern such as `*` would match too."""
        self.hand_ins: list[HandIn] = []
        #: Lines for the organiser.
        self.notices: list[Note] = []
        self._taken = {bot.name for bot in config.named_bots}
        if config.hand_ins is None:
            self._search(config, not_bots)
        else:
            self._take_as_given(config.hand_ins, config.roster)

    @property
    def sources(self) -> list[Path]:
        return [path for each in self.hand_ins for path in each.sources]

    def _take_as_given(self, sources: Mapping[str, Path | None], roster: PathName | None) -> None:
        rows = dict(Roster(Path(roster), ()).students) if roster else {}
        ids = KnownNames(rows)
        for name, source in sources.items():
            choices = {source.name: [source]} if source else {}
            student = rows.get(ids.spelling_of(name), {})
            self.hand_ins.append(HandIn(name, choices, Submission(student=student)))

    def _search(self, config: Config, not_bots: Collection[Path]) -> None:
        #: Each match, with the part of its path that the pattern leaves open.
        self._labels: dict[Path, str] = {}
        given = config.submissions or []
        for pattern in given if isinstance(given, list) else [given]:
            self._labels |= self._matches(str(pattern), not_bots)
        if len(self._labels) > MAX_SUBMISSIONS:
            raise SettingError(f"submissions match over {MAX_SUBMISSIONS} entries; give fewer")
        strangers = list(self._labels)
        remarks = []
        if config.roster:
            strangers = self._enrol(Path(config.roster))
            remarks = ["has no id of the roster in its name"]
        uploads = [files for files in _uploads(strangers) if len(files) > 1]
        uploaded = {each for files in uploads for each in files}
        strangers = [each for each in strangers if each not in uploaded]
        stems = Counter(map(_stem_of, strangers))
        # A folder has the first claim to its name, since it may have played under it.
        for files in [*([each] for each in sorted(strangers, key=_is_a_file)), *uploads]:
            label = self._labels[files[0]]
            stem = _stem_of(files[0])
            if len(files) > 1:
                name = self._claim(uploader_of(files[0]) or stem, label)
            else:
                name = self._claim(label if stems[stem] > 1 else stem, label)
            self.hand_ins.append(HandIn(name, self._choices(files), Submission(remarks=remarks)))

    def _choices(self, sources: list[Path]) -> dict[str, list[Path]]:
        """Files that were uploaded together are tried together, and then each alone."""
        uploads = _uploads(sources)
        choices = [*uploads, *([each] for files in uploads if len(files) > 1 for each in files)]
        return {" + ".join(printable(self._labels[each]) for each in one): one for one in choices}

    def _matches(self, pattern: str, not_bots: Collection[Path]) -> dict[Path, str]:
        ours = {path.resolve() for path in not_bots}
        found = [Path(each) for each in sorted(glob.glob(pattern))]
        found = [each for each in found if not _leads_into(each, ours)]
        if skipped := [each for each in found if _is_no_entry(each)]:
            names = listed([printable(each.name) for each in skipped])
            self.notices.append(Note(f"note: not taken for entries: {names}"))
        found = [each for each in found if each not in skipped]
        if not 0 < len(found) <= MAX_SUBMISSIONS:
            count = f"over {MAX_SUBMISSIONS} entries" if found else "no folder or file"
            raise SettingError(f"submissions {pattern!r} matches {count}; give one like 'teams/*'")
        if glob.escape(pattern) == pattern and _holds_many(found[0]):
            raise SettingError(f"submissions names one folder; for each in it, give '{pattern}/*'")
        open_parts = len(list(dropwhile(_is_fixed, Path(pattern).parts))) or 1
        places = (Path(os.path.abspath(each)) for each in found)
        return {place: "/".join(place.parts[-open_parts:]) for place in places}

    def _enrol(self, file: Path) -> list[Path]:
        """Give each student a hand-in, and return those that are nobody's."""
        roster = Roster(file, list(self._labels.values()))
        if roster.id_column.lower() != "id":
            self.notices.append(
                Note(f"note: the roster's ids are in its column {roster.id_column!r}")
            )
        by_id: dict[str | None, list[Path]] = defaultdict(list)
        for source, label in self._labels.items():
            ids = [student.id for student in roster.named_in(label)]
            by_id[ids[0] if ids else None].append(source)
            if len(ids) > 1:
                problem = f"{printable(label)} holds the ids {listed(ids)}"
                self.notices.append(
                    Note(f"{problem}, and counts for the first alone", is_a_warning=True)
                )
        if len(roster.students) > MAX_SUBMISSIONS:
            raise SettingError(f"{file} has over {MAX_SUBMISSIONS} students; give fewer")
        for student in roster.students:
            name = self._claim(student.id, student.id)
            choices = self._choices(by_id[student.id])
            self.hand_ins.append(HandIn(name, choices, Submission(student=student.row)))
        return by_id[None]

    def _claim(self, wanted: str, label: str) -> str:
        name = next(each for each in _names_for(wanted, label) if each not in self._taken)
        self._taken.add(name)
        return name


def lone_hand_in(source: Path, name: str | None = None) -> HandIn:
    source = Path(os.path.abspath(source))
    name = name or next(_names_for(_stem_of(source), source.name))
    return HandIn(name, {printable(source.name): [source]}, Submission())


def _leads_into(entry: Path, places: set[Path]) -> bool:
    """Whether it is one of these, or is a link to something inside one."""
    real = Path(os.path.realpath(entry))
    return real in places or (entry.is_symlink() and not places.isdisjoint(real.parents))


def _is_no_entry(path: Path) -> bool:
    if is_litter(path.name) or path.name.endswith(_BESIDE_RESULTS):
        return True
    is_ours = _is_a_file(path) and _OF_THE_ORGANISER.fullmatch(path.name)
    return bool(is_ours and not uploader_of(path))


def _is_a_file(path: Path) -> bool:
    return not os.path.isdir(path)


def _is_fixed(part: str) -> bool:
    return not re.search(r"[*?[]", re.sub(r"\[[*?[]]", "", part))


def _holds_many(folder: Path) -> bool:
    inner = list(folder.glob("[!.]*"))
    return len(inner) > 1 and all(each.is_dir() or ARCHIVE.search(each.name) for each in inner)


def _stem_of(source: Path) -> str:
    if os.path.isdir(source):
        return source.name
    return ARCHIVE.sub("", source.name) if ARCHIVE.search(source.name) else source.stem


def _names_for(wanted: str, label: str) -> Iterator[str]:
    """The best first. One that is too long or cannot be printed is changed."""
    with suppress(SettingError):
        yield checked_name(wanted)
    name = "".join(each if each.isprintable() else "_" for each in wanted).strip() or "_"
    if len(name) <= MAX_NAME:
        yield name
    # Course sites make long names that differ anywhere, so the rest is stood for by a hash.
    mark = sha256(os.fsencode(wanted))
    end = f"~{name[-16:]}" if len(name) > MAX_NAME else ""
    while True:
        yield f"{name[:40]}~{mark.hexdigest()[:6]}{end}"
        mark.update(os.fsencode(label))


def _uploads(sources: list[Path]) -> list[list[Path]]:
    """The latest first. Canvas delivers the files of one upload apart, each with its uploader."""
    times = {each: each.lstat().st_mtime for each in sources}
    uploads = []

    def order(source: Path) -> tuple[list[int], float]:
        return list(map(int, re.findall("[0-9]+", _stem_of(source)))), times[source]

    waiting = sorted(times, key=times.__getitem__)
    while waiting:
        since = times[waiting[-1]] - _SECONDS_ALIKE
        first = bisect_left(waiting, since, key=times.__getitem__)
        alike = waiting[first:]
        del waiting[first:]
        together: dict[object, dict[object, Path]] = defaultdict(dict)
        for source in sorted(alike, key=order)[::-1]:
            uploader = None if _may_be_whole(source) else uploader_of(source)
            if uploader and own_name(source) not in together[uploader]:
                together[uploader][own_name(source)] = source
            else:
                together[source][source] = source
        uploads += [list(files.values()) for files in together.values()]
    return uploads


def _may_be_whole(source: Path) -> bool:
    return not _is_a_file(source) or ARCHIVE.search(source.name) is not None
