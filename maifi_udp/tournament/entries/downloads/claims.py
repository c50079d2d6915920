"""Finds the students of a roster in the name of an upload."""

import re
from collections import defaultdict
from collections.abc import Iterator, Sequence
from typing import NamedTuple

from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.entries.downloads.course_sites import (
    BRIGHTSPACE,
    CANVAS,
    CLASSROOM,
    GRADESCOPE,
    MOODLE,
    NO_SITE,
    column_like,
)
from maifi_udp.tournament.entries.downloads.roster import (
    OF_A_GROUP,
    Key,
    Roster,
    is_part_of_a_name,
    is_shared,
    key_of,
    lacks_a_header,
    may_hold_ids,
    squeezed,
)
from maifi_udp.tournament.entries.downloads.uploads import Upload

RENAME = "rename it after its students' ids alone, as 1003.zip or 1003_1004.zip"

_MOST_WORDS_IN_AN_ID = 8
# A number like this in a file's name is more often its version, or part of a date.
_COMMON_NUMBER = re.compile(r"\d{1,2}|20\d\d")


class Claim(NamedTuple):
    upload: Upload
    #: The lines of its students in the roster, in the order in which it names them.
    owners: list[int]
    #: Students whose id may be in its name by chance.
    doubtful: Sequence[int] = ()


class _Mention(NamedTuple):
    """A student's id, between these two words of a name."""

    start: int
    stop: int
    lines: list[int]
    is_common: bool


class Claims:
    """Whom each upload of a download names. What is in doubt is added to `questions`."""

    def __init__(self, roster: Roster, uploads: Sequence[Upload], team_column: str | None) -> None:
        self._roster = roster
        self.questions: list[str] = []
        #: By line, the name of each student's team.
        self.team_names = roster.team_names(team_column)
        self._members = defaultdict(list)
        for line, name in self.team_names.items():
            self._members[squeezed(name)].append(line)
        uploads = [
            _as_in_a_worksheet(each, roster) for each in self._without_false_canvas_names(uploads)
        ]
        #: The roster's column whose ids are in the uploads' names.
        self.id_title = _column_of_ids(roster, uploads, team_column)
        self.students = roster.students(self.id_title)
        self.all = list(map(self._claim_of, uploads))

    def members_of(self, team: str) -> list[int]:
        return self._members.get(squeezed(team), [])

    def ask(self, upload: Upload, problem: str, hint: str = RENAME) -> None:
        self.questions.append(f"whose is {printable(upload.label)}? {problem}; {hint}")

    def listed(self, lines: Sequence[int]) -> str:
        return listed([self.students[line].id for line in lines])

    def _without_false_canvas_names(self, uploads: Sequence[Upload]) -> Iterator[Upload]:
        """`team_1003_1004_bot.zip` has the form of Canvas's names, where 1004 would be a serial."""
        roster = self._roster
        ids = {key for title in roster.id_titles for key in roster.index(title)}
        like_canvas = [each for each in uploads if each.site is CANVAS]
        senders = {key_of(each.ids[0]) for each in like_canvas}
        is_canvas = roster.site is CANVAS or any(roster.called(each.person) for each in like_canvas)
        for upload in uploads:
            second = key_of(str(upload.serial))
            if upload.site is not CANVAS or second not in ids or second in senders:
                yield upload
            elif OF_A_GROUP.search(upload.person) or key_of(upload.person) in ids:
                yield upload.as_a_plain_file()
            else:
                if not is_canvas:
                    self.ask(upload, f"Its {upload.serial} may be an id, or a number from Canvas")
                yield upload

    def _claim_of(self, upload: Upload) -> Claim:
        if upload.site is NO_SITE:
            return self._claim_of_a_plain_name(upload)
        owners = self._named_by_the_site(upload)
        if upload.site is CLASSROOM:
            # The teacher may have named the folder of a student who has no account.
            titles = [title for title in self._roster.id_titles if title != self.id_title]
            mentions = self._mentions(upload.label, titles)
            return Claim(upload, owners or _lines([m for m in mentions if not m.is_common]))
        # A student may list the team in the file's own name. One other id alone proves nothing.
        mentions = self._mentions(upload.own_name, self._roster.id_titles)
        named = _lines([each for each in mentions if not each.is_common])
        if set(named) & set(owners):
            return Claim(upload, list(dict.fromkeys(owners + named)))
        return Claim(upload, owners, named if owners else ())

    def _named_by_the_site(self, upload: Upload) -> list[int]:
        # Moodle gives a group's upload the number of the group, which a student may have too.
        if members := self.members_of(upload.group) or self.members_of(upload.person):
            return members
        index = self._roster.index(self.id_title)
        by_id = [index[key] for key in map(key_of, upload.ids) if key in index]
        if upload.site is GRADESCOPE:  # A student who has no id there has an email address.
            others = [self._roster.index(t) for t in self._roster.id_titles if "mail" in t.lower()]
            by_id += [
                each[key] for each in others for key in map(key_of, upload.ids) if key in each
            ]
            return list(dict.fromkeys(line for lines in by_id for line in lines))
        by_name = self._roster.called(upload.person)
        if by_id and (not by_name or set(by_id[0]) & set(by_name)):
            return by_id[0]
        if upload.site is BRIGHTSPACE and by_name:  # No export has the id that it puts in a name.
            if len(by_name) > 1:
                self.ask(upload, f"That is the name of each of {self.listed(by_name)}")
            return by_name[:1]
        if by_id:
            whose = f"{self.listed(by_id[0])}, but the name of {self.listed(by_name)}"
            self.ask(upload, f"It has the id of {whose}", another_roster(upload))
            return by_id[0]
        return next(filter(None, map(self.members_of, upload.ids)), [])

    def _claim_of_a_plain_name(self, upload: Upload) -> Claim:
        mentions = self._mentions(upload.label, [self.id_title])
        mentions = mentions or self._mentions(upload.label, self._roster.id_titles)
        team = next(filter(None, map(self.members_of, phrases_in(upload.label))), [])
        sure = [each for each in mentions if not each.is_common]
        if team:
            return Claim(upload, list(dict.fromkeys(team + _lines(sure))))
        if not sure:
            sure = _first_in_a_row(mentions)
        return Claim(upload, _lines(sure), _lines([each for each in mentions if each not in sure]))

    def _mentions(self, name: str, titles: Sequence[str]) -> list[_Mention]:
        """From the left. An id that is only part of a longer one is left out."""
        words = key_of(name)
        indexes = list(map(self._roster.index, titles))
        found: list[_Mention] = []
        for start, stop in _spans(words):
            key = words[start:stop]
            lines = next((index[key] for index in indexes if key in index), None)
            if lines and not (found and start < found[-1].stop):
                is_common = _COMMON_NUMBER.fullmatch(" ".join(key)) is not None
                found.append(_Mention(start, stop, lines, is_common))
        return found


