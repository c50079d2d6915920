"""A tournament's positions as NumPy arrays, in an `.npz` file that is written as they come."""

import shutil
import tempfile
import zipfile
from collections.abc import Callable, Iterator, Mapping, Sequence
from contextlib import ExitStack, suppress
from pathlib import Path
from typing import IO, Any

import numpy as np
from numpy.typing import NDArray

from maifi_udp.game.showing import AS_OBSERVATION, NOT_PLAYABLE
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.solver import TooComplex, mine_probabilities
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.records import Move, Outcome
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.replay import Replay

_KINDS = {"boards": "i1", "mine_probabilities": "<f4", "actions": "<i4", "won": "?", "games": "<i4"}
_SHAPED = ("boards", "mine_probabilities")


def save_positions(
    path: Path,
    file: ResultsFile,
    contest: Contest,
    bots: Sequence[Entry],
    on_progress: Callable[[int], None],
) -> int:
    """Save the position before each reveal, and return how many.

    An `OSError` leaves `path` as it was.
    """
    size = _largest_board(contest)
    count = 0
    with ExitStack() as stack:
        folder = Path(stack.enter_context(tempfile.TemporaryDirectory(dir=path.parent)))
        columns = {name: stack.enter_context((folder / name).open("w+b")) for name in _KINDS}

        def write(position: dict[str, Any]) -> None:
            nonlocal count
            count += 1
            for name, kind in _KINDS.items():
                columns[name].write(np.asarray(position[name], kind).tobytes())

        for done, replay in enumerate(_replays(file, contest, bots), 1):
            _each_position(replay, size, write)
            on_progress(done)
        _pack(folder / "whole", columns, count, size)
        (folder / "whole").replace(path)
    return count


def _replays(file: ResultsFile, contest: Contest, bots: Sequence[Entry]) -> Iterator[Replay]:
    deck = contest.deck
    for entry in bots:
        for block in contest.blocks:
            for record in file.records(entry, block):
                yield Replay(deck, entry.name, record, for_real=True)


def _largest_board(contest: Contest) -> tuple[int, int]:
    """The greatest height and width. A smaller board is padded with cells that are not playable."""
    games: list[int] = []
    for stage in contest.stages:
        games += stage.numbers() if stage.settings.from_files else [stage.number_of(1)]
    outlines = [contest.deck.rules(game).outline for game in games]
    return max(each.height for each in outlines), max(each.width for each in outlines)


def _each_position(
    replay: Replay, size: tuple[int, int], write: Callable[[dict[str, Any]], None]
) -> None:
    def before(number: int, move: Move) -> None:
        if move.action != "reveal":
            return
        view = replay.board.view()
        values = "".join(view.layout).encode().translate(AS_OBSERVATION)
        board = np.full(size, NOT_PLAYABLE, np.int8)
        board[: view.height, : view.width] = np.frombuffer(values, np.int8).reshape(view.height, -1)
        info = GameInfo("inprogress", view.height, view.width, view.mines, view.layout)
        write(
            {
                "boards": board,
                "mine_probabilities": _chances(info, size),
                "actions": move.y * size[1] + move.x,
                "won": replay.record.outcome is Outcome.WON,
                "games": replay.record.game,
            }
        )

    for _ in replay.moves(before):
        pass


def _chances(info: GameInfo, size: tuple[int, int]) -> NDArray[np.float32]:
    with suppress(TooComplex):
        by_cell = mine_probabilities(info)
        chances = np.zeros(size, np.float32)
        columns, rows = zip(*by_cell, strict=True)
        chances[rows, columns] = list(by_cell.values())
        return chances
    return np.full(size, np.nan, np.float32)


def _pack(path: Path, columns: Mapping[str, IO[bytes]], count: int, size: tuple[int, int]) -> None:
    with zipfile.ZipFile(path, "w", zipfile.ZIP_DEFLATED, compresslevel=1) as archive:
        for name, column in columns.items():
            shape = (count, *size) if name in _SHAPED else (count,)
            header = {"descr": np.dtype(_KINDS[name]).str, "fortran_order": False, "shape": shape}
            with archive.open(f"{name}.npy", "w", force_zip64=True) as member:
                np.lib.format.write_array_header_1_0(member, header)
                column.seek(0)
                shutil.copyfileobj(column, member)
