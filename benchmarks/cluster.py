"""Two Dask workers on loopback, against two local jobs."""

import logging
from functools import partial

from distributed import LocalCluster

from benchmarks.cups import expert_pace
from benchmarks.harness import best_of, report, target


def run() -> None:
    with LocalCluster(
        n_workers=2,
        threads_per_worker=1,
        host="127.0.0.1",
        dashboard_address=None,
        silence_logs=logging.ERROR,
    ) as cluster:
        sides = {
            "local": partial(expert_pace, "--jobs", 2),
            "cluster": partial(expert_pace, "--cluster", cluster.scheduler_address),
        }
        local, spread = (figures["per_second"] for figures in best_of(3, sides).values())
    report("exact's expert games a second, local and on Dask", f"{local:.0f} and {spread:.0f}")
    target("two workers / --jobs 2", spread / local, "×", at_least=0.85)
