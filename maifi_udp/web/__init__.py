"""The front end's files: plain JavaScript modules and CSS, shared by the live page and reports."""

from functools import cache
from importlib.resources import files

CONTENT_TYPES = {"html": "text/html", "css": "text/css", "js": "text/javascript"}


@cache
def assets() -> dict[str, str]:
    """The text of each file, by name."""
    return {
        entry.name: entry.read_text(encoding="utf-8")
        for entry in files(__name__).iterdir()
        if entry.name.rpartition(".")[2] in CONTENT_TYPES
    }
