"""A full server, and the worst that one legal request can ask.

The slowest datagram found is 1,900 flags and a first click, with 62,490 mines. Those need 500 KB of
SHAKE-256, and laying them is over half of the work.
"""

import random
from collections.abc import Iterator
from functools import partial
from itertools import count

from benchmarks import harness
from benchmarks.harness import (
    Figures,
    Server,
    median_of,
    paired,
    polling_echo,
    replay,
    report,
    serving,
    target,
)
from benchmarks.scripts import expert_games, write_script
from benchmarks.wire import call, http_request, tcp_to, timed_datagram, timed_post, udp_to

MANY, FEW = 100_000, 100
SIDE = 250
MOST_IN_A_DATAGRAM = 1900


def run() -> None:
    _many_sessions()
    _slowest_datagram()
    _slowest_http_request()


def _many_sessions() -> None:
    dice = random.Random(1)

    def moves(server: Server, players: range) -> Figures:
        requests = [
            _action(dice.choice(("flag", "unflag")), 29, 15, session=f"s{dice.choice(players)}")
            for _ in range(5000)
        ]
        return replay(server.port, write_script("moves", requests), 1, len(requests), "numbered")

    with serving("--preset", "expert") as few, serving("--preset", "expert") as many:
        before = harness.resident_bytes(many.pid)
        for server, sessions in ((few, FEW), (many, MANY)):
            starts = (_action("reveal", 0, 0, session=f"s{n}") for n in range(sessions))
            replay(server.port, write_script("starts", starts), 1, sessions, "numbered")
        among_few = partial(moves, few, range(FEW))
        warm = paired(30, partial(moves, many, range(0, MANY, MANY // FEW)), among_few)
        cold = paired(60, partial(moves, many, range(MANY)), among_few)
        each = (harness.resident_bytes(many.pid) - before) / MANY
        with tcp_to(many.port) as sock:
            if b"maifi_sessions 100000.0" not in call(sock, http_request("GET", "/metrics")):
                raise RuntimeError("the server does not hold them all")
    target("Memory for each of 100,000 live expert games", each / 1e3, " KB", at_most=3)
    report(
        "A move to any of 100,000 games, and to one of 100",
        "{:.1f} and {:.1f} µs".format(*cold.medians("p50")),
    )
    target("The first, over the second", cold.ratio("p50"), "×", at_most=1.2)
    target(
        "A move by one of 100 players among 100,000 games, over one among only theirs",
        warm.ratio("p50"),
        "×",
        at_most=1.2,
    )


def _slowest_datagram() -> None:
    echo = partial(polling_echo, expert_games(20, only_wins=True).path, 1, 3000)
    ids = count()
    with serving() as server, udp_to(server.port) as sock, harness.pinned(harness.CLIENT_CORE):

        def micros() -> Figures:
            requests = _hard_requests(batch=MOST_IN_A_DATAGRAM)
            return {
                name: timed_datagram(sock, request | {"id": next(ids)})
                for name, request in requests
            }

        pairs = paired(21, micros, echo)
    name = max(pairs.ours[0], key=lambda name: pairs.ratio(name, over="p50"))
    report(
        "The slowest legal datagram found", f"{name}: {median_of(pairs.ours, name) / 1e3:.2f} ms"
    )
    target("Its time, in round trips of the echo", pairs.ratio(name, over="p50"), "", at_most=500)


def _slowest_http_request() -> None:
    with serving() as server, tcp_to(server.port) as sock, harness.pinned(harness.CLIENT_CORE):
        rounds = [
            {name: timed_post(sock, request)[0] for name, request in _hard_requests(batch=4096)}
            for _ in range(7)
        ]
    name = max(rounds[0], key=partial(median_of, rounds))
    report("The slowest request found over HTTP", name)
    target("Its time", median_of(rounds, name), " ms", at_most=60)


def _hard_requests(batch: int) -> Iterator[tuple[str, dict]]:
    """On 250×250. Each shape is new, so that no cache helps."""
    reveals = [{"action": "reveal", "x": n % SIDE, "y": n // SIDE} for n in range(batch)]
    flags_then_flood = [step | {"action": "flag"} for step in reveals[:-1]]
    flags_then_flood.append({"action": "reveal", "x": 249, "y": 249})
    for mines in (0, 1, 3000, 6000, 31_000, 62_490):
        for name, actions in (("flags and a first click", flags_then_flood), ("reveals", reveals)):
            hole = random.randrange(SIDE)
            shape = ["." * SIDE] * SIDE
            shape[random.randrange(100, 200)] = "." * hole + "N" + "." * (SIDE - hole - 1)
            deal = {"message": "NewGame", "shape": shape, "mines": mines, "first_click": "opening"}
            yield f"NewGame with {mines} mines", deal
            yield (
                f"{batch} {name}, {mines} mines",
                {"message": "ActionFieldBatch", "actions": actions},
            )
    minefield = ["".join(random.choices(".*N", k=SIDE)) for _ in range(SIDE)]
    yield "NewGame with a minefield", {"message": "NewGame", "minefield": minefield}
    yield "a loss on a minefield", _action("reveal", minefield[0].index("*"), 0)
    position = ["".join(random.choices(".*o", [90, 5, 5], k=SIDE)) for _ in range(SIDE)]
    yield "NewGame with a position", {"message": "NewGame", "minefield": position}


def _action(action: str, x: int, y: int, **fields: str) -> dict:
    return {"message": "ActionField", "action": action, "x": x, "y": y, **fields}
