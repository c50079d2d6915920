"""Lays out `--help`: what most runs need comes first, and each flag says plainly what it takes."""

import re
from typing import Any

_PANELS = (
    *(None, "Board", "Verdict", "Clocks", "Results file", "Contest", "Sandbox and limits"),
    *("Scale", "Remote entrants", "Network", "Play", "Limits", "Server"),
)
_WIDEST_CHOICES = 20  # Any more would break in mid-word, on a terminal of 80 columns.
_PLACEHOLDERS = {"bool": "", "int": "N", "float": "N", "str": "TEXT", "path": "PATH"}


def tidy(command: Any, parent: Any = None) -> None:
    """Takes a command that Typer has built, with any below it."""
    context = command.context_class(command, parent, **command.context_settings)
    command.params.sort(key=lambda each: _PANELS.index(each.rich_help_panel))
    for each in command.get_params(context):  # These include --help itself.
        if each.param_type_name == "option" and each.metavar is None:
            kind = re.sub(r"[<>]| range", "", each.display_type_rich(context) or "")
            each.metavar = _PLACEHOLDERS.get(kind, kind)
            if len(kind) > _WIDEST_CHOICES:
                each.metavar = "CHOICE"
                choices = kind.split("|")
                if not all(choice in each.help for choice in choices):
                    each.help += f" One of: {', '.join(choices)}."
    for below in getattr(command, "commands", {}).values():
        tidy(below, context)
