"""A tournament's results, as they were when they were read."""

import io
import json
from collections.abc import Callable, Sequence
from pathlib import Path
from typing import TYPE_CHECKING, Any

from maifi_udp.settings import PathName
from maifi_udp.tournament.config.checking import checked
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.reports import checks, exports, reviews
from maifi_udp.tournament.reports.games import game_rows
from maifi_udp.tournament.storage.botlog import BotLog
from maifi_udp.tournament.storage.reader import ResultsFile, open_results
from maifi_udp.tournament.summary.review import Review
from maifi_udp.tournament.summary.summary import Summary

if TYPE_CHECKING:
    from rich.console import Console


class Results:
    """What a run played. It prints as `maifi-udp results` does, and a notebook shows it as HTML.

    It has a private copy of the games in the temporary folder, so it outlasts any change to the
    results file. `warnings` has those of the run that returned it. `failed_checks` has a line for
    each check of `require` that was not shown to hold, for which `run` raises nothing.
    """

    def __init__(
        self, file: ResultsFile, *, required: Sequence[str] = (), keeps_its_file: bool = True
    ) -> None:
        self._file = file.private_copy(file.path if keeps_its_file else None)
        self._contest = self._file.load()
        self._summary = Summary(self._contest, self._file)
        logs = {
            name: BotLog(Path(file.path or ""), entry) for name, entry in self._contest.bots.items()
        }
        self._logs = logs
        self._saved_logs = (
            {} if keeps_its_file else {name: log.contents() for name, log in logs.items()}
        )
        self.failed_checks = list(map(str, checks.failures(required, self._summary)))
        self.warnings: list[str] = []

    def __repr__(self) -> str:
        from maifi_udp.tournament.reports.tables import print_results

        return "\n".join(
            [
                _printed(lambda console: print_results(console, self._summary)),
                *self.warnings,
                *self.failed_checks,
            ]
        )

    def _repr_html_(self) -> str:
        from maifi_udp.tournament.reports.tables import as_html

        return as_html(self._summary, [*self.warnings, *self.failed_checks])

    def to_dict(self) -> dict[str, Any]:
        """What `maifi-udp results --format json` prints."""
        return exports.as_dict(self._summary)

    def games(self) -> list[dict[str, Any]]:
        """A dict for each game, with the columns of the CSV export."""
        return list(game_rows(self._file, self._contest))

    def log(self, bot: str) -> str:
        """The end of what this bot printed, with the traceback of any exception."""
        name = self._contest.bot(bot).name
        saved = self._saved_logs.get(name)
        return (saved or self._logs[name].contents() or b"").decode(errors="replace")

    def analyze(self, *bots: str, stage: str | None = None, jobs: int | None = None) -> "Analysis":
        """Grade every guess of these bots, or of all, as `maifi-udp analyze` does."""
        review = Review(self._file, self._contest.in_stage(stage), list(map(str, bots)))
        for _ in review.grade(checked(Config, {"jobs": jobs}).jobs):
            pass
        return Analysis(review)


class Analysis:
    """Why each bot loses, and its win rate with the luck removed. It prints as a table."""

    def __init__(self, review: Review) -> None:
        self._review = review

    def __repr__(self) -> str:
        from maifi_udp.tournament.reports.review_table import print_review

        return _printed(lambda console: print_review(console, self._review))

    def to_dict(self) -> dict[str, Any]:
        """What `maifi-udp analyze --format json` prints."""
        return _as_json_gives(reviews.summary(self._review))


def read_results(path: PathName) -> Results:
    """Read a results file, even one that is being written. It raises `ResultsFileError`."""
    with open_results(Path(path)) as file:
        return Results(file)


def _as_json_gives(summary: dict[str, object]) -> dict[str, Any]:
    """With lists for its tuples, and strings for its enums."""
    return dict(json.loads(json.dumps(summary)))


def _printed(show: Callable[["Console"], None]) -> str:
    from maifi_udp.tournament.reports.tables import plain_console

    show(plain_console(text := io.StringIO(), is_terminal=False))
    return text.getvalue().rstrip("\n")
