import gc
import sys
import time
from collections.abc import Callable, Iterable, Sequence
from contextlib import AbstractContextManager
from dataclasses import replace
from enum import StrEnum
from functools import cache
from itertools import count
from pathlib import Path
from typing import TYPE_CHECKING, Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.server.logs import log_to_stderr
from maifi_udp.settings import Given
from maifi_udp.system.shell import as_a_command
from maifi_udp.tournament.api.settings import (
    Bot,
    Config,
    check_distinct,
    checked_options,
    parse_bot_flag,
    read_contest,
)
from maifi_udp.tournament.errors import MachineError, SettingError, TournamentError
from maifi_udp.tournament.messages import Message

if TYPE_CHECKING:
    from maifi_udp.tournament.api.reading import Summary
    from maifi_udp.tournament.api.starting import Workers


class Format(StrEnum):
    TABLE = "table"
    JSON = "json"


FormatOption = Annotated[
    Format,
    typer.Option(
        "--format",
        help="With json, all else goes to standard error.",
        rich_help_panel="Results file",
    ),
]
#: Words a result, in place of its table.
Teller = Callable[["Summary"], Iterable[str]]


@with_flags(Config, common=("games", "preset", "score", "until_decided", "db", "watch"))
def tournament(
    flags: Given,
    file: Annotated[
        Path | None, typer.Argument(help="A TOML file of settings and bots; flags override it.")
    ] = None,
    bot: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=COMMAND",
            help="A bot: any command, a folder or an archive to build, `FOLDER@REV` for a git "
            "revision, or `builtin:` and `deep`, `exact`, `simple` or `random`. "
            "It replaces a TOML file's bot of that name. Repeatable. "
            "Default: exact, simple and random.",
        ),
    ] = None,
    remote: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME",
            help="A seat for a bot that runs elsewhere. Repeatable.",
            rich_help_panel="Remote entrants",
        ),
    ] = None,
    vary: Annotated[
        list[str] | None,
        typer.Option(
            metavar="NAME=V1,V2",
            help="A stage for each value of a board setting or a clock, or else a bot for each "
            "value of `{NAME}` in its command. Repeatable.",
            rich_help_panel="Verdict",
        ),
    ] = None,
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Play bots on the same boards, and say which is better.

    ```sh
    # Hold your bot against a strong one.
    maifi-udp tournament --bot "mine=python bot.py" --bot builtin:exact

    # Learn whether a change helped, in as few games as that takes.
    maifi-udp tournament --bot "old=python old.py" --bot "new=python new.py" \\
      --score odds --until-decided

    # Play the contest that a file describes, and watch it in a browser.
    maifi-udp tournament class.toml --watch
    ```
    """
    with options.one_line_for(TournamentError):
        bots = [
            *map(parse_bot_flag, bot or ()),
            *((name, Bot(remote=True)) for name in remote or ()),
        ]
        check_distinct(name for name, _ in bots)
        keywords = checked_options(flags, Config)
        keywords["bots"] = dict(bots)
        keywords["vary"] = _parse_vary_flags(vary or ())
        config = read_contest(file, keywords) if file else Config(**keywords)
        to_resume = []
        if file and not config.db and (config.stages or config.submissions):
            # So that the same command goes on with the same contest.
            config = replace(config, db=file.with_suffix(".db"))
        elif not config.db:
            to_resume = ["--db", _unused_name()]
            config = replace(config, db=to_resume[1])
        config.check()
        play_and_print(config, output_format, to_resume)


def play_and_print(
    config: Config,
    output_format: Format,
    to_resume: Sequence[str] = (),
    teller: Teller | None = None,
) -> None:
    """`to_resume` is what this command would need besides, to go on with the same file."""
    import asyncio

    from maifi_udp.system import loop

    log_to_stderr(verbose=False)
    try:
        loop.run(_run(config, Path(config.db or ""), output_format, teller))
    except MachineError as error:
        again = "run the same command again"
        if to_resume and Path(config.db or "").exists():
            again += f", with {as_a_command(to_resume)}"
        raise MachineError(Message("{}. Then {}", *error.lines, again)) from None
    except asyncio.CancelledError:
        resume = as_a_command(["maifi-udp", *_without_answers(sys.argv[1:]), *to_resume])
        where = sys.stderr if output_format is Format.JSON else sys.stdout
        print(f"stopped; the games so far are kept. To resume:\n{resume}", file=where)
        raise typer.Exit(130) from None


async def _run(config: Config, path: Path, output_format: Format, teller: Teller | None) -> None:
    from maifi_udp.tournament.api.starting import early_workers

    with cancelled_by_a_signal():
        async with early_workers(config) as workers:
            await _play(config, path, output_format, teller, workers)


async def _play(
    config: Config,
    path: Path,
    output_format: Format,
    teller: Teller | None,
    workers: "Workers | None",
) -> None:
    from maifi_udp.cli.tournament_display import Display
    from maifi_udp.tournament.api import reading, terminal
    from maifi_udp.tournament.api.running import run_tournament

    gc.freeze()  # Spares every later collection, and the exit, a walk through the modules.
    console = terminal.plain_console(sys.stderr if output_format is Format.JSON else sys.stdout)
    with Display(console) as display:
        played = await run_tournament(config, path, display.show, workers, options.as_flag)
    with played.summary(path) as summary:
        if output_format is Format.JSON:
            reading.write_json(summary, sys.stdout)
        if teller:
            if any(bot.entry.withdrawal for bot in summary.bots):
                options.exit_if_unmet(reading.failures(config.require, summary))
            console.print("\n".join(["", *teller(summary)]), soft_wrap=True)
        else:
            if output_format is Format.TABLE:
                console.print()
                terminal.print_standings(console, summary)
            console.print(display.conclusion, soft_wrap=True)
        options.exit_if_unmet(reading.failures(config.require, summary))
    if config.require:
        console.print(reading.success(config.require, summary), soft_wrap=True)


def cancelled_by_a_signal() -> AbstractContextManager[None]:
    import asyncio

    from maifi_udp.system.loop import on_stop_signal

    task = asyncio.current_task()
    assert task is not None
    # Only once: a second Ctrl-C must not cut the saving short. `task.cancelling()` cannot tell
    # whether there was a first, since an expiring `asyncio.timeout` sets it too.
    return on_stop_signal(cache(task.cancel), or_hangup=True)


def _parse_vary_flags(texts: Sequence[str]) -> dict[str, list[str]]:
    """Each is `NAME=V1,V2,...`."""
    vary = {}
    for name, equals, values in (text.partition("=") for text in texts):
        if not equals:
            raise SettingError(f"--vary {name!r} has no values; write it as NAME=V1,V2")
        if (name := name.strip()) in vary:
            raise SettingError(f"--vary {name!r} is given twice; list all its values in one")
        vary[name] = [value.strip() for value in values.split(",")]
    return vary


def _unused_name() -> str:
    stem = time.strftime("cup-%Y%m%d-%H%M%S")
    names = (f"{stem}.db" if copy == 1 else f"{stem}-{copy}.db" for copy in count(1))
    return next(name for name in names if not Path(name).exists())


def _without_answers(arguments: list[str]) -> list[str]:
    """`--redo` would drop the new games too, and `--unchanged` would answer for a later edit."""
    pairs = zip(["", *arguments], arguments, strict=False)
    answers = {"--redo", "--unchanged"}
    return [word for before, word in pairs if answers.isdisjoint((before, word.partition("=")[0]))]
