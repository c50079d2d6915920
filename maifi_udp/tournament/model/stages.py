"""A contest's stages. Each has its own boards, score and stop rule."""

from collections.abc import Iterator, Sequence
from itertools import chain
from typing import Self

from msgspec import Struct
from msgspec.structs import replace

from maifi_udp.tournament.model.judging import StopRule
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.variants import Variant

#: The name of the one stage of a contest that asks for none. No user can give it.
DEFAULT_STAGE = ""


class Marking(Struct, frozen=True):
    """How a stage turns a mean score into marks."""

    marks: float
    full_marks_at: float = 1

    def marks_for(self, score: float) -> float:
        return self.marks * min(1, score / self.full_marks_at)


class PlannedStage(Struct, frozen=True, kw_only=True):
    id: int = 0
    name: str = DEFAULT_STAGE
    settings: StageSettings
    #: For a game that scores 1.
    points: float = 1
    marking: Marking | None = None
    #: The first and last of each block of its game numbers. An extension may add a block, since a
    #: number belongs to one game of a file for good.
    ends: tuple[tuple[int, int], ...] = ()
    variant: Variant | None = None
    #: None if every game is played.
    stop_rule: StopRule | None = None

    @property
    def blocks(self) -> list[range]:
        return [range(first, last + 1) for first, last in self.ends]

    @property
    def games(self) -> int:
        return sum(map(len, self.blocks))

    @property
    def last(self) -> int:
        """The number of its last game."""
        return self.ends[-1][1]

    def numbers(self) -> Iterator[int]:
        return chain.from_iterable(self.blocks)

    def block_of(self, game: int) -> range | None:
        return next((range(a, b + 1) for a, b in self.ends if a <= game <= b), None)

    def games_up_to(self, game: int) -> int:
        """How many of its games have this number or a lower one."""
        return sum(min(last, game) - first + 1 for first, last in self.ends if first <= game)

    def number_of(self, nth: int) -> int:
        """The number of the stage's nth game, or 0 for none."""
        return self.part(0, nth).last if nth else 0

    def part(self, start: int, stop: int) -> Self:
        """With only a slice of its games, which count from 0."""
        ends = []
        for block in self.blocks:
            if some := block[max(0, start) : max(0, stop)]:
                ends.append((some[0], some[-1]))
            start, stop = start - len(block), stop - len(block)
        return replace(self, ends=tuple(ends))

    def shards(self, games: range) -> Iterator[tuple[int, range]]:
        """Cut these games of one block where launches start.

        Each piece comes with its shard's first game.
        """
        size = self.settings.shard_games
        block = self.block_of(games.start) or games
        for first in range(games.start - (games.start - block.start) % size, games.stop, size):
            yield first, range(max(first, games.start), min(first + size, games.stop))

    def resized(self, games: int, highest_in_use: int) -> Self:
        """With this many games in all, any new ones numbered after those in use."""
        if not (more := games - self.games):
            return self
        ends = list(self.ends)
        first = highest_in_use + 1
        if ends and ends[-1][1] == highest_in_use:
            first, _ = ends.pop()
        return replace(self, ends=(*ends, (first, highest_in_use + more)))

    @property
    def most_points(self) -> float:
        return round(self.points * self.games, 6)


def only_stage(settings: StageSettings, games: int) -> PlannedStage:
    return PlannedStage(settings=settings, ends=((1, games),))


def stage_of(stages: Sequence[PlannedStage], game: int) -> PlannedStage:
    *others, last = stages
    return next((stage for stage in others if stage.block_of(game)), last) if others else last
