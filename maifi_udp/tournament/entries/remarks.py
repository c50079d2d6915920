"""What a teacher and a team should know of a bot that may still play.

Each remark is worded to follow the bot's name.
"""

import os
import re
import sys
from collections.abc import Iterator
from contextlib import suppress
from importlib import metadata
from pathlib import Path

from maifi_udp.text.files import read_text
from maifi_udp.text.wording import listed, printable
from maifi_udp.tournament.config.bots import SubmissionConfig
from maifi_udp.tournament.entries.projects.describing import commands_in
from maifi_udp.tournament.entries.projects.manifests import MANIFESTS
from maifi_udp.tournament.entries.projects.sources import Sources

_BORROWS = re.compile(
    r"""^[^#\n]{0,200}?(?:\b(?:from|import)\b[^#\n]{0,200}?|["']|-m\s*)maifi_udp\.(bots|solver)\b"""
    r"|^[ \t]*from\s+maifi_udp\s+import\s+(?:\([^)]{0,999}?|[^#\n]{0,200}?)\b(bots|solver)\b",
    re.MULTILINE,
)
_MOST_REQUIREMENTS = 1000


def on_borrowed_code(folder: Path) -> Iterator[str]:
    sources = Sources.in_folder(folder)
    texts = map(sources.text, sources.ending(".py", ".sh", ".toml"))
    found = (each for text in texts if "maifi_udp" in text for each in _BORROWS.finditer(text))
    if modules := sorted({f"maifi_udp.{each[1] or each[2]}" for each in found}):
        yield f"imports this project's own {' and '.join(modules)}"


def on_other_programs(folder: Path) -> Iterator[str]:
    """Say so if only its name has made one of several programs the bot."""
    sources = Sources.in_folder(folder)
    if not any(map(sources.has, MANIFESTS)) and len(chosen := sources.programs()) == 1:
        others = [printable(str(file)) for file in sources.rivals() if file not in chosen]
        if others and sources.speakers.issuperset(sources.rivals()):
            yield f"plays {printable(str(chosen[0]))}, and not {listed(others)}"


def on_packages(bot: SubmissionConfig, folder: Path) -> Iterator[str]:
    """None is installed for it, since that would run a stranger's code outside the sandbox."""
    file = folder / "requirements.txt"
    if file.is_symlink() or not file.is_file() or "pip" in commands_in({"build": bot.build}):
        return
    own = (str(folder / each) for each in (bot.env or {}).get("PYTHONPATH", "").split(os.pathsep))
    path = [*own, *sys.path]
    missing = []
    for name in _required_in(file):
        is_handed_in = (folder / name.replace("-", "_")).is_dir()
        if not (is_handed_in or any(metadata.distributions(name=name, path=path))):
            missing.append(printable(name[:40]))
    if missing:
        yield f"needs {listed(missing)} by its requirements.txt, which this Python does not have"


def _required_in(file: Path) -> Iterator[str]:
    from packaging.requirements import Requirement  # It is slow to load, and seldom needed.

    with suppress(ValueError):
        for line in read_text(file).split("\n")[:_MOST_REQUIREMENTS]:
            with suppress(ValueError, RecursionError):  # An option, a comment or a path.
                wanted = Requirement(re.split(r" #| --|\\", line)[0].strip())
                if wanted.marker is None or wanted.marker.evaluate():
                    yield wanted.name
