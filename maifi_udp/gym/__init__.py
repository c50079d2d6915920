"""Minesweeper for Gymnasium, on the engine that judges tournaments.

Importing it registers `maifi/Minesweeper-v0`. A policy is a function from an observation to an
action. Give `evaluate`, `play` and `as_bot` the `observation` and `mine_count` that it learnt on.

`maifi_udp.gym.sb3.MinesweeperVecEnv(num_envs, **arguments)` is a `VecEnv` of Stable-Baselines3 with
action masks, and needs `pip install sb3-contrib`. Its boards share one vector environment,
`vector`, so `get_attr` and `set_attr` reach them all, and `set_options` takes one dict.
"""

try:
    import gymnasium
except ImportError as error:
    raise ImportError(
        'maifi_udp.gym needs Gymnasium; in the project\'s folder, run: pip install ".[gym]"'
    ) from error

from maifi_udp.gym.encoding import info_of, observation_of
from maifi_udp.gym.environments import MinesweeperEnv, MinesweeperVectorEnv
from maifi_udp.gym.playing import as_bot, evaluate, play

__all__ = [
    "MinesweeperEnv",
    "MinesweeperVectorEnv",
    "as_bot",
    "evaluate",
    "info_of",
    "observation_of",
    "play",
]

gymnasium.register(
    "maifi/Minesweeper-v0",
    entry_point="maifi_udp.gym:MinesweeperEnv",
    vector_entry_point="maifi_udp.gym:MinesweeperVectorEnv",
)
