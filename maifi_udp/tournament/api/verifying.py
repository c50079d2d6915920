"""Checks that a results file is as its runner left it."""

from collections.abc import Callable
from pathlib import Path

from maifi_udp.text.wording import counted
from maifi_udp.tournament.reports.remarks import mixed_versions
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.verification import Verification

_MISMATCHES_SHOWN = 20


def is_intact(path: Path, published_digest: str | None, say: Callable[[str], None]) -> bool:
    """Replay every game, and `say` what is found."""
    with open_results(path) as opened:
        check = Verification(opened, contest := opened.load(with_sheets=False))
        for mismatch in check.mismatches():
            if check.mismatched <= _MISMATCHES_SHOWN:
                say(mismatch)
        alterations = list(check.alterations(published_digest))

    if contest.has_a_secret_seed:
        say(f"seed SHA-256: {contest.settings.seed_hash}")
    say(f"digest of all records: {check.digest}")
    if check.missing and not alterations and contest.stop_rule:
        say("warning: its run did not finish, so some comparisons are not decided yet")
    elif check.missing and not alterations:
        why = "its run did not finish" if contest.runs else "it is unfinished, or lost them"
        say(f"warning: the file lacks {counted(check.missing, 'game')}; {why}")
    for line in mixed_versions(contest.bots.values()):
        say(f"warning: {line}")
    for line in alterations:
        say(line)
    if check.mismatched:
        verb = "does not match its seed" if check.mismatched == 1 else "do not match their seeds"
        say(f"{check.mismatched} of {counted(check.games, 'game')} {verb} and moves")
    if check.mismatched or alterations:
        say(f"{path} is not as its runner left it")
        return False
    if check.games == 1:
        say("the one game matches its seed and moves")
    else:
        say(f"all {check.games} games match their seeds and moves")
    return True
