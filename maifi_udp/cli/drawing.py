"""Boards for the terminal."""

from collections.abc import Sequence

from rich.text import Text

_SYMBOLS = {" ": "#", "0": ".", "N": " ", "X": "*"}
_STYLES = {
    " ": "bright_black",
    "0": "bright_black",
    "1": "bright_blue",
    "2": "green",
    "3": "bright_red",
    "4": "blue",
    "5": "red",
    "6": "cyan",
    "7": "magenta",
    "8": "white",
    "F": "bold yellow",
    "X": "bold red",
}

LEGEND = "# closed   . no mine around   F flag   * mine"


def draw(layout: Sequence[str], marked: tuple[int, int] | None = None) -> Text:
    """The marked (x, y) stands in brackets, so that it shows without colour too."""
    text = Text(no_wrap=True, overflow="ignore")
    for y, row in enumerate(layout):
        for x, shown in enumerate(row):
            text.append("[" if (x, y) == marked else "]" if (x - 1, y) == marked else " ")
            text.append(_SYMBOLS.get(shown, shown), _STYLES.get(shown))
        text.append("]\n" if (len(row) - 1, y) == marked else "\n")
    text.right_crop(1)
    return text
