"""Every figure and sentence of the standings. The terminal and the report both show these."""

from collections.abc import Iterable, Iterator, Mapping
from math import ceil, floor, log10
from typing import NamedTuple

from maifi_udp.text.wording import counted, decimals_for, in_megabytes, in_seconds, listed
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.records import Outcome, Timing
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.scoring.noise import TOLERANCE
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.race import Race
from maifi_udp.tournament.scoring.sequential import Verdict
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.scoring.statistics import SIGNIFICANCE

OVERALL = "all stages, each game weighed by its points"
_NO_FAIR_SAMPLE = (
    "boards from files are no fair sample, so their intervals and p-values do not show which bot "
    "is stronger; those saved from a bot's mistakes were chosen against it"
)
_TELL_CPU_IN_PLAY = {Timing.TURNS, Timing.HTTP, Timing.CLUSTER}
_CAUSES_SHOWN = 4
_MOST_DECIMALS = 9


class Unit(NamedTuple):
    """What a lead is told in."""

    one: str
    many: str
    #: How many of it make a hundredth of what was at stake.
    scale: float = 1

    def counted(self, hundredths: float) -> str:
        count = round(hundredths * self.scale, 6)
        return f"{count:.15g} {self.one if count == 1 else self.many}"


class Column(NamedTuple):
    #: For a terminal, and for a page.
    short: str
    plain: str


POINTS = Unit("point", "points")


def points_in_a_verdict(contest: Contest) -> str | None:
    """What they are, where that is not plain."""
    if contest.is_scored_for_speed:
        return "verdicts on scores, where a point is 0.01:"
    return "verdicts on win rates, in percentage points:" if contest.has_stages else None


def name_of_the_mean(contest: Contest) -> str:
    return "mean score" if contest.is_scored_for_speed else "win rate"


def columns(contest: Contest) -> list[Column]:
    """The names of a bot's `figures`."""

    def same(*names: str) -> list[Column]:
        return [Column(name, name) for name in names]

    has_points = contest.ranks_by_points
    total = Column("points", f"points (of {contest.most_points:.15g})")
    mean = name_of_the_mean(contest)
    mean += " by the odds" * all(stage.terms.scores_odds for stage in contest.stages)
    if len(contest.stages) > 1:
        stages = (
            Column(each.name or "", f"{each.name}" + f" (of {each.most_points:.15g})" * has_points)
            for each in contest.stages
        )
        score = [total if has_points else Column("score", mean), *stages]
        score += same("games", "wins")
    else:
        score = [
            *[total] * has_points,
            *same("games", "wins"),
            Column("rate", "win rate"),
            *[Column("score", mean)] * contest.terms.is_graded,
            *same("95% interval"),
            Column("think p50", "a typical game took"),
            Column("p99", "99 in 100 took under"),
        ]
    return [
        *score,
        Column("cpu", "CPU time"),
        Column("memory", "most memory"),
        Column("losses", "games lost"),
    ]


def figures(bot: Standing, standings: Standings, names: Mapping[str, str] = {}) -> list[str]:
    """`names` has other words for the outcomes."""
    sheet, contest = bot.sheet, standings.contest
    if len(contest.stages) > 1 and not contest.ranks_by_points:
        score = [mean_score(each.bot(bot.name))[0] for each in (standings, *standings.parts)]
        score += str(sheet.games), str(sheet.wins)
    elif len(contest.stages) > 1:
        score = [f"{n:.15g}" for n in (bot.points, *bot.stage_points, sheet.games, sheet.wins)]
    else:
        score = [str(sheet.games), str(sheet.wins), *win_rate(bot)]
        if contest.terms.is_graded:
            score[-1:] = mean_score(bot)
        score += map(in_micros, bot.game_times) if bot.game_times else "--"
        score = [f"{bot.points:.15g}", *score] if contest.ranks_by_points else score
    losses = (
        f"{n} {names.get(name, name)}"
        for name, n in bot.outcomes.items()
        if n and name != Outcome.WON
    )
    cpu = bot.play_cpu_seconds if bot.timings <= _TELL_CPU_IN_PLAY else bot.cpu_seconds
    return [
        *score,
        "-" if cpu is None else in_seconds(cpu, rounded=True),
        "-" if bot.peak_bytes is None else in_megabytes(bot.peak_bytes),
        ", ".join(losses),
    ]


def win_rate(bot: Standing) -> tuple[str, str]:
    """The rate, and its interval."""
    return _in_percent(bot, bot.sheet.win_rate, bot.ci95)


def mean_score(bot: Standing) -> tuple[str, str]:
    """As `win_rate`. Unless speed has a part in it, it is an estimate of that."""
    if bot.contest.is_scored_for_speed:
        return f"{bot.score:.3f}", "{:.3f}-{:.3f}".format(*bot.score_ci95)
    return _in_percent(bot, bot.score, bot.score_ci95)


def _in_percent(bot: Standing, mean: float, interval: tuple[float, float]) -> tuple[str, str]:
    decimals = decimals_for(interval)
    rate, low, high = (f"{100 * share:.{decimals}f}" for share in (mean, *interval))
    return f"{rate}%" if bot.sheet.games else "-", f"{low}-{high}%"


