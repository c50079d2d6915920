"""Settles which board files a tournament plays."""

from pathlib import Path

from maifi_udp.boardfiles.folders import read_minefields
from maifi_udp.settings import Given
from maifi_udp.settings.board import BoardSettings
from maifi_udp.text.wording import counted
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.model.deck import StoredBoard


def boards_to_play(given: Given, kept: list[StoredBoard]) -> list[StoredBoard]:
    """Those that the results file has, and then any new files. Empty if boards are drawn."""
    if not kept and "boards" not in given:
        return []
    for name in BoardSettings.__struct_fields__:
        # A seed is let be, since a script may pass one to every tournament.
        if given.get(name, False) is not False and name != "seed":
            flag = "--" + name.replace("_", "-")
            raise TournamentError(f"boards from files are played as given; leave out {flag}")
    boards = dict(kept)
    for name, rows in read_minefields(Path(given["boards"])) if "boards" in given else ():
        if boards.setdefault(name, "\n".join(rows)) != "\n".join(rows):
            raise TournamentError(
                f"the board {name} has changed since it was played; rename it, or give another --db"
            )
    if given.get("games", 0) > len(boards):
        raise TournamentError(
            f"{counted(len(boards), 'board')} found, and each is played once; leave out --games"
        )
    return [StoredBoard(*board) for board in boards.items()]
