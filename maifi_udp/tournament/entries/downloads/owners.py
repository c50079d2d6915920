"""Shares out a download among a class's teams. Where the names do not tell, it asks."""

import re
from collections import defaultdict
from collections.abc import Sequence

from maifi_udp.text.wording import printable
from maifi_udp.tournament.entries.downloads.claims import (
    RENAME,
    Claim,
    Claims,
    another_roster,
    phrases_in,
)
from maifi_udp.tournament.entries.downloads.course_sites import CANVAS, GRADESCOPE, NO_SITE
from maifi_udp.tournament.entries.downloads.roster import OF_A_GROUP, Roster, Team, key_of, squeezed
from maifi_udp.tournament.entries.downloads.uploads import Upload
from maifi_udp.tournament.entries.unpacking import can_be_a_bot
from maifi_udp.tournament.errors import SettingError

_MOST_QUESTIONS = 20
_CALLED_A_GROUP = re.compile(r"(group|team)\W*\w{0,3}$", re.IGNORECASE)


class Owners:
    """Making it raises `SettingError`, with a line for each upload whose students are in doubt."""

    def __init__(self, roster: Roster, uploads: Sequence[Upload], team_column: str | None) -> None:
        self._roster = roster
        self._claims = claims = Claims(roster, uploads, team_column)
        self.id_title = claims.id_title
        #: The uploads that are nobody's.
        self.strangers = [claim.upload for claim in claims.all if not claim.owners]
        #: By line, the lines of each student's team. Partners share the very same list.
        self._partners = {line: claims.members_of(name) for line, name in claims.team_names.items()}
        #: By line, the upload that has made the student's team, if the roster has not.
        self._made_by: dict[int, Upload] = {}
        #: Every student is in just one of these. Each comes with its uploads, which may be none.
        self.teams = self._share_out()
        missing = [student for team, own in self.teams if not own for student in team.students]
        self._missing = {student.line for student in missing}
        self._lacks_an_id = any(not student.row[self.id_title] for student in missing)
        # Then the rest of the class may well be the partners of those who have handed in.
        self._is_half_missing = 2 * len(missing) >= len(roster.rows)
        is_for_none = len(self.strangers) == len(uploads)
        for claim in claims.all:
            if team_column is None and self._missing and self._is_a_groups(claim):
                hint = (
                    f"give the roster a column of groups, and name it as team_column, or {RENAME}"
                )
                claims.ask(claim.upload, "It is a group's, whose members are unknown", hint)
            elif not is_for_none:
                self._ask_if_it_may_be_anothers(claim)
        if questions := list(dict.fromkeys(claims.questions)):
            more = len(questions) - _MOST_QUESTIONS
            ending = [f"and {more} more such entries"] if more > 0 else []
            raise SettingError(*questions[:_MOST_QUESTIONS], *ending, setting="roster")
        if is_for_none:
            raise _matches_nothing(roster, uploads)

    def _share_out(self) -> list[tuple[Team, list[Upload]]]:
        claims = self._claims
        uploads = defaultdict(list)
        # A partner's report must not split the team that a bot's name has made.
        for claim in sorted(claims.all, key=lambda each: not can_be_a_bot(each.upload.path)):
            if claim.owners:
                self._join(claim)
                uploads[self._partners[claim.owners[0]][0]].append(claim.upload)
        teams = {}
        for line in claims.students:
            first, *_ = lines = self._partners.get(line, [line])
            name = claims.team_names.get(first, claims.students[first].id)
            teams[first] = Team(name, [claims.students[each] for each in lines]), uploads[first]
        return list(teams.values())

    def _join(self, claim: Claim) -> None:
        """Make a team of the upload's students, and ask if another upload disagrees with it."""
        claims = self._claims
        upload, owners, _ = claim
        known = [line for line in owners if line in self._partners]
        team = self._partners[known[0]] if known else []
        earlier = self._made_by.get(team[0]) if team else upload
        is_in_one_team = set(known) <= set(team)
        if earlier and is_in_one_team and _are_one_upload(upload, earlier):
            team += [line for line in owners if line not in known]
            self._partners |= dict.fromkeys(team, team)
            self._made_by |= dict.fromkeys(team, earlier)
            return
        self._partners.setdefault(owners[0], team)
        if earlier is None and not set(owners) <= set(team):
            problem = f"The roster does not have {claims.listed(owners)} in one team"
            claims.ask(upload, problem, "mend the roster, or rename the entry")
        elif earlier and set(owners) != set(team) and can_be_a_bot(upload.path):
            both = f"It and {printable(earlier.label)} both count for {claims.listed(known[:1])}"
            hint = "move away the one that does not count, or give both the same ids"
            claims.ask(upload, f"{both}, but not with the same partners", hint)

    def _ask_if_it_may_be_anothers(self, claim: Claim) -> None:
        """Ask about an upload that may be the work of a student who would get nothing for it."""
        claims = self._claims
        roster = self._roster
        upload, owners, doubtful = claim
        if named := [line for line in doubtful if line in self._missing]:
            claims.ask(upload, f"It may be the entry of {claims.listed(named)} too")
        if owners:
            return
        if upload.site is NO_SITE:
            if named := next(filter(None, map(roster.called, phrases_in(upload.label))), []):
                claims.ask(upload, f"It has the name of {claims.listed(named)}, but no id")
        elif named := [line for line in roster.called(upload.person) if line in self._missing]:
            problem = f"It has the name of {claims.listed(named)}, but another id"
            claims.ask(upload, problem, another_roster(upload))
        # Gradescope numbers each attempt anew, and an account may have been linked since.
        elif self._lacks_an_id or (self._missing and upload.site is GRADESCOPE):
            problem = "The roster does not know its id, and has students with no entry"
            claims.ask(upload, problem, f"{another_roster(upload)}, or {RENAME}")

    def _is_a_groups(self, claim: Claim) -> bool:
        roster = self._roster
        upload = claim.upload
        if upload.group or not upload.person or roster.called(upload.person):
            return bool(upload.group)
        titles = filter(OF_A_GROUP.search, roster.titles)
        is_listed = any(key_of(upload.person) in roster.index(title) for title in titles)
        if is_listed or _CALLED_A_GROUP.search(upload.person):
            return True
        # Canvas puts a group's name before the id of one of its members.
        words = [squeezed(word) for line in claim.owners for word in roster.name_of(line).split()]
        is_anothers = words and not any(word[:3] in squeezed(upload.person) for word in words)
        return bool(upload.site is roster.site is CANVAS and is_anothers and self._is_half_missing)


def _are_one_upload(a: Upload, b: Upload) -> bool:
    return a is b or bool(a.sender and (a.sender, a.date) == (b.sender, b.date))


def _matches_nothing(roster: Roster, uploads: Sequence[Upload]) -> SettingError:
    upload = max(uploads, key=lambda each: each.site is not NO_SITE)
    hint = "put each student's id in their entry's name, and call the column of ids 'id'"
    if upload.site is not NO_SITE:
        hint = another_roster(upload)
    elif len(uploads) == 1:
        hint += "; if that is the whole download, unpack it first"
    problem = f"none of its ids is in the name of an entry, such as {printable(upload.label)}"
    return SettingError(f"{roster.path}: {problem}; {hint}", setting="roster")
