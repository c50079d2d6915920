"""The program that fits the judge must agree with the compiled code that uses it."""

import numpy as np
import pytest

from maifi_udp.solver.search import read_weights, start_search
from tests.solver.positions import small_guesses

pytest.importorskip("maifi_udp.solver.search._search")

from fitting.network import Network, train, untrained
from fitting.playing import play


def fitted_weights():
    return np.array(read_weights(), np.float32)


def test_the_network_in_numpy_is_the_compiled_judge():
    network = Network.over(fitted_weights())
    for info in small_guesses(30, most_closed=30):
        features, safety, win_chance = start_search(info).glance()
        (log,) = network.layers(np.frombuffer(features, np.float32))[2]
        assert safety * np.exp(min(log, 0)) == pytest.approx(win_chance, rel=1e-4)


def test_training_teaches_the_judge_the_worth_of_solved_positions():
    searches = [start_search(info) for info in small_guesses(100, most_closed=12)]
    glances = [search.glance() for search in searches]
    solutions = [search.solve_the_rest(1000, 10**9) for search in searches]
    truths = np.array([solved.wins / solved.layouts for solved in solutions])
    features = np.array([np.frombuffer(glance.features, np.float32) for glance in glances])
    safety = np.array([glance.safety for glance in glances])
    steps = np.array(
        [(each, 0, truth, 1, 0) for each, truth in zip(safety, truths, strict=True)], "f"
    )

    def error(weights):
        return abs(safety * np.exp(Network.over(weights).layers(features)[2]) - truths).mean()

    weights = untrained(dice := np.random.default_rng(1))
    before = error(weights)
    train(weights, features, steps, epochs=600, dice=dice)
    assert error(weights) < before / 4


def test_the_fitted_judge_agrees_with_what_follows_in_new_games():
    """This fails if the features have changed and the weights have not."""
    weights = fitted_weights()
    features, steps = play(range(10**8, 10**8 + 80), weights)
    safety, factor, offset, _, is_cut_short = steps.T
    estimates = safety * np.exp(np.minimum(Network.over(weights).layers(features)[2], 0))
    errors = (offset + factor * np.roll(estimates, -1) - estimates)[is_cut_short == 0]
    assert abs(errors.mean()) < 0.003
    assert np.median(abs(errors)) < 0.01
