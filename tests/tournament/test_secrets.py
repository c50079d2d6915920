"""No secret of a contest reaches a bot, or another user of the machine."""

import os
from pathlib import Path

from tests.support.processes import cli
from tests.tournament.cups import cup, hand_in, write_class


def open_to_others():
    return sorted(path.name for path in Path().iterdir() if path.stat().st_mode & 0o077)


def test_what_a_run_writes_is_its_owners_alone_even_if_it_was_not(stack):
    stack.callback(os.umask, os.umask(0o022))
    hand_in("a", "build = 'echo built'")
    write_class("games = 1")
    cup("cup.toml", "--watch")
    cli("results", "cup.db", "--feedback", "out")
    assert open_to_others() == ["cup.toml", "teams"]
    assert {log.stat().st_mode & 0o077 for log in Path("cup.db.logs").iterdir()} == {0}
    for name in ("cup.db", "cup.db.logs", "cup.db.builds", "cup.db.html"):
        Path(name).chmod(0o755)
    cup("cup.toml")
    assert open_to_others() == ["cup.toml", "teams"]
