"""A director has the games of a run played. The engine does all that comes before and after."""

from collections.abc import Callable, Mapping
from contextlib import AsyncExitStack, closing
from typing import Protocol, TypeAlias

from maifi_udp.settings.network import trust_in
from maifi_udp.tournament.engine.admission import Admission
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.engine.remote_port import RemotePort
from maifi_udp.tournament.engine.runner import Runner
from maifi_udp.tournament.engine.workers.shard import Workers
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.updates import Note, SeatOpened, Update
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.storage.botlog import BotLog

#: By name, the bots that are ready to be launched.
Launchable: TypeAlias = Mapping[str, tuple[Program, BotLog]]


class Director(Protocol):
    def open_seats(self, ledger: Ledger, save: Callable[[], None]) -> list[Update]:
        """Take the ports, and return what the user must be told of them. `save` reaches the disk.

        It is called before the file changes, so an error here leaves the file as it was.
        """

    async def play(self, bots: Launchable, on_tick: Callable[[], None]) -> None:
        """Play until nothing is owed. `on_tick` saves the games, and tells the progress."""


class ShardDirector:
    """A tournament's. Each bot plays at its own pace: in shards, or at a port of its own."""

    def __init__(self, admitted: Admission, workers: Workers, stack: AsyncExitStack) -> None:
        self._admitted = admitted
        self._config = admitted.plan.config
        self._workers = workers
        self._stack = stack
        self._ports: list[RemotePort] = []

    def open_seats(self, ledger: Ledger, save: Callable[[], None]) -> list[Update]:
        self._ledger = ledger
        trust = trust_in(self._config.trust)
        clocks: list[BotClock] = []
        for entrant in self._admitted.plan.invitations:
            port = RemotePort(ledger, save, entrant, self._config.host, trust, clocks)
            self._ports.append(self._stack.enter_context(closing(port)))
        updates: list[Update] = [SeatOpened(p.name, p.address, p.secret) for p in self._ports]
        if not self._workers.capacity:
            updates.append(Note("the cluster has no worker yet; waiting for one"))
        return updates

    async def play(self, bots: Launchable, on_tick: Callable[[], None]) -> None:
        config = self._config
        runner = Runner(
            self._ledger,
            self._workers,
            bots,
            code={name: self._admitted.code_in_use(name) for name in bots},
            exit_time=config.exit_time,
            is_timed=config.checks_times or self._ledger.contest.judging.awaits_times,
        )
        await runner.run(on_tick, [port.run(config.deadline) for port in self._ports])
