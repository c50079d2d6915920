"""Trains a small policy with NumPy alone, and enters it in a cup against `random`.

    python train_policy.py            # About a minute. It needs: pip install ".[gym]"

A network looks at the 5×5 patch around a closed cell, and learns from its own games whether
opening that cell hits a mine. The policy opens the cell that it fears least, and wins about one
beginner game in five.
"""

import argparse
import shlex
import subprocess
import sys

import gymnasium
import numpy as np

import maifi_udp.gym

PATCH, VALUES, HIDDEN, BOARDS, RATE = 5, 11, 48, 128, 0.01


def features(boards):
    """For each cell of each board, its patch as ones and zeros."""
    padded = np.pad(boards + 2, ((0, 0), (2, 2), (2, 2)))  # Off the board counts as not playable.
    one_hot = np.eye(VALUES, dtype=np.float32)[padded]
    patches = np.lib.stride_tricks.sliding_window_view(one_hot, (PATCH, PATCH), axis=(1, 2))
    return patches.reshape(len(boards), -1, VALUES * PATCH * PATCH)


def choose(net, boards):
    """Each board's action, and that cell's features."""
    seen = features(boards)
    fear = np.maximum(seen @ net["inner"], 0) @ net["outer"]
    actions = np.where(boards.reshape(fear.shape) == -1, fear, np.inf).argmin(axis=1)
    return actions, seen[np.arange(len(boards)), actions]


def learn(net, scales, seen, hit_a_mine):
    """One step down the log loss. Each weight's step is scaled by its usual gradient (RMSprop)."""
    hidden = np.maximum(seen @ net["inner"], 0)
    error = 0.5 + 0.5 * np.tanh(hidden @ net["outer"] / 2) - hit_a_mine
    inner = seen.T @ (np.outer(error, net["outer"]) * (hidden > 0))
    for name, gradient in (("inner", inner), ("outer", hidden.T @ error)):
        scales[name] = 0.99 * scales.get(name, 1) + 0.01 * gradient**2
        net[name] -= RATE * gradient / np.sqrt(scales[name] + 1e-6)


def train(steps):
    random = np.random.default_rng(1)
    shapes = {"inner": (VALUES * PATCH * PATCH, HIDDEN), "outer": (HIDDEN,)}
    net = {name: random.normal(0, 0.1, shape).astype(np.float32) for name, shape in shapes.items()}
    games = gymnasium.make_vec("maifi/Minesweeper-v0", BOARDS, preset="beginner")
    boards, _ = games.reset(seed=1)
    scales, has_ended = {}, np.zeros(BOARDS, bool)
    for _ in range(steps):
        actions, seen = choose(net, boards)
        boards, rewards, terminated, truncated, _ = games.step(actions)
        counts = ~has_ended  # After a game's end, a step only deals the next.
        learn(net, scales, seen[counts], (terminated & (rewards == 0))[counts])
        has_ended = terminated | truncated
    return net


def main():
    parser = argparse.ArgumentParser(description="Train a policy, and enter it in a cup.")
    parser.add_argument("--steps", type=int, default=1500)
    parser.add_argument("--play", metavar="FILE", help="be the bot, with the network in this file")
    arguments = parser.parse_args()
    if arguments.play:
        net = dict(np.load(arguments.play))
        maifi_udp.gym.play(lambda board: choose(net, board[None])[0][0])
        return
    np.savez("policy.npz", **train(arguments.steps))
    bot = "policy=" + shlex.join([sys.executable, __file__, "--play", "policy.npz"])
    cup = [
        "tournament",
        "--bot",
        bot,
        "--bot",
        "builtin:random",
        "--games",
        "200",
        "--seed",
        "test",
    ]
    verdict = ["--baseline", "random", "--require", "better"]
    sys.exit(subprocess.call([sys.executable, "-m", "maifi_udp", *cup, *verdict]))


if __name__ == "__main__":
    main()
