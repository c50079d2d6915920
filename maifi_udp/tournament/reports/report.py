"""The HTML report: one page that needs nothing else, with a bounded sample of games.

The page formats no figure of its own, so it cannot differ from the terminal.
"""

from collections.abc import Callable, Iterable, Mapping, Sequence
from itertools import chain, islice, zip_longest
from math import inf
from time import perf_counter

from msgspec import Raw

from maifi_udp.protocol.codec import encode
from maifi_udp.text.wording import counted, in_runs
from maifi_udp.tournament.analysis.grading import GRADE_MEANINGS
from maifi_udp.tournament.analysis.losses import Loss, LossSorter
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.records import FAULTS, Outcome
from maifi_udp.tournament.reports import phrases, samples, sweeps, time_phrases
from maifi_udp.tournament.reports.samples import Sample
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.scoring.times import quantiles
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.web import bundle

MAX_DATA_BYTES = 4_500_000
MAX_SAMPLES = 600
_POINTS_IN_A_PLOT = 50
_MOVE_SHARES = (0.01, 0.25, 0.5, 0.75, 0.99)
_KINDS_SHOWN = 20
_MINES_NAMED, _FAULTS_NAMED = 10, 100
_WITHOUT_A_CAUSE = {
    Outcome.MINE: "not graded on this page; maifi-udp analyze grades every game",
    Outcome.RESIGNED: "it asked for a new game before this one was over",
}


class Report:
    """It keeps the games that it has graded, so a running tournament's next edition is cheap."""

    def __init__(self, only: str | None = None) -> None:
        """With a name it is that bot's own page, which holds no seed and nothing of any other."""
        self._only = only
        self._sorter = LossSorter()
        self._packed: dict[Sample, bytes] = {}
        #: By bot and stages, with the number of games that each is of.
        self._move_spreads: dict[tuple[object, ...], tuple[int, list[float] | None]] = {}

    def data(
        self, file: ResultsFile, standings: Standings, *, seconds: float = inf, **extras: object
    ) -> bytes:
        """JSON that is safe inside a script element.

        Grading losses, and then replays, each stop after `seconds`, and go on in the next call.
        `extras` are added as they are.
        """
        contest, stages, has_time = standings.contest, standings.by_stage, _for(seconds)
        shares = len(stages) * len(contest.bots)
        losses: dict[str, list[object]] = {bot.name: [] for bot in self._bots(standings)}
        chosen = []
        for part in stages:
            own = {
                bot.name: self._sorter.sort(file, part.contest, bot.entry, has_time, shares)
                for bot in self._bots(part)
            }
            for name, kinds in own.items():
                rows = _with_rare_causes_joined(kinds).items()
                losses[name] += (_loss(part.contest, name, *row) for row in rows)
            chosen.append(samples.choose(part.contest, self._pairs(part), own))

        is_secret = self._only or (contest.seed_was_drawn and not contest.seed_was_shown)
        data = {
            "title": file.path and file.path.name,
            "only": self._only,
            "independent": contest.terms.independent_boards,
            "progress": _progress(standings, self._bots(standings)),
            "complete": not any(contest.games_left(bot.name) for bot in self._bots(standings)),
            "seed": contest.terms.seed if contest.draws_boards and not is_secret else None,
            "is_a_race": any(stage.terms.is_a_race for stage in contest.stages),
            "until_decided": standings.judging.until_decided,
            "before_verdicts": []
            if self._only
            else [*phrases.on_boards_from_files(contest), *phrases.on_the_race(standings)],
            "sweeps": [] if self._only else sweeps.curves(standings),
            "entrants": len(contest.bots),
            "tables": [self._table(file, each) for each in (standings, *standings.parts)],
            "losses": list(losses.items()),
            "verdicts": [
                _verdict(part, pair)
                for part in (*standings.parts, standings)
                for pair in self._pairs(part)
            ],
            **extras,
        }
        in_turn = islice(filter(None, chain.from_iterable(zip_longest(*chosen))), MAX_SAMPLES)
        room = MAX_DATA_BYTES - len(_script_safe(data))
        return _script_safe(
            data | {"samples": self._pack(file, contest, in_turn, room, _for(seconds))}
        )

    def _bots(self, standings: Standings) -> list[Standing]:
        return [bot for bot in standings.bots if self._only in (None, bot.name)]

    def _pairs(self, standings: Standings) -> list[Pair]:
        return [] if self._only else standings.main_pairs()

    def _table(self, file: ResultsFile, standings: Standings) -> dict[str, object]:
        contest = standings.contest
        return {
            "stage": None if standings.parts else contest.stages[0].name,
            "terms": contest.describe_games(),
            "columns": phrases.columns(contest),
            "bots": [
                _bot(standings, bot)
                | {"time": _time(standings, bot), "moves": self._moves(file, bot)}
                for bot in self._bots(standings)
            ],
            "time_verdicts": list(
                filter(None, (time_phrases.verdict(standings, p) for p in self._pairs(standings)))
            ),
            "time_caveats": list(time_phrases.caveats(standings, self._only)),
        }

    def _moves(self, file: ResultsFile, bot: Standing) -> dict[str, object] | None:
        key = bot.name, *(stage.id for stage in bot.contest.stages)
        games, spread = self._move_spreads.get(key, (0, None))
        if games != bot.sheet.games:
            spread = quantiles(file.move_times(bot.contest, bot.name), *_MOVE_SHARES)
            self._move_spreads[key] = bot.sheet.games, spread
        if spread is None:
            return None
        words = [
            f"p{100 * share:g} {in_micros(us)}"
            for share, us in zip(_MOVE_SHARES, spread, strict=True)
        ]
        return {"micros": spread, "in_words": ", ".join(words)}

    def _pack(
        self,
        file: ResultsFile,
        contest: Contest,
        chosen: Iterable[Sample],
        room: int,
        has_time: Callable[[], bool],
    ) -> list[Raw]:
        known, self._packed = self._packed, {}
        for sample in chosen:
            packed = known.get(sample)
            if packed is None and has_time() and (fresh := samples.pack(file, contest, sample)):
                packed = _script_safe(fresh)
            if packed is not None:
                if (room := room - len(packed) - 1) < 0:
                    break
                self._packed[sample] = packed
        return list(map(Raw, self._packed.values()))


