"""Holds a match's rounds.

A round is stored as dealt before anyone sees its board, and its games are stored together when the
last has ended. So a round that was cut short has no games, and is played again on a new board.
"""

import asyncio
import socket
from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager, suppress
from time import perf_counter

from maifi_udp.settings.network import trust_in
from maifi_udp.system.tasks import task_group
from maifi_udp.tournament.engine.director import Launchable
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.engine.remote_seat import invite
from maifi_udp.tournament.errors import CannotRunError, MachineError
from maifi_udp.tournament.match.entrant import Entrant
from maifi_udp.tournament.match.lobby import Lobby, order_of_dealing
from maifi_udp.tournament.match.own_bot import OwnBot
from maifi_udp.tournament.match.port import SharedPort
from maifi_udp.tournament.model.records import GameRecord, Outcome
from maifi_udp.tournament.model.updates import (
    Attendance,
    Note,
    Presence,
    RoundEnded,
    SeatOpened,
    Update,
)
from maifi_udp.tournament.play.clock import TICK_SECONDS
from maifi_udp.transport.bind import TCP, UDP, BindError, bind, url
from maifi_udp.transport.polling import PollingTransport

# After the deal. They are spread out, since losses come in bursts.
_SECONDS_TO_COPIES = (0.002, 0.006, 0.02)
# If this process has stood still for longer, an entrant may have given up on it.
_LONGEST_STALL_SECONDS = 2.0
_SECONDS_FOR_BOTS_TO_EXIT = 2.0
_ABSENT = "it was not ready when the round began"


