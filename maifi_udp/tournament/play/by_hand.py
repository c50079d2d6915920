"""Deals one game to a bot that has the terminal and no clocks, as a debugger needs."""

import asyncio
import os
import signal
import subprocess
from collections import deque
from collections.abc import Callable
from dataclasses import replace
from math import inf

from msgspec import structs

from maifi_udp.system.exits import describe_exit
from maifi_udp.system.shell import find_program
from maifi_udp.tournament.errors import CannotRunError
from maifi_udp.tournament.model.deck import Deck
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.links import open_link
from maifi_udp.tournament.play.seat import Seat
from maifi_udp.tournament.play.starting import addressed, environment_of, open_a_seat
from maifi_udp.transport.traffic import Traffic


async def play_by_hand(
    deck: Deck, game: int, bot: Program, on_record: Callable[[GameRecord], None]
) -> None:
    """Returns once the bot has exited. It is told the recorded limits, but is not held to them."""
    settings = replace(deck.settings_of(game), sandbox=False, memory=None)
    env = environment_of(bot, settings) | {"TERM": os.environ.get("TERM", "dumb")}
    clock = BotClock()
    seat = Seat(_without_clocks(deck), bot, clock, deque([game]), on_record)
    sock = open_a_seat(bot)
    command, env = addressed(bot, settings, env, sock.getsockname()[1])
    async with open_link([sock], seat, seat.handler, clock, Traffic()) as link:
        try:
            process = _start(command, bot.folder, env)
        except OSError as error:
            raise CannotRunError(f"it could not start: {error.strerror}", bots=[bot.name]) from None
        usual = signal.signal(signal.SIGINT, lambda *_: None)  # Ctrl-C is for the debugger.
        try:
            ending = describe_exit(await asyncio.to_thread(process.wait))
        finally:
            signal.signal(signal.SIGINT, usual)
        await link.drain()
    if seat.games and seat.board is None:
        raise CannotRunError(f"it asked for no game: {ending}", bots=[bot.name])
    seat.abandon(Outcome.CRASH, clock.now, ending)


def _start(command: list[str], cwd: str | None, env: dict[str, str]) -> subprocess.Popen[bytes]:
    """On Windows our loop cannot start a process, and a program is not looked for from its cwd."""
    program = find_program(command[0], cwd, env.get("PATH", ""))
    return subprocess.Popen([program or command[0], *command[1:]], cwd=cwd, env=env)


def _without_clocks(deck: Deck) -> Deck:
    stages = [
        structs.replace(stage, settings=replace(stage.settings, move_time=inf, game_time=inf))
        for stage in deck.stages
    ]
    return structs.replace(deck, stages=stages)
