import gymnasium
import numpy as np
import pytest
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from maifi_udp import Game
from maifi_udp.gym import MinesweeperVectorEnv, observation_of

NAME = "maifi/Minesweeper-v0"


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("board", [{}, {"shape": ["N..", "..."], "mines": 1}])
def test_it_passes_gymnasiums_check(board):
    check_env(gymnasium.make(NAME, render_mode="rgb_array", **board).unwrapped)


def test_a_game_step_by_step():
    env = gymnasium.make(
        NAME, minefield=["*.*", "N.."], reward="progress", render_mode="ansi", max_steps=9
    )
    board, info = env.reset()
    assert (board.dtype, board.tolist()) == (np.int8, [[-1, -1, -1], [-2, -1, -1]])
    for action, reward in ((1, 1 / 3), (1, 0), (3, 0), (5, 1 / 3)):
        board, *result, info = env.step(action)
        assert result == [reward, False, False]
    assert board.tolist() == [[-1, 2, -1], [-2, -1, 1]]
    assert (
        info["action_mask"].tolist() == env.unwrapped.action_masks().tolist() == [1, 0, 1, 0, 1, 0]
    )
    assert env.render() == "# 2 #\n  # 1\n"
    assert env.step(4)[1:4] == (1 / 3, True, False)
    with pytest.raises(ValueError, match="from 0 to 5"):
        env.step(-1)


@pytest.mark.parametrize(
    ("actions", "ending"),
    [([1], (1, True, False)), ([0], (0, True, False)), ([2] * 3, (0, False, True))],
)
def test_a_win_a_loss_and_the_step_limit(actions, ending):
    env = gymnasium.make(NAME, minefield=["*.N"])
    env.reset()
    *_, last = (env.step(action) for action in actions)
    assert last[1:4] == ending
    assert last[0][0, 0] == -1  # Even a lost board shows no mine.


def test_a_seed_gives_the_boards_of_the_engine():
    env, game = gymnasium.make(NAME, preset="expert"), Game()
    for seed, text in ((7, 7), (None, "7/1"), (None, "7/2")):
        env.reset(seed=seed)
        game.new_game("expert", seed=text, first_click="safe")
        for x in range(3):
            assert np.array_equal(env.step(30 + 9 * x)[0], observation_of(game.reveal(9 * x, 1)))


@pytest.mark.parametrize("reward", ["win", "progress"])
def test_the_vector_equals_the_single_one_step_for_step(reward):
    task = {"shape": ["N...", "....", "...."], "mines": 2, "max_steps": 5, "reward": reward}
    native = gymnasium.make_vec(NAME, 6, **task)
    looped = gymnasium.make_vec(NAME, 6, vectorization_mode="sync", **task)
    assert type(native) is MinesweeperVectorEnv
    assert native.metadata["autoreset_mode"] is AutoresetMode.NEXT_STEP
    np.testing.assert_equal(native.reset(seed=3), looped.reset(seed=3))
    endings = np.zeros(3)
    for actions in np.random.default_rng(1).integers(12, size=(200, 6)):
        step = native.step(actions)
        np.testing.assert_equal(step, looped.step(actions))
        endings += [np.sum(each) for each in step[1:4]]
    assert endings.all()
    np.testing.assert_equal(native.reset(), looped.reset())
    with pytest.raises(ValueError, match="not 12"):
        native.step(np.full(6, 12))
