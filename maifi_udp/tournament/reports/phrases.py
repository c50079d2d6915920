"""The figures of a table, and how far a run has got, for the terminal and the report."""

from collections.abc import Mapping
from typing import NamedTuple

from maifi_udp.text.wording import counted, decimals_for, in_digits, in_megabytes, in_seconds
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.race import RaceState
from maifi_udp.tournament.model.records import Outcome, Timing
from maifi_udp.tournament.reports.stages import shows_points
from maifi_udp.tournament.reports.time_phrases import in_micros
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.summary import Summary

_TELL_CPU_IN_PLAY = {Timing.TURNS, Timing.HTTP, Timing.CLUSTER}
_CAUSES_SHOWN = 4


class Column(NamedTuple):
    #: For a terminal, and for a page.
    short: str
    plain: str


def name_of_the_mean(contest: Contest) -> str:
    return "win rate" if contest.is_scored_by_win_rate else "mean score"


def scale_of_the_mean(contest: Contest) -> str:
    """How a report's plot labels its axis of mean scores."""
    return "percent" if contest.is_scored_by_win_rate else "score"


def columns(contest: Contest) -> list[Column]:
    """The names of a bot's `figures`."""
    mean = name_of_the_mean(contest)
    if all(stage.settings.scores_odds for stage in contest.stages):
        mean += " by the odds"
    counts = [Column("games", "games"), Column("wins", "wins")]
    found = []
    if shows_points(contest):
        found.append(Column("points", f"points (of {in_digits(contest.most_points)})"))
    if len(contest.stages) > 1:
        found = found or [Column("score", mean)]
        for stage in contest.stages:
            most = f" (of {in_digits(stage.most_points)})" if shows_points(contest) else ""
            found.append(Column(stage.name, f"{stage.name}{most}"))
        found += counts
    else:
        found += [*counts, Column("rate", "win rate")]
        if contest.settings.is_graded:
            found.append(Column("score", mean))
        found += [
            Column("95% interval", "95% interval"),
            Column("think p50", "a typical game took"),
            Column("p99", "99 in 100 took under"),
        ]
    if contest.has_marks:
        found.append(Column("marks", f"marks (of {contest.most_marks:.15g})"))
    return [
        *found,
        Column("cpu", "CPU time"),
        Column("memory", "most memory"),
        Column("losses", "games lost"),
    ]


def figures(bot: BotSummary, summary: Summary, names: Mapping[str, str] = {}) -> list[str]:
    """`names` has other words for the outcomes."""
    contest = summary.contest
    counts = [in_digits(bot.games), in_digits(bot.wins)]
    found = [in_digits(bot.points)] if shows_points(contest) else []
    if summary.parts and shows_points(contest):
        found += [*map(in_digits, bot.stage_points), *counts]
    elif summary.parts:
        found += [mean_score(each.bot(bot.name))[0] for each in (summary, *summary.parts)]
        found += counts
    else:
        rate, interval = win_rate(bot)
        found += [*counts, rate, *(mean_score(bot) if contest.settings.is_graded else [interval])]
        found += [in_micros(bot.time_us.p50), in_micros(bot.time_us.p99)] if bot.time_us else "--"
    if bot.marks is not None:
        found.append(f"{bot.marks:.15g}")
    losses = (
        f"{in_digits(n)} {names.get(name, name)}"
        for name, n in bot.outcomes.items()
        if n and name != Outcome.WON
    )
    cpu = bot.play_cpu_seconds if bot.timing <= _TELL_CPU_IN_PLAY else bot.cpu_seconds
    return [
        *found,
        "-" if cpu is None else in_seconds(cpu, rounded=True),
        "-" if bot.peak_memory_bytes is None else in_megabytes(bot.peak_memory_bytes),
        ", ".join(losses),
    ]


def sum_of_marks(bot: BotSummary) -> list[str]:
    """A line on the marks of each stage, and one that adds them up."""
    contest = bot.contest
    lines = []
    parts = []
    for stage, score, marks in zip(contest.stages, bot.stage_scores, bot.stage_marks, strict=True):
        if marking := stage.marking:
            most = f"{marking.marks:.15g}"
            bar = f"{marking.full_marks_at:.15g}"
            line = f"{stage.name}: it scored {score:.4g}, and {bar} earns full marks, so it gets "
            if score < marking.full_marks_at:
                line += f"{most} × {score:.4g} / {bar} = "
            lines.append(f"{line}{marks:.15g} of {most}.")
            parts.append(f"{marks:.15g}")
    if parts:
        added = f"{' + '.join(parts)} = " if len(parts) > 1 else ""
        lines.append(f"In all: {added}{bot.marks:.15g} of {counted(contest.most_marks, 'mark')}.")
    return lines


def win_rate(bot: BotSummary) -> tuple[str, str]:
    """The rate, and its interval."""
    return _in_percent(bot, bot.win_rate, bot.ci95)


def mean_score(bot: BotSummary) -> tuple[str, str]:
    """The bot's mean score and its interval, as text.

    It estimates the win rate, unless speed counts.
    """
    if not bot.contest.is_scored_by_win_rate:
        return f"{bot.score:.3f}", "{:.3f}-{:.3f}".format(*bot.score_ci95)
    return _in_percent(bot, bot.score, bot.score_ci95)


def _in_percent(bot: BotSummary, mean: float, interval: tuple[float, float]) -> tuple[str, str]:
    decimals = decimals_for(interval)
    rate, low, high = (f"{100 * share:.{decimals}f}" for share in (mean, *interval))
    return f"{rate}%" if bot.games else "-", f"{low}-{high}%"


def progress_until_decided(games: int, decided: int, comparisons: int) -> str:
    played = counted(games, "game")
    return f"{played} played; {decided} of {counted(comparisons, 'comparison')} decided"


def progress_of_a_race(games: int, race: RaceState) -> str:
    played = f"{counted(games, 'game')} played"
    if race.final:
        return "{}; {} and {} play the final".format(played, *race.final.bots)
    return f"{played}; {counted(len(race.left), 'bot')} left, led by {race.left[0]}"
