"""One board, and many at once. Both step `Episodes`, so they agree step for step."""

import operator
from collections.abc import Sequence
from copy import deepcopy
from typing import Any, Self

import numpy as np
from gymnasium import Env
from gymnasium.error import ResetNeeded
from gymnasium.utils.seeding import np_random
from gymnasium.vector import AutoresetMode, VectorEnv
from gymnasium.vector.utils import batch_space
from numpy.typing import NDArray

from maifi_udp.game.episodes import Episodes, step_all
from maifi_udp.gym.drawing import RENDER_MODES, checked_mode, render
from maifi_udp.gym.encoding import Observation, one_of
from maifi_udp.gym.task import Task
from maifi_udp.luck.resampling import resample, seed_for_a_copy

_METADATA = {"render_modes": RENDER_MODES, "render_fps": 4}
_NO_LIMIT = _GENERATOR_WAS_SET = -1  # As Gymnasium spells each.


class _Boards:
    """What the two kinds have in common."""

    np_random: Any
    np_random_seed: Any
    _np_random: Any
    _np_random_seed: Any

    def _set_up(self, render_mode: str | None, task: dict[str, Any]) -> None:
        self._task = Task(**task)
        self._everyone: list[Episodes] = []
        self.render_mode = checked_mode(render_mode)
        if (seed := self._task.seed) and seed.isdecimal() and str(int(seed)) == seed:
            self._np_random, self._np_random_seed = np_random(int(seed))

    def __copy__(self) -> Self:
        return deepcopy(self)

    def resampled(self, seed: str | int | None = None) -> Self:
        """A copy whose hidden mines, and later boards, are drawn afresh.

        Each layout that fits what a board shows is equally likely. It raises
        `maifi_udp.bots.TooComplex` if those cannot be counted.
        """
        copy, text = deepcopy(self), seed_for_a_copy(seed)
        for place, episodes in enumerate(copy._started()):
            episodes.seed = f"{text} {place}"
            resample(episodes.board, episodes.seed)
        return copy

    def _started(self) -> list[Episodes]:
        if not self._everyone:
            raise ResetNeeded("call reset first")
        return self._everyone

    def _unasked_seed(self) -> int | str | None:
        """For a `reset` that is given none. None is to go on with the series in hand."""
        if self.np_random_seed == _GENERATOR_WAS_SET:
            return int(self.np_random.integers(1 << 62))
        if self._everyone:
            return None
        return self.np_random_seed if self._task.seed is None else self._task.seed