def withdrawals(name: str, contest: Contest) -> Iterator[tuple[str, str]]:
    """What it forfeits, and why."""
    own, sheet = contest.bots[name].withdrawals, contest.sheets[name]
    causes = {own[stage.id].cause if stage.id in own else None for stage in contest.stages}
    if contest.stages[1:] and len(causes) == 1 and not sheet.played() and (cause := causes.pop()):
        yield "every stage", cause
        return
    for stage in contest.stages:
        if first := contest.first_forfeit(name, stage):
            where = "" if stage.name is None else f"the stage {stage.name!r} "
            has_later = any(sheet.played(range(max(first, b.start), b.stop)) for b in stage.blocks)
            yield f"{where}{'what it lacks ' * has_later}from game {first}", own[stage.id].cause


def why_it_lost_games(bot: Standing) -> list[tuple[str, str]]:
    """Its `withdrawals`. With too few games to be withdrawn in, it is what ended all of them."""
    faults, found = bot.sheet.faults, list(withdrawals(bot.name, bot.contest))
    if faults and not found and len(faults) == bot.sheet.games:
        return [("every game", faults[max(faults)].note)]
    return found


def on_its_submission(entry: Entry) -> Iterator[str]:
    if entry.submission and (refusal := entry.submission.refusal):
        why = f"the new one cannot play: {refusal.cause}"
        yield f"{entry.name} keeps its earlier version, since {why}"
    for remark in entry.submission.remarks if entry.submission else ():
        yield f"{entry.name} {remark}"


def mixed_versions(entries: Iterable[Entry]) -> list[str]:
    return [
        f"the games of {entry.name} may mix two versions: "
        f"{listed(entry.changed_files)} changed between them"
        for entry in entries
        if entry.changed_files
    ]


def remarks(bot: Standing, contest: Contest) -> Iterator[str]:
    """What the figures alone do not show."""
    for what, cause in withdrawals(bot.name, contest):
        yield f"{bot.name} forfeits {what}: {cause}"
    for stage in contest.stages:
        if stage.id in bot.entry.withdrawals and not contest.first_forfeit(bot.name, stage):
            where = "" if stage.name is None else f"the stage {stage.name!r} "
            yield f"{bot.name} ended {where}with {bot.entry.withdrawals[stage.id].cause}"
    yield from on_its_submission(bot.entry)
    yield from mixed_versions([bot.entry])
    if earlier := contest.earlier_versions_of(bot.name):
        scores = listed([f"{each.wins} of {each.games}" for each in earlier])
        yield f"{bot.name} was played afresh {_times(len(earlier))}; before that it won {scores}"
    if fault := bot.entry.late_fault:
        yield f"{bot.name} had a fault after its verdict, in a game that does not count: {fault}"
    if later := bot.sheet.later_faults:
        yield (
            f"{bot.name} had {counted(len(later), 'fault')} while playing on after a fatal guess, "
            f"and such a game scores 0; see game {min(later)}"
        )
    if bot.entry.series and contest.draws_boards:
        yield f"{bot.name} played fresh boards, in place of those drawn for the others"
    if bot.only_forfeits:  # Its launches would only repeat that cause.
        return
    for what, causes in (
        ("was launched again", bot.relaunches),
        ("did not exit cleanly", bot.bad_exits),
    ):
        shown = causes.most_common(_CAUSES_SHOWN)
        for cause, count in shown:
            yield f"{bot.name} {what} {_times(count)}: {cause}"
        if others := causes.total() - sum(count for _, count in shown):
            yield f"{bot.name} {what} {_times(others)} for other causes"
    if contest.was_finished and (missing := contest.games_left(bot.name)):
        games, verb = counted(missing, "game"), "was" if missing == 1 else "were"
        yield f"{games} of {bot.name} {verb} deleted after the run, so its figures are wrong"


def unfinished(bot: Standing, contest: Contest) -> str | None:
    if contest.was_finished or not contest.games_left(bot.name):
        return None
    if contest.judging.stops_early and any(s.id not in bot.entry.stops for s in contest.stages):
        return f"{bot.name} has played {counted(bot.sheet.games, 'game')}, and is not decided yet"
    planned = counted(contest.games_planned(bot.name), "game")
    return f"{bot.name} has played {bot.sheet.games} of {planned}"


def progress_until_decided(games: int, decided: int, comparisons: int) -> str:
    played = counted(games, "game")
    return f"{played} played; {decided} of {counted(comparisons, 'comparison')} decided"


def progress_of_a_race(games: int, race: Race) -> str:
    played = f"{counted(games, 'game')} played"
    if race.final:
        return "{}; {} and {} play the final".format(played, *race.final.bots)
    return f"{played}; {counted(len(race.running), 'bot')} left, led by {race.running[0]}"


