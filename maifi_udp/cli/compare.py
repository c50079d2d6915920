from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.cli.tournament import Format, FormatOption, play_and_print
from maifi_udp.settings import Given, declared
from maifi_udp.tournament.api.settings import Config
from maifi_udp.tournament.errors import TournamentError

_COMMON = ("games", "preset", "margin", "require", "db")
_OF_OTHER_CONTESTS = (
    *(
        "baseline",
        "until_best",
        "submissions",
        "roster",
        "team_column",
        "provide",
        "fresh_boards",
        "same_boards",
    ),
    *("independent_boards", "host", "deadline", "trust", "remove", "unchanged", "keep_going"),
)


@with_flags(
    Config,
    common=_COMMON,
    only=[name for name in declared(Config) if name not in _OF_OTHER_CONTESTS],
    helps={
        "games": "The most games to play, if no verdict comes sooner.",
        "db": "The results file to make or to resume.",
    },
    defaults={
        "games": "1,000,000",
        "db": "a new one in your cache folder",
        "score": "odds",
        "until_decided": "on",
    },
)
def compare(
    flags: Given,
    folder: Annotated[
        Path, typer.Argument(metavar="FOLDER", help="A bot's folder, in a git repository.")
    ] = Path(),
    against: Annotated[
        str, typer.Option(metavar="REV", help="The commit, branch or tag that plays as `old`.")
    ] = "HEAD",
    output_format: FormatOption = Format.TABLE,
) -> None:
    """Say whether an edit has made your bot stronger, and whether faster.

    It builds the folder as it is now, named `new`, and as it was at its last commit, named `old`,
    and plays them on fresh boards until the verdict is in. It leaves the folder as it was.

    ```sh
    # After an edit.
    maifi-udp compare

    # In CI: fail if this branch may cost more than 2 points.
    maifi-udp compare --against origin/main --margin 2 --require not-worse
    ```
    """
    from maifi_udp.tournament.api import comparing

    with options.one_line_for(TournamentError):
        config = comparing.comparison_of(folder, against, flags)
        to_resume = [] if "db" in flags else ["--db", str(config.db)]
        play_and_print(config, output_format, to_resume, comparing.on_an_edit)
        comparing.clear_up_after(config)
