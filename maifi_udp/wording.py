"""Small helpers for the sentences that users read."""

from collections.abc import Sequence

_MOST_LISTED = 5


def counted(count: float, noun: str) -> str:
    """As in "1 game" and "2 games"."""
    plural = noun + ("es" if noun.endswith(("s", "sh", "ch")) else "s")
    return f"{count:.15g} {noun if count == 1 else plural}"


def listed(names: Sequence[str]) -> str:
    more = len(names) - _MOST_LISTED
    return ", ".join(names[:_MOST_LISTED]) + (f" and {more} more" if more > 0 else "")


def printable(name: str) -> str:
    return name if name.isprintable() else ascii(name)
