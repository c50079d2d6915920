"""What a bot printed before it failed, such as a traceback, for a report to show."""

from collections.abc import Iterable, Iterator
from pathlib import Path

from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.storage.botlog import BotLog, Log, last_lines

_MOST_CHARACTERS = 400_000


def last_words_of(
    results: Path | None, contest: Contest, entries: Iterable[Entry]
) -> dict[str, dict[str, list[str]]]:
    """By bot, and by the cause of a fault or a withdrawal.

    They may show a board, so there are none while a remote entrant has games left.
    """
    if contest.waits_for_a_remote_entrant or results is None:
        return {}
    found: dict[str, dict[str, list[str]]] = {}
    room = _MOST_CHARACTERS // len(contest.stages)  # Each stage's row may repeat them.
    for entry in entries:
        for cause, lines in _by_cause(results, contest, entry):
            if lines and (room := room - sum(map(len, lines))) > 0:
                found.setdefault(entry.name, {})[cause] = lines
    return found


def _by_cause(results: Path, contest: Contest, entry: Entry) -> Iterator[tuple[str, list[str]]]:
    sheet = contest.sheets[entry.name]
    if not (sheet.faults or entry.withdrawals):
        return
    printed, causes = BotLog(results, entry).last_words(), set(sheet.faults.values())
    yield from (each for each in printed.items() if each[0] in causes)
    for cause in {withdrawal.cause for withdrawal in entry.withdrawals.values()}:
        if not sheet.launches:
            yield cause, last_lines(BotLog(results, entry, Log.BUILD).contents() or b"")
        # A withdrawal quotes how the last launch ended.
        elif quoted := [remark for remark in printed if remark in cause]:
            yield cause, printed[max(quoted, key=len)]
