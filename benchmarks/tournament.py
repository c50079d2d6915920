"""What a seat, a second job and the results file cost."""

import asyncio
import json
import os
import shlex
import statistics
import subprocess
import time
from collections.abc import Callable
from contextlib import suppress
from functools import partial
from pathlib import Path

import msgspec
import psutil
from msgspec.structs import replace

from benchmarks import harness
from benchmarks.cups import (
    EXPERT_CUP,
    EXPERT_GAMES,
    cup_command,
    expert_pace,
    scratch_db,
    seconds_to_run,
)
from benchmarks.harness import MAIFI, Figures, paired, replay, report, running, serving, target
from benchmarks.scripts import SERIES, expert_games
from maifi_udp.tournament.api.running import run_tournament
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.workers.shard import Shard
from maifi_udp.tournament.events import Event, Progress
from maifi_udp.tournament.storage.botlog import log_folder
from maifi_udp.tournament.storage.reader import open_results


def run() -> None:
    _seat()
    _against_play()
    _a_quick_bot()
    a_minute = round(60 * expert_pace("--jobs", 1)["per_second"], -2)
    pairs = paired(3, *(partial(expert_pace, "--jobs", n, games=int(a_minute)) for n in (2, 1)))
    two, one = pairs.medians("per_second")
    report(
        "Expert games of `exact` a second in a tournament, with two jobs and with one",
        f"{two:.0f} and {one:.0f}",
    )
    # Two jobs cannot do more than twice the work: above 2, the method would be at fault.
    target(
        "Games a second with `--jobs 2`, over those with `--jobs 1`",
        pairs.ratio("per_second"),
        "×",
        at_least=1.7,
        at_most=2,
    )
    small, large = _peak_memory(10_000), _peak_memory(100_000)
    report(
        "The runner's peak memory at 10,000 games, and at 100,000",
        f"{small / 1e6:.1f} and {large / 1e6:.1f} MB",
    )
    target("The second, over the first", large / small, "×", at_most=1.1)
    _storage(games_per_core=one)


def _seat() -> None:
    script = expert_games(30, only_wins=False)
    requests = len(script.requests)

    def at_a_seat(*more_flags: object) -> Figures:
        command = harness.replay_command("{port}", script.path, 1, requests)
        bot = shlex.join(["sh", "-c", f"sleep 0.5; {shlex.join(command)}"])  # Until it is pinned.
        flags = ("--preset", "expert", "--seed", SERIES, "--games", script.games, "--jobs", 1)
        with scratch_db() as db:
            cup = cup_command(db, *flags, *more_flags, "--bot", f"replay={bot}")
            with psutil.Popen(cup, stdout=subprocess.DEVNULL, cwd=db.parent) as runner:
                while len(runner.children(recursive=True)) < 2 and runner.poll() is None:
                    time.sleep(0.01)
                runner.children()[0].cpu_affinity([harness.SERVER_CORE])
            return json.loads(next(log_folder(db).glob("*.log")).read_text().splitlines()[-1])

    with serving() as server:
        pairs = paired(30, at_a_seat, partial(replay, server.port, script.path, 1, requests))
    if any(figures["won"] != script.wins for figures in pairs.ours):
        raise RuntimeError("the seat dealt other games")
    report(
        "The p50 of a seat, and of `serve`",
        "{:.1f} and {:.1f} µs".format(*pairs.medians("p50")),
    )
    target("The first, over the second", pairs.ratio("p50"), "×", at_most=1.3)

    shut_in = ("--sandbox", "--memory", "512MB", "--mounts", harness.BUILD)
    pairs = paired(20, partial(at_a_seat, *shut_in), at_a_seat)
    target(
        "A move in the sandbox with a memory limit, over one outside it",
        pairs.ratio("p50"),
        "×",
        at_most=1.1,
    )


