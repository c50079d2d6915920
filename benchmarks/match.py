"""A live match on loopback: its deals, its moves, its viewers and its fairness.

A match takes no seed. So where two sides must do the same work, they play a board of expert's size
with no mines, whose 120 playable cells do not touch: each takes a request of its own.
"""

import asyncio
import json
import multiprocessing
import os
import socket
import statistics
import struct
import subprocess
import time
from collections.abc import Callable, Iterator
from contextlib import contextmanager, suppress
from dataclasses import dataclass
from functools import cache, partial
from itertools import count, cycle, takewhile
from pathlib import Path

import aiohttp

from benchmarks import harness
from benchmarks.cups import scratch_db
from benchmarks.harness import BUILD, MAIFI, Figures, paired, replay, report, target
from benchmarks.relay import Link, relayed
from benchmarks.scripts import expert_games, write_script
from benchmarks.wire import udp_to

CROWD = 16
DEALS = 20 * CROWD
VIEWERS = 200
MATCHES_OF_COPIES = 100
NO_END = 5000
_SO_TIMESTAMPNS = 35
_CELLS = [(x, y) for y in range(0, 16, 2) for x in range(0, 30, 2)]
_NO_MINES = ("--guesses", "--mines", 0)


@dataclass(frozen=True)
class Match:
    process: subprocess.Popen
    port: int
    secrets: dict[str, str]
    db: Path

    def enter(self, name: str, *command: object, port: int | None = None) -> subprocess.Popen:
        env = {"MAIFI_HOST": "127.0.0.1", "MAIFI_PORT": str(port or self.port)}
        env["MAIFI_SESSION"] = self.secrets[name]
        return subprocess.Popen(command, env=os.environ | env, stdout=subprocess.DEVNULL)

    def wait(self) -> str:
        """Until it is over. Returns its output."""
        return "".join(takewhile(lambda line: "match is over" not in line, self.process.stdout))

    def results(self) -> dict:
        command = [*MAIFI, "results", self.db, "--format", "json"]
        return json.loads(subprocess.check_output(command))

    def time_of(self, name: str) -> float:
        return next(bot for bot in self.results()["bots"] if bot["name"] == name)["time_us"]["p50"]


def run() -> None:
    _deals()
    _moves()
    _viewers()
    _a_far_copy()
    _a_flood()
    _two_copies()


@contextmanager
def holding(*words: object, pause: float = 0, is_pinned: bool = True) -> Iterator[Match]:
    with scratch_db() as db:
        command = [*MAIFI, "match", "--db", *map(str, (db, "--pause", pause, *words))]
        if is_pinned:
            command = harness.on_core(harness.SERVER_CORE, command)
        pipes = {"stdin": subprocess.DEVNULL, "stdout": subprocess.PIPE}
        with subprocess.Popen(command, text=True, **pipes) as process:
            try:
                secrets = {}
                while "watch: " not in (line := next(process.stdout)):
                    if " udp://" in line:
                        secrets[line.split()[0]] = line.split()[2]
                yield Match(process, int(line.rpartition(":")[2]), secrets, db)
            finally:
                process.kill()


def _deals() -> None:
    names = [f"bot{number}" for number in range(CROWD)]
    flags = ("--games", DEALS, "--preset", "expert", *_NO_MINES)
    with holding(*names, *flags) as match, harness.pinned(harness.CLIENT_CORE):
        entrants = {udp_to(match.port): secret for secret in match.secrets.values()}
        rounds = [_stamps_of_a_deal(entrants) for _ in range(DEALS)]
    script = expert_games(20, only_wins=True)
    echo = harness.polling_echo(script.path, 1, len(script.requests))["p50"]
    spreads = [(max(stamps) - min(stamps)) / 1e3 for stamps in rounds]
    report(
        "From a round's first deal to its last, with 16 entrants",
        f"{statistics.median(spreads):.0f} µs",
    )
    in_echoes = harness.Estimate.of([spread / echo for spread in spreads])
    target("That, in round trips of the echo", in_echoes, "×", at_most=16)
    places = [[sorted(stamps).index(stamp) for stamp in stamps] for stamps in rounds]
    means = list(map(statistics.mean, zip(*places, strict=True)))
    target(
        "An entrant's mean place in the deal, the worst less the best",
        max(means) - min(means),
        "",
        at_most=1,
    )


def _stamps_of_a_deal(entrants: dict[socket.socket, str]) -> list[int]:
    """The kernel's, in nanoseconds."""
    for sock, secret in entrants.items():
        sock.setsockopt(socket.SOL_SOCKET, _SO_TIMESTAMPNS, 1)
        sock.send(json.dumps({"message": "NewGame", "session": secret}).encode())
    stamps = [struct.unpack("ll", sock.recvmsg(2048, 64)[1][0][2]) for sock in entrants]
    for sock, secret in entrants.items():
        sock.send(json.dumps(_move("reveal", 0, 0) | {"session": secret}).encode())
        sock.recv(2048)
    return [seconds * 10**9 + nanoseconds for seconds, nanoseconds in stamps]


