"""What one environment and a vector of them share: their arguments, boards and observations."""

import operator
import warnings
from collections.abc import Mapping, Sequence
from math import inf
from typing import Any, Literal

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from maifi_udp.core import twin
from maifi_udp.game import showing
from maifi_udp.game.board import Board
from maifi_udp.game.episodes import Episodes, Terms
from maifi_udp.game.rules import DEFAULT_RULES, Rules, resolve
from maifi_udp.gym.encoding import Encoding, Kind, Observation
from maifi_udp.luck.odds_board import OddsBoard
from maifi_udp.luck.sparing import position_of
from maifi_udp.sdk.player import rows_of
from maifi_udp.solver import TooComplex, mine_probabilities
from maifi_udp.text.seeds import checked_seed

_BOARD_KEYS = ("preset", "width", "height", "mines", "first_click", "shape", "minefield")

_observations_of = twin(showing.observations_of)


class Task:
    def __init__(
        self,
        *,
        seed: str | int | None = None,
        reward: Literal["win", "progress", "odds"] = "win",
        mine_penalty: float = 0.0,
        max_steps: int | None = None,
        observation: Kind = "grid",
        mine_count: bool = False,
        odds: bool = False,
        **board: Any,
    ) -> None:
        """`board` is as for `new_game`. Raises `ValueError` for one that cannot exist."""
        if unknown := board.keys() - _BOARD_KEYS:
            raise TypeError(f"the environment has no argument {min(unknown)!r}")
        if reward not in ("win", "progress", "odds"):
            raise ValueError(f'reward cannot be {reward!r}; use "win", "progress" or "odds"')
        if max_steps is not None and max_steps < 1:
            raise ValueError("max_steps must be at least 1")
        if not 0 <= mine_penalty < inf:
            raise ValueError("mine_penalty is taken off the reward, so it must be 0 or more")
        self._rewards_odds = reward == "odds"
        self.rules = self._resolved(DEFAULT_RULES, board, seeded=seed is not None)
        self._size = height, width = self.rules.outline.height, self.rules.outline.width
        self.cells = width * height
        self.seed = None if seed is None else checked_seed(seed)
        odds_board = OddsBoard if self._rewards_odds else None
        self.terms = Terms(
            max_steps or self.cells, reward == "progress", float(mine_penalty), odds_board
        )
        self._encoding, self._tells_odds = Encoding(observation, mine_count), odds
        self.observation_space = self._encoding.space(height, width)
        self.action_space: spaces.Space[np.int64] = spaces.Discrete(self.cells)

    def rules_in(self, options: Mapping[str, Any] | None, *others: str) -> Rules | None:
        """Those that the options of a `reset` ask for, if any. `others` are known keys too."""
        for key in (options or {}).keys() - {*_BOARD_KEYS, *others}:
            known = ", ".join([*_BOARD_KEYS, *others])
            warnings.warn(f"reset ignores the option {key!r}; it takes {known}", stacklevel=3)
        if not (board := {key: options[key] for key in _BOARD_KEYS if options and key in options}):
            return None
        rules = self._resolved(self.rules, board)
        if (rules.outline.height, rules.outline.width) != self._size:
            size = "{1}x{0}".format(*self._size)
            raise ValueError(f"every board here is {size}; pad a smaller one with N, as a shape")
        return rules

    def started(
        self,
        before: Episodes | None,
        seed: int | str | None,
        rules: Rules | None,
        *,
        starts_over: bool,
    ) -> Episodes:
        """With no seed it goes on with its series. It keeps its rules, unless it `starts_over`."""
        rules = rules or (self.rules if before is None or starts_over else before.rules)
        if before is None or seed is not None:
            return Episodes(rules, str(seed), self.terms)
        before.rules = rules
        before.deal()
        return before

    def observe(
        self, everyone: Sequence[Episodes], runs: list[bytearray] | None = None
    ) -> tuple[Observation, dict[str, NDArray[Any]]]:
        """A batch of their observations, and of each part of their infos."""
        height, width = self._size
        values, masks = _observations_of(runs or [e.board.visible for e in everyone], width, height)
        mines = self._encoding.mine_count and [each.board.rules.mines for each in everyone]
        # A space's `sample` takes a mask as int8.
        infos: dict[str, NDArray[Any]] = {
            "action_mask": np.ndarray((len(everyone), self.cells), np.int8, masks)
        }
        if self._tells_odds:
            infos["mine_probabilities"] = np.stack([_chances(each.board) for each in everyone])
        return self._encoding.encode(values, (len(everyone), height, width), mines), infos

    def observe_one(self, board: Board) -> tuple[Observation, dict[str, Any]]:
        """It is quicker than a batch of one."""
        height, width = self._size
        values, mask = _observations_of([board.visible], width, height)
        info: dict[str, Any] = {"action_mask": np.ndarray(self.cells, np.int8, mask)}
        if self._tells_odds:
            info["mine_probabilities"] = _chances(board)
        return self._encoding.encode(values, self._size, board.rules.mines), info

    def action_masks(self, everyone: Sequence[Episodes]) -> NDArray[np.bool_]:
        masks = _observations_of([each.board.visible for each in everyone], *self._size[::-1])[1]
        return np.ndarray((len(everyone), self.cells), np.bool_, masks)

    def checked_actions(self, actions: Any, count: int) -> list[int]:
        cells = np.asarray(actions)
        if cells.shape != (count,) or cells.dtype.kind not in "iu":
            raise ValueError(f"give {count} actions, each a whole number")
        for extreme in (cells.min(), cells.max()):
            if not 0 <= extreme < self.cells:
                raise self.bad_action(extreme)
        return cells.tolist()  # type: ignore[no-any-return]

    def bad_action(self, action: object) -> ValueError:
        return ValueError(f"an action is y * width + x, from 0 to {self.cells - 1}, not {action}")

    def _resolved(self, base: Rules, board: Mapping[str, Any], *, seeded: bool = False) -> Rules:
        given = {key: value for key, value in board.items() if value is not None}
        given |= {
            key: operator.index(given[key]) for key in given.keys() & {"width", "height", "mines"}
        }
        given |= {key: rows_of(given[key]) for key in given.keys() & {"shape", "minefield"}}
        rules = resolve(base, **given, seeded=seeded)
        if self._rewards_odds and rules.fixed_mines is not None:
            raise ValueError(
                'a minefield has no odds, since it was not dealt at random; use reward="win"'
            )
        return rules


def _chances(board: Board) -> NDArray[np.float32]:
    outline = board.outline
    grid = np.zeros((outline.height, outline.width), np.float32)
    if not board.finished:
        info = position_of(board)
        try:
            chances = mine_probabilities(info)
        except TooComplex:
            grid[:] = np.nan
        else:  # They come row by row.
            is_closed = np.frombuffer("".join(info.layout).encode(), np.uint8) == ord(" ")
            grid.reshape(-1)[is_closed] = list(chances.values())
    return grid
