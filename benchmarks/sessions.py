"""A full server, and the worst that one legal request can ask."""

import random
from collections.abc import Iterator
from functools import partial

from benchmarks import harness
from benchmarks.harness import Figures, Server, best_of, replay, report, serving, target
from benchmarks.scripts import write_script
from benchmarks.wire import call, http_request, tcp_to, timed_post

MANY, FEW = 100_000, 100
SIDE = 250


def run() -> None:
    _many_sessions()
    _worst_requests()


def _many_sessions() -> None:
    dice = random.Random(1)

    def moves(server: Server, players: range) -> Figures:
        requests = [
            _action(dice.choice(("flag", "unflag")), 29, 15, session=f"s{dice.choice(players)}")
            for _ in range(5000)
        ]
        return replay(server.port, write_script("moves", requests), 1, len(requests), numbered=True)

    with serving("--preset", "expert") as few, serving("--preset", "expert") as many:
        before = harness.resident_bytes(many.pid)
        for server, sessions in ((few, FEW), (many, MANY)):
            starts = (_action("reveal", 0, 0, session=f"s{n}") for n in range(sessions))
            replay(server.port, write_script("starts", starts), 1, sessions, numbered=True)
        sides = {
            "100 games": partial(moves, few, range(FEW)),
            "100,000 games, 100 of them playing": partial(moves, many, range(0, MANY, MANY // FEW)),
            # Every move now waits for main memory, however the sessions are found.
            "100,000 games, each move to any of them": partial(moves, many, range(MANY)),
        }
        best = best_of(30, sides)
        each = (harness.resident_bytes(many.pid) - before) / MANY
        with tcp_to(many.port) as sock:
            if b"maifi_sessions 100000.0" not in call(sock, http_request("GET", "/metrics")):
                raise RuntimeError("the server does not hold them all")
    target("memory for each of 100,000 expert games", each / 1e3, " KB", at_most=3)
    for name, figures in best.items():
        report(f"a move with {name}", f"{figures['p50']:.1f} µs")
    base, warm, cold = (figures["p50"] for figures in best.values())
    target("the same 100 players, among 100,000 / alone", warm / base, "×", at_most=1.2)
    report("moves spread over all 100,000 / over 100", f"{cold / base:.3g}×")


def _worst_requests() -> None:
    with serving() as server, tcp_to(server.port) as sock, harness.pinned(harness.CLIENT_CORE):
        best = best_of(
            7, {"worst": lambda: {name: timed_post(sock, r)[0] for name, r in _hard_requests()}}
        )
    name, millis = max(best["worst"].items(), key=lambda item: item[1])
    report("the slowest request at 250×250", name)
    target("its time, over HTTP", millis, " ms", at_most=60)


def _hard_requests() -> Iterator[tuple[str, dict]]:
    """Each shape is new, so that no cache helps."""
    cells = [(n % SIDE, n // SIDE) for n in range(4096)]
    flags_then_flood = [_action("flag", x, y) for x, y in cells[:-1]] + [
        _action("reveal", 249, 249)
    ]
    for mines in (0, 1, 3000, 31_000, 62_490):
        for name, actions in (
            ("4,095 flags and a first click", flags_then_flood),
            ("4,096 reveals", [_action("reveal", x, y) for x, y in cells]),
        ):
            hole = random.randrange(SIDE)
            shape = ["." * SIDE] * SIDE
            shape[random.randrange(100, 200)] = "." * hole + "N" + "." * (SIDE - hole - 1)
            deal = {"message": "NewGame", "shape": shape, "mines": mines, "first_click": "opening"}
            yield f"NewGame with {mines} mines", deal
            yield f"{name}, {mines} mines", {"message": "ActionFieldBatch", "actions": actions}


def _action(action: str, x: int, y: int, **fields: str) -> dict:
    return {"message": "ActionField", "action": action, "x": x, "y": y, **fields}
