"""Sorts the uploads of one student or team into attempts, the latest first."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
from operator import itemgetter
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maifi_udp.text.wording import printable
from maifi_udp.tournament.entries.bot_files import is_source
from maifi_udp.tournament.entries.downloads.course_sites import NO_SITE
from maifi_udp.tournament.entries.downloads.own_names import own_names
from maifi_udp.tournament.entries.downloads.uploads import Upload, read_uploads, seconds_of
from maifi_udp.tournament.entries.members import is_an_archive
from maifi_udp.tournament.entries.projects.sources import Sources
from maifi_udp.tournament.entries.rooting import is_a_document
from maifi_udp.tournament.entries.unpacking import can_be_a_bot

# Files that came out of one download differ by less than this, in an order that means nothing.
_SECONDS_ALIKE = 2
# Canvas numbers the files of a whole school, so those of one attempt are close and not in a row.
_SERIALS_ALIKE = 500
_VERSION = re.compile(r"(?:[-_ ]?v|[-_ ]\(?)(\d{1,2})\)?(?=(\.\w+)*$)", re.IGNORECASE)
_DAY = re.compile(r"20\d\d-\d\d-\d\d")


class Attempt(NamedTuple):
    """What may be a bot: a folder or an archive, or loose files, or the first with the second."""

    package: Path | None
    #: By the name that each is to have.
    files: dict[PurePosixPath, Path]
    label: str


class _Candidate(NamedTuple):
    package: Path | None
    files: dict[PurePosixPath, Path]
    #: The upload that dates it.
    upload: Upload

    @property
    def paths(self) -> list[Path]:
        return sorted(filter(None, [self.package, *self.files.values()]))


def attempts_of(uploads: Sequence[Upload], ids: Collection[str] = ()) -> list[list[Attempt]]:
    """Nothing tells which is the later of those in one list. `ids` are those of the students."""
    labels = {upload.path: printable(upload.label) for upload in uploads}
    together = defaultdict(list)
    for upload in uploads:
        together[upload.sender, upload.date].append(upload)
    found = [each for files in together.values() for each in _candidates(files, ids)]
    reports = [each for each in found if not any(map(can_be_a_bot, each.paths))]
    found = _completed([each for each in found if each not in reports])
    dated = zip(_dates([each.upload for each in found]), found, strict=True)
    same_dates = groupby(sorted(dated, key=itemgetter(0), reverse=True), itemgetter(0))
    ranks = [one for _, same in same_dates for one in _by_their_versions([c for _, c in same])]
    return [
        [Attempt(c.package, c.files, " + ".join(labels[path] for path in c.paths)) for c in rank]
        for rank in (*ranks, reports)
        if rank
    ]


def attempt_of(path: Path) -> Attempt:
    """A folder, an archive or a file that was given by itself."""
    uploads = read_uploads({path: path.name}) or [Upload(path, path.name, path.name)]
    return attempts_of(uploads)[0][0]


def _candidates(uploads: list[Upload], ids: Collection[str]) -> Iterator[_Candidate]:
    """The attempts among uploads that have the same sender and date."""
    by_path = {upload.path: upload for upload in uploads}
    packages = [each for each in uploads if _is_a_package(each.path)]
    files = own_names([each for each in uploads if each not in packages], ids)
    sources = _sources_among(files)
    is_one_attempt = uploads[0].site.keeps_attempts_apart
    if sources.speakers:  # An archive beside a bot may be its data.
        for name, path in own_names([p for p in packages if p.path.is_file()], ids).items():
            if is_one_attempt or name.name in sources.code():
                files[name] = path
                packages.remove(by_path[path])
    data = {
        name: path
        for name, path in files.items()
        if not (is_source(name.name) or (is_a_document(name.name) and name.suffix != ".txt"))
    }
    for package in packages:
        yield _Candidate(package.path, data, package)
    if files and (len(files) > len(data) or not packages):
        rivals = {} if is_one_attempt else {name: by_path[files[name]] for name in sources.rivals()}
        occasions = dict(zip(rivals, _occasions(list(rivals.values())), strict=True))
        for occasion in set(occasions.values()) or {(0, 0)}:
            # Each bot of another occasion is another attempt, and all else is a part of each.
            kept = {n: path for n, path in files.items() if occasions.get(n, occasion) == occasion}
            heads = [rivals[n] for n in rivals if n in kept] or [by_path[p] for p in kept.values()]
            head = max(heads, key=lambda each: (can_be_a_bot(each.path), each.serial or 0))
            yield _Candidate(None, kept, head)


def _occasions(uploads: list[Upload]) -> list[tuple[float, float]]:
    """The same value for uploads that were made, or downloaded, together."""
    times = _clusters([each.path.lstat().st_mtime for each in uploads], _SECONDS_ALIKE)
    serials = _clusters([each.serial or 0 for each in uploads], _SERIALS_ALIKE)
    return list(zip(times, serials, strict=True))


def _completed(found: list[_Candidate]) -> list[_Candidate]:
    """Join the attempts of a student who has handed in a forgotten or a mended file by itself."""
    dates = {id(each): seconds_of(each.upload.date) or 0 for each in found if not each.package}
    loose = sorted((each for each in found if dates.get(id(each))), key=lambda c: dates[id(c)])
    parts = []
    for bot in loose if len(loose) > 1 else ():
        sources = _sources_among(bot.files)
        words = set(re.findall(r"[\w-]+", sources.code()))
        own = set(bot.files)
        programs = sources.rivals()
        for other in (each for each in loose if each.upload.sender == bot.upload.sender):
            used = {
                n: path for n, path in other.files.items() if n.stem in words and n not in programs
            }
            is_a_later_part = dates[id(other)] > dates[id(bot)] and used == other.files
            if is_a_later_part:
                parts.append(other)
            if is_a_later_part or dates[id(other)] < dates[id(bot)]:
                bot.files.update({n: p for n, p in used.items() if is_a_later_part or n not in own})
    return [each for each in found if not any(each is part for part in parts)]


def _dates(uploads: list[Upload]) -> list[float]:
    """For each upload, a number that is higher if it is known to be later."""
    if all(upload.serial for upload in uploads):
        return [upload.serial or 0 for upload in uploads]
    given = [_date_in_the_name(upload) for upload in uploads]
    if None not in given:
        return [each or 0 for each in given]
    # A site's files have the time of the download, which tells nothing.
    pairs = list(zip(uploads, given, strict=True))
    if any(upload.site is not NO_SITE and date is None for upload, date in pairs):
        return [upload.site is NO_SITE for upload in uploads]
    return _clusters(
        [
            upload.path.lstat().st_mtime if upload.site is NO_SITE else date or 0
            for upload, date in pairs
        ],
        _SECONDS_ALIKE,
    )


def _date_in_the_name(upload: Upload) -> float | None:
    if upload.site is NO_SITE and (day := _DAY.search(upload.label)):
        return seconds_of(f"{day[0]}-00-00-00")
    return seconds_of(upload.date)


def _clusters(times: Sequence[float], gap: float) -> list[float]:
    """Each time as the first of those that lie close together."""
    firsts: dict[float, float] = {}
    previous = first = float("-inf")
    for time in sorted(times):
        if time - previous > gap:
            first = time
        firsts[time] = first
        previous = time
    return [firsts[time] for time in times]


def _by_their_versions(alike: list[_Candidate]) -> list[list[_Candidate]]:
    """Of equal dates, `bot-10.zip` is later than `bot-9.zip`. Unlike names tell nothing."""

    def version(candidate: _Candidate) -> int:
        found = _VERSION.search(candidate.upload.label)
        return int(found[1]) if found else 0

    if len({_VERSION.sub("", each.upload.label) for each in alike}) > 1:
        return [alike]
    in_order = groupby(sorted(alike, key=version, reverse=True), version)
    return [list(same) for _, same in in_order]


def _is_a_package(path: Path) -> bool:
    return os.path.isdir(path) or is_an_archive(path)


def _sources_among(files: dict[PurePosixPath, Path]) -> Sources:
    return Sources({n: p for n, p in files.items() if os.path.isfile(p) and os.access(p, os.R_OK)})
