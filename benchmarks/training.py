"""A move in process, and the steps a second of the vector environment."""

import statistics
import time
from functools import partial

import gymnasium
import numpy as np

import maifi_udp.gym  # noqa: F401 (it registers the environment)
from benchmarks import harness
from benchmarks.harness import Figures, paired, report, serving, target
from benchmarks.scripts import expert_games
from maifi_udp import Client, Game

BOARDS, STEPS = 1024, 20


def run() -> None:
    requests = expert_games(5, only_wins=True).requests
    with (
        serving() as server,
        Client(port=server.port) as client,
        harness.pinned(harness.CLIENT_CORE),
    ):
        pairs = paired(30, partial(_moves, Game(), requests), partial(_moves, client, requests))
    report("a move of Game, and of Client", "{:.2f} and {:.1f} µs".format(*pairs.medians("p50")))
    target("Game / Client", pairs.ratio("p50"), "×", at_most=0.1)

    make = partial(gymnasium.make_vec, "maifi/Minesweeper-v0", BOARDS, preset="expert")
    sides = [_Stepper(make()), _Stepper(make(vectorization_mode="sync"))]
    pairs = paired(12, *(side.run for side in sides))
    report(
        "steps a second, native and SyncVectorEnv",
        "{:,.0f} and {:,.0f}".format(*pairs.medians("per_second")),
    )
    report("steps to a deal", f"{pairs.medians('steps_to_a_deal')[0]:.1f}")
    target("native / SyncVectorEnv", pairs.ratio("per_second"), "×", at_least=20)


def _moves(player: Client | Game, requests: list[dict]) -> Figures:
    micros = []
    for request in requests:
        if "seed" in request:
            player.new_game("expert", seed=request["seed"])
        else:
            x, y, started = request["x"], request["y"], time.perf_counter()
            info = player.reveal(x, y)
            micros.append((time.perf_counter() - started) * 1e6)
    if info.state != "won":
        raise RuntimeError("it dealt other games")
    return {"p50": statistics.median(micros)}


class _Stepper:
    """Opens closed cells at random, as a new policy does. Choosing them is not timed."""

    def __init__(self, env: gymnasium.vector.VectorEnv) -> None:
        self._env, self._random = env, np.random.default_rng(1)
        _, self._info = env.reset(seed=1)

    def run(self) -> Figures:
        seconds = endings = 0.0
        for _ in range(STEPS):
            masks = self._info["action_mask"]
            actions = (self._random.random(masks.shape, np.float32) * masks).argmax(axis=1)
            started = time.perf_counter()
            _, _, terminated, _, self._info = self._env.step(actions)
            seconds += time.perf_counter() - started
            endings += terminated.sum()
        return {"per_second": BOARDS * STEPS / seconds, "steps_to_a_deal": BOARDS * STEPS / endings}
