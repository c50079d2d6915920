"""The exact bot against a real server: 20,000 games of each preset, with a safe first click."""

import re
import subprocess
from math import sqrt

from benchmarks import harness
from benchmarks.harness import MAIFI, report, serving, target

GAMES = 20_000
#: The win rate to reach, and the published record. Clearly past that, the server would be leaking.
RATES = {"beginner": (91.4, 91.7), "intermediate": (77.4, 78.2), "expert": (38.5, 41.0)}


def run() -> None:
    with serving() as server:
        for preset, (wanted, record) in RATES.items():
            flags = ("--port", server.port, "--games", GAMES, "--preset", preset, "--seed", "bench")
            command = harness.on_core(harness.CLIENT_CORE, [*MAIFI, "play", *flags])
            summary = subprocess.check_output(command, text=True)
            wins, seconds = map(float, re.search(r"won (\d+) .* in ([\d.]+) s", summary).groups())
            rate = 100 * wins / GAMES
            error = sqrt(rate * (100 - rate) / GAMES)
            # A bot that plays at the record is two standard errors above it in one run of forty.
            most = round(record + 3 * error, 2)
            target(
                f"Games of {preset} that `exact` won (± {1.96 * error:.1f})",
                rate,
                "%",
                at_least=wanted,
                at_most=most,
            )
            if preset == "expert":
                target("Its time for a game of expert", 1e3 * seconds / GAMES, " ms", at_most=60)
            else:
                report(f"Its time for a game of {preset}", f"{1e3 * seconds / GAMES:.1f} ms")
