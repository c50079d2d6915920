"""Grades the guesses in a results file, for a front end that shows its progress."""

from collections.abc import Callable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path

from maifi_udp.tournament.reports import reviews
from maifi_udp.tournament.reports.review_table import print_review
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.review import Review

__all__ = ["Review", "open_review", "print_review", "reviews", "save_positions"]


@contextmanager
def open_review(path: Path, bots: Sequence[str], stage: str | None) -> Iterator[Review]:
    """A review of these bots, or with none of all, in which nothing has been graded yet."""
    with open_results(path) as file:
        yield Review(file, file.load().in_stage(stage), bots)


def save_positions(path: Path, review: Review, on_progress: Callable[[int], None]) -> int:
    """Write every position as NumPy arrays, and return their number."""
    from maifi_udp.tournament.reports import positions  # It needs NumPy.

    bots = list(map(review.contest.bot, review.names))
    return positions.save_positions(path, review.file, review.contest, bots, on_progress)