class MatchDirector:
    def __init__(self, plan: Plan, stack: AsyncExitStack, tell: Callable[[Update], None]) -> None:
        """The port stays open for as long as the `stack`, to tell latecomers that it is over."""
        self._plan = plan
        assert plan.config.match is not None
        self._wanted_port = plan.config.match.port
        self.pause = plan.config.match.pause
        self._stack = stack
        self._tell = tell
        self._contest = plan.contest
        self._entrants: dict[str, Entrant] = {}
        self._own_bots: list[OwnBot] = []
        self._transports: list[PollingTransport] = []
        self._has_news = asyncio.Event()
        self._attendance: Attendance | None = None
        self._has_begun = False
        #: For the page. They listen already.
        self.tcp_sockets: list[socket.socket] = []

    def open_seats(self, ledger: Ledger, save: Callable[[], None]) -> list[Update]:
        self._ledger = ledger
        self._save = save
        contest = self._contest
        host = self._plan.config.host
        udp_sockets = self._bind(host)
        self.port = udp_sockets[0].getsockname()[1]
        self._lobby = Lobby(self._last_players(), self.pause)
        self._make_good_the_last_run()
        secrets = {}
        for player in self._plan.invitations:
            secrets[player.name] = invite(ledger, player.name, self.port)
            self._entrants[player.name] = Entrant(ledger, player, self._lobby, self._has_news.set)
        by_secret = {secret: self._entrants[name] for name, secret in secrets.items()}
        for sock in udp_sockets:
            port = SharedPort(sock, by_secret, trust_in(self._plan.config.trust))
            self._stack.callback(port.transport.close)
            self._transports.append(port.transport)
        self._dismiss_those_with_no_round(contest.rounds_played + 1)
        return [SeatOpened(name, url("udp", host, self.port), secrets[name]) for name in secrets]

    def start_anyway(self) -> None:
        """Deal the next round to those who are ready."""
        if not (self._lobby.ready or self._has_begun or self._contest.is_complete):
            self._tell(Note("nobody is ready yet"))
        self._lobby.start_anyway(perf_counter())
        self._has_news.set()

    async def play(self, bots: Launchable, on_tick: Callable[[], None]) -> None:
        contest = self._contest
        async with task_group() as tasks:
            running = []
            for name, (program, log) in bots.items():
                entrant = Entrant(self._ledger, program, self._lobby, self._has_news.set)
                self._entrants[name] = entrant
                self._own_bots.append(OwnBot(program, log, entrant, contest.settings, self._lobby))
                running.append(tasks.create_task(self._keep_running(name, self._own_bots[-1])))
            for name in contest.bots.keys() - self._entrants.keys():
                self._lobby.give_up_on(name)
            while not contest.is_complete:
                game = contest.rounds_played + 1
                await self._play_a_round(game)
                on_tick()
            if running:
                await asyncio.wait(running, timeout=_SECONDS_FOR_BOTS_TO_EXIT)
            for task in running:
                task.cancel()

    def _bind(self, host: str) -> list[socket.socket]:
        earlier = (entry.port for entry in self._contest.bots.values())
        try:
            sockets = bind(host, self._wanted_port or next(filter(None, earlier), 0), (UDP, TCP))
        except BindError as error:
            raise MachineError(str(error)) from None
        for sock in sockets:
            self._stack.enter_context(sock)
        self.tcp_sockets = [sock for sock in sockets if sock.type == TCP]
        return [sock for sock in sockets if sock.type == UDP]

    def _last_players(self) -> list[str]:
        """At first that is everybody. A match that goes on does not wait for the absent again."""
        entries = self._contest.bots.values()
        latest = max(entry.dealt for entry in entries)
        return [entry.name for entry in entries if entry.dealt == latest]

    def _make_good_the_last_run(self) -> None:
        contest = self._contest
        played = contest.rounds_played
        if any(entry.dealt > played for entry in contest.bots.values()):
            self._ledger.deal_again(played + 1)
        for name in contest.bots:  # A bot may have been mended, and entered afresh.
            for game in self._ledger.missing(name, range(1, played + 1)) if played else ():
                self._ledger.add(name, GameRecord(game, Outcome.FORFEIT, note=_ABSENT))

    async def _keep_running(self, name: str, bot: OwnBot) -> None:
        if (cause := await bot.run()) is None:
            return
        self._own_bots.remove(bot)
        is_the_last = not (self._own_bots or self._plan.invitations)
        if is_the_last or not (self._contest.rounds_played or self._has_begun):
            said = f"; its output ends: {tail}" if (tail := bot.last_line) else ""
            raise CannotRunError(f"bot {name!r} cannot play: {cause}{said}", bots=[name])
        self._lobby.give_up_on(name)
        self._tell(Note(f"{name} cannot play, and forfeits its rounds: {cause}"))

    async def _play_a_round(self, game: int) -> None:
        contest = self._contest
        await asyncio.sleep(0)  # The viewers hear of the last round first.
        contest.deck.make_ahead("", [game])
        await self._wait_in_the_lobby()
        ready = self._lobby.begin_round()
        names = order_of_dealing([name for name in contest.bots if name in ready], game)
        players = [self._entrants[name] for name in names]
        for name in names:
            self._ledger.amend(name, dealt=game)
        self._save()
        self._has_begun = True
        began_at = perf_counter()
        with _dealt(players, game):
            was_cut_short = not await self._wait_for_the_games(players, began_at)
        self._lobby.end_round(perf_counter(), [each.name for each in players if each.is_silent])
        if was_cut_short:
            self._ledger.deal_again(game)
            self._tell(Note(f"this machine stood still, so round {game} is played again"))
            return
        for entrant in players:
            assert entrant.record is not None
            entrant.keep(entrant.record)
        for name in contest.bots.keys() - ready:
            self._ledger.add(name, GameRecord(game, Outcome.FORFEIT, note=_ABSENT))
        self._save()
        self._dismiss_those_with_no_round(game + 1)
        self._tell(RoundEnded(contest, game))

    async def _wait_in_the_lobby(self) -> None:
        while wait := self._lobby.seconds_to_wait(perf_counter()):
            self._tell_the_attendance()
            await self._tick(min(wait, TICK_SECONDS))
        self._tell_the_attendance(is_over=True)

    async def _wait_for_the_games(self, players: list[Entrant], awake_at: float) -> bool:
        """False if the round does not count, because of a failure of ours."""
        while any(entrant.is_playing for entrant in players):
            await self._tick(TICK_SECONDS)
            before, awake_at = awake_at, perf_counter()
            if awake_at - before > _LONGEST_STALL_SECONDS:
                for entrant in players:
                    entrant.abandon(Outcome.FORFEIT)
                    entrant.is_silent = False
                return False
        return True

    async def _tick(self, seconds: float) -> None:
        """Wait for news, or for so long, and then have each entrant look at its clocks."""
        with suppress(TimeoutError):
            async with asyncio.timeout(seconds):
                await self._has_news.wait()
        self._has_news.clear()
        now = perf_counter()
        if any(entrant.is_overdue for entrant in self._entrants.values()):
            # Its move may have come in time, and be waiting for us.
            for transport in filter(
                None, (*self._transports, *(b.transport for b in self._own_bots))
            ):
                await transport.drain()
        for entrant in self._entrants.values():
            entrant.tick(now)

    def _dismiss_those_with_no_round(self, game: int) -> None:
        is_over = game > self._contest.highest_number
        for name, entrant in self._entrants.items():
            if is_over or not self._ledger.counted(name, range(game, game + 1)):
                entrant.dismiss()

    def _tell_the_attendance(self, *, is_over: bool = False) -> None:
        """Only before this run's first round, since later it would show who has finished."""
        if self._has_begun:
            return
        lobby = self._lobby
        entrants = (self._entrants[name] for name in self._contest.bots if name in self._entrants)
        present = tuple(Presence(e.name, e.name in lobby.ready, e.round_trip) for e in entrants)
        attendance = Attendance(present, tuple(sorted(lobby.awaited)), is_over)
        if attendance != self._attendance:
            self._attendance = attendance
            self._tell(attendance)


@contextmanager
def _dealt(players: list[Entrant], game: int) -> Iterator[None]:
    """All the work comes first, so that the sends follow each other at once."""
    for entrant in players:
        entrant.prepare_the_deal(game)
    for entrant in players:
        entrant.send_the_deal()

    def repeat() -> None:
        for entrant in players:
            entrant.repeat_the_deal()

    timers = [asyncio.get_running_loop().call_later(each, repeat) for each in _SECONDS_TO_COPIES]
    yield
    for timer in timers:
        timer.cancel()
