"""What the name of a downloaded file says of it, with what the course site has put beside it."""

import os
import re
from collections import Counter
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from datetime import datetime
from itertools import pairwise
from pathlib import Path
from typing import NamedTuple

from maifi_udp.text.files import UnreadableFile, read_text
from maifi_udp.tournament.entries.downloads.course_sites import (
    BLACKBOARD,
    BRIGHTSPACE,
    CANVAS,
    CLASSROOM,
    COURSE_SITES,
    GRADESCOPE,
    NO_SITE,
    CourseSite,
)

GRADESCOPES_LIST = "submission_metadata.yml"

_MONTHS = ("jan", "feb", "mar", "apr", "may", "jun", "jul", "aug", "sep", "oct", "nov", "dec")
_CLOCK = re.compile(r"\s(\d{1,2})[_.:-]?(\d\d)\s*(?:([ap])\.?\s?m\.?)?(?: \(\d+\))?$")


class Upload(NamedTuple):
    """One file or folder of a download."""

    path: Path
    #: The part of its path that the pattern of `submissions` leaves open.
    label: str
    #: As its student called it. It is empty for a folder that the site has made.
    own_name: str
    site: CourseSite = NO_SITE
    #: It is the same for all that one student has uploaded. It is empty without a site.
    sender: str = ""
    #: What may be its students' ids, the likeliest first.
    ids: tuple[str, ...] = ()
    #: The name of its student, and of the group for which it was handed in.
    person: str = ""
    group: str = ""
    #: As the site has spelt it.
    date: str = ""
    serial: int | None = None

    def as_a_plain_file(self) -> "Upload":
        return Upload(self.path, self.label, self.path.name)


def read_uploads(labels: Mapping[Path, str], roster_site: CourseSite = NO_SITE) -> list[Upload]:
    """Each path comes with its label. A site's receipts are read, and left out."""
    sites = [site for site in COURSE_SITES if site is not CLASSROOM or site is roster_site]
    uploads = [_read_the_name(path, label, sites) for path, label in labels.items()]
    return _with_their_submitters(_with_their_receipts(_without_the_assignment(uploads)))


def is_named_by_a_site(path: Path) -> bool:
    return read_uploads({path: path.name}) != [Upload(path, path.name, path.name)]


def seconds_of(date: str) -> float | None:
    """A site's date, in this machine's time zone. None if its form or its language is unknown."""
    with suppress(ValueError, StopIteration):
        if re.fullmatch(r"\d{4}(-\d\d){5}", date):
            return datetime.strptime(date, "%Y-%m-%d-%H-%M-%S").timestamp()
        if clock := _CLOCK.search(date := date.lower()):
            hour = int(clock[1])
            if clock[3]:
                hour = hour % 12 + (12 if clock[3] == "p" else 0)
            date = date[: clock.start()]
            numbers = list(map(int, re.findall(r"\d+", date)))
            if len(numbers) == 3 and numbers[0] > 31:
                year, month, day = numbers
            else:
                day, year = numbers
                month = next(number for number, name in enumerate(_MONTHS, 1) if name in date)
            return datetime(year, month, day, hour, int(clock[2])).timestamp()
    return None


def _read_the_name(path: Path, label: str, sites: Collection[CourseSite]) -> Upload:
    is_a_folder = os.path.isdir(path)
    for part in label.split("/"):
        for site in sites:
            if site is (CANVAS if is_a_folder else CLASSROOM):  # Canvas makes no folder.
                continue
            if found := re.fullmatch(site.uploads, part, re.IGNORECASE | re.DOTALL):
                upload = _from_its_fields(path, label, site, found.groupdict(""))
                return upload if part == path.name else upload._replace(own_name=path.name)
    return Upload(path, label, path.name)


def _from_its_fields(path: Path, label: str, site: CourseSite, fields: dict[str, str]) -> Upload:
    person = fields.get("person", "")
    group = ""
    ids = [fields["id"]] if "id" in fields else []
    if site is BRIGHTSPACE:  # Its own number is in no export, but it may add the user name.
        group, _, person = person.rpartition(" - ")
        ids += [*re.findall(r"\((.+?)\)", person), *person.split()[:1]]
    sender = fields.get("ends_in_id") or "_".join(filter(None, [group or person, ids[0]]))
    if site is GRADESCOPE:
        sender = f"submission_{sender}"
    serial = int(fields["serial"]) if fields.get("serial") else None
    own_name = fields.get("file", "")
    date = fields.get("date", "")
    return Upload(path, label, own_name, site, sender, tuple(ids), person, group, date, serial)


def _without_the_assignment(uploads: list[Upload]) -> list[Upload]:
    """Find the id in `ASSIGNMENT_ID`, though either part may hold the separator.

    The assignment is what most of the names start with, so `hw-ann-lee` is never taken for `lee`.
    """

    def cuts(upload: Upload) -> list[int]:
        separator = "_" if upload.site is BLACKBOARD else "-"
        return [found.end() for found in re.finditer(separator, upload.sender)]

    senders = {each.sender: each for each in uploads if each.site in (BLACKBOARD, CLASSROOM)}
    starts = Counter(sender[:cut] for sender, each in senders.items() for cut in cuts(each))

    def ids(upload: Upload) -> Iterator[str]:
        yield upload.sender
        for number, cut in enumerate(cuts(upload)):
            if not number or 2 * starts[upload.sender[:cut]] > len(senders):
                yield upload.sender[cut:]

    return [
        each._replace(ids=tuple(ids(each))) if each.site in (BLACKBOARD, CLASSROOM) else each
        for each in uploads
    ]


def _with_their_receipts(uploads: list[Upload]) -> list[Upload]:
    """Blackboard respells a file's name, and its receipt has the original on the line before."""
    originals = {}
    kept = []
    for upload in uploads:
        if upload.site is not BLACKBOARD or upload.own_name:
            kept.append(upload)
            continue
        with suppress(UnreadableFile):
            lines = read_text(upload.path).split("\n") if upload.path.is_file() else []
            for original, delivered in pairwise(line.partition(":")[2].strip() for line in lines):
                # A student's comment is in the receipt too, and must not name another's file.
                is_its_own = delivered.startswith(f"{upload.path.stem}_")
                if is_its_own and re.fullmatch(r"\.?[^./\\\0][^/\\\0]*", original):
                    originals[delivered] = original
    return [each._replace(own_name=originals.get(each.path.name, each.own_name)) for each in kept]


def _with_their_submitters(uploads: list[Upload]) -> list[Upload]:
    """Gradescope lists each submission's students, so the roster may be another site's."""
    submitters = {
        folder / name: ids
        for folder in {each.path.parent for each in uploads if each.site is GRADESCOPE}
        for name, ids in _submitters_in(folder / GRADESCOPES_LIST)
    }
    return [each._replace(ids=each.ids + submitters.get(each.path, ())) for each in uploads]


def _submitters_in(file: Path) -> Iterator[tuple[str, tuple[str, ...]]]:
    import yaml  # It is slow to load, and seldom needed.

    # The base loaders make only text, lists and dicts, whatever Ruby's tags say.
    loader = yaml.CBaseLoader if yaml.__with_libyaml__ else yaml.BaseLoader
    odd_shape = LookupError, TypeError, AttributeError
    with suppress(OSError, yaml.YAMLError, *odd_shape), file.open("rb") as content:
        for name, submission in yaml.load(content, loader).items():
            people = submission[":submitters"]
            yield (
                name,
                tuple(str(each.get(key, "")) for each in people for key in (":sid", ":email")),
            )
