"""A seat in the runner itself, for an entrant that connects by itself.

It lives there because a board must be on disk as dealt before it is shown.
"""

import secrets
from collections import deque
from collections.abc import Callable
from math import inf

from maifi_udp.protocol.errors import Code, Refusal
from maifi_udp.tournament.engine.ledger.ledger import Ledger
from maifi_udp.tournament.model.entrants import Link, Player
from maifi_udp.tournament.model.records import GameRecord, Network, Outcome
from maifi_udp.tournament.play.clock import BotClock
from maifi_udp.tournament.play.seat import Seat


def invite(ledger: Ledger, name: str, port: int) -> str:
    """Store the entrant's port, and return its secret: the one that it had before, if any."""
    # Hex, so that no secret starts with "-" and is taken for a flag.
    secret = ledger.contest.bots[name].secret or secrets.token_hex(16)
    ledger.amend(name, port=port, secret=secret)
    return secret


def no_secret(link: Link = Link.UDP) -> Refusal:
    hint = "or start the path with it" if link is Link.HTTP else "set MAIFI_SESSION to it"
    return Refusal(Code.NO_GAME, f"this port needs its entrant's secret as session; {hint}")


class RemoteSeat:
    def __init__(
        self,
        ledger: Ledger,
        player: Player,
        clock: BotClock,
        games: deque[int],
        on_record: Callable[[GameRecord], None],
        before_deal: Callable[[int], None] | None = None,
    ) -> None:
        """Each record goes to `on_record`, and into the ledger once it is given to `keep`."""
        entry = ledger.contest.bots[player.name]
        self._name = player.name
        self._ledger = ledger
        self._clock = clock
        self._on_record = on_record
        self._earlier = entry.network or Network()
        self.seat = Seat(ledger.contest.deck, player, clock, games, self._explain, before_deal)
        if entry.dealt:
            self.seat.resume_after(entry.dealt)

    def keep(self, record: GameRecord) -> None:
        self.seat.score_games()
        self._ledger.add(self._name, record)
        if self._ledger.contest.bots[self._name].is_remote:
            self._ledger.amend(self._name, network=self._network())

    def _explain(self, record: GameRecord) -> None:
        if record.outcome is Outcome.TIMEOUT:
            record.note = "; ".join([record.note or "", *self.seat.hints()])
        self._on_record(record)

    def _network(self) -> Network:
        quickest = self._earlier.quickest_turn_us
        if self._clock.quickest_turn < inf:
            micros = round(1e6 * self._clock.quickest_turn)
            quickest = micros if quickest is None else min(quickest, micros)
        return Network(quickest, self._earlier.repeated_requests + self.seat.repeats)
