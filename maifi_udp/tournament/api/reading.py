"""Reads a results file for a front end, as a `Summary`."""

from collections.abc import Iterator
from contextlib import contextmanager
from pathlib import Path

from maifi_udp.settings import Given, applied
from maifi_udp.system.replacing import replacing
from maifi_udp.text.names import KnownNames
from maifi_udp.tournament.errors import DamagedFileError, SettingError
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.judging import StopRule, refuse_hopeless_checks
from maifi_udp.tournament.reports.checks import failures, success
from maifi_udp.tournament.reports.exports import write_json
from maifi_udp.tournament.reports.formats import Export
from maifi_udp.tournament.reports.remarks import mixed_versions
from maifi_udp.tournament.storage import public_copy
from maifi_udp.tournament.storage.opening import is_marked_as_ours
from maifi_udp.tournament.storage.reader import open_results, stored_contest
from maifi_udp.tournament.summary.summary import Summary

__all__ = [
    "Summary",
    "caveats",
    "failures",
    "is_marked_as_ours",
    "open_summary",
    "success",
    "write_feedback",
    "write_json",
    "write_public_copy",
]


@contextmanager
def open_summary(
    path: Path,
    options: Given | None = None,
    *,
    stage: str | None = None,
    needs_scores: bool = True,
    is_for_feedback: bool = False,
) -> Iterator[Summary]:
    """`options` may hold a `baseline` and a `margin` to judge by, and the checks to `require`."""
    options = dict(options or {})
    checks = options.get("require", ())
    with open_results(path) as file:
        whole = file.load(with_sheets=bool(needs_scores or checks or is_for_feedback))
        has_entries = any(entry.submission for entry in whole.bots.values())
        if is_for_feedback and has_entries and not whole.has_been_complete:
            raise SettingError(
                "feedback would show boards that a changed entry could still play; "
                "finish the contest first"
            )
        contest = whole.in_stage(stage)
        if "baseline" in options:
            options["baseline"] = KnownNames(contest.bots).meant_by(options["baseline"])
        judging = applied(options, contest.judging)
        has_a_final = contest.stop_rule is StopRule.UNTIL_BEST
        if has_a_final and judging.baseline != contest.judging.baseline:
            raise SettingError(
                Message("the final of a race has its two bots; leave out {baseline}")
            )
        judging.check_the_baseline(contest.bots)
        refuse_hopeless_checks(checks, contest.bots, judging, contest.stop_rule)
        yield Summary(contest, file, judging)


def write_feedback(summary: Summary, folder: Path) -> None:
    """Write a folder for each team. The summary must have been opened for feedback."""
    from maifi_udp.tournament.reports import feedback  # The report is slow to import.

    feedback.write_feedback(summary, folder)


def write_public_copy(path: Path, copy: Path) -> str:
    """Write a copy of the results that names nobody, and return the copy's digest."""
    with open_results(path) as file:
        contest = file.load()
        if not contest.is_complete:
            raise SettingError(
                "a copy would show the seed and the boards; finish the contest first"
            )
        if contest.settings.independent_boards:
            raise SettingError(
                "each bot's boards were drawn from its name, so a copy with no names could not "
                "be verified; publish the table instead"
            )
        if contest.last_run and contest.last_run.digest not in (None, file.digest()):
            problem = f"{path} was edited after its last run, which a copy would hide"
            raise DamagedFileError(f"{problem}; restore the original", path=path)
        if copy.exists() and not _is_a_public_copy(copy):
            raise SettingError(Message("{} is there already; give {public} a new file", copy))
        try:
            with replacing(copy) as new:
                digest = public_copy.write_public_copy(file, contest, new)
                new.chmod(0o644)
        except OSError as error:
            problem = f"cannot write {copy}: {error.strerror}"
            raise SettingError(Message("{}; give {public} another file", problem)) from None
    return digest


def _is_a_public_copy(path: Path) -> bool:
    contest = stored_contest(path) if path.is_file() and is_marked_as_ours(path) else None
    return contest is not None and public_copy.is_public(contest)


def caveats(summary: Summary, export: Export, *, with_feedback: bool) -> Iterator[str | Message]:
    """The warnings that an export has no place for."""
    contest = summary.contest
    if not export.has_remarks:
        yield from mixed_versions(contest.bots.values())
    if (with_feedback or export.has_marks) and not summary.is_complete:
        yield "some games have not been played, so these are not final"
    if export.has_marks and contest.stop_rule:
        problem = "under {} bots play unequal numbers of games for their points"
        yield Message(problem, Option(contest.stop_rule))
