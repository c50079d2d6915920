"""The plots of a sweep, with a row for each value."""

from collections import defaultdict
from collections.abc import Iterable, Iterator, Mapping
from math import isfinite
from typing import TypeVar

from msgspec import Struct

from maifi_udp.settings import seconds_in
from maifi_udp.tournament.model.variants import Variant
from maifi_udp.tournament.reports import phrases, verdicts
from maifi_udp.tournament.summary.bots import BotSummary
from maifi_udp.tournament.summary.summary import Summary

T = TypeVar("T")


class Row(Struct):
    name: str
    value: float
    ci95: tuple[float, float]
    in_words: str
    is_best: bool = False


class Plot(Struct):
    title: str
    #: The stage that it is of, or None if it spans several.
    stage: str | None
    axis: str
    #: "lead", "percent" or "score".
    scale: str
    rows: list[Row]


def plots(summary: Summary) -> Iterator[Plot]:
    """The leads of each varied bot in each stage, and each bot's scores in each varied stage."""
    for part in summary.by_stage:
        played = (part.bot(name) for name in part.contest.bots if part.bot(name).games)
        for family in _families((bot.entry.variant, bot) for bot in played):
            yield _leads(part, family)
    for parts in _families((part.contest.stages[0].variant, part) for part in summary.parts):
        for bot in summary.bots:
            if bot.games:
                yield _scores(bot.name, parts)


def _leads(part: Summary, family: Mapping[str, BotSummary]) -> Plot:
    """The variants play the same boards, so a lead is known far better than either score."""
    best = min(family.values(), key=lambda bot: bot.rank)
    reference = part.judging.baseline or best.name
    unit = verdicts.unit_in_a_report(part)
    so_far = "" if part.is_complete else " so far"
    rows = []
    for label, bot in family.items():
        if bot.name == reference:
            lead, low, high = 0.0, 0.0, 0.0
            words = ["the baseline"] if part.judging.baseline else []
        else:
            pair = part.compare(bot.name, reference)
            lead, low, high = (100 * unit.scale * x for x in (pair.difference, *pair.ci95))
            figures = verdicts.points(pair.ci95, pair.margin, pair.difference, unit)
            words = ["{2} ({0} to {1})".format(*figures)]
        if is_best := bot.rank == best.rank:
            words.insert(0, f"the best{so_far}")
        rows.append(Row(label, lead, (low, high), ", ".join(words), is_best))
    stage = part.contest.stages[0].name or None
    title = f"The lead over {reference}" + (f", in {stage}" if stage else "")
    return Plot(title, stage, f"lead, {unit.many}", "lead", rows)


def _scores(name: str, parts: Mapping[str, Summary]) -> Plot:
    """Stages have other boards, so there is nothing to pair, and none is the best."""
    bots = {label: part.bot(name) for label, part in parts.items() if part.bot(name).games}
    rows = [
        Row(label, bot.score, bot.score_ci95, "{} ({})".format(*phrases.mean_score(bot)))
        for label, bot in bots.items()
    ]
    contest = next(iter(parts.values())).contest
    mean = phrases.name_of_the_mean(contest)
    return Plot(f"The {mean} of {name}", None, mean, phrases.scale_of_the_mean(contest), rows)


def _families(things: Iterable[tuple[Variant | None, T]]) -> Iterator[dict[str, T]]:
    """The variants of each name, by their values. Numbers rise, and words keep their order."""
    families: dict[str, list[tuple[Variant, T]]] = defaultdict(list)
    for variant, thing in things:
        if variant:
            families[variant.of].append((variant, thing))
    for family in families.values():
        if len(family) > 1:
            yield _in_order(family)


def _in_order(family: list[tuple[Variant, T]]) -> dict[str, T]:
    columns = [
        _places([variant.values.get(setting, "") for variant, _ in family])
        for setting in family[0][0].values
    ]
    order = sorted(range(len(family)), key=lambda row: [places[row] for places in columns])
    return {Variant("", family[row][0].values).name: family[row][1] for row in order}


def _places(values: list[str]) -> list[float]:
    numbers = [n for value in values if (n := seconds_in(value)) is not None and isfinite(n)]
    return numbers if len(numbers) == len(values) else list(map(values.index, values))
