"""Lists what was handed in, and gives each hand-in its name. It unpacks none of them."""

import glob
import os
import re
from collections import Counter, defaultdict
from collections.abc import Collection, Iterator, Mapping
from contextlib import suppress
from hashlib import sha256
from itertools import dropwhile
from pathlib import Path
from typing import NamedTuple

from maifi_udp.text.names import KnownNames
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.checking import MAX_NAME, checked_name
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.bot_files import is_litter
from maifi_udp.tournament.entries.downloads.attempts import Attempt, attempt_of, attempts_of
from maifi_udp.tournament.entries.downloads.course_sites import CLASSROOM, NO_SITE
from maifi_udp.tournament.entries.downloads.owners import Owners
from maifi_udp.tournament.entries.downloads.roster import Roster, key_of
from maifi_udp.tournament.entries.downloads.uploads import (
    GRADESCOPES_LIST,
    Upload,
    is_named_by_a_site,
    read_uploads,
)
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import ARCHIVE, MAX_SUBMISSIONS, Submission
from maifi_udp.tournament.model.updates import Note

_MOST_FILES = 10 * MAX_SUBMISSIONS
_OF_THE_ORGANISER = re.compile(
    rf"readme(\.\w+)?|index\.html|{GRADESCOPES_LIST}|.*\.(csv|xlsx?|toml|db(-\w+)?)", re.IGNORECASE
)
_BESIDE_RESULTS = (".db.logs", ".db.builds")


class HandIn(NamedTuple):
    name: str
    #: The latest first, and those of the same date in one list. It may be empty.
    attempts: list[list[Attempt]]
    submission: Submission


