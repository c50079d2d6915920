"""How a board looks to a policy, and the way back from that to a `GameInfo`."""

from dataclasses import dataclass
from typing import Any, Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from maifi_udp.core import twin
from maifi_udp.game import showing
from maifi_udp.protocol.messages import GameInfo

#: An int8 array, or with `mine_count` a dict that holds one.
Observation: TypeAlias = Any
Kind: TypeAlias = Literal["grid", "one_hot"]

_one_hot_of = twin(showing.one_hot_of)
_AS_LAYOUT = np.array(list("012345678N "))  # The last two are at -2 and -1.


@dataclass(frozen=True)
class Encoding:
    observation: Kind = "grid"
    mine_count: bool = False

    def __post_init__(self) -> None:
        if self.observation not in ("grid", "one_hot"):
            raise ValueError(f'observation cannot be {self.observation!r}; use "grid" or "one_hot"')

    def space(self, height: int, width: int) -> spaces.Space[Any]:
        board = spaces.Box(showing.NOT_PLAYABLE, 8, (height, width), np.int8)
        if self.observation == "one_hot":
            board = spaces.Box(0, 1, (showing.PLANES, height, width), np.int8)
        mines = spaces.Box(0, height * width, (1,), np.int32)
        return spaces.Dict(board=board, mines=mines) if self.mine_count else board

    def encode(self, values: bytearray, shape: tuple[int, ...], mines: Any) -> Observation:
        """From the cells of one board or many. `mines` has each one's number, if that is wanted."""
        if self.observation == "one_hot":
            boards = np.empty((*shape[:-2], showing.PLANES, *shape[-2:]), np.int8)
            _one_hot_of(values, shape[-2] * shape[-1], boards)
        else:
            boards = np.ndarray(shape, np.int8, values)
        if self.mine_count:
            return {"board": boards, "mines": np.array(mines, np.int32).reshape(*shape[:-2], 1)}
        return boards


def one_of(batch: Observation, place: int) -> Observation:
    return {key: batch[key][place] for key in batch} if isinstance(batch, dict) else batch[place]


def observation_of(
    info: GameInfo, observation: Kind = "grid", mine_count: bool = False
) -> Observation:
    """The board as an environment with these arguments would show it."""
    values = bytearray("".join(info.layout), "ascii").translate(showing.AS_OBSERVATION)
    return Encoding(observation, mine_count).encode(values, (info.height, info.width), info.mines)


def info_of(observation: Observation, mines: int | None = None) -> GameInfo:
    """One board of any encoding, as a game in progress. It needs `mines`, unless it has them."""
    if isinstance(observation, dict):
        observation, mines = observation["board"], int(observation["mines"][0])
    if mines is None:
        raise ValueError("this observation does not hold the number of mines; give mines")
    grid: NDArray[Any] = np.asarray(observation)
    if (
        grid.ndim == 3
        and len(grid) == showing.PLANES
        and grid.min() >= 0
        and grid.sum(0).max() <= 1
    ):
        values = np.array([*range(9), showing.CLOSED])[grid.argmax(axis=0)]
        grid = np.where(grid.any(axis=0), values, showing.NOT_PLAYABLE)
    if grid.ndim != 2 or not showing.NOT_PLAYABLE <= grid.min() <= grid.max() <= 8:
        raise ValueError("this is not the observation of one board; give one, and not a batch")
    layout = list(map("".join, _AS_LAYOUT[grid.astype(int)]))
    return GameInfo("inprogress", len(layout), len(layout[0]), int(mines), layout)