def on_the_race(standings: Standings, unit: Unit = POINTS) -> Iterator[str]:
    """It leads up to the verdict of the final."""
    if (race := standings.race) is None or race.final is None:
        return
    if standings.best is None:
        yield "no bot is named the best, since the leader of the race was withdrawn"
        return
    (leader, *others), after = race.running, f"after {counted(race.games, 'game')}"
    if race.was_cut_short:
        yield (
            f"the race reached half of --games {after}, with {leader} in the lead; "
            f"{listed(others)} may still be better, so run again with a higher --games"
        )
    elif others:
        margin = unit.counted(race.margin)
        yield f"{leader} led the race {after}; {listed(others)} cannot be over {margin} better"
    else:
        yield f"{leader} won the race {after}, when every other bot had been beaten"
    (final,) = standings.pairs
    trails = final.judged.lead * (1 if standings.best == final.a else -1) < 0
    yield f"best: {standings.best}" + ", which trails in the final but is not beaten there" * trails
    for name in (name for name in race.final.bots if standings.contest.bots[name].withdrawals):
        yield f"{name} was withdrawn, so the lead over it means nothing"
    yield f"the final, on {counted(race.final.stage.games, 'fresh board')}:"


def on_boards_from_files(contest: Contest) -> list[str]:
    return [_NO_FAIR_SAMPLE] if contest.has_board_files and len(contest.bots) > 1 else []


def verdict(pair: Pair, unit: Unit = POINTS, *, can_go_on: bool = True) -> str:
    """Without `can_go_on`, it says nothing of further games."""
    both, margin = f"{pair.a} and {pair.b}", pair.margin
    if not pair.judged.games:
        why = "too few games that count" if pair.common.games else "no game"
        return f"{both} are not separated: they have {why} in common"
    evidence = _evidence(pair, unit)
    if pair.verdict is Verdict.WITHIN_MARGIN:
        return f"{both} are within {unit.counted(margin)} of each other: {evidence}"
    if pair.verdict is Verdict.UNDECIDED and pair.ci95[0] * pair.ci95[1] > 0:
        why = f"a {TOLERANCE:.0%} change of time could explain it"
        return f"{both} are not separated: {evidence}; {why}"
    if pair.verdict is Verdict.UNDECIDED:
        return f"{both} are not separated: {evidence}{_outlook(pair, unit) if can_go_on else ''}"
    winner, loser = (pair.a, pair.b) if pair.verdict is Verdict.A else (pair.b, pair.a)
    return f"{winner} beats {loser} by {evidence}"


def verdict_in(standings: Standings, pair: Pair, unit: Unit = POINTS) -> str:
    return verdict(pair, unit, can_go_on=standings.can_go_on(pair) and not standings.parts)


def points(
    interval: tuple[float, float], margin: float, lead: float = 0.0, unit: Unit = POINTS
) -> list[str]:
    """The interval's ends and the lead, with their signs.

    They get enough decimals that no end is rounded onto 0 or the margin, or across it.
    """
    low, high, lead = (100 * unit.scale * each for each in (*interval, lead))
    margin *= unit.scale

    def sides(end: float) -> list[tuple[bool, bool]]:
        return [(end < line, end > line) for line in (-margin, 0, margin)]

    decimals = max(0, decimals_for(interval) - floor(log10(unit.scale)))
    while decimals < _MOST_DECIMALS and any(
        sides(round(end, decimals)) != sides(end) for end in (low, high)
    ):
        decimals += 1
    return [f"{value:+z.{decimals}f}" for value in (low, high, lead)]


def _evidence(pair: Pair, unit: Unit) -> str:
    low, high, lead = points(pair.ci95, pair.margin, pair.judged.lead, unit)
    if pair.separated:  # Told from the winner's side.
        low, high = (low, high) if pair.verdict is Verdict.A else (high, low)
        low, high, lead = low[1:], high[1:], lead[1:]
    if pair.judging.until_decided:  # Stopping inflates the lead, so the interval comes first.
        when = "decided at" if pair.decided_at else "as of"
        return f"{low} to {high} {unit.many} (95% interval; {when} game {pair.judged.games})"
    shown = min(pair.p_holm, SIGNIFICANCE - 0.001) if pair.separated else pair.p_holm
    p = "p < 0.001" if shown < 0.001 else f"p = {shown:.3f}"
    return f"{lead} {unit.many} (95% interval {low} to {high}), {p}"


def _outlook(pair: Pair, unit: Unit) -> str:
    to_settle, to_margin = pair.games_to_settle(), pair.games_to_margin()
    clauses = []
    if to_settle is not None:
        clauses.append(f"{_about(to_settle)} would settle a difference of this size")
    if to_margin is not None and (to_settle is None or to_margin < to_settle):
        margin = unit.counted(pair.judging.margin)
        clauses.append(f"{_about(to_margin)} like these would put them within {margin}")
    return "".join(f"; {clause}" for clause in clauses)


def _about(games: int) -> str:
    unit = 10 ** max(0, len(str(games)) - 2)
    return "about " + counted(ceil(games / unit) * unit, "more game")


def _times(count: int) -> str:
    return {1: "once", 2: "twice"}.get(count, f"{count} times")
