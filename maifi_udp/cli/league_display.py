"""A league's status, for a terminal."""

import sys
from datetime import datetime
from typing import Any

from rich.text import Text

from maifi_udp.cli import options
from maifi_udp.text.wording import counted, in_megabytes, listed, printable
from maifi_udp.tournament.api.terminal import new_table, plain_console

_LONGEST_CAUSE = 60


def print_status(status: dict[str, Any]) -> None:
    served = "it is being served" if status["served"] else "it is not being served"
    options.say(f"{status['title']}: {_phase(status)}; {served}", "")
    teams = status["teams"]
    table = new_table("team", "uploads", "active", "score", "last activity", "last upload")
    for team in teams:
        table.add_row(*(Text(printable(cell)) for cell in _cells(team)))
    if teams:
        plain_console(sys.stdout).print(table, "")
    entered = sum(team["active"] is not None for team in teams)
    options.say(f"{counted(len(teams), 'team')}, {entered} with an active version")
    if status["uninvited"]:
        options.say(f"on the roster, but not invited: {listed(status['uninvited'])}")
    for key, what in (("trials", "waiting for a trial"), ("scoring", "waiting to be scored")):
        names = ["{team} (version {version})".format(**each) for each in status["queue"][key]]
        options.say(f"queue: {len(names)} {what}" + (f": {listed(names)}" if names else ""))
    used, free = (in_megabytes(status["disk"][key]) for key in ("used_bytes", "free_bytes"))
    options.say(f"disk: {used} used, {free} free")


def _phase(status: dict[str, Any]) -> str:
    if status["final"]:
        return "the final is published"
    if status["closed"]:
        return "closed, and the final is to come"
    return f"open until {_local(status['closes_at'])}" if status["closes_at"] else "open"


def _cells(team: dict[str, Any]) -> list[str]:
    last = team["last_upload"]
    outcome = ": ".join(filter(None, last.values())) if last else ""
    return [
        team["name"],
        str(team["uploads"]),
        str(team["active"] or "-"),
        "-" if team["score"] is None else f"{team['score']:.3f}",
        _local(team["last_activity"]) if last else "never",
        outcome if len(outcome) <= _LONGEST_CAUSE else f"{outcome[:_LONGEST_CAUSE]}...",
    ]


def _local(moment: str) -> str:
    return datetime.fromisoformat(moment).astimezone().strftime("%Y-%m-%d %H:%M %Z")
