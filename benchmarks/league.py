"""A large league's standings and memory, a trial behind a backlog, and the last minute."""

import io
import os
import random
import tempfile
import threading
import time
import zipfile
from concurrent.futures import ThreadPoolExecutor
from contextlib import closing, suppress
from datetime import UTC, datetime, timedelta
from functools import partial
from pathlib import Path

import psutil
from msgspec.structs import replace

from benchmarks import harness
from benchmarks.harness import Figures, Server, paired, percentile, report, target
from benchmarks.leagues import BOT, ask, serving, upload, wait_for
from benchmarks.wire import call, http_request, tcp_to
from maifi_udp.league.organising import League
from maifi_udp.system import tree

TEAMS, VERSIONS_EACH, BACKLOG = 200, 10, 50


def run() -> None:
    with tempfile.TemporaryDirectory() as folder:
        _a_large_league(Path(folder, "large.toml"))
        _a_trial_behind_a_backlog(Path(folder, "busy.toml"), Path(folder, "idle.toml"))
        _the_last_minute(Path(folder, "closing.toml"))
        small, large = (_memory_with(n, Path(folder, f"{n}.toml")) for n in (TEAMS, 10 * TEAMS))
    report(
        "The server's peak memory with 2,000 teams, and with 200", f"{large:.0f} and {small:.0f} MB"
    )
    target("The first, over the second", large / small, "×", at_most=3)


def _a_large_league(file: Path) -> None:
    file.write_text("preset = 'expert'\ngames = 2000\nmemory = '512MB'")
    tokens = _a_terms_work(TEAMS, file)
    with serving(file) as server:
        for token in tokens[1:9]:
            upload(server, token)
        wait_for(server, tokens[1], VERSIONS_EACH + 1, "playing")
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
        standings = ask(server, "/api/standings")
        if len(standings["bots"]) != TEAMS or not standings["being_scored"]:
            raise RuntimeError("the table is not full, or no bot was playing")
    report(
        "`/api/standings` with 200 teams while bots play, and `/healthz`",
        "{:.0f} and {:.0f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=10)
    target(
        "The memory of the server, its jobs and its seats, without the bots",
        max(weights),
        " MB",
        at_most=200,
    )


def _memory_with(teams: int, file: Path) -> float:
    """The peak, once every team has looked at its page, and some have changed the table."""
    file.write_text("games = 100")
    tokens = _a_terms_work(teams, file)
    with serving(file) as server:
        for token in tokens:
            ask(server, "/api/team", token)
        for token in tokens[:5]:
            wait_for(server, token, upload(server, token), "scored")
            ask(server, "/api/standings")
        return harness.resident_bytes(server.pid, "VmHWM") / 1e6


def _the_last_minute(file: Path) -> None:
    """Every team sends 1 MB at the very same time, and none tries again."""
    closes_at = datetime.now(UTC) + timedelta(minutes=1)
    file.write_text(f"preset = 'expert'\n[league]\ncloses_at = {closes_at.isoformat()}")
    with closing(League(file)) as league:
        tokens = league.invite([f"team {number}" for number in range(TEAMS)]).values()
    together = threading.Barrier(TEAMS)

    def send(token: str) -> bool:
        with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
            archive.writestr("bot.py", BOT)
            archive.writestr("weights", os.urandom(1_000_000))
        together.wait()
        with suppress(OSError):
            return ask(server, "/api/versions", token, content.getvalue())["number"] == 1
        return False

    with serving(file) as server, ThreadPoolExecutor(TEAMS) as pool:
        started = time.perf_counter()
        taken = sum(pool.map(send, tokens))
        report(
            "Answering 200 uploads of 1 MB that come at once, in the last minute",
            f"{time.perf_counter() - started:.1f} s",
        )
    target("Those uploads that were taken", taken, "", at_least=TEAMS)


def _a_terms_work(teams: int, file: Path) -> list[str]:
    """Fill the league of this file, and return its teams' tokens."""
    with closing(League(file)) as league:
        tokens = list(league.invite([f"team {number}" for number in range(teams)]).values())
        with serving(file) as server:
            wait_for(server, tokens[0], upload(server, tokens[0]), "scored")
        _fill(league)
    return tokens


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
    with closing(League(busy)) as league, serving(busy) as server:
        tokens = league.invite([f"team {number}" for number in range(BACKLOG)]).values()
        for token in tokens:
            wait_for(server, token, upload(server, token), "queued", "playing")

    def trial(file: Path) -> Figures:
        """Only one of the two leagues runs at a time."""
        with closing(League(file)) as league, serving(file) as server:
            (token,) = league.invite(["newcomer"]).values()
            time.sleep(2)  # Any evaluation is now using every core.
            if len(ask(server, "/api/standings")["being_scored"]) < BACKLOG * (file is busy):
                raise RuntimeError("the backlog is gone")
            started = time.perf_counter()
            wait_for(server, token, upload(server, token), "queued", "playing")
            seconds = time.perf_counter() - started
        tree.remove(idle.with_suffix(".league"))
        return {"seconds": seconds}

    pairs = paired(9, partial(trial, busy), partial(trial, idle))
    report(
        "From an upload to the end of its trial, behind 50 evaluations and behind none",
        "{:.2f} and {:.2f} s".format(*pairs.medians("seconds")),
    )
    target("The first, over the second", pairs.ratio("seconds"), "×", at_most=3)


def _megabytes(server: Server) -> float:
    """Pages that its processes share are counted once."""
    process, total = psutil.Process(server.pid), 0
    for each in (process, *process.children(recursive=True)):
        with suppress(psutil.Error):
            if "-m" in each.cmdline():
                total += each.memory_full_info().pss
    return total / 1e6
