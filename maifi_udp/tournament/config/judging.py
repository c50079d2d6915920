"""The settings that say how games are judged, which a reader of results can give too."""

from dataclasses import dataclass, field
from typing import Annotated

from msgspec import Meta

from maifi_udp.settings import Choice, Flag
from maifi_udp.tournament.model.judging import Check, Judging, Margin

_VERDICT = "Verdict"

Baseline = Annotated[str | None, Flag("Compare each bot with this one alone.", _VERDICT, "NAME")]
OwnMargin = Annotated[
    Margin | None,
    Flag(
        "A lead that is too small to matter, in wins per 100 games.",
        _VERDICT,
        "POINTS",
        unless_given=Judging.margin,
    ),
]
Checks = Annotated[
    list[Choice[Check]],
    Meta(description="a list of checks, from " + ", ".join(Check)),
    Flag(
        f"Exit 3 unless this holds for each bot but the baseline: {', '.join(Check)}. Repeatable.",
        _VERDICT,
        "CHECK",
    ),
]


@dataclass(frozen=True, kw_only=True)
class JudgingConfig:
    baseline: Baseline = None
    margin: OwnMargin = None
    require: Checks = field(default_factory=list)
