"""Teams, their versions and their scores, as plain values."""

from collections.abc import Collection
from enum import StrEnum
from typing import Any

from msgspec import Struct

from maifi_udp.tournament.errors import TournamentError


class LeagueError(TournamentError):
    """The league cannot do what was asked. The message names the cause and the cure."""


class State(StrEnum):
    """What became of an upload. These are part of the league's format."""

    WAITING = "waiting"
    ACCEPTED = "accepted"
    REJECTED = "rejected"
    #: A newer upload was accepted while it waited.
    REPLACED = "replaced"
    #: It has the content of an accepted version, which became the active one in its place.
    DUPLICATE = "duplicate"
    #: The fault was ours, so it costs no quota.
    FAILED = "failed"


class Team(Struct, frozen=True):
    id: int
    name: str
    is_reference_bot: bool
    #: The numbers of its active version, and of the one whose score is in the table. That is
    #: the same, except while the active one has yet to be scored.
    active: int | None
    shown: int | None


class Version(Struct, frozen=True):
    id: int
    team: str
    #: It counts the team's uploads, from 1.
    number: int
    #: When its upload began.
    uploaded_at: float
    state: State
    #: Its path from the folder of versions. None once it has been pruned.
    upload: str | None
    hash: str | None
    cause: str | None
    #: Whether it has a score under today's rules.
    is_scored: bool
    is_reference_bot: bool
    #: When its team last asked for it: by uploading it, perhaps again, or by making it active.
    chosen_at: float
    #: As its team called it, if that is known.
    file_name: str | None = None
    #: It came while the cluster had no worker, and so costs no quota.
    is_free: bool = False


class PublicScore(Struct, frozen=True, rename={"sort_key": "merit"}):
    """A version's score, as the registry stores it and as anyone may see it."""

    #: What it is ranked by. The lowest is the best.
    sort_key: list[Any]
    #: Its row of the results' JSON, less its rank.
    summary: dict[str, Any]
    #: In words, by column.
    figures: dict[str, str]


class Final(Struct, frozen=True):
    scores: dict[str, PublicScore]
    digest: str
    #: The public standings as they were published. Release 1.5 did not keep them.
    standings: dict[str, Any] | None = None


class Verdict(Struct, frozen=True):
    """What the final's games say of its teams. Reference bots have no part in it."""

    #: The leading teams in order, each with the teams that the games could not tell from it.
    level: list[tuple[str, list[str]]]
    no_entry: list[str]

    def winners(self, disqualified: Collection[str]) -> list[str]:
        leading = (level for name, level in self.level if name not in disqualified)
        return [name for name in next(leading, []) if name not in disqualified]
