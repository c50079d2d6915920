"""A move on a link with a round trip of 20 ms, which loses 5% of the datagrams each way.

The clients replay won expert games through a relay. A round trip is the median on the clean link.
"""

from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from itertools import repeat

from benchmarks import harness
from benchmarks.harness import Figures, target
from benchmarks.relay import Link, relayed
from benchmarks.scripts import expert_games, play_async, play_blocking

ROUND_TRIP, LOSS, MOVES = 0.02, 0.05, 1500
LINKS = Link(ROUND_TRIP), Link(ROUND_TRIP, LOSS), Link(ROUND_TRIP, LOSS, burst=3)


def run() -> None:
    """The clients mostly sleep, so they all run at once."""
    with harness.serving() as server, ProcessPoolExecutor(2 * len(LINKS)) as pool:
        runs = {
            name: pool.map(_through, repeat(server.port), LINKS, repeat(play))
            for name, play in (("Client", play_blocking), ("AsyncClient", play_async))
        }
        for name, (clean, lossy, bursty) in runs.items():
            slow = f"Round trips for a move of `{name}` at p99"
            target(f"{slow}, with 5% loss", lossy["p99"] / clean["p50"], "", at_most=1.5)
            target(f"{slow}, with bursts", bursty["p99"] / clean["p50"], "", at_most=3)
            sent = f"Datagrams for a request of `{name}`"
            target(f"{sent}, with no loss", clean["datagrams"], "", at_most=1.02)
            target(f"{sent}, with 5% loss", lossy["datagrams"], "", at_most=3.2)
            target(f"{sent}, with bursts", bursty["datagrams"], "", at_most=3.2)


def _through(port: int, link: Link, play: Callable[[int, list[dict]], Figures]) -> Figures:
    requests = expert_games(20, only_wins=True).requests[:MOVES]
    with relayed(port, link) as relay:
        return play(relay.port, requests) | {"datagrams": relay.sent.value / len(requests)}
