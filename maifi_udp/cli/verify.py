import re
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError


def verify(
    file: options.ResultsArgument,
    digest: Annotated[
        str | None, typer.Option(metavar="HEX", help="The digest that the organiser published.")
    ] = None,
) -> None:
    """Replay every game, and check that none was changed or deleted.

    It exits with 1 if one was, or if the records no longer have the digest that the runner stored.
    A file whose run did not finish passes, with a warning. Whoever can edit the file can forge the
    stored digest too, so check against the published one with `--digest`.
    """
    from maifi_udp.tournament.api.verifying import is_intact

    published = None if digest is None else digest.strip().lower()
    if published is not None and not re.fullmatch("[0-9a-f]{64}", published):
        raise typer.TyperException("--digest must be 64 hex digits; copy all of it")
    with options.one_line_for(TournamentError):
        if not is_intact(file, published, options.say):
            raise typer.Exit(1)
