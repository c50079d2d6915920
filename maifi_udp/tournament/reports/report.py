"""The HTML report: one page that needs nothing else, with a bounded sample of games."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise, zip_longest
from typing import Any

from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.messages import ACTION_NUMBERS
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.analysis.standings import Standing, Standings, compute_standings
from maifi_udp.tournament.reports.exports import bot_summary
from maifi_udp.tournament.storage.results import Results
from maifi_udp.web import bundle

MAX_DATA_BYTES = 4_000_000
MAX_SAMPLES = 120
_SAMPLES_OF_A_KIND = 4

#: A game's number, and the one or two bots to show on it.
Sample = tuple[int, tuple[Standing, ...]]


def report_data(results: Results, *, live: bool = False) -> bytes:
    """JSON that is safe inside a script element."""
    standings = compute_standings(results)
    terms = results.terms
    keeps_seed = live or terms.boards or (results.seed_was_drawn and not results.seed_was_shown)
    data: dict[str, Any] = {
        "title": results.path.name,
        "live": live,
        "board": terms.describe_board(),
        "games": results.games,
        "seed": None if keeps_seed else terms.seed,
        "independent": terms.independent_boards,
        "bots": [
            bot_summary(bot) | {"think_ms": bot.think_ms, "mishaps": list(bot.mishaps())}
            for bot in standings.bots
        ],
        "verdicts": [
            {"text": pair.verdict(), "separated": pair.separated} for pair in standings.neighbours()
        ],
        "samples": [],
    }
    room = MAX_DATA_BYTES - len(_script_safe(data))
    for game, bots in islice(_samples(standings, terms.independent_boards), MAX_SAMPLES):
        if not terms.independent_boards and _is_yet_to_be_shown(standings, game):
            continue
        sample = {
            "game": game,
            "runs": [_run(results, bot, game) for bot in bots],
            "file": results.deck.name_of(game),
        }
        size = len(_script_safe(sample)) + 1
        if size <= room:
            data["samples"].append(sample)
            room -= size
        elif data["samples"]:
            break
    return _script_safe(data)


def report_page(data: bytes) -> str:
    return bundle("report.html").replace("/*DATA*/", data.decode(), 1)


def _script_safe(value: object) -> bytes:
    return encode(value).replace(b"<", rb"\u003c")


def _samples(standings: Standings, independent_boards: bool) -> Iterator[Sample]:
    """Boards that parted neighbours in rank, then wins and losses of the bots not yet shown."""
    kinds: list[list[Sample]] = []
    shown = set()
    for a, b in () if independent_boards else pairwise(standings.bots):
        for winner, loser in ((a, b), (b, a)):
            games = winner.won & loser.played & ~loser.won & ~loser.forfeited
            kinds.append([(game, (winner, loser)) for game in _first_games(games)])
            shown |= {a.name, b.name} if games else set()
    for bot in standings.bots:
        if bot.name not in shown:
            for games in (bot.played & ~bot.won & ~bot.forfeited, bot.won):
                kinds.append([(game, (bot,)) for game in _first_games(games)])
    # One of each kind first, so that a cut keeps them all.
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _is_yet_to_be_shown(standings: Standings, game: int) -> bool:
    """A replay gives the mines away, and the page may reach a remote entrant."""
    return any(bot.stored.is_remote and not bot.played >> game & 1 for bot in standings.bots)


def _first_games(games: int) -> Iterator[int]:
    for _ in range(min(games.bit_count(), _SAMPLES_OF_A_KIND)):
        yield (games & -games).bit_length() - 1
        games &= games - 1


def _run(results: Results, bot: Standing, game: int) -> dict[str, object]:
    record = results.record(bot.stored, game)
    assert record is not None
    replay = Replay(results.deck, bot.name, record)
    moves = replay.finish()
    return {
        "bot": bot.name,
        "outcome": record.outcome,
        "note": record.note,
        "think_ms": record.think_us / 1000,
        "start": replay.start if results.terms.boards else None,
        "solution": replay.board.solution(),
        "moves": [(ACTION_NUMBERS[action], x, y) for action, x, y in moves],
    }