def phrases_in(name: str) -> list[str]:
    """Each run of the name's words, from the left, and the longest first."""
    words = key_of(name)
    return [" ".join(words[start:stop]) for start, stop in _spans(words)]


def another_roster(upload: Upload) -> str:
    return f"use {upload.site.name}'s {upload.site.export}"


def _as_in_a_worksheet(upload: Upload, roster: Roster) -> Upload:
    """Moodle's first column has the word for a participant before the id, in any language."""
    if upload.site is not MOODLE:
        return upload
    word = next(iter(roster.rows.values()))[roster.titles[0]].rstrip("0123456789")
    return upload._replace(ids=(*upload.ids, word + upload.ids[0]))


def _column_of_ids(roster: Roster, uploads: Sequence[Upload], team_column: str | None) -> str:
    keys: set[Key] = set()
    for upload in uploads:
        keys.update(map(key_of, phrases_in(upload.label) if upload.site is NO_SITE else upload.ids))
    if not any(map(may_hold_ids, roster.titles)) and keys & set(map(key_of, roster.titles)):
        with problems_in(f"{roster.path}: "):
            raise lacks_a_header()
    titles = [title for title in roster.titles if not is_part_of_a_name(title)]
    if team_column or any(upload.site is BRIGHTSPACE for upload in uploads):
        # The names may then hold no id at all, and a chance match must not choose the column.
        titles = roster.id_titles
    found = {}
    for title in titles:
        index = roster.index(title)
        if matches := [index[key] for key in keys & index.keys()]:
            found[title] = sum(map(len, matches)) if is_shared(title) else len(matches)
    most = max(found.values(), default=0)
    sites = {upload.site for upload in uploads}
    of_the_sites = {column_like(site.id_column, roster.titles) for site in sites}

    def sort_key(title: str) -> tuple[bool, bool, bool, bool, int]:
        count = found[title]
        is_the_sites = title in of_the_sites and count == most
        return 2 * count >= most, is_the_sites, title.lower() == "id", may_hold_ids(title), count

    return max(found, key=sort_key, default=roster.usual_id_title)


def _first_in_a_row(mentions: list[_Mention]) -> list[_Mention]:
    """Small ids count if they stand side by side, as in `team_1_2`, and not as in `1_bot-2`."""
    row = mentions[:1]
    for mention in mentions[1:]:
        if mention.start == row[-1].stop:
            row.append(mention)
    return row


def _lines(mentions: list[_Mention]) -> list[int]:
    return list(dict.fromkeys(line for each in mentions for line in each.lines))


def _spans(words: Key) -> list[tuple[int, int]]:
    return [
        (start, stop)
        for start in range(len(words))
        for stop in range(min(len(words), start + _MOST_WORDS_IN_AN_ID), start, -1)
    ]
