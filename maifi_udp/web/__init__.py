"""The front end's files: plain JavaScript modules and CSS, shared by the live page and reports.

A module imports another as `maifi/NAME.js`, and each page's import map says where that is.
"""

import json
from base64 import b64encode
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


def bundle(page: str) -> str:
    """A page with its stylesheets and the modules written into it, so that it loads nothing."""
    modules = {
        f"maifi/{name}": "data:text/javascript;base64," + b64encode(text.encode()).decode()
        for name, text in assets().items()
        if name.endswith(".js")
    }
    styles = assets()["style.css"] + assets()[page.replace(".html", ".css")]
    html = assets()[page].replace("/*STYLE*/", styles, 1)
    return html.replace("/*MODULES*/", json.dumps({"imports": modules}), 1)
