"""The roster with one column of marks filled in, in the form that its course site imports."""

import csv
import re
from collections.abc import Iterator
from operator import attrgetter
from typing import TextIO

from maifi_udp.text.names import name_key
from maifi_udp.text.wording import as_cell, counted, listed
from maifi_udp.tournament.entries.downloads.course_sites import (
    CourseSite,
    column_like,
    site_called,
)
from maifi_udp.tournament.entries.downloads.roster import may_hold_ids
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.summary.summary import Recipient, Summary

# Moodle writes a dash where there is no grade.
_GRADE = re.compile(r"[-+]?[\d.,]*%?")
_EXCUSED = ("ex", "excused", "exempt")
# Where each site says what an assignment is worth, but for Canvas, which has a row for that.
_MOST_IN_A_TITLE = re.compile(r"(?:MaxPoints:|Total Pts: (?:up to )?)([\d.,]+)")
_COLUMN_OF_THE_MOST = "Maximum Grade|Max Points"


class Gradebook:
    """Making it raises `SettingError` if the site would not take it, or its marks may change."""

    def __init__(self, summary: Summary, column: str) -> None:
        self._summary = summary
        enrolled = [each for each in summary.recipients if each.student and each.student.line]
        self._students = sorted(enrolled, key=attrgetter("student.line"))
        if not self._students:
            problem = "these results have no roster; add {roster}, and run the tournament again"
            raise SettingError(Message(problem))
        if not summary.is_complete:
            raise SettingError("some games have not been played; finish the contest first")
        if (roster := summary.contest.roster) is None:
            raise SettingError(
                "these results lack the roster's header; run the tournament's command again, "
                "which adds it and plays nothing"
            )
        self._site = site_called(roster.site)
        self._header, *self._notes = (dict(row) for row in roster.rows)
        for title in self._site.needed_columns:
            if not column_like(title, self._header):
                problem = f"{self._site.name} needs the column {title.replace('|', ' or ')}"
                hint = f"use its {self._site.export}, and run the tournament again"
                raise SettingError(f"{problem}, which the roster lacks; {hint}")
        self._title = self._title_for(column.strip())

    def write(self, out: TextIO) -> None:
        header = self._header
        header.setdefault(self._title, self._title)
        ending = {}
        if self._site.last_column:
            title, text = self._site.last_column
            header[title] = header.pop(title, title)
            ending = {title: text}
        filled = (
            each.row | {self._title: self._grade_of(each)} | ending for each in self._students
        )
        csv.writer(out, lineterminator="\r\n").writerows(
            [_as_text(row.get(title, "")) for title in header]
            for row in (header, *self._notes, *filled)
        )

    def caveats(self) -> Iterator[str]:
        """What a teacher should look at before uploading it."""
        contest = self._summary.contest
        most = contest.most_marks if contest.has_marks else contest.most_points
        if (worth := self._worth()) not in (None, most):
            yield (
                f"the most that a student can get is {most:.15g}, but the roster says that the "
                f"assignment is worth {worth:.15g}; give the stages marks that add up to that"
            )
        idle = [each for each in self._students if each.bot.only_forfeits]
        if unfit := [
            each.name for each in idle if (own := each.bot.entry.submission) and own.source
        ]:
            yield f"an entry that could not play gives 0 to {listed(unfit)}"
        strangers = [
            each.name
            for each in self._summary.recipients
            if each.bot.entry.submission and not (each.student and each.student.line)
        ]
        if strangers:
            bots = counted(len(strangers), "bot")
            yield f"it leaves out {bots} with no student on the roster: {listed(strangers)}"

        replaced = [each.name for each in self._students if self._has_another_grade(each)]
        if replaced:
            yield f"it replaces the grade that the roster has for {listed(replaced)}"
        if column_like("Maximum Grade", self._header) and self._title != "Grade":
            yield "Moodle reads only Grade from a worksheet, so to upload it there give that column"

    def _grade_of(self, student: Recipient) -> str:
        """A student whom the teacher has excused stays so."""
        before = student.row.get(self._title, "")
        return before if before.lower() in _EXCUSED else f"{student.bot.grade:.15g}"

    def _has_another_grade(self, student: Recipient) -> bool:
        return _number_in(student.row.get(self._title, "")) not in (None, 0, student.bot.grade)

    def _title_for(self, column: str) -> str:
        site = self._site
        names = {title: _assignment_in(title, site) for title in self._header}
        found = [title for title in names if name_key(title) == name_key(column)]
        found = found or [
            title for title, name in names.items() if name_key(name) == name_key(column)
        ]
        if len(found) > 1:
            problem = "several columns are called {!r} ({}); give one in full as {column}"
            raise SettingError(Message(problem, column, listed(found)))
        if found:
            self._check_that_it_holds_grades(found[0])
            return found[0]
        if _assignment_in(column, site):
            return column
        if site.new_column is None or not column:
            assignments = listed(list(filter(None, names.values()))) or "none"
            raise SettingError(
                f"the roster has no assignment {column!r} (it has {assignments}); check the name, "
                "or make the assignment, export the roster again, and run the tournament again"
            )
        return site.new_column.format(column)

    def _check_that_it_holds_grades(self, title: str) -> None:
        cells = (each.row.get(title, "") for each in self._students)
        has_text = any(not (_GRADE.fullmatch(cell) or cell.lower() in _EXCUSED) for cell in cells)
        if not _assignment_in(title, self._site) and (has_text or may_hold_ids(title)):
            problem = "the roster's column {!r} holds no grades; give another {column}"
            raise SettingError(Message(problem, title))

    def _worth(self) -> float | None:
        """The most that the course site allows for the assignment, if the roster says."""
        row = self._students[0].row
        texts = [
            *(note.get(self._title, "") for note in self._notes),
            *_MOST_IN_A_TITLE.findall(self._title),
            row.get(column_like(_COLUMN_OF_THE_MOST, row) or "", ""),
        ]
        return next(filter(None, map(_number_in, texts)), None)


def _number_in(cell: str) -> float | None:
    is_a_number = re.fullmatch(r"\s*\d+([.,]\d+)?", cell)
    return float(cell.replace(",", ".")) if is_a_number else None


def _assignment_in(title: str, site: CourseSite) -> str:
    """The name of the assignment whose column has this title, or else nothing."""
    found = re.fullmatch(site.grade_column, title)
    return found["name"] if found else ""


def _as_text(cell: str) -> str:
    """No cell may be a formula. But the site must find its ids and its grades as they were."""
    if wrapped := re.fullmatch(r'="(\w+)"', cell):
        return wrapped[1]
    return cell if _GRADE.fullmatch(cell) else as_cell(cell)
