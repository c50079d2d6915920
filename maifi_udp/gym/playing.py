"""Runs a trained policy: on many boards at once, or as a bot."""

import operator
from collections.abc import Callable
from contextlib import nullcontext
from itertools import islice
from typing import Any, NamedTuple, SupportsIndex

from maifi_udp.game.episodes import Episodes, step_all
from maifi_udp.gym.encoding import Encoding, Kind, Observation, observation_of
from maifi_udp.gym.task import Task
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.sdk.client import Client
from maifi_udp.sdk.player import Player
from maifi_udp.text.seeds import checked_seed, random_seed, series_seed
from maifi_udp.tournament.scoring.statistics import wilson_interval


class Score(NamedTuple):
    won: int
    played: int


class Evaluation(NamedTuple):
    win_rate: float
    ci95: tuple[float, float]
    won: int
    played: int


def as_bot(
    policy: Callable[[Observation], SupportsIndex],
    *,
    observation: Kind = "grid",
    mine_count: bool = False,
) -> Callable[[GameInfo], tuple[int, int]]:
    """A function that `Tournament` takes as a bot. Give it the encoding that the policy learnt."""
    Encoding(observation, mine_count)

    def bot(info: GameInfo) -> tuple[int, int]:
        action = operator.index(policy(observation_of(info, observation, mine_count)))
        if not 0 <= action < (cells := info.width * info.height):
            raise ValueError(f"the policy chose {action}; it must be from 0 to {cells - 1}")
        return action % info.width, action // info.width

    return bot


def evaluate(
    policy: Callable[[Observation], Any], games: int, *, batch: int = 1024, **arguments: Any
) -> Evaluation:
    """Play the series `seed/1`, `seed/2` and so on. `arguments` are those of the environment.

    The policy is given up to `batch` boards that are in play, and returns an action for each. Every
    game is played to its end, since those that end first are mostly lost. One that the
    environment would truncate is given up. It returns `win_rate`, its 95% Wilson interval `ci95`,
    `won` and `played`.
    """
    if games < 1 or batch < 1:
        raise ValueError("games and batch must each be at least 1")
    arguments.update(reward="win", odds=False)  # Neither changes who wins, and both take time.
    task = Task(**arguments)
    seed, won = random_seed() if task.seed is None else task.seed, 0
    waiting = (Episodes(task.rules, seed, task.terms, game) for game in range(1, games + 1))
    playing: list[Episodes] = []
    while playing := playing + list(islice(waiting, batch - len(playing))):
        step_all(playing, task.checked_actions(policy(task.observe(playing)[0]), len(playing)))
        won += sum(each.is_won for each in playing)
        playing = [each for each in playing if not (each.terminated or each.truncated)]
    return Evaluation(won / games, wilson_interval(won, games), won, games)


def play(
    policy: Callable[[Observation], SupportsIndex],
    games: int | None = None,
    *,
    client: Player[GameInfo] | None = None,
    seed: str | int | None = None,
    observation: Kind = "grid",
    mine_count: bool = False,
    **board: Any,
) -> Score:
    """Play this many games, or until there are none left. `board` goes to `new_game`.

    With a seed, the games have the seeds `seed/1`, `seed/2` and so on. It uses `client`, which may
    be a `Game`, or else a `Client` of its own. Where the environment would truncate, as for a
    policy that keeps choosing an open cell, it gives the game up. It returns `won` and `played`.
    """
    bot, won, played = as_bot(policy, observation=observation, mine_count=mine_count), 0, 0
    with Client() if client is None else nullcontext(client) as player:
        while played != games:
            own_seed = None if seed is None else series_seed(checked_seed(seed), played + 1)
            if (info := player.new_game(seed=own_seed, **board)).state == "none":
                break
            for _ in range(info.width * info.height):
                if info.state != "inprogress":
                    break
                x, y = bot(info)
                if info.layout[y][x] == " ":
                    info = player.reveal(x, y)
            won, played = won + (info.state == "won"), played + 1
    return Score(won, played)
