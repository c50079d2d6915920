"""How bots are compared, and what a run is required to show."""

from collections.abc import Collection
from dataclasses import dataclass, field
from enum import StrEnum
from itertools import combinations
from typing import Annotated

from msgspec import Meta

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.settings import Choice, Flag
from maifi_udp.tournament.errors import SettingError

#: What `--games` is under a stop rule, unless it is given.
DEFAULT_CAP = 1_000_000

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

    def comparisons(self, names: Collection[str]) -> list[tuple[str, str]]:
        """A baseline comes second in each."""
        if self.baseline is None:
            return list(combinations(names, 2))
        if self.baseline not in names:
            cure = suggest(self.baseline, names)
            raise SettingError(
                f"--baseline {self.baseline!r} names no bot; {cure}", setting="baseline"
            )
        return [(name, self.baseline) for name in names if name != self.baseline]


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
                raise SettingError(
                    f"--require {check} needs a bot to compare with; name it with --baseline"
                )
            if not set(names) - {judging.baseline}:
                raise SettingError(
                    f"--require {check} is for the bots other than the baseline; add one with --bot"
                )
