"""The HTML report: one page that needs nothing else, with a bounded sample of games.

The page formats no figure of its own, so it cannot differ from the terminal.
"""

from collections.abc import Callable, Iterable, Mapping
from functools import partial
from itertools import chain, islice, zip_longest
from math import inf
from time import perf_counter

from msgspec import Raw

from maifi_udp.protocol.codec import encode
from maifi_udp.text.wording import counted
from maifi_udp.tournament.analysis.losses import LossSorter, share_to_grade
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.output import output_tail
from maifi_udp.tournament.reports import headline, phrases, samples, sweeps, time_phrases
from maifi_udp.tournament.reports.groups import groups
from maifi_udp.tournament.reports.loss_rows import loss_rows
from maifi_udp.tournament.reports.plain_words import DEEDS, unit_of_a_lead
from maifi_udp.tournament.reports.roll_call import each_once
from maifi_udp.tournament.reports.samples import Sample
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.scoring.times import quantiles
from maifi_udp.tournament.storage.botlog import BotLog, Log
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.web import bundle

MAX_DATA_BYTES = 4_500_000
MAX_SAMPLES = 600
_POINTS_IN_A_PLOT = 50
_MOST_OUTPUT = 400_000
_MOVE_SHARES = (0.01, 0.25, 0.5, 0.75, 0.99)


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
        bots = self._bots(standings)
        share = share_to_grade((part.contest for part in stages), [bot.name for bot in bots])
        self._room_for_output = 0 if contest.waits_for_a_remote_entrant else _MOST_OUTPUT
        losses: dict[str, list[object]] = {bot.name: [] for bot in bots}
        chosen = []
        for part in stages:
            own = {}
            for bot in self._bots(part):
                outputs = _outputs(file, bot)
                kinds = self._sorter.sort(file, part.contest, bot.entry, has_time, share, outputs)
                output_of = partial(self._if_room, outputs)
                losses[bot.name] += loss_rows(part.contest, bot.name, kinds, output_of)
                own[bot.name] = kinds
            chosen.append(samples.choose(part.contest, self._pairs(part), own))

        was_told = standings.is_complete and (contest.seed_was_shown or not contest.seed_was_drawn)
        shows_the_seed = contest.draws_boards and was_told and not self._only
        on_the_race = phrases.on_the_race(standings, unit_of_a_lead(standings))
        data = {
            "title": headline.title([self._only] if self._only else list(contest.bots)),
            "file": None if self._only else file.path and file.path.name,
            "only": self._only,
            "independent": contest.terms.independent_boards,
            "complete": standings.is_complete,
            "seed": contest.terms.seed if shows_the_seed else None,
            "is_a_race": contest.is_scored_for_speed,
            "until_decided": standings.judging.until_decided,
            "before_verdicts": []
            if self._only
            else [*phrases.on_boards_from_files(contest), *on_the_race],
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
        room = MAX_DATA_BYTES - len(script_safe(data))
        return script_safe(
            data | {"samples": self._pack(file, contest, in_turn, room, _for(seconds))}
        )

    def _if_room(self, outputs: Mapping[int, str], game: int) -> list[str] | None:
        """Output may show a board, so it gets no room while a remote entrant has games left."""
        output = outputs.get(game, "")
        self._room_for_output -= len(output)
        return output.splitlines() if output and self._room_for_output > 0 else None

    def _bots(self, standings: Standings) -> list[Standing]:
        return [bot for bot in standings.bots if self._only in (None, bot.name)]

    def _pairs(self, standings: Standings) -> list[Pair]:
        return [] if self._only else standings.main_pairs()

    def _table(self, file: ResultsFile, standings: Standings) -> dict[str, object]:
        contest, bots = standings.contest, self._bots(standings)
        remarks = {bot.name: list(phrases.remarks(bot, contest)) for bot in bots}
        return {
            "stage": None if standings.parts else contest.stages[0].name,
            "terms": contest.describe_games(),
            "progress": _progress(standings, bots),
            "summary": None if self._only else headline.on_the_winner(standings),
            "remarks": list(each_once(remarks)),
            "groups": [] if self._only else groups(standings),
            "columns": [column.plain for column in phrases.columns(contest)],
            "bots": [
                _bot(standings, bot, remarks[bot.name])
                | {"time": _time(standings, bot), "moves": self._moves(file, bot)}
                for bot in bots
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
        *_, typical, _, slow = map(in_micros, spread)
        in_words = f"a typical move took {typical}, and 99 in 100 took under {slow}"
        return {"micros": spread, "in_words": in_words}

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
                packed = script_safe(fresh)
            if packed is not None:
                if (room := room - len(packed) - 1) < 0:
                    break
                self._packed[sample] = packed
        return list(map(Raw, self._packed.values()))


def report_page(data: bytes) -> str:
    return bundle("report.html", "report.css").replace("/*DATA*/", data.decode(), 1)


def _outputs(file: ResultsFile, bot: Standing) -> dict[int, str]:
    """What it printed before each fault of one stage. A withdrawal's is under its first game."""
    withdrawal = bot.entry.withdrawal
    if file.path is None or not (bot.sheet.faults or withdrawal):
        return {}
    outputs = BotLog(file.path, bot.entry).faults()
    if withdrawal and withdrawal.fault.kind is FaultKind.BUILD:
        built = BotLog(file.path, bot.entry, Log.BUILD).contents()
        outputs[withdrawal.first_forfeit] = output_tail(built or b"")
    elif withdrawal and withdrawal.fault.game:
        outputs[withdrawal.first_forfeit] = outputs.get(withdrawal.fault.game, "")
    return outputs


def _for(seconds: float) -> Callable[[], bool]:
    until = perf_counter() + seconds
    return lambda: perf_counter() < until


def script_safe(value: object) -> bytes:
    return encode(value).replace(b"<", rb"\u003c")


def _progress(standings: Standings, bots: list[Standing]) -> str:
    played = sum(bot.sheet.games for bot in bots)
    if not (left := sum(standings.contest.games_left(bot.name) for bot in bots)):
        waits = "" if standings.is_complete else " played, but other bots have more to play"
        return counted(played, "game") + waits
    if standings.race:
        return phrases.progress_of_a_race(played, standings.race)
    if not standings.judging.until_decided:
        return f"{played} of {counted(played + left, 'game')}"
    verdicts = [pair.decided_at for part in standings.by_stage for pair in part.pairs]
    return phrases.progress_until_decided(played, sum(map(bool, verdicts)), len(verdicts))


def _bot(standings: Standings, bot: Standing, remarks: list[str]) -> dict[str, object]:
    rate, interval, in_words = _rate(bot)
    return {
        "name": bot.name,
        "rank": bot.rank if bot.sheet.games else None,
        "summary": headline.on_one_bot(standings, bot),
        "figures": phrases.figures(bot, standings, DEEDS),
        "win_rate": rate if bot.sheet.games else None,
        "ci95": interval,
        "rate_in_words": ", ".join(in_words),
        "remarks": remarks,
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


def _verdict(standings: Standings, pair: Pair) -> dict[str, object]:
    contest = standings.contest
    history = (
        []
        if standings.parts
        else pair.history(contest.sheets, standings.judged_stage, _POINTS_IN_A_PLOT)
    )
    unit = unit_of_a_lead(standings)
    is_early = not (standings.is_complete or pair.judging.until_decided)
    overall = phrases.OVERALL if contest.ranks_by_points else "all stages"
    return {
        "stage": overall if standings.parts else contest.stages[0].name,
        "unit": unit.many,
        "a": pair.a,
        "b": pair.b,
        "text": "not a verdict yet, but so far " * is_early
        + phrases.verdict_in(standings, pair, unit),
        "separated": pair.separated and not is_early,
        "margin": pair.margin * unit.scale,
        "history": [
            (games, *(round(100 * unit.scale * x, 6) for x in rest)) for games, *rest in history
        ],
    }
