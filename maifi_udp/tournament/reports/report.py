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
from maifi_udp.text.wording import counted, grouping_thousands, in_digits
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.faults import FaultKind
from maifi_udp.tournament.model.judging import StopRule
from maifi_udp.tournament.model.output import output_tail
from maifi_udp.tournament.reports import (
    headline,
    phrases,
    remarks,
    rounds,
    samples,
    sweeps,
    time_phrases,
    verdicts,
)
from maifi_udp.tournament.reports.loss_rows import loss_rows
from maifi_udp.tournament.reports.plain_words import DEEDS
from maifi_udp.tournament.reports.samples import Sample
from maifi_udp.tournament.reports.stages import describe_stages, shows_points
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.storage.botlog import BotLog, Log
from maifi_udp.tournament.storage.reader import ResultsFile
from maifi_udp.tournament.summary.bots import BotSummary, Spread
from maifi_udp.tournament.summary.comparisons import Comparison
from maifi_udp.tournament.summary.losses import LossSorter, share_to_grade
from maifi_udp.tournament.summary.summary import Summary
from maifi_udp.web import bundle

MAX_DATA_BYTES = 4_500_000
_MOST_BYTES_OF_ROUNDS = 2_500_000
MAX_SAMPLES = 600
_POINTS_IN_A_PLOT = 50
_MOST_OUTPUT = 400_000
_MOST_BOTS_WITH_PLOTS = 100


