import sys
from pathlib import Path
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.cli.flags import with_flags
from maifi_udp.cli.output import OutputOption, format_by_suffix, writing_to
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
        Format | None,
        typer.Option(
            "--format", help=f"{_HOLDS}. Default: table, or what the name of `--output` ends in."
        ),
    ] = None,
    output: OutputOption = None,
    column: Annotated[
        str | None,
        typer.Option(metavar="NAME", help="The assignment whose column a gradebook fills."),
    ] = None,
    stage: options.StageOption = None,
    feedback: Annotated[
        Path | None,
        typer.Option(metavar="DIR", help="Write a folder for each bot there, to hand to its team."),
    ] = None,
    public: Annotated[
        Path | None,
        typer.Option(
            metavar="COPY", help="Write a copy of the file that names nobody, and still verifies."
        ),
    ] = None,
) -> None:
    """Print a tournament's results, or make its report, even while it runs.

    `--baseline` and `--margin` judge the same games another way, and do not change the file.
    """
    from maifi_udp.tournament.api import reading

    output_format = output_format or Format(format_by_suffix(output, EXPORTS))
    export = EXPORTS[output_format]
    shows_a_table = output_format is Format.TABLE and output is None
    if not (export.is_text or output) and sys.stdout.isatty():
        problem = f"{output_format} cannot be shown here; add --output results.{output_format}"
        raise typer.TyperException(problem)
    if export.needs_a_column != (column is not None):
        raise typer.TyperException("--format gradebook and --column NAME go together; give both")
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
            with writing_to(output, is_for_people=shows_a_table) as out:
                columns = [] if column is None else [column]
                warnings = export.write(summary, out, *columns) or []
            is_an_aside = not (shows_a_table or output)
            unmet = list(reading.failures(required, summary))
            if feedback:
                reading.write_feedback(summary, feedback)
                bots = counted(len(summary.bots), "bot")
                options.say("", f"feedback for {bots}: {feedback}", aside=is_an_aside)
        if public:
            digest = reading.write_public_copy(file, public)
            options.say("", f"public copy: {public}", f"its digest: {digest}", aside=is_an_aside)
    for line in (*warnings, *reading.caveats(summary, export, with_feedback=bool(feedback))):
        options.complain(f"warning: {spelt(line, options.as_flag)}")
    options.exit_if_unmet(unmet)
    if required and shows_a_table:
        print(reading.success(required, summary))
