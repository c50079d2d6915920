"""Copies the manual to `build/docs`, from where the site is built.

A site has only its own pages, so each file of the project that the manual links to becomes one.
"""

import re
import shutil

from manual import ROOT

STAGED = ROOT / "build" / "docs"
# From a page in a folder of docs/.
_LINK_OUT = re.compile(r"\]\(\.\./\.\./([^)#]+)\)")


def stage() -> None:
    shutil.rmtree(STAGED, ignore_errors=True)
    shutil.copytree(ROOT / "docs", STAGED)
    for page in list(STAGED.rglob("*.md")):
        text = page.read_text(encoding="utf-8")
        page.write_text(_LINK_OUT.sub(r"](../source/\1.md)", text), encoding="utf-8")
        for name in _LINK_OUT.findall(text):
            _add_source(name)


def _add_source(name: str) -> None:
    source, page = ROOT / name, STAGED / "source" / f"{name}.md"
    code = f"````{source.suffix[1:]}\n{source.read_text(encoding='utf-8')}````"
    page.parent.mkdir(parents=True, exist_ok=True)
    page.write_text(f"---\nsearch:\n  exclude: true\n---\n# {name}\n\n{code}\n", encoding="utf-8")
