"""The one rule by which ids and names are compared."""

import re
import unicodedata
from collections.abc import Iterable

# A spreadsheet drops the zeros before a number. Those of 0.01 or of v01 are part of a word.
_LEADING_ZEROS = re.compile(r"(?<!\S)0+(?=[0-9]+(?!\S))")


def tidied(name: str) -> str:
    """The name without the differences that nobody can see: its spacing and its accents' form."""
    return " ".join(unicodedata.normalize("NFC", name).split())


def name_key(name: str) -> str:
    """Two names are the same if their keys are. Case and leading zeros do not count either."""
    return _with_its_case(name).casefold()


def _with_its_case(name: str) -> str:
    return _LEADING_ZEROS.sub("", tidied(unicodedata.normalize("NFKC", name)))


class KnownNames:
    """Finds how a name was spelt when it was first stored."""

    def __init__(self, names: Iterable[str]) -> None:
        self._by_key: dict[str, list[str]] = {}
        for name in names:
            self.add(name)

    def add(self, name: str) -> None:
        """The name must not be known in this very spelling yet."""
        self._by_key.setdefault(name_key(name), []).append(name)

    def __contains__(self, name: str) -> bool:
        return name_key(name) in self._by_key

    def spelling_of(self, name: str) -> str:
        """The one known name that is the same. If there is none, or several, it is `name`."""
        alike = self._by_key.get(name_key(name), [])
        return alike[0] if len(alike) == 1 else name

    def meant_by(self, typed: str) -> str:
        """As `spelling_of`, for a name that a user typed. Another case may be another bot's."""
        known = self.spelling_of(typed)
        return known if _with_its_case(known) == _with_its_case(typed) else typed
