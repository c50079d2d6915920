"""Trains MaskablePPO on a small board, and enters it in a cup against `random`.

python train_ppo.py     # About a minute. It needs: pip install ".[gym]" sb3-contrib

It wins about 97% of games on a board of 4 × 4 with two mines.
"""

from sb3_contrib import MaskablePPO
from stable_baselines3.common.vec_env import VecMonitor

from maifi_udp.gym import as_bot, evaluate
from maifi_udp.gym.sb3 import MinesweeperVecEnv
from maifi_udp.tournament import Tournament

BOARD = {"width": 4, "height": 4, "mines": 2}

boards = MinesweeperVecEnv(64, **BOARD, observation="one_hot", reward="progress", mine_penalty=1)
model = MaskablePPO(
    "MlpPolicy", VecMonitor(boards), n_steps=32, batch_size=512, learning_rate=1e-3, seed=1
)
network = model.learn(150_000).policy


def choose(planes):
    """For one board or a batch. The last plane marks the closed cells, so it is the mask."""
    return network.predict(planes, deterministic=True, action_masks=planes[..., -1, :, :].copy())[0]


print(evaluate(choose, 2000, **BOARD, observation="one_hot", seed="test"))
bots = {"ppo": as_bot(choose, observation="one_hot"), "random": "builtin:random"}
print(Tournament(bots=bots, games=200, **BOARD).run())