def report_page(data: bytes) -> str:
    return bundle("report.html", "report.css").replace("/*DATA*/", data.decode(), 1)


def _for(seconds: float) -> Callable[[], bool]:
    until = perf_counter() + seconds
    return lambda: perf_counter() < until


def _script_safe(value: object) -> bytes:
    return encode(value).replace(b"<", rb"\u003c")


def _progress(standings: Standings, bots: list[Standing]) -> str:
    played = sum(bot.sheet.games for bot in bots)
    if not (left := sum(standings.contest.games_left(bot.name) for bot in bots)):
        return counted(played, "game")
    if standings.race:
        return phrases.progress_of_a_race(played, standings.race)
    if not standings.judging.until_decided:
        return f"{played} of {counted(played + left, 'game')}"
    verdicts = [pair.decided_at for part in standings.by_stage for pair in part.pairs]
    return phrases.progress_until_decided(played, sum(map(bool, verdicts)), len(verdicts))


def _bot(standings: Standings, bot: Standing) -> dict[str, object]:
    rate, interval, in_words = _rate(bot)
    return {
        "name": bot.name,
        "rank": bot.rank,
        "figures": phrases.figures(bot, standings),
        "win_rate": rate if bot.sheet.games else None,
        "ci95": interval,
        "rate_in_words": ", ".join(in_words),
        "remarks": list(phrases.remarks(bot, standings.contest)),
    }


def _rate(bot: Standing) -> tuple[float, tuple[float, float], tuple[str, str]]:
    """The best estimate of its win rate, its interval, and both in words."""
    if bot.contest.terms.scores_odds:
        return bot.score, bot.score_ci95, phrases.mean_score(bot)
    return bot.sheet.win_rate, bot.ci95, phrases.win_rate(bot)


def _time(standings: Standings, bot: Standing) -> dict[str, object] | None:
    if bot.game_times is None:
        return None
    median = bot.game_times[0]
    is_beaten = any(
        rival.game_times
        and rival.timings == bot.timings
        and rival.game_times[0] < median
        and _rate(rival)[0] >= _rate(bot)[0]
        for rival in standings.bots
    )
    return {"micros": median, "in_words": in_micros(median), "is_unbeaten": not is_beaten}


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


def _loss(contest: Contest, name: str, loss: Loss, games: Sequence[int]) -> dict[str, object]:
    meaning = loss.cause or (loss.grade and GRADE_MEANINGS[loss.grade])
    (stage,), share = contest.stages, len(games) / contest.sheets[name].games
    return {
        "stage": stage.name,
        "kind": loss.grade or loss.outcome,
        "why": meaning or _WITHOUT_A_CAUSE.get(loss.outcome, ""),
        "games": len(games),
        "points": f"{len(games) * stage.points:.10g}"
        if contest.ranks_by_points
        else f"{100 * share:.1f}",
        "numbers": in_runs(games, _MINES_NAMED if loss.outcome is Outcome.MINE else _FAULTS_NAMED),
        # The page links to the first of these that it holds.
        "replays": [
            samples.key_of(contest, Sample(game, (name,))) for game in games[: samples.OF_A_KIND]
        ],
    }


def _verdict(standings: Standings, pair: Pair) -> dict[str, object]:
    contest = standings.contest
    history = (
        []
        if standings.parts
        else pair.history(contest.sheets, standings.judged_stage, _POINTS_IN_A_PLOT)
    )
    return {
        "stage": phrases.OVERALL if standings.parts else contest.stages[0].name,
        "a": pair.a,
        "b": pair.b,
        "text": phrases.verdict_in(standings, pair),
        "separated": pair.separated,
        "margin": pair.margin,
        "history": [(games, *(round(100 * x, 4) for x in rest)) for games, *rest in history],
    }
