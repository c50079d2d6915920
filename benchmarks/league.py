"""A large league's standings and memory while bots play, and a trial behind a backlog."""

import json
import random
import tempfile
import time
from collections.abc import Iterator
from contextlib import closing, contextmanager, suppress
from functools import partial
from itertools import count
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil
from msgspec.structs import replace

from benchmarks import harness
from benchmarks.harness import MAIFI, Figures, Server, paired, percentile, report, running, target
from benchmarks.wire import call, http_request, tcp_to
from maifi_udp.league.organising import League
from maifi_udp.system import tree

TEAMS, VERSIONS_EACH, BACKLOG = 200, 10, 50
_BOT = (Path(__file__).parents[1] / "clients" / "udp_client.py").read_text()
_marks = count()


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _a_large_league(Path(folder, "large.toml"))
        _a_trial_behind_a_backlog(Path(folder, "busy.toml"), Path(folder, "idle.toml"))


def _a_large_league(file: Path) -> None:
    file.write_text("preset = 'expert'\ngames = 2000\nmemory = '512MB'")
    with closing(League(file)) as league:
        tokens = list(league.invite([f"team {number}" for number in range(TEAMS)]).values())
        with _serving(file) as server:
            _wait_for(server, tokens[0], _upload(server, tokens[0]), "scored")
        _fill(league)
    with _serving(file) as server:
        for token in tokens[1:9]:
            _upload(server, token)
        _wait_for(server, tokens[1], VERSIONS_EACH + 1, "playing")
        weights: list[float] = []

        def reads(path: str) -> Figures:
            micros, request = [], http_request("GET", path)
            with tcp_to(server.port) as sock:
                for _ in range(200):
                    started = time.perf_counter()
                    call(sock, request)
                    micros.append((time.perf_counter() - started) * 1e6)
            weights.append(_megabytes(server))
            time.sleep(0.2)
            return {"p50": percentile(micros, 0.5)}

        pairs = paired(30, partial(reads, "/api/standings"), partial(reads, "/healthz"))
        standings = _ask(server, "/api/standings")
        if len(standings["bots"]) != TEAMS or not standings["being_scored"]:
            raise RuntimeError("the table is not full, or no bot was playing")
        own = harness.resident_bytes(server.pid, "VmHWM") / 1e6
    report("the standings, and /healthz", "{:.0f} and {:.0f} µs".format(*pairs.medians("p50")))
    target("standings / healthz, 200 teams, while bots play", pairs.ratio("p50"), "×", at_most=10)
    report("the server's own peak memory", f"{own:.0f} MB")
    target("memory with its jobs and seats, less the bots", max(weights), " MB", at_most=200)


def _fill(league: League) -> None:
    """Each further version gets a copy of the one real score. Playing them would take a day."""
    registry, draw = league.registry, random.Random(1)
    (real,) = registry.shown_scores().values()
    with registry.transaction():
        for team in registry.teams().values():
            for number in range(len(registry.versions(team.name)), VERSIONS_EACH):
                version = registry.add_version(team, "gone/upload.zip", at := 1e9 + number * 1e5)
                registry.accept(version, f"{draw.getrandbits(256):064x}")
                summary = real.summary | {"name": team.name, "score": (score := draw.random())}
                registry.record(version, replace(real, summary=summary, sort_key=[-score]), at)
                registry.set_upload(version, None)


def _a_trial_behind_a_backlog(busy: Path, idle: Path) -> None:
    for file in (busy, idle):
        file.write_text("preset = 'expert'\ngames = 100000\nmemory = '512MB'")
    with closing(League(busy)) as league, _serving(busy) as server:
        tokens = league.invite([f"team {number}" for number in range(BACKLOG)]).values()
        for token in tokens:
            _wait_for(server, token, _upload(server, token), "queued", "playing")

    def trial(file: Path) -> Figures:
        """Only one of the two leagues runs at a time."""
        with closing(League(file)) as league, _serving(file) as server:
            (token,) = league.invite(["newcomer"]).values()
            time.sleep(2)  # Any evaluation is now using every core.
            if len(_ask(server, "/api/standings")["being_scored"]) < BACKLOG * (file is busy):
                raise RuntimeError("the backlog is gone")
            started = time.perf_counter()
            _wait_for(server, token, _upload(server, token), "queued", "playing")
            seconds = time.perf_counter() - started
        tree.remove(idle.with_suffix(".league"))
        return {"seconds": seconds}

    pairs = paired(9, partial(trial, busy), partial(trial, idle))
    report(
        "from an upload to its verdict, busy and idle",
        "{:.2f} and {:.2f} s".format(*pairs.medians("seconds")),
    )
    target("behind 50 evaluations / on an idle league", pairs.ratio("seconds"), "×", at_most=3)


@contextmanager
def _serving(file: Path) -> Iterator[Server]:
    with running(*MAIFI, "league", "serve", file, "--port", 0, core=None) as server:
        yield server
        jobs = psutil.Process(server.pid).children(recursive=True)
    psutil.wait_procs(jobs, timeout=10)


def _ask(server: Server, path: str, token: str = "", body: bytes | None = None) -> dict:
    address = f"http://127.0.0.1:{server.port}{path}"
    request = Request(address, body, {"Authorization": f"Bearer {token}"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def _upload(server: Server, token: str) -> int:
    code = f"{_BOT}# {next(_marks)}".encode()
    return _ask(server, "/api/versions?name=bot.py", token, code)["number"]


def _wait_for(server: Server, token: str, number: int, *states: str) -> None:
    while (version := _ask(server, "/api/team", token)["versions"][number - 1])[
        "state"
    ] not in states:
        if version["cause"]:
            raise RuntimeError(version["cause"])
        time.sleep(0.02)


def _megabytes(server: Server) -> float:
    """Pages that its processes share are counted once."""
    process, total = psutil.Process(server.pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            if "-m" in each.cmdline():
                total += each.memory_full_info().pss
    return total / 1e6
