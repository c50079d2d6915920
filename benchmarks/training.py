"""A move in process, and the steps a second of the vector environment.

Play that survives deals a board every 482 steps. Half of such a step is the moves, which wait for
memory since each board is an object of its own. Random play needs six blocks of SHAKE-256 and a
hundred draws for each deal; with AVX2, four boards' seeds are hashed at once.
"""

import statistics
import time
import timeit
from collections.abc import Callable
from functools import partial

import gymnasium
import numpy as np

import maifi_udp.gym  # noqa: F401 (it registers the environment)
from benchmarks import harness
from benchmarks.harness import Figures, paired, report, serving, target
from benchmarks.scripts import expert_games
from maifi_udp import Client, Game
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from maifi_udp.gym.encoding import Encoding

BOARDS, STEPS = 1024, 20


def run() -> None:
    requests = expert_games(5, only_wins=True).requests
    with (
        serving() as server,
        Client(port=server.port) as client,
        harness.pinned(harness.CLIENT_CORE),
    ):
        pairs = paired(30, partial(_moves, Game(), requests), partial(_moves, client, requests))
    report(
        "A move of `Game` on an expert board, and one of `Client`",
        "{:.2f} and {:.1f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=0.1)

    make = partial(gymnasium.make_vec, "maifi/Minesweeper-v0", BOARDS, preset="expert")
    for play, stepper, least in (("safe", _Survivor, 25), ("random", _Stepper, 20)):
        sides = [stepper(make()), stepper(make(vectorization_mode="sync"))]
        pairs = paired(12, *(side.run for side in sides))
        report(
            f"Steps a second in {play} play, of the vector environment and of `SyncVectorEnv`",
            " and ".join(f"{round(pace, -3):,.0f}" for pace in pairs.medians("per_second")),
        )
        report("Steps from one deal to the next", f"{1 / pairs.medians('deals_a_step')[0]:.1f}")
        target(
            f"The vector's pace in {play} play, over that of `SyncVectorEnv`",
            pairs.ratio("per_second"),
            "×",
            at_least=least,
        )
    _one_hot()


def _one_hot() -> None:
    stepper = _Stepper(gymnasium.make_vec("maifi/Minesweeper-v0", BOARDS, preset="expert"))
    stepper.run()
    values, encoding = bytearray(stepper.boards), Encoding("one_hot")
    planes = partial(encoding.encode, values, (BOARDS, 16, 30), None)
    filled = partial(np.full, planes().shape, 1, np.int8)

    def timed(make: Callable[[], object]) -> Figures:
        return {"seconds": statistics.median(timeit.repeat(make, number=1, repeat=20))}

    pairs = paired(20, partial(timed, planes), partial(timed, filled))
    target(
        "Making one-hot planes, over filling an array of their size",
        pairs.ratio("seconds"),
        "×",
        at_most=2,
    )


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
        self.boards, self._info = env.reset(seed=1)
        self._ended = np.zeros(BOARDS, bool)

    def choose(self) -> np.ndarray:
        return self._any_of(self._info["action_mask"])

    def run(self) -> Figures:
        seconds = endings = 0.0
        for _ in range(STEPS):
            actions = self.choose()
            started = time.perf_counter()
            self.boards, _, self._ended, _, self._info = self._env.step(actions)
            seconds += time.perf_counter() - started
            endings += self._ended.sum()
        return {"per_second": BOARDS * STEPS / seconds, "deals_a_step": endings / (BOARDS * STEPS)}

    def _any_of(self, masks: np.ndarray) -> np.ndarray:
        return (self._random.random(masks.shape, np.float32) * masks).argmax(axis=1)


class _Survivor(_Stepper):
    """Opens safe cells at random, as if it knew the mines, and so wins every game."""

    def __init__(self, env: gymnasium.vector.VectorEnv) -> None:
        super().__init__(env)
        self._games, self._is_safe = (
            [0] * BOARDS,
            np.stack([self._safe(n, 0) for n in range(BOARDS)]),
        )
        for _ in range(15):  # Until its boards are at all stages of a game.
            self.run()

    def choose(self) -> np.ndarray:
        for place in np.flatnonzero(self._ended):  # This step deals it a new board.
            self._games[place] += 1
            self._is_safe[place] = self._safe(place, self._games[place])
        masks = self._info["action_mask"]
        return np.where(masks.all(axis=1), 0, self._any_of(masks & self._is_safe))

    @staticmethod
    def _safe(place: int, game: int) -> np.ndarray:
        """After a first click on the cell 0."""
        board = Board(resolve(preset="expert"), f"{1 + place}/{game}" if game else str(1 + place))
        board.reveal(board.outline.cell(0, 0))
        return np.array([cell != "*" for cell in "".join(board.minefield())])
