from __future__ import annotations

import sys
from itertools import chain, islice
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.drawing import LEGEND, draw, has_colour
from maifi_udp.text.wording import counted, listed
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.reports.stages import describe_board

if TYPE_CHECKING:
    from maifi_udp.tournament.analysis.replay import Replay


def replay(
    file: options.ResultsArgument,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Whose game.")],
    game: Annotated[int, typer.Option(min=1, help="Which game, from 1.")],
    last: Annotated[
        int | None, typer.Option(min=0, metavar="N", help="Print only the last N boards.")
    ] = None,
    until: Annotated[
        int | None, typer.Option(min=1, metavar="MOVE", help="Stop after this move.")
    ] = None,
    position: Annotated[
        int | None,
        typer.Option(
            min=1,
            metavar="MOVE",
            help="Print only the position before this move, as a board file with no flags.",
        ),
    ] = None,
    minefield: Annotated[
        bool,
        typer.Option("--minefield", help="Print only the mines, as a file for `serve --board`."),
    ] = False,
) -> None:
    """Print one recorded game move by move, with a grade for each guess."""
    from maifi_udp.tournament.analysis.replay import Replay
    from maifi_udp.tournament.reports.remarks import mixed_versions
    from maifi_udp.tournament.storage.reader import open_results

    if (position is not None) + minefield + (last is not None or until is not None) > 1:
        raise typer.TyperException(
            "--position and --minefield each print one board file; give either alone"
        )
    with options.one_line_for(TournamentError):
        with open_results(file) as opened:
            contest = opened.load(with_sheets=False)
            entry = contest.bot(bot)
            bot, deck, blocks = entry.name, contest.deck, contest.blocks_of(entry.name)
            record = opened.record(entry, game) if any(game in each for each in blocks) else None
            if record is None:
                own = listed([f"{each[0]} to {each[-1]}" for each in blocks])
                raise typer.TyperException(
                    f"{bot!r} has not played game {game}; its games in {file} are {own}"
                )
            # A board file shows the mines as they were dealt, unless some had been moved by then.
            for_real = minefield or 0 < (position or 0) <= record.real_moves
            again, title = Replay(deck, bot, record, for_real=for_real), deck.title(game)

        if minefield or position is not None:
            print("\n".join(_position(again, position or 1)))
            return
        if until is not None and until > record.moves:
            moves = counted(record.moves, "move")
            raise typer.TyperException(f"this game has {moves}; give --until one of them")
        view = again.board.view()
        size = f"{view.width}x{view.height} with {counted(view.mines, 'mine')}"
        stage = deck.stage_of(game)
        options.say(
            f"{bot}, {title}: {size if stage.terms.from_files else describe_board(stage.terms)}"
        )
        stop = until or record.moves
        _print_moves(again, range(1 if last is None else stop - last + 1, stop + 1))
        options.say(*mixed_versions([entry]))
        if (withdrawal := entry.withdrawals.get(stage.id)) and game >= withdrawal.first_forfeit:
            options.say(f"it was withdrawn: {withdrawal.cause}")


def _position(again: Replay, move: int) -> list[str]:
    layout = None
    for made, _ in enumerate(chain([None], again.moves())):
        if made == move - 1 and (made == 0 or not again.board.finished):
            layout = again.board.view().layout
    if layout is None:
        raise typer.TyperException(
            f"this game has {counted(again.record.moves, 'move')}; give --position one of them"
        )
    return again.board.minefield(layout)  # Only now, since the first click decides the mines.


def _print_moves(again: Replay, shown: range) -> None:
    from maifi_udp.tournament.analysis.grading import Grader
    from maifi_udp.tournament.reports import commentary

    board, record, colour = again.board, again.record, has_colour(sys.stdout)
    grader, guess = Grader(again, from_move=min(shown.start, shown.stop - 1)), None
    print(LEGEND)
    if shown.start <= 1 and board.rules.open_cells is not None:
        print(f"\nit starts from this position\n{draw(again.start, colour=colour)}")
    is_to_the_end = shown.stop > record.moves
    for number, ((action, x, y), guess) in enumerate(
        islice(grader.moves(), None if is_to_the_end else shown.stop - 1), 1
    ):
        if number in shown:
            lines = [f"\nmove {number}: {action} x={x} y={y}"]
            if guess is not None:
                lines.append(commentary.on_guess(guess, grader.request_start))
            print(
                "\n".join(
                    [*lines, draw(board.outline.unframe(board.visible), (x, y), colour=colour)]
                )
            )
    if is_to_the_end:
        options.say("", *commentary.on_ending(record, guess, grader.request_start))
