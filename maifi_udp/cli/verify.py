import re
from typing import Annotated

import typer

from maifi_udp.cli import options
from maifi_udp.text.wording import counted
from maifi_udp.tournament.errors import TournamentError

_MISMATCHES_SHOWN = 20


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
    from maifi_udp.tournament.analysis.verification import Verification
    from maifi_udp.tournament.reports.remarks import mixed_versions
    from maifi_udp.tournament.storage.reader import open_results

    published = None if digest is None else digest.strip().lower()
    if published is not None and not re.fullmatch("[0-9a-f]{64}", published):
        raise typer.TyperException("--digest must be 64 hex digits; copy all of it")
    with options.one_line_for(TournamentError), open_results(file) as opened:
        check = Verification(opened, contest := opened.load(with_sheets=False))
        for mismatch in check.mismatches():
            if check.mismatched <= _MISMATCHES_SHOWN:
                print(mismatch)
        alterations = list(check.alterations(published))

    if contest.has_a_secret_seed:
        print(f"seed SHA-256: {contest.terms.seed_hash}")
    print(f"digest of all records: {check.digest}")
    if check.missing and not alterations and contest.stop_rule:
        print("warning: its run did not finish, so some comparisons are not decided yet")
    elif check.missing and not alterations:
        why = "its run did not finish" if contest.runs else "it is unfinished, or lost them"
        print(f"warning: the file lacks {counted(check.missing, 'game')}; {why}")
    options.say(*(f"warning: {line}" for line in mixed_versions(contest.bots.values())))
    for line in alterations:
        print(line)
    if check.mismatched:
        verb = "does not match its seed" if check.mismatched == 1 else "do not match their seeds"
        print(f"{check.mismatched} of {counted(check.games, 'game')} {verb} and moves")
    if check.mismatched or alterations:
        options.say(f"{file} is not as its runner left it")
        raise typer.Exit(1)
    if check.games == 1:
        print("the one game matches its seed and moves")
    else:
        print(f"all {check.games} games match their seeds and moves")
