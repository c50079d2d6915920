import subprocess
import sys

import gymnasium
import numpy as np
import pytest

import maifi_udp.gym  # noqa: F401 (it registers the environment)
from tests.support.processes import DATA, ROOT, cli, refused
from tests.tournament.cups import cup, rows

pytestmark = pytest.mark.usefixtures("in_tmp")


def test_saved_positions_are_those_that_the_environment_shows():
    cup("--seed", 5, "--games", 4, "--width", 7, "--bot", "builtin:simple")
    assert (
        "positions saved in out.npz"
        in cli("analyze", "cup.db", "--save-positions", "out.npz").stdout
    )
    with np.load("out.npz") as file:
        saved = dict(file)
    boards, chances = saved["boards"], saved["mine_probabilities"]
    assert (boards.dtype, boards.shape) == (
        np.int8,
        (sum(int(row["moves"]) for row in rows()), 9, 7),
    )
    assert chances.sum(axis=(1, 2)) == pytest.approx(10, rel=1e-5)
    assert not chances[boards != -1].any()
    env = gymnasium.make("maifi/Minesweeper-v0", width=7)
    env.reset(seed=5)
    for game in range(1, 5):
        board, _ = env.reset()
        for place in np.flatnonzero(saved["games"] == game):
            assert np.array_equal(board, boards[place])
            board, reward, is_over, *_ = env.step(saved["actions"][place])
        assert (is_over, reward) == (True, saved["won"][place])
    assert "name it cup.npz" in refused("analyze", "cup.db", "--save-positions", "cup.db")


def test_boards_of_several_sizes_are_padded():
    cup("--boards", DATA / "boards", "--bot", "builtin:exact")
    cli("analyze", "cup.db", "--save-positions", "out.npz")
    with np.load("out.npz") as saved:
        boards, actions = saved["boards"], saved["actions"]
    assert (boards.reshape(len(boards), -1)[np.arange(len(boards)), actions] == -1).all()


def test_the_example_trains_a_policy_that_beats_random():
    command = [sys.executable, ROOT / "examples" / "train_policy.py", "--steps", "300"]
    done = subprocess.run(command, capture_output=True, text=True, check=False)
    assert (done.returncode, "policy beats random by" in done.stdout) == (0, True), done