def _moves() -> None:
    with (
        holding("a", "--games", NO_END, *_islands(), "--guesses") as match,
        harness.serving(*_islands()) as server,
    ):
        secret = match.secrets["a"]
        pairs = paired(40, _player(match.port, secret, 10), _player(server.port, secret, 10))
    report(
        "A move's p50 in a match, and with `serve`",
        "{:.1f} and {:.1f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=1.3)


def _viewers() -> None:
    """The flags make the held `NewGame` rarer than one request in a hundred."""
    flags = ("a", "--games", NO_END, *_islands(), "--guesses")
    with (
        holding(*flags, pause=0.25) as watched,
        holding(*flags, pause=0.25) as alone,
        _in_the_background(_watch, watched.port),
    ):
        actions = ("flag", "unflag", "reveal")
        sides = (_player(each.port, each.secrets["a"], 4, actions) for each in (watched, alone))
        pairs = paired(16, *sides)
    report(
        f"Its p99 with {VIEWERS} viewers, and with none",
        "{:.1f} and {:.1f} µs".format(*pairs.medians("p99")),
    )
    target("The first, over the second", pairs.ratio("p99"), "×", at_most=1.5)


def _watch(port: int) -> None:
    """As the page does, each viewer follows the stream and fetches each new round."""

    async def view(session: aiohttp.ClientSession) -> None:
        async with session.get("/events") as stream:
            async for line in stream.content:
                if line.startswith(b"data: ") and (played := json.loads(line[6:])["played"]):
                    async with session.get(f"/rounds/{played}") as response:
                        await response.read()

    async def view_all() -> None:
        options = {"connector": aiohttp.TCPConnector(limit=0), "raise_for_status": True}
        async with aiohttp.ClientSession(f"http://127.0.0.1:{port}", **options) as session:
            await asyncio.gather(*(view(session) for _ in range(VIEWERS)))

    asyncio.run(view_all())


def _a_far_copy() -> None:
    with (
        holding("near", "far", "--min-turn", "50ms", "--preset", "intermediate") as match,
        relayed(match.port, Link(round_trip=0.02)) as relay,
        match.enter("near", *MAIFI, "play", "--bot", "exact"),
        match.enter("far", *MAIFI, "play", "--bot", "exact", port=relay.port),
    ):
        match.wait()
        ratio = match.time_of("far") / match.time_of("near")
    target(
        "The time of a copy 20 ms away over a near one's, under a floor of 50 ms",
        ratio,
        "×",
        at_least=0.95,
        at_most=1.05,
    )


def _a_flood() -> None:
    """The rude entrant shares the match's core, so that the other has a machine of its own."""
    rounds = 15

    def time_beside(seconds_between_bursts: float) -> Figures:
        with holding("a", "rude", "--games", rounds, *_islands(), "--guesses") as match:
            rude = match.port, match.secrets["rude"], seconds_between_bursts
            with _in_the_background(_flood, *rude):
                _player(match.port, match.secrets["a"], rounds)()
                match.wait()
            return {"time": match.time_of("a")}

    pairs = paired(8, partial(time_beside, 0), partial(time_beside, 0.02))
    report(
        "A game beside an entrant that floods the port, and beside a calm one",
        "{:.0f} and {:.0f} µs".format(*pairs.medians("time")),
    )
    target("The first, over the second", pairs.ratio("time"), "×", at_least=0.9, at_most=1.1)


def _flood(port: int, secret: str, seconds_between_bursts: float) -> None:
    """It opens a cell and resigns, over and over, and reads no reply."""
    os.sched_setaffinity(0, {harness.SERVER_CORE})
    requests = [{"message": "NewGame"}, _move("reveal", 0, 0), {"message": "GetGameInfo"}]
    datagrams = [json.dumps(request | {"session": secret}).encode() for request in requests]
    sock = udp_to(port)
    for number, datagram in zip(count(1), cycle(datagrams)):
        with suppress(ConnectionError):
            sock.send(datagram)
        if seconds_between_bursts and number % len(datagrams) == 0:
            time.sleep(seconds_between_bursts)


def _two_copies() -> None:
    bot = harness.fast_bot()
    own = ("--bot", f"a={bot}", "--bot", f"b={bot}")
    for kind, entrants in (("remote", ("a", "b")), ("`--bot`", own)):
        winners = sum(_has_a_winner(entrants, bot) for _ in range(MATCHES_OF_COPIES))
        name = f"Matches of {MATCHES_OF_COPIES} in which two {kind} copies get a winner"
        target(name, 100 * winners / MATCHES_OF_COPIES, "%", at_most=5)


def _has_a_winner(entrants: tuple[str, ...], bot: str) -> bool:
    with holding(*entrants, "--preset", "intermediate", is_pinned=False) as match:
        bots = [match.enter(name, bot) for name in match.secrets]
        output = match.wait()
        for each in bots:
            each.wait()
    return "wins the match" in output


def _player(
    port: int, secret: str, games: int, actions: tuple[str, ...] = ("reveal",)
) -> Callable[[], Figures]:
    requests = [
        {"message": "NewGame"},
        *(_move(each, *cell) for cell in _CELLS for each in actions),
    ]
    script = write_script(f"islands-{port}", (each | {"session": secret} for each in requests))

    def play() -> Figures:
        figures = replay(port, script, 1, games * len(requests), "numbered")
        if figures["won"] != games:
            raise RuntimeError(f"the replay won {figures['won']} games, not {games}")
        return figures

    return play


def _move(action: str, x: int, y: int) -> dict:
    return {"message": "ActionField", "action": action, "x": x, "y": y}


@cache
def _islands() -> tuple[object, ...]:
    BUILD.mkdir(parents=True, exist_ok=True)
    rows = ("".join("." if (x, y) in _CELLS else "N" for x in range(30)) for y in range(16))
    (path := BUILD / "islands.txt").write_text("\n".join(rows) + "\n")
    return "--board", path, "--mines", 0


@contextmanager
def _in_the_background(function: Callable[..., None], *arguments: object) -> Iterator[None]:
    process = multiprocessing.get_context("fork").Process(target=function, args=arguments)
    process.start()
    try:
        yield
        if not process.is_alive():
            raise RuntimeError(f"{function.__name__} ended early")
    finally:
        process.kill()
        process.join()
