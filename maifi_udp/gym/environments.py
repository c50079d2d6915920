"""One board, and many at once. Both step `Episodes`, so they agree step for step."""

import operator
from collections.abc import Sequence
from typing import Any

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from maifi_udp.game.episodes import Episodes, step_all
from maifi_udp.gym.drawing import RENDER_MODES, checked_mode, render
from maifi_udp.gym.task import Observation, Task

_METADATA = {"render_modes": RENDER_MODES, "render_fps": 4}


class MinesweeperEnv(Env[Observation, Any]):
    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **task: Any) -> None:
        """Takes the arguments of `Task`."""
        self._task = Task(**task)
        self._episodes: Episodes | None = None
        self.observation_space = self._task.observation_space
        self.action_space = self._task.action_space
        self.render_mode = checked_mode(render_mode)

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        super().reset(seed=seed)
        if seed is None and self._episodes is not None:
            self._episodes.deal()
        else:
            self._episodes = self._task.episodes(seed)
        return self._observe()

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= (cell := operator.index(action)) < self._task.cells:
            raise self._task.bad_action(action)
        episodes = self._started()
        reward = episodes.step(cell)
        observation, info = self._observe()
        return observation, reward, episodes.terminated, episodes.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each closed cell, by action."""
        mask: NDArray[np.bool_] = self._observe()[1]["action_mask"].view(np.bool_)
        return mask

    def render(self) -> Any:
        return render(self._started().board, self.render_mode)

    def _started(self) -> Episodes:
        if self._episodes is None:
            raise ResetNeeded("call reset first")
        return self._episodes

    def _observe(self) -> tuple[Observation, dict[str, Any]]:
        observations, masks = self._task.observe([self._started().board.visible])
        return observations[0], {"action_mask": masks[0]}


class MinesweeperVectorEnv(VectorEnv[Observation, Any, Any]):
    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        **task: Any,
    ) -> None:
        """Takes the arguments of `Task`. `max_episode_steps` can only shorten its limit."""
        if num_envs < 1:
            raise ValueError("num_envs must be at least 1")
        self._task = Task(**task)
        self._task.max_steps = min(self._task.max_steps, max_episode_steps or self._task.max_steps)
        self._everyone: list[Episodes] = []
        self.num_envs = num_envs
        self.single_observation_space = self._task.observation_space
        self.single_action_space = self._task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self.render_mode = checked_mode(render_mode)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """One seed stands for itself and those after it, as in Gymnasium's own vectors."""
        count, chosen = self.num_envs, (options or {}).get("reset_mask")
        seeds: Sequence[int | None] = [None] * count
        if isinstance(seed, Sequence):
            seeds = seed
        elif seed is not None:
            super().reset(seed=int(seed))
            seeds = range(seed, seed + count)
        if len(seeds) != count:
            raise ValueError(f"give one seed, or {count} of them")
        if not self._everyone:
            self._everyone = list(map(self._task.episodes, seeds))
        else:
            for place in range(count) if chosen is None else np.flatnonzero(chosen).tolist():
                if seeds[place] is None:
                    self._everyone[place].deal()
                else:
                    self._everyone[place] = self._task.episodes(seeds[place])
        return self._observe(self._runs())

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        cells = np.asarray(actions)
        if cells.shape != (self.num_envs,) or cells.dtype.kind not in "iu":
            raise ValueError(f"give {self.num_envs} actions, each a whole number")
        for extreme in (cells.min(), cells.max()):
            if not 0 <= extreme < self._task.cells:
                raise self._task.bad_action(extreme)
        runs, rewards, *endings = step_all(self._started(), cells.tolist())
        terminated, truncated = (np.frombuffer(each, np.bool_) for each in endings)
        observations, info = self._observe(runs)
        return observations, np.array(rewards), terminated, truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """For each board, True for each closed cell, by action."""
        masks: NDArray[np.bool_] = self._observe(self._runs())[1]["action_mask"].view(np.bool_)
        return masks

    def render(self) -> Any:
        return tuple(render(each.board, self.render_mode) for each in self._started())

    def _started(self) -> list[Episodes]:
        if not self._everyone:
            raise ResetNeeded("call reset first")
        return self._everyone

    def _runs(self) -> list[bytearray]:
        return [each.board.visible for each in self._started()]

    def _observe(self, runs: list[bytearray]) -> tuple[Observation, dict[str, Any]]:
        observations, masks = self._task.observe(runs)
        return observations, {
            "action_mask": masks,
            "_action_mask": np.ones(self.num_envs, np.bool_),
        }
