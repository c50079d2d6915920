"""Runs a trained policy as a bot."""

import operator
from collections.abc import Callable
from contextlib import nullcontext
from typing import Any, NamedTuple, SupportsIndex

import numpy as np

from maifi_udp.game.showing import AS_OBSERVATION
from maifi_udp.gym.task import Observation
from maifi_udp.protocol.messages import GameInfo
from maifi_udp.sdk.client import Client
from maifi_udp.sdk.player import Player


class Score(NamedTuple):
    won: int
    played: int


def observation_of(info: GameInfo) -> Observation:
    """The board as the environment would show it."""
    values = bytearray("".join(info.layout), "ascii").translate(AS_OBSERVATION)
    return np.frombuffer(values, np.int8).reshape(info.height, info.width)


def play(
    policy: Callable[[Observation], SupportsIndex],
    games: int | None = None,
    *,
    client: Player[GameInfo] | None = None,
    **board: Any,
) -> Score:
    """Play this many games, or until there are none left. `board` goes to `new_game`.

    It uses `client`, which may be a `Game`, or else a `Client` of its own. Where the environment
    would truncate, as for a policy that keeps choosing an open cell, it gives the game up.
    """
    won = played = 0
    with Client() if client is None else nullcontext(client) as player:
        while played != games and (info := player.new_game(**board)).state != "none":
            cells = info.width * info.height
            for _ in range(cells):
                if info.state != "inprogress":
                    break
                action = operator.index(policy(observation_of(info)))
                if not 0 <= action < cells:
                    raise ValueError(f"the policy chose {action}; it must be from 0 to {cells - 1}")
                y, x = divmod(action, info.width)
                if info.layout[y][x] == " ":
                    info = player.reveal(x, y)
            won, played = won + (info.state == "won"), played + 1
    return Score(won, played)
