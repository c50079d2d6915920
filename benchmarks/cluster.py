"""Two Dask workers on loopback, against two local jobs: in a tournament, and in a league.

Each busy core sends up to ten batches a second through the scheduler. More workers were not
measured.
"""

import io
import logging
import re
import subprocess
import tempfile
import time
import zipfile
from contextlib import closing
from functools import partial
from pathlib import Path

from distributed import LocalCluster

from benchmarks.cups import expert_pace
from benchmarks.harness import MAIFI, Figures, paired, report, target
from benchmarks.leagues import BOT, ask, serving, upload, wait_for
from maifi_udp.league.organising import League

_TEAMS = 6
_LEAGUE = "preset = 'expert'\ngames = 1000\nmemory = '512MB'"


def run() -> None:
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    ) as cluster:
        on_dask = partial(expert_pace, "--cluster", cluster.scheduler_address)
        pairs = paired(7, on_dask, partial(expert_pace, "--jobs", 2))
        settings = f"cluster = '{cluster.scheduler_address}'", "jobs = 2"
        leagues = paired(3, *(partial(_scoring, each) for each in settings))
        builds = max(_builds_through_the_final(each) for each in settings)
    report(
        "Expert games of `exact` a second, on two workers and with two jobs",
        "{:.0f} and {:.0f}".format(*pairs.medians("per_second")),
    )
    # The same work on the same cores: above 1, the method would be at fault.
    target(
        "A tournament's pace on two workers, over that with two jobs",
        pairs.ratio("per_second"),
        "×",
        at_least=0.85,
        at_most=1,
    )
    report(
        "Versions that a league scores a minute, on two workers and with two jobs",
        "{:.1f} and {:.1f}".format(*leagues.medians("per_minute")),
    )
    target(
        "A league's pace on two workers, over that with two jobs",
        leagues.ratio("per_minute"),
        "×",
        at_least=0.85,
    )
    target(
        "Builds of one version, from its upload through the final",
        builds,
        "",
        at_least=1,
        at_most=1,
    )


def _scoring(setting: str) -> Figures:
    """Six teams upload the Python sample to a league like the manual's."""
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "cup.toml")).write_text(f"{setting}\n{_LEAGUE}")
        with closing(League(file)) as league:
            tokens = league.invite([f"team {number}" for number in range(_TEAMS)]).values()
        with serving(file) as server:
            started = time.perf_counter()
            for token in tokens:
                upload(server, token)
            while len(ask(server, "/api/standings")["bots"]) < _TEAMS:
                time.sleep(0.1)
            return {"per_minute": 60 * _TEAMS / (time.perf_counter() - started)}


def _builds_through_the_final(setting: str) -> int:
    """Each build draws a mark, which its bot prints."""
    with zipfile.ZipFile(content := io.BytesIO(), "w") as archive:
        archive.writestr("bot.py", f"print('built', open('mark').read())\n{BOT}# {time.time()}")
        archive.writestr("bot.toml", "build = 'od -An -N8 -tx8 /dev/urandom > mark'")
    with tempfile.TemporaryDirectory() as folder:
        (file := Path(folder, "cup.toml")).write_text(f"{setting}\ngames = 200")
        with closing(League(file)) as league:
            (token,) = league.invite(["team"]).values()
        with serving(file) as server:
            ask(server, "/api/versions", token, content.getvalue())
            wait_for(server, token, 1, "scored")
        subprocess.run([*MAIFI, "league", "final", file], check=True, capture_output=True)
        logs = "".join(log.read_text() for log in Path(folder).rglob("*.log"))
    return len(set(re.findall(r"^built +(\w+)", logs, re.MULTILINE)))
