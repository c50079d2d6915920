"""How bots are compared, and what a run is required to show."""

from collections.abc import Collection, Iterator
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import combinations
from math import comb
from typing import Annotated

from msgspec import Meta

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.settings import Choice, Flag
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message, Option

#: What `--games` is under a stop rule, unless it is given.
DEFAULT_CAP = 1_000_000

#: The chance of a false verdict that is allowed for, over all the comparisons of a table.
SIGNIFICANCE = 0.05
#: A difference that this change of time would explain gives no winner.
TOLERANCE = 0.05

_PANEL = "Verdict"


@dataclass(frozen=True, kw_only=True)
class Comparing:
    """A results file keeps these, but a reader may look at its games with others."""

    baseline: Annotated[
        str | None, Flag("Compare each bot with this one alone.", _PANEL, "NAME")
    ] = None
    margin: Annotated[
        float,
        Meta(ge=0, le=50, description="a number of points from 0 to 50"),
        Flag("A lead that is too small to matter, in wins per 100 games.", _PANEL, "POINTS"),
    ] = 1.0

    def comparisons(self, names: Collection[str]) -> Iterator[tuple[str, str]]:
        """A baseline comes second in each."""
        if (baseline := self.baseline) is None:
            return combinations(names, 2)
        return ((name, baseline) for name in names if name != baseline)

    def count_comparisons(self, bots: int) -> int:
        return comb(bots, 2) if self.baseline is None else bots - 1

    def check_the_baseline(self, names: Collection[str]) -> None:
        if self.baseline is not None and self.baseline not in names:
            hint = suggest(self.baseline, names)
            problem = Message("{baseline} {!r} names no bot; {}", self.baseline, hint)
            raise SettingError(problem, setting="baseline")


@dataclass(frozen=True, kw_only=True)
class Judging(Comparing):
    until_decided: Annotated[
        bool,
        Flag(
            "Play until one bot is ahead or the two are within the margin. "
            f"`--games` is then the cap, {DEFAULT_CAP:,} unless given.",
            _PANEL,
        ),
    ] = False
    until_best: Annotated[
        bool,
        Flag(
            "Stop each bot once it is beaten, and name the best. `--games` is then the cap.",
            _PANEL,
        ),
    ] = False

    @property
    def stop_flag(self) -> str | None:
        """None if the number of games is fixed."""
        return (
            "--until-best" if self.until_best else "--until-decided" if self.until_decided else None
        )

    @property
    def stops_early(self) -> bool:
        return self.stop_flag is not None


class Verdict(StrEnum):
    A = "a"
    B = "b"
    WITHIN_MARGIN = "within_margin"
    UNDECIDED = "undecided"


class Check(StrEnum):
    BETTER = "better"
    NOT_WORSE = "not-worse"
    FASTER = "faster"
    NOT_SLOWER = "not-slower"
    NO_FAULTS = "no-faults"
    ALL_WINS = "all-wins"
    NO_MISTAKES = "no-mistakes"


CHECKS_OF_TIME = (Check.FASTER, Check.NOT_SLOWER)
CHECKS_AGAINST_THE_BASELINE = (Check.BETTER, Check.NOT_WORSE, *CHECKS_OF_TIME)


@dataclass(frozen=True, kw_only=True)
class Requirements:
    require: Annotated[
        list[Choice[Check]],
        Meta(description="a list of checks, from " + ", ".join(Check)),
        Flag(
            f"Exit 3 unless this holds for each bot but the baseline: {', '.join(Check)}. "
            "Repeatable.",
            _PANEL,
            "CHECK",
        ),
    ] = field(default_factory=list)

    def check_against(self, judging: Judging, names: Collection[str]) -> None:
        """Refuse checks that could never hold, before any game is played for them."""
        for check in self.require:
            has_a_rival = judging.baseline is not None or judging.until_best
            if check in CHECKS_AGAINST_THE_BASELINE and not has_a_rival:
                problem = "{} needs a bot to compare with; name it with {baseline}"
                raise SettingError(Message(problem, Option("require", check)))
            if not set(names) - {judging.baseline}:
                problem = "{} is for the bots other than the baseline; add one with {bot}"
                raise SettingError(Message(problem, Option("require", check)))
