"""Small helpers for the sentences that users read."""

import re
from bisect import bisect_right
from collections.abc import Iterator, Sequence
from contextlib import contextmanager
from contextvars import ContextVar

_MOST_LISTED = 5
# Controls, line and bidirectional overrides, and the bytes of a file name that are not UTF-8.
_UNPRINTABLE = re.compile(r"[\x00-\x1f\x7f-\x9f\u2028-\u202e\ud800-\udfff]")
_DIGIT_SEPARATOR = ContextVar("digit_separator", default="")


@contextmanager
def grouping_thousands() -> Iterator[None]:
    """For a page. A terminal's counts stay plain, since people paste them into flags."""
    token = _DIGIT_SEPARATOR.set(",")
    try:
        yield
    finally:
        _DIGIT_SEPARATOR.reset(token)


def in_digits(count: float) -> str:
    return f"{count:{_DIGIT_SEPARATOR.get()}.15g}"


def counted(count: float, noun: str) -> str:
    """As in "1 game" and "2 games"."""
    plural = noun + ("es" if noun.endswith(("s", "sh", "ch")) else "s")
    return f"{in_digits(count)} {noun if count == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def in_runs(numbers: Sequence[int], most_runs: int) -> str:
    """Rising numbers, as in "2, 5 to 9 and 14 more"."""
    runs: list[str] = []
    start = 0
    while start < len(numbers) and len(runs) < most_runs:
        # Within a run, each number is the same distance from its index.
        end = bisect_right(
            range(len(numbers)), numbers[start] - start, key=lambda i: numbers[i] - i
        )
        first, last = numbers[start], numbers[end - 1]
        runs += [f"{first} to {last}"] if last - first > 1 else map(str, numbers[start:end])
        start = end
    left = len(numbers) - start
    return ", ".join(runs) + (f" and {in_digits(left)} more" if left else "")


def decimals_for(interval: tuple[float, float]) -> int:
    """For a share and its interval, in percent. One of under a point wide needs hundredths."""
    return 1 if interval[1] - interval[0] >= 0.01 else 2


def in_seconds(seconds: float, *, rounded: bool = False) -> str:
    """In a fitting unit, from µs to s. A limit is given in full, and a measure is `rounded`."""
    seconds = float(f"{seconds:.3g}") if rounded and seconds < 100 else seconds
    if seconds < (1 if rounded else 0.1):
        return f"{seconds * 1e6:g} µs" if seconds < 1e-3 else f"{seconds * 1e3:g} ms"
    return f"{seconds:.0f} s" if rounded and seconds >= 100 else f"{seconds:g} s"


def in_megabytes(size: int) -> str:
    return f"{size / (1 << 20):.0f} MB"


def is_text(name: str) -> bool:
    """A file's name can be any bytes, and those that are not UTF-8 cannot be stored or sent."""
    return not any("\ud800" <= character <= "\udfff" for character in name)


def printable(line: str) -> str:
    """The line with its control characters spelt out, so that it is safe to print and to store."""
    return _UNPRINTABLE.sub(lambda found: ascii(found[0])[1:-1], line)


def as_cell(text: str) -> str:
    """A spreadsheet would run some names as formulas. After an apostrophe they stay text."""
    return "'" + text if text.lstrip().startswith(("=", "+", "-", "@")) else text
