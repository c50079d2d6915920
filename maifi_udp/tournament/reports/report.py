"""The HTML report: one page that needs nothing else, with a bounded sample of games."""

from collections.abc import Iterator
from itertools import chain, islice, pairwise, zip_longest
from typing import Any

from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.messages import ACTION_NUMBERS
from maifi_udp.tournament.analysis.replay import Replay
from maifi_udp.tournament.analysis.standings import Standing, Standings
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.reports.exports import bot_summary
from maifi_udp.tournament.storage.records import Outcome
from maifi_udp.tournament.storage.results import Results
from maifi_udp.tournament.storage.scoresheet import ONLY_A
from maifi_udp.web import bundle

MAX_DATA_BYTES = 4_000_000
MAX_SAMPLES = 120
_SAMPLES_OF_A_KIND = 4

#: A game's number, and the one or two bots to show on it.
Sample = tuple[int, tuple[Standing, ...]]


def report_data(results: Results, standings: Standings, *, live: bool = False) -> bytes:
    """JSON that is safe inside a script element."""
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
            bot_summary(bot)
            | {"figures": phrases.figures(bot), "mishaps": list(phrases.remarks(bot, results))}
            for bot in standings.bots
        ],
        "verdicts": [
            {"text": phrases.verdict(pair), "separated": pair.separated}
            for pair in standings.main_pairs()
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
            who_won = enumerate(winner.sheet.against(loser.sheet), 1)
            games = (
                game
                for game, who in who_won
                if who == ONLY_A and loser.sheet.outcome(game) is not Outcome.FORFEIT
            )
            kinds.append([(game, (winner, loser)) for game in islice(games, _SAMPLES_OF_A_KIND)])
            shown |= {a.name, b.name} if kinds[-1] else set()
    for bot in standings.bots:
        for outcome in () if bot.name in shown else (Outcome.MINE, Outcome.WON):
            own = bot.sheet.games_ending(outcome)
            kinds.append([(game, (bot,)) for game in islice(own, _SAMPLES_OF_A_KIND)])
    # One of each kind first, so that a cut keeps them all.
    return filter(None, chain.from_iterable(zip_longest(*kinds)))


def _is_yet_to_be_shown(standings: Standings, game: int) -> bool:
    """A replay gives the mines away, and the page may reach a remote entrant."""
    return any(bot.stored.is_remote and not bot.sheet.outcome(game) for bot in standings.bots)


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
