"""A bot's command: whether it can run here, and whether it is still the same bot."""

import hashlib
import os
import shutil
import sys
from pathlib import Path

from maifi_udp.bots import BOTS, REVISION
from maifi_udp.tournament.entrants import BUILTIN, Entrant, LocalBot, RemoteEntrant


def command_line(entrant: LocalBot, host: str, port: int) -> list[str]:
    if entrant.builtin:
        # -P keeps a stray random.py in the current folder from shadowing the real one.
        return [sys.executable, "-P", "-m", "maifi_udp.bots", entrant.builtin]
    return [word.replace("{host}", host).replace("{port}", str(port)) for word in entrant.command]


def why_it_cannot_run(entrant: LocalBot) -> str | None:
    if entrant.builtin is not None:
        choices = ", ".join(BUILTIN + name for name in BOTS)
        return None if entrant.builtin in BOTS else f"no such built-in bot; use one of {choices}"
    if not os.path.isdir(entrant.cwd or "."):
        return f"the folder {entrant.cwd!r} does not exist; check its cwd"
    program = entrant.command[0]
    if os.sep not in program:
        folders = entrant.env.get("PATH", os.environ.get("PATH", os.defpath)).split(os.pathsep)
        path = os.pathsep.join(os.path.join(entrant.cwd or "", folder) for folder in folders)
        found = shutil.which(program, path=path)
        cure = f"did you mean {BUILTIN}{program}?" if program in BOTS else "give its path"
        return None if found else f"{program!r} is not on PATH; {cure}"
    file = os.path.join(entrant.cwd or "", program)
    if not os.path.isfile(file):
        return f"{file!r} does not exist; check the path, and quote it if it has spaces"
    if not os.access(file, os.X_OK):
        return f"{file!r} is not executable; chmod +x it, or put its interpreter first"
    return None


def fingerprint(entrant: Entrant) -> dict[str, str]:
    """What must not change while a bot's results are kept, under the words that name it."""
    command, env = (entrant.command, entrant.env) if isinstance(entrant, LocalBot) else ([], {})
    # The environment may hold secrets, so the results file gets only its hash.
    parts = {
        "command": repr(command),
        "env": hashlib.sha256(repr(sorted(env.items())).encode()).hexdigest(),
        "x_axis": entrant.x_axis,
        "action_replies": str(entrant.action_replies),
    }
    if isinstance(entrant, RemoteEntrant):
        return parts | {"cwd": ""}
    if entrant.builtin:
        return parts | {"built-in strategy": str(REVISION)}
    files = {}
    for place, word in enumerate(entrant.command):
        name = word.partition("=")[2] if word.startswith("-") else word
        is_looked_up = place == 0 and os.sep not in word
        file = Path(entrant.cwd or "", name)
        if not is_looked_up and os.path.isfile(file) and os.access(file, os.R_OK):
            with file.open("rb") as content:
                files[f"file {name}"] = hashlib.file_digest(content, "sha256").hexdigest()
    # With no file to know it by, as in `python -m bot`, its folder is the next best thing.
    return parts | (files or {"cwd": entrant.cwd or ""})


def changed_part(entrant: Entrant, before: dict[str, str]) -> str | None:
    now = fingerprint(entrant)
    return next((part for part in before if before[part] != now.get(part)), None)
