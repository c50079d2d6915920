"""The line of a submission's output that tells why it failed. A teacher reads no logs."""

import os
import re

from maifi_udp.text.wording import printable
from maifi_udp.tournament.model.entrants import Program

# What runtimes and make print after an error, and the headings of our own logs.
_BOILERPLATE = re.compile(
    r"\s|$|[]}^~]|- \S+$|--- "
    r"|Node\.js v|Require stack:|note: |Picked up |g?make(\[\d+])?: (?!.*No such file)|\d+ errors?$"
)
_AN_ERROR = re.compile(r"\berror\b|undefined reference|not found|No such file", re.IGNORECASE)
_MOST_CHARACTERS = 200


def quoting(output: bytes, bot: Program, *, of_a_build: bool = False) -> str:
    """A clause to add to a cause, or nothing. A compiler's first error causes the others."""
    text = re.sub(r"\x1b\[[0-9;]*[A-Za-z]", "", output.decode(errors="replace"))
    for folder in filter(None, (bot.folder, bot.mount_point)):  # So that equal causes read alike.
        text = re.sub(rf"(?<![\w.]){re.escape(folder + os.sep)}", "", text)
    text = re.sub(r"(?m)^(CMake Error.*:)\n +", r"\1 ", text)  # Its cause is on the next line.
    lines = [line for line in text.splitlines() if not _BOILERPLATE.match(line)]
    errors = list(filter(_AN_ERROR.search, lines)) if of_a_build else []
    if not (lines or of_a_build):
        lines = text.strip().splitlines()
    line = "".join(errors[:1] or lines[-1:])
    line = printable(line[:_MOST_CHARACTERS].replace("\t", " ").strip())
    return f"; it said: {line}" if line and not line.startswith("Picked up ") else ""
