import typer

from maifi_udp.cli import options
from maifi_udp.tournament.errors import TournamentError

_MISMATCHES_SHOWN = 20


def verify(file: options.ResultsArgument) -> None:
    """Replay every game from its seed and moves. Exits 1 if any record does not match."""
    from maifi_udp.tournament.analysis.replay import Mismatch, Replay
    from maifi_udp.tournament.storage.results import open_results

    games = mismatches = 0
    with options.one_line_for(TournamentError), open_results(file) as results:
        for stored in results.bots.values():
            for record in results.records(stored):
                games += 1
                try:
                    Replay(results, stored, record).finish()
                except Mismatch as mismatch:
                    mismatches += 1
                    if mismatches <= _MISMATCHES_SHOWN:
                        print(mismatch)
    if results.seed_was_drawn:
        print(f"seed SHA-256: {results.terms.seed_hash}")
    if missing := results.games * len(results.bots) - games:
        print(f"warning: {missing} games are not in the file; it is unfinished, or lost them")
    if mismatches:
        print(f"{mismatches} of {games} games do not match their seeds and moves")
        raise typer.Exit(1)
    print(f"all {games} games match their seeds and moves")
