"""Reads TOML, and says what is wrong with it. It has often passed through a word processor."""

import re
import tomllib
import unicodedata
from typing import Any

from maifi_udp.text.files import UnreadableFile

# The parser's memory grows with the square of a key's parts, and a key stands on one line.
MOST_CHARACTERS, MOST_DOTS_IN_A_LINE = 1 << 16, 200

_MAX_SHOWN = 80
_QUOTES = "“”„‟‘’‚‛«»″′"
_DASHES = "‐‑‒–—−"


def parse_toml(text: str) -> dict[str, Any]:
    """Raises `UnreadableFile`, with a message that does not name the file."""
    try:
        return tomllib.loads(text)
    except tomllib.TOMLDecodeError as error:
        raise UnreadableFile(f"not valid TOML: {_explain(text, str(error))}") from None
    except (ValueError, RecursionError):
        problem = "a number is too long, or its brackets are nested too deep; simplify it"
        raise UnreadableFile(f"not valid TOML: {problem}") from None


def parse_untrusted_toml(text: str) -> dict[str, Any]:
    """As `parse_toml`, within limits that keep a stranger's file cheap to read."""
    if len(text) > MOST_CHARACTERS:
        raise UnreadableFile(f"it has over {MOST_CHARACTERS} characters; shorten it")
    for number, line in enumerate(text.split("\n"), 1):
        if line.count(".") > MOST_DOTS_IN_A_LINE:
            raise UnreadableFile(f"line {number} has over {MOST_DOTS_IN_A_LINE} dots; shorten it")
    return parse_toml(text)


def _explain(text: str, complaint: str) -> str:
    """The parser's complaint, with the line that it is about and, if it can be told, the cure."""
    lines = text.split("\n")
    if place := re.search(r"\(at line (\d+), column (\d+)\)", complaint):
        number, column = int(place[1]), int(place[2])
    elif "end of document" in complaint:
        number, column = len(text.rstrip().split("\n")), 0
    else:
        return complaint
    line = lines[number - 1]
    start = max(0, column - _MAX_SHOWN // 2) if len(line) > _MAX_SHOWN else 0
    shown = f"line {number} is {line[start : start + _MAX_SHOWN]!r}"
    return f"{shown}; {_cure(line, column) or complaint}"


def _cure(line: str, column: int) -> str | None:
    if line.lstrip().startswith(("```", "~~~")):
        return "that is a Markdown fence; delete this line, and the one that closes it"
    culprit = line[column - 1 : column] if column else ""
    if not culprit:  # A string that a curly quote should have closed runs to the end of the line.
        culprit = next((character for character in line if character in _QUOTES), "")
    if culprit.isascii():
        return None
    name = f"U+{ord(culprit):04X} {unicodedata.name(culprit, 'without a name')}"
    if culprit in _QUOTES:
        return f'{culprit} is a curly or smart quote ({name}); type a plain " in its place'
    if culprit in _DASHES:
        return f"{culprit} is {name}; type a plain - in its place"
    if culprit.isspace():
        return f"column {column} holds {name}; type a plain space in its place"
    if not culprit.isprintable():
        return f"column {column} holds the invisible {name}; delete it"
    return f"{culprit} ({name}) is allowed only inside a quoted string"
