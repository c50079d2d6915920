"""The front end's files: plain JavaScript modules and CSS, shared by the live page and reports.

A module imports another as `maifi/NAME.js`, and each page's import map says where that is.
"""

import json
import re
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


def bundle(page: str, *styles: str) -> str:
    """A page with its stylesheets and modules written into it, so that it loads nothing."""
    modules: dict[str, str] = {}
    waiting = [assets()[page]]
    while waiting:
        for name in re.findall(r'"maifi/(\w+\.js)"', waiting.pop()):
            if f"maifi/{name}" not in modules:
                waiting.append(text := assets()[name])
                address = "data:text/javascript;base64," + b64encode(text.encode()).decode()
                modules[f"maifi/{name}"] = address
    style = "".join(assets()[name] for name in ("style.css", *styles))
    html = assets()[page].replace("/*STYLE*/", style, 1)
    return html.replace("/*MODULES*/", json.dumps({"imports": modules}), 1)
