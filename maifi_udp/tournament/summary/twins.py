"""Finds the bots that made the same moves in every game that they both played."""

from collections import defaultdict
from collections.abc import Iterator
from itertools import chain

from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.records import Outcome
from maifi_udp.tournament.storage.reader import ResultsFile

#: A game's number, and its moves.
_Game = tuple[int, bytes]


def twins_in(contest: Contest, file: ResultsFile) -> dict[str, list[str]]:
    """For each bot, the others with the same moves. Its games are read only while any agrees."""
    games = {name: _games_of(contest, file, name) for name in contest.bots}
    # A whole class may hand in one bot, and sets would take five times the memory of lists.
    twins: dict[str, list[str]] = {name: [] for name in contest.bots}
    by_series = defaultdict(list)
    for name, entry in contest.bots.items():
        by_series[name if contest.settings.independent_boards else entry.series].append(name)
    groups = [(names, False) for names in by_series.values()]
    while groups:
        names, has_moved = groups.pop()
        if len(names) < 2:
            continue
        by_game: dict[_Game | None, list[str]] = defaultdict(list)
        for name in names:
            by_game[next(games[name], None)].append(name)
        finished = by_game.pop(None, [])
        if has_moved:
            for name in finished:
                twins[name] += (other for other in names if other != name)
            for name in chain.from_iterable(by_game.values()):
                twins[name] += finished
        groups += [(alike, has_moved or bool(game and game[1])) for game, alike in by_game.items()]
    for others in twins.values():
        others.sort()
    return twins


def _games_of(contest: Contest, file: ResultsFile, name: str) -> Iterator[_Game]:
    """Up to its first gap, since an unfinished run's games come in out of order."""
    for block in contest.blocks_of(name):
        expected = iter(block)
        for record in file.records(contest.bots[name], block):
            if record.game != next(expected):
                return
            yield record.game, b"" if record.outcome is Outcome.FORFEIT else record.trail
        if next(expected, None):
            return
