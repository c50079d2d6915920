import gymnasium
import numpy as np
import pytest
from gymnasium.error import ResetNeeded
from gymnasium.utils.env_checker import check_env
from gymnasium.vector import AutoresetMode

from maifi_udp import Game
from maifi_udp.bots import mine_probabilities
from maifi_udp.gym import info_of, observation_of

NAME = "maifi/Minesweeper-v0"
SMALL = {"shape": ["N...", "....", "...."], "mines": 2, "max_steps": 5}
EXTRAS = {"observation": "one_hot", "mine_count": True, "odds": True}


def boards_of(env, games=3):
    return [(env.reset(), env.step(np.full(env.action_space.shape, 40))[0]) for _ in range(games)]


@pytest.mark.filterwarnings("error")
def test_every_option_at_once_passes_gymnasiums_check():
    env = gymnasium.make(NAME, **SMALL, **EXTRAS, reward="odds", mine_penalty=1)
    check_env(env.unwrapped, skip_render_check=True)


@pytest.mark.parametrize("mode", AutoresetMode)
@pytest.mark.parametrize("extras", [{"reward": "progress"}, EXTRAS | {"reward": "odds"}])
def test_the_vector_equals_gymnasiums_own_in_each_mode(mode, extras):
    task = SMALL | extras | {"mine_penalty": 0.5}
    native = gymnasium.make_vec(NAME, 6, autoreset_mode=mode, **task)
    looped = gymnasium.make_vec(NAME, 6, "sync", {"autoreset_mode": mode}, **task)
    assert native.metadata["autoreset_mode"] is mode
    np.testing.assert_equal(native.reset(seed=3), looped.reset(seed=3))
    endings = 0
    for actions in np.random.default_rng(1).integers(12, size=(60, 6)):
        step, theirs = native.step(actions), looped.step(actions)
        finals = [list(each[4].pop("final_obs", [])) for each in (step, theirs)]
        np.testing.assert_equal((step, finals[0]), (theirs, finals[1]))
        endings += (ended := step[2] | step[3]).sum()
        if mode is AutoresetMode.DISABLED and ended.any():
            with pytest.raises(ResetNeeded, match="reset_mask"):
                native.step(actions)
            both = [env.reset(options={"reset_mask": ended}) for env in (native, looped)]
            assert np.array_equal(both[0][1]["_action_mask"], ended)
            np.testing.assert_equal(both[0][0], both[1][0])
    assert endings > 50


def test_one_hot_planes_and_the_way_back():
    game = Game()
    env = gymnasium.make(NAME, minefield=["*.*", "N.."], observation="one_hot", mine_count=True)
    env.reset()
    game.new_game(minefield=["*.*", "N.."])
    seen, info = env.step(1)[0], game.reveal(1, 0)
    assert seen in env.observation_space
    assert np.argwhere(seen["board"]).tolist() == [
        [2, 0, 1], [9, 0, 0], [9, 0, 2], [9, 1, 1], [9, 1, 2],
    ]  # fmt: skip
    np.testing.assert_equal(seen, observation_of(info, "one_hot", mine_count=True))
    for back in (info_of(seen), info_of(seen["board"], 2), info_of(observation_of(info), 2)):
        assert (back.layout, back.mines, back.width, back.height) == (info.layout, 2, 3, 2)
    with pytest.raises(ValueError, match="give mines"):
        info_of(seen["board"])
    with pytest.raises(ValueError, match="not a batch"):
        info_of(np.full((10, 2, 3), -1), 2)


def test_the_odds_are_the_solvers():
    env = gymnasium.make(NAME, odds=True, width=7)
    assert env.reset(seed=2)[1]["mine_probabilities"] == pytest.approx(np.full((9, 7), 10 / 63))
    board, *_, info = env.step(0)
    expected = np.zeros((9, 7))
    for (x, y), chance in mine_probabilities(info_of(board, 10)).items():
        expected[y, x] = chance
    assert info["mine_probabilities"] == pytest.approx(expected)
    assert len(np.unique(expected)) > 2


@pytest.mark.parametrize(
    ("actions", "reward", "is_success"), [([1], 1, True), ([0], -3, False), ([2] * 3, 0, False)]
)
def test_each_ending_says_whether_it_is_a_win(actions, reward, is_success):
    env = gymnasium.make(NAME, minefield=["*.N"], mine_penalty=3)
    env.reset()
    *before, last = (env.step(action) for action in actions)
    assert (last[1], last[4]["is_success"]) == (reward, is_success)
    assert not any("is_success" in step[4] for step in before)


def test_a_board_that_reset_is_given_lasts_until_the_next_or_a_seed():
    env = gymnasium.make(NAME, width=3, height=1, mines=1, mine_count=True)
    env.reset(seed=1, options={"minefield": ["*.*"]})
    assert env.step(1)[0]["board"].tolist() == [[-1, 2, -1]]
    resets = [{}, {"options": {"mines": 0}}, {}, {"seed": 1}]
    assert [env.reset(**each)[0]["mines"][0] for each in resets] == [2, 0, 0, 1]
    with pytest.raises(ValueError, match="every board here is 3x1; pad"):
        env.reset(options={"preset": "expert"})
    with pytest.warns(UserWarning, match="ignores the option 'mine'; it takes .*mines"):
        env.reset(options={"mine": 2})


def test_a_curriculum_can_move_some_boards_on():
    many = gymnasium.make_vec(NAME, 3, mine_count=True, max_steps=1)
    many.reset(seed=1)
    many.reset(options={"mines": 20, "reset_mask": np.array([False, True, False])})
    for _ in range(3):
        assert many.step([0, 0, 0])[0]["mines"].tolist() == [[10], [20], [10]]


@pytest.mark.parametrize("make", [gymnasium.make, lambda name: gymnasium.make_vec(name, 3)])
def test_np_random_repeats_the_boards(make):
    first, replay, *given = (make(NAME).unwrapped for _ in range(5))
    first.reset()
    replay.reset(seed=first.np_random_seed)
    np.testing.assert_equal(boards_of(first), boards_of(replay))
    for env, seed in zip(given, (5, 5, 6), strict=True):
        env.np_random = np.random.default_rng(seed)
    same, again, other = ([step for _, step in boards_of(env, 6)] for env in given)
    assert np.array_equal(same, again)
    assert not np.array_equal(same, other)


@pytest.mark.parametrize(("limit", "steps"), [(-1, 4), (None, 4), (2, 2)])
def test_max_episode_steps(limit, steps):
    many = gymnasium.make_vec(NAME, 1, max_episode_steps=limit, minefield=["*.*."])
    many.reset()
    assert [many.step([1])[3][0] for _ in range(steps)] == [False] * (steps - 1) + [True]


@pytest.mark.parametrize(
    ("arguments", "said"),
    [
        ({"autoreset_mode": "soon"}, "use NextStep, SameStep, Disabled"),
        ({"observation": "planes"}, 'use "grid" or "one_hot"'),
        ({"mine_penalty": -1}, "must be 0 or more"),
        ({"reward": "odds", "minefield": ["*.."]}, "a minefield has no odds"),
        ({"max_episode_steps": 0}, "or -1 for no limit"),
    ],
)
def test_a_bad_argument_is_named_with_its_cure(arguments, said):
    with pytest.raises(ValueError, match=said):
        gymnasium.make_vec(NAME, 2, **arguments)
