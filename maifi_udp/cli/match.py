import sys
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.settings import Given
from maifi_udp.tournament.api.settings import (
    Bot,
    Config,
    MatchConfig,
    check_distinct,
    checked_options,
    keys_of,
    parse_bot_flag,
)
from maifi_udp.tournament.errors import SettingError, TournamentError

_BOARD = ("preset", "width", "height", "mines", "first_click", "board", "seed", "no_guess")
_CLOCKS = ("move_time", "game_time", "min_turn", "start_time")
_USUAL_FILE = "match.db"


@with_flags(
    Config,
    MatchConfig,
    common=("games", "pause", "db", "host", "port"),
    only=(*_BOARD, *_CLOCKS, "trust", "unchanged"),
    helps={
        "games": "The number of rounds.",
        "db": "The results file to make, or to go on with.",
        "seed": "Repeatable boards, if every entrant is a `--bot`. Others could guess the seed.",
        "host": "Where to listen. To let other machines in, give 0.0.0.0.",
    },
    defaults={"games": "30", "db": _USUAL_FILE, "first_click": "opening", "no_guess": "on"},
)
def match(
    flags: Given,
    names: Annotated[
        list[str] | None,
        typer.Argument(metavar="NAME", help="An entrant who plays from another machine."),
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND",
            help="An entrant that this machine runs: a command, a folder, or `builtin:exact` "
            "and the like. Repeatable.",
        ),
    ] = None,
    guesses: Annotated[
        bool,
        typer.Option(
            "--guesses",
            help="Deal ordinary boards, which may need a guess. The score takes the luck out.",
            rich_help_panel="Board",
        ),
    ] = False,
) -> None:
    """Hold a live race between bots on other machines, with a page for the audience.

    It prints an address and a secret for each entrant, and waits until all are ready. Press Enter
    to start without the absent. Each round deals one board to everyone at the same moment. If the
    match is stopped, the same command goes on with it.

    ```sh
    # Three people on one network.
    maifi-udp match ada bo cy --host 0.0.0.0

    # Over the internet, where distance must not count.
    maifi-udp match ada bo --bot builtin:exact --host 0.0.0.0 --port 8080 --min-turn 50ms
    ```
    """
    import asyncio

    from maifi_udp.system import loop

    with options.one_line_for(TournamentError):
        config = _config(flags, names or [], bot or [], guesses=guesses)
        log_to_stderr(verbose=False)
        try:
            loop.run(_hold(config, Path(config.db or "")))
        except asyncio.CancelledError:
            print("stopped; the rounds so far are kept, and the same command goes on with them")
            raise typer.Exit(130) from None


def _config(flags: Given, names: list[str], commands: list[str], *, guesses: bool) -> Config:
    bots = [*((name, Bot(remote=True)) for name in names), *map(parse_bot_flag, commands)]
    if not bots:
        raise SettingError("a match needs entrants; name them, as in: maifi-udp match ada bo")
    for name in names:
        if "=" in name or name.startswith("builtin:"):
            raise SettingError(f"{name!r} looks like a bot to run here; put --bot before it")
        if len(name.split()) > 1:  # It is the first word of the entrant's line.
            raise SettingError(f"an entrant's name is one word; write {'-'.join(name.split())!r}")
    if guesses and flags.get("no_guess"):
        raise SettingError("--guesses and --no-guess disagree; give one")
    check_distinct(name for name, _ in bots)
    own = {name: value for name, value in flags.items() if name in keys_of(MatchConfig)}
    usual = {name: value for name, value in flags.items() if name not in own}
    keywords = checked_options({"db": _USUAL_FILE} | usual, Config)
    if guesses:
        keywords["no_guess"] = False
    config = Config(
        **keywords, bots=dict(bots), match=MatchConfig(**checked_options(own, MatchConfig))
    )
    config.check()
    return config


async def _hold(config: Config, path: Path) -> None:
    import asyncio
    import gc
    from contextlib import suppress

    from maifi_udp.cli.tournament import cancelled_by_a_signal
    from maifi_udp.cli.tournament_display import Display
    from maifi_udp.system.loop import on_each_line_typed
    from maifi_udp.tournament.api import terminal
    from maifi_udp.tournament.api.matching import Match

    gc.freeze()  # Spares every later collection a walk through the modules.
    console = terminal.plain_console(sys.stdout)
    display = Display(console)
    held = Match(config, path, display.show, options.as_flag)
    on_each_line_typed(held.start_anyway)
    with cancelled_by_a_signal():
        async with held.play() as played:
            with played.summary(path) as summary:
                console.print()
                terminal.print_standings(console, summary)
            console.print(display.conclusion, soft_wrap=True)
            console.print("the match is over; its page stays up until you press Ctrl-C")
            with suppress(asyncio.CancelledError):
                await asyncio.Event().wait()
