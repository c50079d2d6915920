"""Sorts the uploads of one student or team into attempts, the latest first."""

import os
import re
from collections import defaultdict
from collections.abc import Collection, Iterator, Sequence
from itertools import groupby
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
_VERSION = re.compile(r"(?:[-_ ]?v|[-_ ]\(?)(\d{1,2})\)?(?=(\.\w+)*$)", re.IGNORECASE)
_DAY = re.compile(r"20\d\d-\d\d-\d\d")


class Attempt(NamedTuple):
    """What may be a bot: a folder or an archive, or loose files, or the first with the second."""

    package: Path | None
    #: By the name that each is to have.
    files: dict[PurePosixPath, Path]
    label: str


class _Candidate(NamedTuple):
    attempt: Attempt
    #: The upload that dates it.
    upload: Upload
    #: A report, or a script that plays no game, must not displace an earlier bot.
    may_play: bool


def attempts_of(uploads: Sequence[Upload], ids: Collection[str] = ()) -> list[list[Attempt]]:
    """Nothing tells which is the later of those in one list. `ids` are those of the students."""
    together = defaultdict(list)
    for upload in uploads:
        together[upload.sender, upload.date].append(upload)
    found = [each for files in together.values() for each in _candidates(files, ids)]
    ranks = zip((each.may_play for each in found), _dates([c.upload for c in found]), strict=True)
    ranked = sorted(zip(ranks, found, strict=True), key=lambda each: each[0], reverse=True)
    return [
        alike
        for _, same in groupby(ranked, lambda each: each[0])
        for alike in _by_their_versions([each for _, each in same])
    ]


def attempt_of(path: Path) -> Attempt:
    """A folder, an archive or a file that was given by itself."""
    uploads = read_uploads({path: path.name}) or [Upload(path, path.name, path.name)]
    return next(_candidates(uploads, ())).attempt


def _candidates(uploads: list[Upload], ids: Collection[str]) -> Iterator[_Candidate]:
    """The attempts among uploads that have the same sender and date."""
    by_path = {upload.path: upload for upload in uploads}
    packages = [each for each in uploads if _is_a_package(each.path)]
    files = own_names([each for each in uploads if each not in packages], ids)
    sources = Sources({name: path for name, path in files.items() if _is_readable(path)})
    is_one_attempt = uploads[0].site.keeps_attempts_apart

    def candidate(
        package: Path | None, files: dict[PurePosixPath, Path], head: Path, *, may_play: bool
    ) -> _Candidate:
        paths = sorted(filter(None, [package, *files.values()]))
        label = " + ".join(printable(by_path[path].label) for path in paths)
        return _Candidate(Attempt(package, files, label), by_path[head], may_play)

    if sources.speakers:  # An archive beside a bot may be its data.
        code = "\n".join(sources.text(name) for name in sources.files if is_source(name.name))
        for name, path in own_names([p for p in packages if p.path.is_file()], ids).items():
            if is_one_attempt or name.name in code:
                files[name] = path
                packages.remove(by_path[path])
    data = {
        name: path
        for name, path in files.items()
        if not (is_source(name.name) or (is_a_document(name.name) and name.suffix != ".txt"))
    }
    for package in packages:
        yield candidate(package.path, data, package.path, may_play=True)
    if files and (len(files) > len(data) or not packages):
        rivals = [] if is_one_attempt else sources.rivals()
        times = _clusters([files[name].lstat().st_mtime for name in rivals])
        may_play = bool(sources.speakers or sources.ending(".jar"))
        for time in set(times) or {0}:
            # Each bot of another day is another attempt, and all else is a part of each.
            others = {name for name, own in zip(rivals, times, strict=True) if own != time}
            kept = {name: path for name, path in files.items() if name not in others}
            heads = [kept[name] for name in rivals if name in kept] or list(kept.values())
            head = max(heads, key=lambda path: (can_be_a_bot(path), by_path[path].serial or 0))
            yield candidate(None, kept, head, may_play=may_play)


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
        ]
    )


def _date_in_the_name(upload: Upload) -> float | None:
    if upload.site is NO_SITE and (day := _DAY.search(upload.label)):
        return seconds_of(f"{day[0]}-00-00-00")
    return seconds_of(upload.date)


def _clusters(times: list[float]) -> list[float]:
    """Each time as the first of those that lie close together."""
    firsts: dict[float, float] = {}
    previous = first = float("-inf")
    for time in sorted(times):
        if time - previous > _SECONDS_ALIKE:
            first = time
        firsts[time] = first
        previous = time
    return [firsts[time] for time in times]


def _by_their_versions(alike: list[_Candidate]) -> list[list[Attempt]]:
    """Of equal dates, `bot-10.zip` is later than `bot-9.zip`. Unlike names tell nothing."""

    def version(candidate: _Candidate) -> int:
        found = _VERSION.search(candidate.upload.label)
        return int(found[1]) if found else 0

    if len({_VERSION.sub("", each.upload.label) for each in alike}) > 1:
        return [[each.attempt for each in alike]]
    in_order = groupby(sorted(alike, key=version, reverse=True), version)
    return [[each.attempt for each in same] for _, same in in_order]


def _is_a_package(path: Path) -> bool:
    return os.path.isdir(path) or is_an_archive(path)


def _is_readable(path: Path) -> bool:
    return os.path.isfile(path) and os.access(path, os.R_OK)
