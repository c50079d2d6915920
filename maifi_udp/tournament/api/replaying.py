"""One recorded game, played again."""

from collections.abc import Callable, Iterator, Sequence
from itertools import chain, islice
from pathlib import Path

from maifi_udp.text.wording import counted, listed, printable
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.reports import commentary
from maifi_udp.tournament.reports.remarks import mixed_versions
from maifi_udp.tournament.reports.stages import describe_board
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.grading import Grader
from maifi_udp.tournament.summary.replay import Replay

#: Makes text of a board's rows, and marks the cell that was just played, if any.
Draw = Callable[[Sequence[str], tuple[int, int] | None], str]


class RecordedGame:
    """Making it, and each of its methods, may raise a `TournamentError`."""

    def __init__(self, path: Path, bot: str, game: int) -> None:
        with open_results(path) as file:
            contest = file.load(with_sheets=False)
            entry = contest.bot(bot)
            blocks = contest.blocks_of(entry.name)
            record = file.record(entry, game) if any(game in each for each in blocks) else None
        if record is None:
            own = listed([f"{each[0]} to {each[-1]}" for each in blocks])
            problem = f"{entry.name!r} has not played game {game}; its games in {path} are {own}"
            raise SettingError(problem)
        self._deck = contest.deck
        self._entry = entry
        self._record = record

    def position_before(self, move: int) -> list[str]:
        """The position as a board file.

        Its mines are as dealt, unless some had been moved by then.
        """
        record = self._record
        layout = None
        for_real = move == 1 or move <= record.real_moves
        again = Replay(self._deck, self._entry.name, record, for_real=for_real)
        for made, _ in enumerate(chain([None], again.moves())):
            if made == move - 1 and (made == 0 or not again.board.finished):
                layout = again.board.view().layout
        if layout is None:
            problem = "this game has {}; give {position} one of them"
            raise SettingError(Message(problem, counted(record.moves, "move")))
        return again.board.minefield(layout)  # Only now, since the first click decides the mines.

    def story(
        self, draw: Draw, legend: str, *, last: int | None, until: int | None
    ) -> Iterator[str]:
        """Pieces of text to print, with the `last` few boards up to the move `until`, or all."""
        record = self._record
        entry = self._entry
        deck = self._deck
        again = Replay(deck, entry.name, record)
        stage = deck.stage_of(record.game)
        if until is not None and until > record.moves:
            problem = "this game has {}; give {until} one of them"
            raise SettingError(Message(problem, counted(record.moves, "move")))
        board = describe_board(stage.settings)
        if stage.settings.from_files:
            view = again.board.view()
            board = f"{view.width}x{view.height} with {counted(view.mines, 'mine')}"
        yield printable(f"{entry.name}, {deck.title(record.game)}: {board}")
        yield legend
        stop = until or record.moves
        yield from _moves(again, range(1 if last is None else stop - last + 1, stop + 1), draw)
        yield from map(printable, mixed_versions([entry]))
        withdrawal = entry.withdrawals.get(stage.id)
        if withdrawal and record.game >= withdrawal.first_forfeit:
            yield printable(f"it was withdrawn: {withdrawal.cause}")


def _moves(again: Replay, shown: range, draw: Draw) -> Iterator[str]:
    board = again.board
    record = again.record
    grader = Grader(again, from_move=min(shown.start, shown.stop - 1))
    if shown.start <= 1 and board.rules.open_cells is not None:
        yield f"\nit starts from this position\n{draw(again.start, None)}"
    is_to_the_end = shown.stop > record.moves
    moves = islice(grader.moves(), None if is_to_the_end else shown.stop - 1)
    guess = None
    for number, ((action, x, y), guess) in enumerate(moves, 1):
        if number in shown:
            yield f"\nmove {number}: {action} x={x} y={y}"
            if guess is not None:
                yield commentary.on_guess(guess, grader.request_start)
            yield draw(board.outline.unframe(board.visible), (x, y))
    if is_to_the_end:
        yield ""
        yield from map(printable, commentary.on_ending(record, guess, grader.request_start))