def _a_quick_bot() -> None:
    def cpu_time(jobs: int) -> Figures:
        flags = ("--preset", "expert", "--seed", 1, "--games", 6000, "--jobs", jobs)
        before = sum(os.times()[2:4])
        with scratch_db() as db:
            seconds_to_run(cup_command(db, "--bot", f"fast={harness.fast_bot()}", *flags))
        return {"seconds": sum(os.times()[2:4]) - before}

    pairs = paired(5, partial(cpu_time, 1), partial(cpu_time, 2))
    report(
        "CPU time for 6,000 expert games of `fast_bot.c`, with one job and with two",
        "{:.1f} and {:.1f} s".format(*pairs.medians("seconds")),
    )
    target("The first, over the second", pairs.ratio("seconds"), "×", at_most=1.1)


def _against_play() -> None:
    games = ("--games", "4000", "--seed", SERIES)

    def in_a_tournament() -> Figures:
        with scratch_db() as db:
            return {
                "seconds": seconds_to_run(
                    cup_command(db, *games, "--jobs", 1, "--bot", "builtin:simple")
                )
            }

    with running(*MAIFI, "serve", "--port", 0, core=None) as server:
        play = [*MAIFI, "play", *games, "--bot", "simple", "--port", str(server.port)]
        pairs = paired(15, in_a_tournament, lambda: {"seconds": seconds_to_run(play)})
    report(
        "4,000 beginner games of `simple` with `tournament --jobs 1`, and with `play`",
        "{:.2f} and {:.2f} s".format(*pairs.medians("seconds")),
    )
    target(
        "The time of `tournament`, over that of `play`", pairs.ratio("seconds"), "×", at_most=1.1
    )


def _peak_memory(games: int) -> int:
    peak = 0
    with scratch_db() as db:
        command = cup_command(db, "--bot", "builtin:simple", "--games", games)
        with subprocess.Popen(command, stdout=subprocess.DEVNULL) as runner:
            while runner.poll() is None:
                with suppress(OSError, IndexError):  # It has just ended.
                    peak = harness.resident_bytes(runner.pid, "VmHWM")
                time.sleep(0.005)
    return peak


def _storage(games_per_core: float) -> None:
    with scratch_db() as real, scratch_db() as million:
        seconds_to_run(cup_command(real, *EXPERT_CUP))
        target(
            "Stored for an expert game of `exact`",
            real.stat().st_size / EXPERT_GAMES,
            " bytes",
            at_most=500,
        )
        per_second = _store_a_million(real, million)
        report("Records that one runner decodes and stores a second", f"{per_second:,.0f}")
        report(
            "Cores playing `exact` on expert that this would keep up with",
            f"{per_second / games_per_core:,.0f}",
        )
        for form in ("table", "json", "csv"):
            command = [*MAIFI, "results", str(million), "--format", form]
            seconds = statistics.median(seconds_to_run(command) for _ in range(3))
            target(f"`results --format {form}` on a million games", seconds, " s", at_most=5)


class _Tape:
    """Workers that answer each shard with copies of real records, in batches like a shard's."""

    capacity = 64
    poll_seconds = 0.0
    BATCH = 8

    def __init__(self, records: list) -> None:
        self.unfit: dict[str, str] = {}
        self._records = records

    async def refresh(self) -> None:
        pass

    async def run(self, shard: Shard, on_batch: Callable[[bytes], None]) -> None:
        offset = hash(shard.bot.name)
        for start in range(0, len(shard.games), self.BATCH):
            batch = [
                replace(self._records[(game + offset) % len(self._records)], game=game)
                for game in shard.games[start : start + self.BATCH]
            ]
            on_batch(msgspec.msgpack.encode(batch))
            await asyncio.sleep(0)


def _store_a_million(real: Path, million: Path) -> float:
    with open_results(real) as file:
        records = list(file.records(file.load().bot("exact"), range(1, EXPERT_GAMES + 1)))
    bots = {f"bot {number}": "true" for number in range(10)}
    spec, told = Config(bots=bots, preset="expert", seed=1, games=100_000), []

    def note(event: Event) -> None:
        if isinstance(event, Progress):
            told.append((time.perf_counter(), event.played))

    asyncio.run(run_tournament(spec, million, note, _Tape(records)))
    (started, _), (ended, played) = told[0], told[-1]
    return played / (ended - started)
