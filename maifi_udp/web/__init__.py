"""The front end's files: plain JavaScript modules and CSS, shared by the live page and reports."""

import re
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
    """A page with its stylesheet and modules written into it, so that it loads nothing."""
    html = re.sub(
        r'<link rel="stylesheet" href="static/(.+?)">',
        lambda link: f"<style>\n{assets()[link[1]]}</style>",
        assets()[page],
    )
    return re.sub(
        r'<script type="module" src="static/(.+?)"></script>',
        lambda script: f'<script type="module">\n{_with_imports(script[1], set())}</script>',
        html,
    )


def _with_imports(module: str, included: set[str]) -> str:
    """Modules become one, so their top-level names must differ."""
    if module in included:
        return ""
    included.add(module)
    return re.sub(
        r'^import \{.*\} from "\./(.+)";$',
        lambda line: _with_imports(line[1], included),
        assets()[module],
        flags=re.MULTILINE,
    )
