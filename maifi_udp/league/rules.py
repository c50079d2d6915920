"""The league's rules of fairness. They have no clock, and are handed `now` in seconds."""

from collections import OrderedDict
from collections.abc import Collection, Iterable, Mapping, Sequence
from typing import NamedTuple

from maifi_udp.league.model import PublicScore, State, Team, Version

DAY = 86_400
#: Of a team's last accepted uploads and of its last others, so many keep their files.
#: So do the versions in use, and the best.
VERSIONS_KEPT = 5
GRACE_SECONDS = 120.0
SLOWEST_BYTES_PER_SECOND = 8000

_WRONG_TOKENS_IN_A_BURST = 10
_SECONDS_PER_WRONG_TOKEN = 6.0
_MOST_ADDRESSES = 10_000
_INSTANT = 0.001


class Quota(NamedTuple):
    left: int
    #: When a spent one allows an upload again.
    renews_at: float | None


def quota(versions: Iterable[Version], per_day: int, now: float) -> Quota:
    """A day is the last 24 hours, so that no time zone is favoured and midnight doubles nothing."""
    charged = (v.uploaded_at for v in versions if not (v.is_free or v.state is State.FAILED))
    recent = sorted(at for at in charged if at > now - DAY)
    left = max(0, per_day - len(recent))
    return Quota(left, None if left else recent[-per_day] + DAY)


def may_be_free(versions: Iterable[Version], per_day: int, now: float) -> bool:
    """An outage gives a team as many uploads again at most, since each takes room on the disk."""
    return sum(each.is_free and each.uploaded_at > now - DAY for each in versions) < per_day


def seconds_for_an_upload(size: int) -> float:
    """How long so many of its bytes may take. A slow line is fine, but a trickle is not."""
    return GRACE_SECONDS + size / SLOWEST_BYTES_PER_SECOND


def best_of(scores: Mapping[int, PublicScore]) -> int | None:
    """The number of the version with the best score. Of equals it is the latest."""
    return min(scores, key=lambda number: (scores[number].sort_key, -number), default=None)


def in_turn(versions: Iterable[Version], served_at: Mapping[str, float]) -> list[Version]:
    """The team that was served longest ago comes first."""
    return sorted(versions, key=lambda each: (served_at.get(each.team, float("-inf")), each.id))


def next_to_try(waiting: Iterable[Version]) -> list[Version]:
    """Each team's latest, the oldest of those first. Its others wait in case that one fails."""
    latest = {each.team: each for each in sorted(waiting, key=order_of_choice)}
    return sorted(latest.values(), key=order_of_choice)


def order_of_choice(version: Version) -> tuple[float, int]:
    return version.chosen_at, version.id


def time_of_a_choice(versions: Iterable[Version], now: float) -> float:
    """A time after all the team's other choices, even if the machine's clock has been set back."""
    return max([now, *(each.chosen_at + _INSTANT for each in versions)])


def to_prune(
    team: Team, versions: Sequence[Version], busy: Collection[int], best: int | None = None
) -> list[Version]:
    """The versions of a team whose files may go. They come oldest first, and `busy` holds ids."""
    with_files = [each for each in versions if each.upload]
    accepted = [each for each in with_files if each.state is State.ACCEPTED]
    others = [each for each in with_files if each.state not in (State.ACCEPTED, State.WAITING)]
    return [
        each
        for each in (*accepted[:-VERSIONS_KEPT], *others[:-VERSIONS_KEPT])
        if each.number not in (team.active, team.shown, best) and each.id not in busy
    ]


class WrongTokens:
    """A bucket for each address. Right tokens pass regardless, since a class may share one."""

    def __init__(self) -> None:
        self._empty_at: OrderedDict[str, float] = OrderedDict()

    def wait_after_one(self, address: str, now: float) -> float:
        """0, unless it has sent too many."""
        empty_at = max(self._empty_at.pop(address, now), now)
        wait = max(0.0, empty_at - now - (_WRONG_TOKENS_IN_A_BURST - 1) * _SECONDS_PER_WRONG_TOKEN)
        self._empty_at[address] = empty_at if wait else empty_at + _SECONDS_PER_WRONG_TOKEN
        if len(self._empty_at) > _MOST_ADDRESSES:
            self._empty_at.popitem(last=False)
        return wait
