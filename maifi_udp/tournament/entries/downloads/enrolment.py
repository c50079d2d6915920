"""Holds a class, as its roster has it now, against the bots that a results file has for it.

A student's bot is known by the student, and not by its name. So it keeps its games when the roster
is exported in another form, or when the student gets an account or a partner.
"""

from collections.abc import Collection, Iterator, Sequence

from msgspec.structs import replace

from maifi_udp.tournament.entries.downloads.inbox import HandIn
from maifi_udp.tournament.entries.downloads.roster import Key, Roster, key_of, unwrapped
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.entrants import Student, Submission


def with_their_stored_names(
    hand_ins: Sequence[HandIn], roster: Roster, contest: Contest, given: Collection[str]
) -> list[HandIn]:
    """A hand-in whose name is new takes that of its students' bot, unless that name is `given`."""
    entered = {name: entry for name, entry in contest.bots.items() if _has_an_entry(entry)}
    bots = {key: name for name, entry in entered.items() for key in _ids_of(entry.students, roster)}
    # A student may have left the roster, or joined it, while their file has stayed.
    sources = {entry.submission.source: n for n, entry in entered.items() if entry.submission}
    by_name = {each.name: each for each in hand_ins}
    for hand_in in (each for each in hand_ins if each.name not in entered):
        students = hand_in.submission.students
        name = next(filter(None, map(bots.get, _ids_of(students, roster))), "")
        if hand_in.attempts and not name:
            name = sources.get(hand_in.attempts[0][0].label, "")
        heir = by_name.get(name)
        if name and not (heir or name in given):
            by_name[name] = by_name.pop(hand_in.name)._replace(name=name)
        elif heir and not (heir.attempts or hand_in.attempts):  # The team's entry is gone.
            team = replace(heir.submission, students=heir.submission.students + students)
            by_name[name] = heir._replace(submission=team)
            del by_name[hand_in.name]
    return list(by_name.values())


def left_behind(
    roster: Roster, contest: Contest, given: Collection[str]
) -> dict[str, Submission | None]:
    """What becomes of each student's bot that this run does not have, so that nobody has two.

    None is for one that only stood for a missing entry, and so can go.
    """
    enrolled = set(_ids_of([Student("", row) for row in roster.rows.values()], roster))
    found: dict[str, Submission | None] = {}
    for name, entry in contest.bots.items():
        if name not in given and (submission := entry.submission) and submission.students:
            gone = [
                replace(student, line=None)
                for student in submission.students
                if enrolled.isdisjoint(_ids_of([student], roster))
            ]
            kept = replace(submission, students=gone, is_superseded=not gone)
            found[name] = kept if _has_an_entry(entry) else None
    return found


def _has_an_entry(entry: Entry) -> bool:
    return entry.submission is None or entry.submission.source is not None or bool(entry.files.own)


def _ids_of(students: Sequence[Student], roster: Roster) -> Iterator[tuple[str, Key]]:
    for student in students:
        for title in roster.id_titles:
            if key := key_of(unwrapped(student.row.get(title, ""))):
                yield title, key
