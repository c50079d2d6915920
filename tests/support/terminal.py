import os
import pty
from contextlib import suppress

from tests.support.processes import MAIFI, background


def on_a_terminal(*arguments, env=None):
    """Everything that the command writes to a terminal, escape codes and all."""
    ours, theirs = pty.openpty()
    env = {"TERM": "xterm-256color", "NO_COLOR": "", "COLUMNS": "100"} | (env or {})
    screen = b""
    with background([*MAIFI, *arguments], env, stdout=theirs) as process:
        os.close(theirs)
        with suppress(OSError), open(ours, "rb", buffering=0) as terminal:
            while chunk := terminal.read(65536):
                screen += chunk
        assert process.wait(10) == 0
    return screen.decode()