class Inbox:
    def __init__(self, config: Config, not_bots: Collection[Path]) -> None:
        """`not_bots` are the contest's own files, which a pattern such as `*` would match too."""
        self.hand_ins: list[HandIn] = []
        #: Lines for the organiser.
        self.notices: list[Note] = []
        #: Every file and folder that was handed in, even if a later one has replaced it.
        self.sources: list[Path] = []
        self.roster = Roster(Path(config.roster)) if config.roster else None
        self._team_column = config.team_column
        self._taken = {bot.name for bot in config.named_bots}
        if config.hand_ins is None:
            self._search(config, not_bots)
        else:
            self._take_as_given(config.hand_ins)

    def _take_as_given(self, sources: Mapping[str, Path | None]) -> None:
        teams = dict(self.roster.teams(self._team_column)) if self.roster else {}
        names = KnownNames(teams)
        for name, source in sources.items():
            attempts = [[attempt_of(source)]] if source else []
            students = teams.get(names.spelling_of(name), [])
            self.hand_ins.append(HandIn(name, attempts, Submission(students=students)))
        self.sources = list(filter(None, sources.values()))

    def _search(self, config: Config, not_bots: Collection[Path]) -> None:
        labels: dict[Path, str] = {}
        given = config.submissions or []
        for pattern in given if isinstance(given, list) else [given]:
            labels |= self._matches(str(pattern), not_bots)
        self.sources = list(labels)
        strangers = read_uploads(labels, self.roster.site if self.roster else NO_SITE)
        if self.roster and labels:
            strangers = self._enrol(self.roster, strangers)
        self._add_strangers(strangers)
        if len(self.hand_ins) > MAX_SUBMISSIONS:
            raise SettingError(f"submissions match over {MAX_SUBMISSIONS} entries; give fewer")

    def _matches(self, pattern: str, not_bots: Collection[Path]) -> dict[Path, str]:
        """Each match, with the part of its path that the pattern leaves open."""
        ours = {path.resolve() for path in not_bots}
        found = [Path(each) for each in sorted(glob.glob(pattern))]
        if len(found) > _MOST_FILES:
            raise SettingError(
                f"submissions {pattern!r} matches over {_MOST_FILES} files; give fewer"
            )
        found = [each for each in found if not _leads_into(each, ours)]
        if skipped := [each for each in found if self._is_no_entry(each)]:
            names = listed([printable(each.name) for each in skipped])
            self.notices.append(Note(f"note: not taken for entries: {names}"))
            found = sorted(set(found).difference(skipped))
        if not found:
            problem = f"submissions {pattern!r} matches no folder or file"
            raise SettingError(f"{problem}; give one like 'teams/*'")
        if len(found) == 1 and _is_a_whole_download(found[0], self.roster):
            return self._matches(os.path.join(glob.escape(str(found[0])), "*"), not_bots)
        if glob.escape(pattern) == pattern and _holds_many(found[0]):
            raise SettingError(f"submissions names one folder; for each in it, give '{pattern}/*'")
        open_parts = len(list(dropwhile(_is_fixed, Path(pattern).parts))) or 1
        places = (Path(os.path.abspath(each)) for each in found)
        return {place: "/".join(place.parts[-open_parts:]) for place in places}

    def _is_no_entry(self, path: Path) -> bool:
        if is_litter(path.name) or path.name.endswith(_BESIDE_RESULTS):
            return True
        if os.path.isdir(path) or not _OF_THE_ORGANISER.fullmatch(path.name):
            return False
        roster = self.roster
        first_word = key_of(path.stem)[:1]
        has_an_id = roster and any(first_word in roster.index(each) for each in roster.id_titles)
        return not (has_an_id or is_named_by_a_site(path))

    def _enrol(self, roster: Roster, uploads: list[Upload]) -> list[Upload]:
        """Give each student or team a hand-in, and return the uploads that are nobody's."""
        owners = Owners(roster, uploads, self._team_column)
        if owners.id_title.lower() != "id":
            note = f"note: the roster's ids are in its column {owners.id_title!r}"
            self.notices.append(Note(note))
        for team, own in owners.teams:
            attempts = attempts_of(own, [team.name, *(student.id for student in team.students)])
            name = self._claim(team.name, team.name)
            self.hand_ins.append(HandIn(name, attempts, Submission(students=team.students)))
        return owners.strangers

    def _add_strangers(self, uploads: list[Upload]) -> None:
        """What one sender has uploaded is one hand-in, and so is each other file or folder."""
        by_sender = defaultdict(list)
        for upload in uploads:
            by_sender[upload.sender or upload.path].append(upload)
        remarks = ["has no id of the roster in its name"] if self.roster else []
        stems = Counter(_stem_of(upload.path) for upload in uploads)
        # A folder has the first claim to its name, since it may have played under it.
        for own in sorted(by_sender.values(), key=lambda own: not os.path.isdir(own[0].path)):
            first = own[0]
            name = _stem_of(first.path)
            if len(own) > 1:
                name = first.sender
            elif stems[name] > 1:
                name = first.label
            name = self._claim(name, first.label)
            self.hand_ins.append(HandIn(name, attempts_of(own), Submission(remarks=remarks)))

    def _claim(self, wanted: str, label: str) -> str:
        name = next(each for each in _names_for(wanted, label) if each not in self._taken)
        self._taken.add(name)
        return name


def lone_hand_in(source: Path, name: str | None = None) -> HandIn:
    source = Path(os.path.abspath(source))
    name = name or next(_names_for(_stem_of(source), source.name))
    return HandIn(name, [[attempt_of(source)]], Submission())


def _leads_into(entry: Path, places: set[Path]) -> bool:
    """Whether it is one of these, or is a link to something inside one."""
    real = Path(os.path.realpath(entry))
    return real in places or (entry.is_symlink() and not places.isdisjoint(real.parents))


def _is_a_whole_download(folder: Path, roster: Roster | None) -> bool:
    """Whether this is the folder that a site's zip, or GitHub's command, puts the entries in."""
    if not os.path.isdir(folder) or is_named_by_a_site(folder):
        return False
    if folder.name.endswith("-submissions"):
        return True
    if roster and roster.site is CLASSROOM and not (folder / ".git").exists():
        return _holds_many(folder)
    inner = [path for path in folder.glob("[!.]*") if not _OF_THE_ORGANISER.fullmatch(path.name)]
    return 2 * sum(map(is_named_by_a_site, inner)) > len(inner)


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
