from __future__ import annotations

from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.game.view import BoardView
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.setup.settings import MAX_GAMES

if TYPE_CHECKING:
    from maifi_udp.tournament.analysis.replay import Replay


def replay(
    file: options.ResultsArgument,
    bot: Annotated[str, typer.Option(metavar="NAME", help="Whose game.")],
    game: Annotated[int, typer.Option(min=1, max=MAX_GAMES, help="Which game, from 1.")],
    minefield: Annotated[
        bool,
        typer.Option("--minefield", help="Print only the mines, as a file for `serve --board`."),
    ] = False,
) -> None:
    """Print one recorded game, move by move."""
    from maifi_udp.tournament.analysis.replay import Replay
    from maifi_udp.tournament.storage.results import open_results

    with options.one_line_for(TournamentError), open_results(file) as results:
        stored = results.bot(bot)
        record = results.record(stored, game)
        if record is None:
            raise TournamentError(
                f"{bot!r} has not played game {game}; {file} is for games 1 to {results.games}"
            )
        again = Replay(results, stored, record)
        if minefield:
            again.finish()
            print("\n".join(again.board.minefield()))
        else:
            print(f"{bot}, game {game}: {results.terms.describe_board()}")
            _print_moves(again)
            if stored.withdrawn_at is not None and game >= stored.withdrawn_at:
                print(f"it was withdrawn: {stored.cause}")


def _print_moves(again: Replay) -> None:
    from maifi_udp.cli.drawing import LEGEND, draw
    from maifi_udp.cli.tables import plain_console

    console = plain_console()
    print(LEGEND)
    request_ends = set(again.request_ends())
    seen = after = again.board.view()
    seen_after_move = 0
    for number, (action, x, y) in enumerate(again.moves(), 1):
        if number - 1 in request_ends:
            seen, seen_after_move = after, number - 1
        after = again.board.view()
        print(f"\nmove {number}: {action} x={x} y={y}")
        console.print(draw(after.layout, (x, y)), crop=False)
    record = again.record
    print(f"\n{record.outcome} after {record.moves} moves and {record.think_us / 1000:.1f} ms")
    if record.note:
        print(record.note)
    if after.hit is not None and (judgement := _judge(seen, after.hit)):
        if record.requests is None:
            print("this game was stored in format 1, where a batch looks like single moves")
        elif seen_after_move < record.moves - 1:
            print(
                f"moves {seen_after_move + 1} to {record.moves} came in one batch, "
                "so this is judged from the board before it"
            )
        print(judgement)


def _judge(view: BoardView, hit: tuple[int, int]) -> str | None:
    """Whether the fatal move was bad luck or a mistake, going by what the bot could see."""
    from maifi_udp.bots import TooComplex, mine_probabilities

    info = GameInfo("inprogress", view.height, view.width, view.mines, view.layout)
    try:
        chances = mine_probabilities(info)
    except TooComplex:
        return None
    x, y = safest = min(chances, key=lambda cell: (chances[cell], cell))
    risk = f"the fatal cell had a {chances[hit]:.1%} chance of a mine"
    if chances[hit] == chances[safest]:
        return f"{risk}, and no cell was safer"
    other = f"had {chances[safest]:.1%}" if chances[safest] else "was certainly safe"
    return f"{risk}; x={x} y={y} {other}"
