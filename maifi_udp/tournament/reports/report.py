"""The HTML report: one page that needs nothing else, with a bounded sample of games.

The page formats no figure of its own, so it cannot differ from the terminal.
"""

from collections.abc import Callable, Mapping, Sequence
from itertools import islice
from math import inf
from time import monotonic

from msgspec import Raw

from maifi_udp.protocol.codec import encode
from maifi_udp.tournament.analysis.grading import GRADE_MEANINGS
from maifi_udp.tournament.analysis.losses import Loss, LossSorter
from maifi_udp.tournament.analysis.pairs import Pair
from maifi_udp.tournament.analysis.standings import Standing, Standings
from maifi_udp.tournament.reports import phrases, samples
from maifi_udp.tournament.reports.samples import Sample
from maifi_udp.tournament.storage.records import FAULTS, Outcome
from maifi_udp.tournament.storage.results import Results
from maifi_udp.web import bundle
from maifi_udp.wording import counted, in_runs

MAX_DATA_BYTES = 4_500_000
MAX_SAMPLES = 600
_POINTS_IN_A_PLOT = 50
_KINDS_SHOWN = 20
_MINES_NAMED, _FAULTS_NAMED = 10, 100
_WITHOUT_A_CAUSE = {
    Outcome.MINE: "not graded on this page; maifi-udp analyze grades every game",
    Outcome.RESIGNED: "it asked for a new game before this one was over",
}


class Report:
    """It keeps the games that it has graded, so a running tournament's next edition is cheap."""

    def __init__(self) -> None:
        self._sorter = LossSorter()
        self._packed: dict[Sample, bytes] = {}

    def data(
        self, results: Results, standings: Standings, *, seconds: float = inf, **live: object
    ) -> bytes:
        """JSON that is safe inside a script element.

        Grading losses, and then replays, each stop after `seconds`, and go on in the next call.
        `live` is added as it is.
        """
        terms, has_time = results.terms, _for(seconds)
        keeps_seed = terms.boards or (results.seed_was_drawn and not results.seed_was_shown)
        losses = {
            bot.name: self._sorter.sort(results, bot.stored, has_time) for bot in standings.bots
        }
        data = {
            "title": results.path.name,
            "terms": results.describe_games(),
            "independent": terms.independent_boards,
            "progress": _progress(results, standings),
            "complete": results.is_complete,
            "seed": None if keeps_seed else terms.seed,
            "margin": standings.judging.margin,
            "until_decided": standings.judging.until_decided,
            "columns": phrases.FIGURE_NAMES,
            "bots": [_bot(results, bot, losses[bot.name]) for bot in standings.bots],
            "verdicts": [_verdict(results, pair) for pair in standings.main_pairs()],
            **live,
        }
        chosen = list(islice(samples.choose(results, standings, losses), MAX_SAMPLES))
        room = MAX_DATA_BYTES - len(_script_safe(data))
        return _script_safe(data | {"samples": self._pack(results, chosen, room, _for(seconds))})

    def _pack(
        self, results: Results, chosen: list[Sample], room: int, has_time: Callable[[], bool]
    ) -> list[Raw]:
        known, self._packed = self._packed, {}
        for sample in chosen:
            packed = known.get(sample)
            if packed is None and has_time() and (fresh := samples.pack(results, sample)):
                packed = _script_safe(fresh)
            if packed is not None:
                if (room := room - len(packed) - 1) < 0:
                    break
                self._packed[sample] = packed
        return list(map(Raw, self._packed.values()))


def report_page(data: bytes) -> str:
    return bundle("report.html").replace("/*DATA*/", data.decode(), 1)


def _for(seconds: float) -> Callable[[], bool]:
    until = monotonic() + seconds
    return lambda: monotonic() < until


def _script_safe(value: object) -> bytes:
    return encode(value).replace(b"<", rb"\u003c")


def _progress(results: Results, standings: Standings) -> str:
    played = sum(bot.sheet.games for bot in standings.bots)
    if results.is_complete:
        return counted(played, "game")
    if not standings.judging.until_decided:
        return f"{played} of {counted(results.games * len(standings.bots), 'game')}"
    decided = sum(pair.decided_at is not None for pair in standings.pairs)
    return phrases.progress_until_decided(played, decided, len(standings.pairs))


def _bot(
    results: Results, bot: Standing, losses: Mapping[Loss, Sequence[int]]
) -> dict[str, object]:
    return {
        "name": bot.name,
        "rank": bot.rank,
        "figures": phrases.figures(bot),
        "win_rate": bot.sheet.win_rate if bot.sheet.games else None,
        "ci95": bot.ci95,
        "remarks": list(phrases.remarks(bot, results)),
        "losses": [_loss(results, bot, *kind) for kind in _with_rare_causes_joined(losses).items()],
    }


def _with_rare_causes_joined(losses: Mapping[Loss, Sequence[int]]) -> dict[Loss, Sequence[int]]:
    """A cause may quote the bot's own request, so there can be one for every game."""
    shown: dict[Loss, Sequence[int]] = {}
    rare: dict[Loss, list[int]] = {}
    for loss, games in losses.items():
        if len(shown) < _KINDS_SHOWN or loss.outcome not in FAULTS:
            shown[loss] = games
        else:
            others = Loss(loss.outcome, cause="other causes; results --format csv has each")
            shown[others] = rare.setdefault(others, [])
            rare[others] += games
    for games in rare.values():
        games.sort()
    return shown


def _loss(results: Results, bot: Standing, loss: Loss, games: Sequence[int]) -> dict[str, object]:
    meaning = GRADE_MEANINGS[loss.grade] if loss.grade else loss.cause
    return {
        "kind": loss.grade or loss.outcome,
        "why": meaning or _WITHOUT_A_CAUSE.get(loss.outcome, ""),
        "games": len(games),
        "points": f"{100 * len(games) / bot.sheet.games:.1f}",
        "numbers": in_runs(games, _MINES_NAMED if loss.outcome is Outcome.MINE else _FAULTS_NAMED),
        # The page links to the first of these that it holds.
        "replays": [
            samples.key_of(results, Sample(game, (bot.name,)))
            for game in games[: samples.OF_A_KIND]
        ],
    }


def _verdict(results: Results, pair: Pair) -> dict[str, object]:
    history = pair.history(results.sheets, _POINTS_IN_A_PLOT)
    return {
        "a": pair.a,
        "b": pair.b,
        "text": phrases.verdict(pair),
        "separated": pair.separated,
        "history": [(games, *(round(100 * x, 4) for x in rest)) for games, *rest in history],
    }
