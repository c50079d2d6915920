"""What one environment and a vector of them share: their arguments, spaces and observations."""

import operator
from collections.abc import Sequence
from typing import Literal, TypeAlias

import numpy as np
from gymnasium import spaces
from numpy.typing import NDArray

from maifi_udp.core import twin
from maifi_udp.game import showing
from maifi_udp.game.episodes import Episodes
from maifi_udp.game.rules import resolve
from maifi_udp.sdk.player import rows_of
from maifi_udp.seeds import checked_seed, random_seed

Observation: TypeAlias = NDArray[np.int8]

_observations_of = twin(showing.observations_of)


class Task:
    def __init__(
        self,
        *,
        preset: str | None = None,
        width: int | None = None,
        height: int | None = None,
        mines: int | None = None,
        first_click: str | None = None,
        seed: str | int | None = None,
        shape: Sequence[str] | None = None,
        minefield: Sequence[str] | None = None,
        reward: Literal["win", "progress"] = "win",
        max_steps: int | None = None,
    ) -> None:
        """Raises `ValueError` for a board that cannot exist."""
        if reward not in ("win", "progress"):
            raise ValueError(f'reward cannot be {reward!r}; use "win" or "progress"')
        if max_steps is not None and max_steps < 1:
            raise ValueError("max_steps must be at least 1")
        width, height, mines = (
            None if n is None else operator.index(n) for n in (width, height, mines)
        )
        self.rules = resolve(
            preset=preset,
            width=width,
            height=height,
            mines=mines,
            first_click=first_click,
            shape=rows_of(shape),
            minefield=rows_of(minefield),
            seeded=seed is not None,
        )
        self._outline = outline = self.rules.outline
        self.cells = outline.width * outline.height
        self.max_steps = max_steps or self.cells
        self.observation_space = spaces.Box(
            showing.NOT_PLAYABLE, 8, (outline.height, outline.width), np.int8
        )
        self.action_space: spaces.Space[np.int64] = spaces.Discrete(self.cells)
        self._seed = None if seed is None else checked_seed(seed)
        self._rewards_progress = reward == "progress"

    def episodes(self, seed: int | None) -> Episodes:
        """Without a seed, it takes the task's own, or else draws one."""
        text = self._seed if seed is None else str(seed)
        text = random_seed() if text is None else text
        return Episodes(self.rules, text, self.max_steps, self._rewards_progress)

    def observe(self, runs: list[bytearray]) -> tuple[Observation, NDArray[np.int8]]:
        """These boards' observations and action masks. A space's `sample` takes a mask as int8."""
        count, width, height = len(runs), self._outline.width, self._outline.height
        values, masks = _observations_of(runs, width, height)
        observations: Observation = np.ndarray((count, height, width), np.int8, values)
        return observations, np.ndarray((count, self.cells), np.int8, masks)

    def bad_action(self, action: object) -> ValueError:
        return ValueError(f"an action is y * width + x, from 0 to {self.cells - 1}, not {action}")