class MinesweeperEnv(_Boards, Env[Observation, Any]):
    """One board. An action is `y * width + x`, and opens that cell.

    Choosing a cell that is open or not playable changes nothing, but counts as a step. An action
    outside the board raises `ValueError`, and so does a board that cannot exist.

    **Arguments.**

    - `preset`, `width`, `height`, `mines`, `first_click`, `shape` and `minefield` are as for
      `new_game`. The board is beginner unless they say otherwise.
    - `seed` is used if the first `reset` has none.
    - `observation="grid"` is an int8 array of height × width. A cell is 0 to 8 if it is open, −1
      if it is closed, and −2 if it is not playable. A lost board shows no mine.
    - `observation="one_hot"` is an int8 array of 10 × height × width. Planes 0 to 8 mark the open
      cells with those numbers, and the last marks the closed ones.
    - `mine_count=True` makes the observation a dict of `board` and `mines`.
    - `reward="win"`, the default, gives 1 for a win. `"progress"` gives each step the share of the
      safe cells that it opened. `"odds"` gives the game's score under `--score odds` at its end,
      which has the same mean as a win but varies less. A `minefield` has no odds.
    - `mine_penalty` is taken off the reward for opening a mine. Under `"odds"` it is weighed by
      the chance of one.
    - `odds=True` adds `mine_probabilities` to the info: a grid of each closed cell's chance of a
      mine, all 0 once the game is over. Counting them takes far longer than the step.
    - `max_steps` truncates a game, by default after width × height steps.
    - `render_mode` is `"ansi"` or `"rgb_array"`.

    **The info** has `action_mask`, with 1 for each closed cell, which a space's `sample` takes. At
    a game's end it has `is_success`, which under `"odds"` is true only if no guess was spared.

    **Seeds.** After `reset(seed=S)` the board is that of `new_game(seed=S)`. The games after it
    are `S/1`, `S/2` and so on, which are those of `tournament --seed S`, so test on another
    seed than you trained on. With no seed at all, S is `np_random_seed`, and if you set
    `np_random`, each `reset` with no seed draws S from it.

    **Another board.** `reset(options={"mines": 20})` takes the board's arguments, and warns of any
    other key. The new board must have the same size, so pad a smaller one with `N` as a `shape`.
    It lasts until a `reset` gives another board or a seed.

    **Copies** by `copy` or `pickle` are independent, with the same mines and games to come.
    Gymnasium's wrappers need `deepcopy`.
    """

    metadata = _METADATA

    def __init__(self, render_mode: str | None = None, **task: Any) -> None:
        self._set_up(render_mode, task)
        self.observation_space = self._task.observation_space
        self.action_space = self._task.action_space

    def reset(
        self, *, seed: int | None = None, options: dict[str, Any] | None = None
    ) -> tuple[Observation, dict[str, Any]]:
        rules = self._task.rules_in(options)
        super().reset(seed=seed)
        before = self._everyone[0] if self._everyone else None
        text = self._unasked_seed() if seed is None else seed
        self._everyone = [self._task.started(before, text, rules, starts_over=seed is not None)]
        return self._task.observe_one(self._everyone[0].board)

    def step(self, action: Any) -> tuple[Observation, float, bool, bool, dict[str, Any]]:
        if not 0 <= (cell := operator.index(action)) < self._task.cells:
            raise self._task.bad_action(action)
        (episodes,) = self._started()
        reward = episodes.step(cell)
        observation, info = self._task.observe_one(episodes.board)
        if episodes.terminated or episodes.truncated:
            info["is_success"] = episodes.is_won
        return observation, reward, episodes.terminated, episodes.truncated, info

    def action_masks(self) -> NDArray[np.bool_]:
        """True for each closed cell, by action."""
        return self._task.action_masks(self._started()).reshape(-1)

    def render(self) -> Any:
        return render(self._started()[0].board, self.render_mode)


