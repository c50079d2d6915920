"""The network of _judge.pxi, and its training by temporal differences (Sutton, 1988)."""

from itertools import accumulate, pairwise
from math import prod
from typing import NamedTuple

import numpy as np

from maifi_udp.solver.search._search import LAYERS

_INPUTS, _FIRST, _SECOND = LAYERS
_SHAPES = [
    (_INPUTS, _FIRST),
    (_FIRST,),
    (_FIRST, _SECOND),
    (_SECOND,),
    (_SECOND,),
    (_INPUTS,),
    (1,),
]
# How much of a position's target comes from the rest of the game, and not from the next estimate.
_LAMBDA = 0.8
_SHARE_KEPT_FAR_FROM_A_GUESS = 0.15
_BATCH, _RATE, _DECAY, _WARM_UP = 1024, 2e-3, 0.01, 300


class Network(NamedTuple):
    """Views into one flat array, in the order of the judge's weights."""

    first: np.ndarray
    first_bias: np.ndarray
    second: np.ndarray
    second_bias: np.ndarray
    last: np.ndarray
    direct: np.ndarray
    last_bias: np.ndarray

    @classmethod
    def over(cls, weights: np.ndarray) -> "Network":
        bounds = pairwise(accumulate(map(prod, _SHAPES), initial=0))
        return cls(*(weights[a:b].reshape(s) for (a, b), s in zip(bounds, _SHAPES, strict=True)))

    def layers(self, features: np.ndarray) -> tuple[np.ndarray, np.ndarray, np.ndarray]:
        first = np.maximum(features @ self.first + self.first_bias, 0)
        second = np.maximum(first @ self.second + self.second_bias, 0)
        return first, second, second @ self.last + features @ self.direct + self.last_bias

    def take_inputs_as(self, scale: np.ndarray, shift: np.ndarray) -> None:
        """From now on, an input of x means what x * scale + shift did."""
        self.first_bias[:] += shift @ self.first
        self.last_bias[:] += shift @ self.direct
        self.first[:] *= scale[:, None]
        self.direct[:] *= scale


def untrained(dice: np.random.Generator) -> np.ndarray:
    """It judges a position by the safety of its next move alone."""
    weights = np.zeros(sum(map(prod, _SHAPES)), np.float32)
    network = Network.over(weights)
    network.first[:] = dice.normal(0, 2 * _INPUTS**-0.5, network.first.shape)
    network.second[:] = dice.normal(0, _FIRST**-0.5, network.second.shape)
    network.last_bias[:] = -0.5
    return weights


def train(
    weights: np.ndarray,
    features: np.ndarray,
    steps: np.ndarray,
    epochs: int,
    dice: np.random.Generator,
) -> float:
    """With Adam, in place. Returns the root mean square error before the last epoch."""
    safety, _, _, is_near_a_guess, is_cut_short = steps.T
    mean, spread = features[::50].mean(0), features[::50].std(0) + 0.02
    features = (features - mean) / spread
    gradient, momentum, energy = np.zeros((3, len(weights)), np.float32)
    network, slopes = Network.over(weights), Network.over(gradient)
    network.take_inputs_as(spread, mean)

    share_kept = np.where(is_near_a_guess, 1, _SHARE_KEPT_FAR_FROM_A_GUESS) * (1 - is_cut_short)
    done = 0
    for epoch in range(epochs):
        parts = np.array_split(features, len(features) // 4096 + 1)
        logs = np.concatenate([network.layers(part)[2] for part in parts])
        estimates = safety * np.exp(np.minimum(logs, 0))
        targets = _targets(estimates, steps)
        rows = dice.permutation(np.flatnonzero(dice.random(len(steps)) < share_kept))
        batches = np.array_split(rows, len(rows) // _BATCH + 1)
        for place, batch in enumerate(batches):
            _set_slopes(slopes, network, features[batch], safety[batch], targets[batch])
            done += 1
            momentum += 0.1 * (gradient - momentum)
            energy += 0.002 * (gradient * gradient - energy)
            rate = _RATE * min(1, done / _WARM_UP) * (1 - (epoch + place / len(batches)) / epochs)
            size = np.sqrt(energy / (1 - 0.998**done)) + 1e-9
            weights -= rate * (momentum / size + _DECAY * weights)

    network.take_inputs_as(1 / spread, -mean / spread)
    return float(np.sqrt(np.mean((estimates - targets)[rows] ** 2)))


def _targets(estimates: np.ndarray, steps: np.ndarray) -> np.ndarray:
    """Worked out backwards from the end of every game at once."""
    _, factor, offset, _, is_cut_short = steps.T
    targets = np.where(is_cut_short, estimates, offset)
    later = np.flatnonzero(factor == 0)
    while len(later):
        rows = later[factor[later - 1] != 0] - 1
        onward = _LAMBDA * targets[rows + 1] + (1 - _LAMBDA) * estimates[rows + 1]
        targets[rows] += factor[rows] * onward
        later = rows
    return targets


def _set_slopes(
    slopes: Network, network: Network, features: np.ndarray, safety: np.ndarray, targets: np.ndarray
) -> None:
    first, second, logs = network.layers(features)
    estimates = safety * np.exp(np.minimum(logs, 0.5))
    # That of the squared error, but kept from vanishing where the estimate is near 0.
    at_last = (estimates - targets) * (estimates + 0.1) / len(features)
    at_second = at_last[:, None] * network.last * (second > 0)
    at_first = at_second @ network.second.T * (first > 0)
    slopes.last[:], slopes.direct[:] = at_last @ second, at_last @ features
    slopes.second[:], slopes.second_bias[:] = first.T @ at_second, at_second.sum(0)
    slopes.first[:], slopes.first_bias[:] = features.T @ at_first, at_first.sum(0)
    slopes.last_bias[:] = at_last.sum()
