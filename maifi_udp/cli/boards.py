from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.boardfiles.folders import MAX_BOARDS, write_minefield
from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.game.errors import RulesError
from maifi_udp.game.rules import FirstClick, Rules, resolve
from maifi_udp.settings import Given
from maifi_udp.settings.board import BoardSettings
from maifi_udp.text.files import UnreadableFile
from maifi_udp.text.seeds import SeedError, random_seed, series_seed


@with_flags(BoardSettings, defaults={"first_click": "none, or opening under `--no-guess`"})
def boards(
    given: Given,
    folder: Annotated[Path, typer.Argument(metavar="DIR", help="Where to write them.")],
    count: Annotated[int, typer.Option(min=1, max=MAX_BOARDS, help="How many.")] = 100,
    no_guess: Annotated[
        bool, typer.Option("--no-guess", help="Only boards that logic alone wins from their start.")
    ] = False,
) -> None:
    """Write seeded board files, for `tournament --boards`.

    It writes board-1.txt, board-2.txt and so on, prints their seed, and never overwrites another
    board. Every cell is closed, unless a `--first-click` that protects opens the middle one.

    With `--no-guess` the middle cell starts open too, as an opening unless you ask for `safe`.
    Board n then tries the seeds SEED/n, SEED/n/2 and so on. If 20,000 draws or 20 seconds bring no
    such board, the rules have too many mines, and the command gives up.
    """
    from maifi_udp.boardfiles.making import drawn_board, no_guess_board
    from maifi_udp.cli.progress import progress

    settings = BoardSettings(**given)
    make = no_guess_board if no_guess else drawn_board
    with (
        options.one_line_for(RulesError, SeedError, UnreadableFile),
        progress("boards", count) as update,
    ):
        rules = _rules(settings, no_guess)
        series = random_seed() if settings.seed is None else settings.series() or ""
        for number in range(1, count + 1):
            rows = make(rules, series_seed(series, number))
            options.make_folder(folder)
            if not write_minefield(file := folder / f"board-{number}.txt", rows):
                raise typer.TyperException(f"{file} holds another board; give a new folder")
            update(number)
    options.say(f"boards in {folder}: {count}", f"seed: {series}")


def _rules(settings: BoardSettings, no_guess: bool) -> Rules:
    from maifi_udp.boardfiles.making import no_guess_rules

    arguments = settings.rule_arguments()
    if arguments["minefield"] is not None:
        raise RulesError(f"{settings.board} has its mines already; give a shape of . and N")
    if arguments["mines"] == 0:
        raise RulesError("a file with no mines would be read as a shape; give at least one")
    arguments["first_click"] = settings.first_click or FirstClick.NONE
    rules = resolve(**arguments)
    return no_guess_rules(rules, settings.first_click) if no_guess else rules
