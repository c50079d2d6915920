import copy
from collections import Counter
from itertools import combinations

import gymnasium
import numpy as np
import pytest

import maifi_udp.gym  # noqa: F401 (it registers the environment)
from maifi_udp import Game
from maifi_udp.bots import ExactBot
from tests.support.copying import pickled, played_out

NAME = "maifi/Minesweeper-v0"


every_copier = pytest.mark.parametrize("copier", [copy.copy, copy.deepcopy, pickled])


@every_copier
@pytest.mark.parametrize("is_begun", [False, True])
def test_a_copy_of_a_game_goes_its_own_way(copier, is_begun):
    game = Game()
    info = game.new_game("intermediate", seed=3, first_click="opening")
    if is_begun:
        info = game.reveal(8, 8)
    ahead = played_out(copier(game), ExactBot(info), info)
    assert game.game_info() == info
    assert len(ahead) > 5
    assert played_out(game, ExactBot(info), info) == ahead


@every_copier
@pytest.mark.parametrize("reward", ["progress", "odds"])
@pytest.mark.parametrize("steps_before", [0, 3])
def test_a_copy_of_the_environments_goes_its_own_way(copier, reward, steps_before):
    task = {"width": 4, "height": 3, "mines": 2, "reward": reward, "max_steps": 6}
    actions = np.random.default_rng(1).integers(12, size=(40, 5))
    one, many = gymnasium.make(NAME, **task).unwrapped, gymnasium.make_vec(NAME, 5, **task)
    for env, moves in ((one, actions[:6, 0]), (many, actions)):
        env.reset(seed=4)
        for action in moves[:steps_before]:
            env.step(action)
        ahead, own = (
            [*map(each.step, moves[steps_before:]), each.reset()] for each in (copier(env), env)
        )
        np.testing.assert_equal(ahead, own)


def test_resampled_mines_are_even_among_the_layouts_that_fit():
    game = Game()
    game.new_game(minefield=["*.o.", "..*."])
    info = game.reveal(0, 1)
    closed = [(x, y) for y in range(2) for x in range(4) if info.layout[y][x] == " "]
    fitting = [
        mines
        for mines in combinations(closed, 2)
        if all(
            sum(max(abs(x - a), abs(y - b)) == 1 for x, y in mines) == 1
            for a, b in ((2, 0), (0, 1))
        )
    ]
    seen = Counter()
    for seed in range(rounds := 120 * len(fitting)):
        guess = game.resampled(seed)
        assert guess.game_info() == info
        seen[tuple(cell for cell in closed if copy.copy(guess).reveal(*cell).state == "lost")] += 1
    assert sorted(seen) == sorted(fitting)
    assert all(abs(count - rounds / len(fitting)) < 40 for count in seen.values())
    assert game.reveal(0, 0).state == "lost"


@pytest.mark.parametrize("steps", [0, 1])
@pytest.mark.parametrize("reward", ["win", "odds"])
def test_a_resampled_environment_knows_neither_this_board_nor_the_next(steps, reward):
    def future(env):
        boards = [env.step(cell)[0] for cell in range(0, 81, 5)]
        env.reset()
        return np.array(boards).tobytes(), np.array([env.step(n)[0] for n in range(81)]).tobytes()

    env = gymnasium.make(NAME, reward=reward).unwrapped
    env.reset(seed=1)
    for _ in range(steps):
        env.step(40)
    guesses = [env.resampled(seed) for seed in (1, 1, 2)]
    assert all(np.array_equal(guess.action_masks(), env.action_masks()) for guess in guesses)
    first, again, second, real = map(future, [*guesses, env])
    assert first == again
    assert all(len(set(part)) == 3 for part in zip(first, second, real, strict=True))