class Report:
    """Makes a report's data. It keeps what it has graded, so a run's next edition is cheap."""

    def __init__(self, only: str | None = None) -> None:
        """With a name it is that bot's own page, which holds no seed and nothing of any other."""
        self._only = only
        self._sorter = LossSorter()
        self._shows_output = False
        self._room_for_output = 0
        self._packed: dict[Sample, bytes] = {}
        #: By bot and stages, with the number of games that each is of.
        self._move_spreads: dict[tuple[object, ...], tuple[int, Spread | None]] = {}

    @grouping_thousands()
    def data(self, summary: Summary, *, seconds: float = inf, **extras: object) -> bytes:
        """JSON that is safe inside a script element.

        Grading losses, and then replays, each stop after `seconds`, and go on in the next call.
        `extras` are added as they are.
        """
        contest = summary.contest
        file = summary.file
        stages = summary.by_stage
        names = [bot.name for bot in self._bots(summary)]
        has_time = _for(seconds)
        share = share_to_grade((part.contest for part in stages), names)
        self._shows_output = not summary.awaited
        self._room_for_output = _MOST_OUTPUT if self._shows_output else 0
        losses: dict[str, list[object]] = {name: [] for name in names}
        chosen = []
        for part in stages:
            own = {}
            for bot in self._bots(part):
                outputs = _outputs(file, bot)
                kinds = self._sorter.sort(file, part.contest, bot.entry, has_time, share, outputs)
                output_of = partial(self._if_room, outputs)
                all_games = contest.sheets[bot.name].games
                losses[bot.name] += loss_rows(bot, kinds, all_games, output_of)
                own[bot.name] = kinds
            chosen.append(samples.choose(part, self._pairs(part), own))

        was_told = summary.is_complete and (contest.seed_was_shown or not contest.seed_was_drawn)
        shows_the_seed = contest.draws_boards and was_told and not self._only
        data = {
            "title": headline.title(
                [self._only] if self._only else list(contest.bots), is_a_match=contest.is_a_match
            ),
            "file": None if self._only else file.path and file.path.name,
            "only": self._only,
            "independent": contest.settings.independent_boards,
            "complete": summary.is_complete,
            "seed": summary.seed if shows_the_seed else None,
            "is_scored_for_speed": contest.is_scored_for_speed,
            "is_sequential": contest.was_extended or contest.stop_rule is StopRule.UNTIL_DECIDED,
            "match": None if self._only else _match(summary),
            "final": None if self._only else _final(summary),
            "sweeps": [] if self._only else list(sweeps.plots(summary)),
            "entrants": len(contest.bots),
            "tables": [self._table(each) for each in (summary, *summary.parts)],
            "losses": list(losses.items()),
            "verdicts": [
                _verdict(part, pair)
                for part in (*summary.parts, summary)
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

    def _bots(self, summary: Summary) -> list[BotSummary]:
        return [summary.bot(self._only)] if self._only else summary.bots

    def _pairs(self, summary: Summary) -> list[Comparison]:
        return [] if self._only else summary.main_comparisons

    def _table(self, summary: Summary) -> dict[str, object]:
        contest = summary.contest
        bots = self._bots(summary)
        said = {bot.name: list(remarks.remarks(bot)) for bot in bots}
        on_times = (time_phrases.verdict(summary, pair) for pair in self._pairs(summary))
        return {
            "stage": None if summary.parts else contest.stages[0].name or None,
            "stages": describe_stages(contest),
            "progress": _progress(summary, bots),
            "summary": None if self._only else headline.on_the_winner(summary),
            "remarks": [
                *(() if self._only else verdicts.on_the_ranks(summary)),
                *remarks.each_once(said),
            ],
            "groups": [] if self._only else verdicts.groups(summary),
            "columns": [column.plain for column in phrases.columns(contest)],
            "bots": [
                _bot(summary, bot, said[bot.name]) | {"moves": self._moves(bot)} for bot in bots
            ],
            "before_verdicts": [] if self._only else _before_verdicts(summary),
            "time_verdicts": list(filter(None, on_times)),
            "mean": phrases.name_of_the_mean(contest),
            "scale": phrases.scale_of_the_mean(contest),
            "untimed": [] if self._only else list(time_phrases.on_those_left_out(summary)),
            "time_caveats": list(time_phrases.caveats(summary, self._only)),
        }

    def _moves(self, bot: BotSummary) -> dict[str, object] | None:
        key = bot.name, *(stage.id for stage in bot.contest.stages)
        games, spread = self._move_spreads.get(key, (0, None))
        if games != bot.games:
            spread = bot.move_time_us
            self._move_spreads[key] = bot.games, spread
        if spread is None:
            return None
        typical = in_micros(spread.p50)
        slow = in_micros(spread.p99)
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
        known = self._packed
        self._packed = {}
        for sample in chosen:
            packed = known.get(sample)
            if packed is None and has_time():
                fresh = samples.pack(file, contest, sample, shows_output=self._shows_output)
                packed = script_safe(fresh) if fresh else None
            if packed is not None:
                if (room := room - len(packed) - 1) < 0:
                    break
                self._packed[sample] = packed
        return list(map(Raw, self._packed.values()))


def report_page(data: bytes) -> str:
    return bundle("report.html", "report.css", "theatre.css").replace("/*DATA*/", data.decode(), 1)


def _outputs(file: ResultsFile, bot: BotSummary) -> dict[int, str]:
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


def _before_verdicts(summary: Summary) -> list[str]:
    on_the_race = verdicts.on_the_race(summary, verdicts.unit_in_a_report(summary))
    contest = summary.contest
    notes = [*verdicts.on_boards_from_files(contest), *verdicts.on_the_extension(contest)]
    return [*notes, *on_the_race]


def _match(summary: Summary) -> dict[str, object] | None:
    """The latest rounds that there is room for."""
    contest = summary.contest
    if not (contest.is_a_match and contest.rounds_played):
        return None
    packed: list[Raw] = []
    room = _MOST_BYTES_OF_ROUNDS
    for game in range(contest.rounds_played, 0, -1):
        packed.append(Raw(script_safe(rounds.round_data(summary.file, contest, game))))
        if (room := room - len(packed[-1])) < 0:
            break
    is_cut = len(packed) < contest.rounds_played
    return {
        "rounds": packed[::-1],
        "note": f"This page holds the last {counted(len(packed), 'round')}." if is_cut else None,
    }


def _final(summary: Summary) -> list[list[object]] | None:
    """The table of a race's final, with its heading as the first row."""
    if (final := summary.final) is None:
        return None
    columns = [column.plain for column in phrases.columns(final.contest)]
    rows = ([bot.rank, bot.name, *phrases.figures(bot, final, DEEDS)] for bot in final.bots)
    return [["#", "bot", *columns], *rows]


def _progress(summary: Summary, bots: list[BotSummary]) -> str:
    played = sum(bot.sheet.games for bot in bots)
    if not (left := sum(bot.games_left for bot in bots)):
        waits = "" if summary.is_complete else " played, but other bots have more to play"
        return counted(played, "game") + waits
    if summary.race:
        return phrases.progress_of_a_race(played, summary.race)
    if summary.contest.stop_rule is not StopRule.UNTIL_DECIDED:
        return f"{in_digits(played)} of {counted(played + left, 'game')}"
    decided = [bool(pair.decided_at) for part in summary.by_stage for pair in part.comparisons()]
    return phrases.progress_until_decided(played, sum(decided), len(decided))


def _bot(summary: Summary, bot: BotSummary, said: list[str]) -> dict[str, object]:
    micros = summary.times_to_win.get(bot.name)
    time = micros and {
        "micros": micros,
        "in_words": f"wins {bot.estimated_win_rate:.1%}, in {in_micros(micros)}",
        "is_unbeaten": bot.name in summary.unbeaten,
    }
    return {
        "name": bot.name,
        "rank": bot.rank if bot.games else None,
        "summary": headline.on_one_bot(summary, bot),
        "figures": phrases.figures(bot, summary, DEEDS),
        "win_rate": bot.estimated_win_rate,
        "score": bot.score,
        "ci95": bot.score_ci95,
        "score_in_words": "{} ({})".format(*phrases.mean_score(bot)),
        "remarks": [f"{bot.name} {remark}" for remark in said],
        "time": time,
        "points_lost": in_digits(bot.points_lost) if shows_points(bot.contest) else None,
        "marks": phrases.sum_of_marks(bot),
    }


def _verdict(summary: Summary, pair: Comparison) -> dict[str, object]:
    contest = summary.contest
    unit = verdicts.unit_in_a_report(summary)
    # The plots of a very long table would outweigh the rest of the page.
    has_a_plot = not summary.parts and len(summary.bots) <= _MOST_BOTS_WITH_PLOTS
    history = pair.history(_POINTS_IN_A_PLOT) if has_a_plot else []
    overall = verdicts.OVERALL if shows_points(contest) else "all stages"
    return {
        "stage": overall if summary.parts else contest.stages[0].name or None,
        "unit": unit.many,
        "a": pair.a,
        "b": pair.b,
        "text": verdicts.verdict(pair, unit),
        "separated": bool(pair.winner),
        "margin": pair.margin * unit.scale,
        "history": [
            (games, *(round(100 * unit.scale * x, 6) for x in rest)) for games, *rest in history
        ],
    }
