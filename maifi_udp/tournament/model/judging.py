"""How bots are compared, and what a run is required to show."""

from collections.abc import Collection, Iterable, Iterator
from dataclasses import dataclass
from enum import StrEnum
from itertools import combinations
from math import comb
from typing import Annotated

from msgspec import Meta

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message, Option

#: What `games` is under a stop rule, unless it is given.
DEFAULT_CAP = 1_000_000

#: The chance of a false verdict that is allowed for, over all the comparisons of a table.
SIGNIFICANCE = 0.05
#: A difference that this change of time would explain gives no winner.
TOLERANCE = 0.05
#: Fewer launches say too little of how times vary, so they give no verdict on time.
FEWEST_LAUNCHES = 8
#: A timed run is cut into at least so many, since some may have no board that both bots win.
USUAL_LAUNCHES = 16

Margin = Annotated[float, Meta(ge=0, le=50, description="a number of points from 0 to 50")]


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
#: More games can settle these, so a stop rule waits for them.
AWAITED_CHECKS = (Check.NOT_WORSE, *CHECKS_OF_TIME, Check.ALL_WINS)


@dataclass(frozen=True, kw_only=True)
class Judging:
    """A results file keeps these, but a reader may look at its games with others."""

    baseline: str | None = None
    #: In points.
    margin: Margin = 1.0
    #: The checks that the stop rule waits for, as well as for its verdict.
    awaited: tuple[Check, ...] = ()
    #: The stop rule waits until the times have an interval, too.
    tells_times: bool = False

    @property
    def awaits_times(self) -> bool:
        return self.tells_times or any(check in CHECKS_OF_TIME for check in self.awaited)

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


class StopRule(StrEnum):
    """Ends a stage before its last game. Each is the name of the setting that asks for it."""

    UNTIL_DECIDED = "until_decided"
    UNTIL_BEST = "until_best"


class Verdict(StrEnum):
    A = "a"
    B = "b"
    WITHIN_MARGIN = "within_margin"
    UNDECIDED = "undecided"


def refuse_hopeless_checks(
    checks: Iterable[str], names: Collection[str], judging: Judging, stop_rule: StopRule | None
) -> None:
    """Raise `SettingError` for a check that no games could make hold."""
    has_a_rival = judging.baseline is not None or stop_rule is StopRule.UNTIL_BEST
    for check in checks:
        if check in CHECKS_AGAINST_THE_BASELINE and not has_a_rival:
            problem = "{} needs a bot to compare with; name it with {baseline}"
            raise SettingError(Message(problem, Option("require", check)))
        if not set(names) - {judging.baseline}:
            problem = "{} is for the bots other than the baseline; add one with {bot}"
            raise SettingError(Message(problem, Option("require", check)))
