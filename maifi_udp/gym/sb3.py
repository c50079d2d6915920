"""The vector environment as Stable-Baselines3 has one, with action masks for `MaskablePPO`."""

from typing import Any

import numpy as np
from gymnasium.vector import AutoresetMode

from maifi_udp.gym.encoding import Observation, one_of
from maifi_udp.gym.environments import MinesweeperVectorEnv

try:
    from stable_baselines3.common.vec_env import VecEnv
except ImportError as error:
    raise ImportError(
        "maifi_udp.gym.sb3 needs Stable-Baselines3; run: pip install sb3-contrib"
    ) from error


class MinesweeperVecEnv(VecEnv):  # type: ignore[misc]
    """It takes the arguments of the environment. Its boards share one object, `vector`."""

    def __init__(self, num_envs: int = 1, **arguments: Any) -> None:
        vector = MinesweeperVectorEnv(num_envs, autoreset_mode=AutoresetMode.SAME_STEP, **arguments)
        self.vector = vector
        super().__init__(num_envs, vector.single_observation_space, vector.single_action_space)

    def reset(self) -> Observation:
        if any(options != self._options[0] for options in self._options):
            raise ValueError("these boards are reset together; give set_options one dict for all")
        observations, infos = self.vector.reset(seed=self._seeds, options=self._options[0])
        self.reset_infos = [_info_of(infos, place) for place in range(self.num_envs)]
        self._reset_seeds()
        self._reset_options()
        return observations

    def step_async(self, actions: Any) -> None:
        self._actions = actions

    def step_wait(self) -> tuple[Observation, Any, Any, list[dict[str, Any]]]:
        observations, rewards, terminated, truncated, infos = self.vector.step(self._actions)
        each = [_info_of(infos, place) for place in range(self.num_envs)]
        for place in np.flatnonzero(ended := terminated | truncated).tolist():
            self.reset_infos[place], each[place] = each[place], _info_of(infos["final_info"], place)
            each[place]["terminal_observation"] = infos["final_obs"][place]
            each[place]["TimeLimit.truncated"] = bool(truncated[place])
        return observations, rewards.astype(np.float32), ended, each

    def close(self) -> None:
        self.vector.close()

    def get_images(self) -> list[Any]:
        return list(self.vector.render())

    def get_attr(self, attr_name: str, indices: Any = None) -> list[Any]:
        return [getattr(self.vector, attr_name) for _ in self._get_indices(indices)]

    def set_attr(self, attr_name: str, value: Any, indices: Any = None) -> None:
        setattr(self.vector, attr_name, value)

    def env_method(
        self, method_name: str, *args: Any, indices: Any = None, **kwargs: Any
    ) -> list[Any]:
        if method_name not in ("action_masks", "render"):
            raise AttributeError(f"one board has no method {method_name!r}; call it on `vector`")
        results = getattr(self.vector, method_name)(*args, **kwargs)
        return [results[place] for place in self._get_indices(indices)]

    def env_is_wrapped(self, wrapper_class: type, indices: Any = None) -> list[bool]:
        return [False for _ in self._get_indices(indices)]


def _info_of(infos: dict[str, Any], place: int) -> dict[str, Any]:
    own = {key: infos[key] for key in infos if not key.startswith(("_", "final_"))}
    return one_of(own, place)  # type: ignore[no-any-return]