class MinesweeperVectorEnv(_Boards, VectorEnv[Observation, Any, Any]):
    """Many boards, stepped in one compiled call. It has all that `MinesweeperEnv` has.

    `max_episode_steps` can only shorten `max_steps`, and −1 adds no limit. `autoreset_mode` is any
    of Gymnasium's three. By default, the step after an ending ignores its action and deals a new
    game. In the options of `reset`, `reset_mask` chooses the boards.
    """

    metadata = _METADATA | {"autoreset_mode": AutoresetMode.NEXT_STEP}

    def __init__(
        self,
        num_envs: int = 1,
        max_episode_steps: int | None = None,
        render_mode: str | None = None,
        autoreset_mode: AutoresetMode | str = AutoresetMode.NEXT_STEP,
        **task: Any,
    ) -> None:
        if num_envs < 1:
            raise ValueError("num_envs must be at least 1")
        if autoreset_mode not in [*AutoresetMode, *(modes := [m.value for m in AutoresetMode])]:
            raise ValueError(f"autoreset_mode cannot be {autoreset_mode!r}; use {', '.join(modes)}")
        self._set_up(render_mode, task)
        if max_episode_steps is not None and max_episode_steps != _NO_LIMIT:
            if max_episode_steps < 1:
                raise ValueError("max_episode_steps must be at least 1, or -1 for no limit")
            terms = self._task.terms
            self._task.terms = terms._replace(most_steps=min(terms.most_steps, max_episode_steps))
        self.num_envs, self.autoreset_mode = num_envs, AutoresetMode(autoreset_mode)
        self.metadata = _METADATA | {"autoreset_mode": self.autoreset_mode}
        self.single_observation_space = self._task.observation_space
        self.single_action_space = self._task.action_space
        self.observation_space = batch_space(self.single_observation_space, num_envs)
        self.action_space = batch_space(self.single_action_space, num_envs)
        self._needs_a_reset = np.zeros(num_envs, np.bool_)

    def reset(
        self,
        *,
        seed: int | Sequence[int | None] | None = None,
        options: dict[str, Any] | None = None,
    ) -> tuple[Observation, dict[str, Any]]:
        """One seed stands for itself and those after it, as in Gymnasium's own vectors."""
        count, rules = self.num_envs, self._task.rules_in(options, "reset_mask")
        chosen = (options or {}).get("reset_mask") if self._everyone else None
        chosen = np.ones(count, np.bool_) if chosen is None else np.array(chosen, np.bool_)
        if chosen.shape != (count,):
            raise ValueError(f"reset_mask must hold {count} booleans")
        if seed is not None and not isinstance(seed, Sequence):
            super().reset(seed=(seed := int(seed)))
            seed = range(seed, seed + count)
        if len(seeds := [None] * count if seed is None else seed) != count:
            raise ValueError(f"give one seed, or {count} of them")
        unasked = self._unasked_seed() if None in seeds else None
        everyone: list[Any] = self._everyone or [None] * count
        for place in np.flatnonzero(chosen).tolist():
            given, usual = seeds[place], unasked + place if isinstance(unasked, int) else unasked
            everyone[place] = self._task.started(
                everyone[place],
                usual if given is None else given,
                rules,
                starts_over=given is not None,
            )
        self._everyone, self._needs_a_reset = everyone, self._needs_a_reset & ~chosen
        observations, infos = self._task.observe(everyone)
        return observations, _marked(infos, chosen)

    def step(self, actions: Any) -> tuple[Observation, Any, Any, Any, dict[str, Any]]:
        everyone, cells = self._started(), self._task.checked_actions(actions, self.num_envs)
        if self.autoreset_mode is AutoresetMode.DISABLED and self._needs_a_reset.any():
            raise ResetNeeded('a game has ended; reset it, with options={"reset_mask": ...}')
        runs, rewards, endings = step_all(everyone, cells)
        terminated, truncated, won = np.frombuffer(endings, np.bool_).reshape(3, -1)
        ended = self._needs_a_reset = terminated | truncated
        last: dict[str, Any] = _marked({"is_success": won}, ended) if ended.any() else {}
        if last and self.autoreset_mode is AutoresetMode.SAME_STEP:
            last, runs = self._deal_at_once(ended, last), []
        observations, infos = self._task.observe(everyone, runs)
        infos = _marked(infos, np.ones(self.num_envs, np.bool_)) | last
        return observations, np.frombuffer(rewards), terminated, truncated, infos

    def action_masks(self) -> NDArray[np.bool_]:
        """For each board, True for each closed cell, by action."""
        return self._task.action_masks(self._started())

    def render(self) -> Any:
        return tuple(render(each.board, self.render_mode) for each in self._started())

    def _deal_at_once(self, ended: NDArray[np.bool_], last: dict[str, Any]) -> dict[str, Any]:
        """The games that have ended leave their last observations and infos in the step's."""
        places = np.flatnonzero(ended).tolist()
        observations, infos = self._task.observe([self._everyone[place] for place in places])
        final = np.full(self.num_envs, None, object)
        for row, place in enumerate(places):
            final[place] = one_of(observations, row)
            self._everyone[place].deal()
        for key, rows in infos.items():
            infos[key] = np.zeros((self.num_envs, *rows.shape[1:]), rows.dtype)
            infos[key][ended] = rows
        return _marked({"final_obs": final, "final_info": _marked(infos, ended) | last}, ended)


def _marked(infos: dict[str, Any], boards: NDArray[np.bool_]) -> dict[str, Any]:
    """Beside each key, Gymnasium has one that says which boards it holds for."""
    return infos | {f"_{key}": boards.copy() for key in infos}
