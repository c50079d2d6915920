import sys
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.settings import Given
from maifi_udp.text.wording import counted
from maifi_udp.tournament.api.exporting import EXPORTS, Format, JudgingConfig, checked_options
from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.messages import spelt

_HOLDS = ", ".join(f"{name} {export.help}" for name, export in EXPORTS.items() if export.help)


@with_flags(
    JudgingConfig,
    defaults=dict.fromkeys(("baseline", "margin"), "the file's"),
)
def results(
    flags: Given,
    file: options.ResultsArgument,
    output_format: Annotated[
        Format,
        typer.Option("--format", help=f"{_HOLDS}."),
    ] = Format.TABLE,
    stage: options.StageOption = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder for each bot there, to hand to its team."),
    ] = None,
) -> None:
    """Print a tournament's results, or make its report, even while it runs.

    `--baseline` and `--margin` judge the same games another way, and do not change the file.
    """
    from maifi_udp.tournament.api import reading

    export = EXPORTS[output_format]
    is_a_table = output_format is Format.TABLE
    if not export.is_text and sys.stdout.isatty():
        problem = f"{output_format} cannot be shown here; add > results.{output_format}"
        raise typer.TyperException(problem)
    with options.one_line_for(TournamentError):
        given = checked_options(flags, JudgingConfig)
        required = given.get("require", [])
        with reading.open_summary(
            file,
            given,
            stage=stage,
            needs_scores=export.needs_scores,
            is_for_feedback=bool(feedback),
        ) as summary:
            if not is_a_table:
                options.export_as_utf8()
            export.write(summary, sys.stdout)
            unmet = list(reading.failures(required, summary))
            if feedback:
                reading.write_feedback(summary, feedback)
                bots = counted(len(summary.bots), "bot")
                options.say("", f"feedback for {bots}: {feedback}", aside=not is_a_table)
    for line in reading.caveats(summary, export, with_feedback=bool(feedback)):
        options.complain(f"warning: {spelt(line, options.as_flag)}")
    options.exit_if_unmet(unmet)
    if required and is_a_table:
        print(reading.success(required, summary))
