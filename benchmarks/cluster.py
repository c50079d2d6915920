"""Two Dask workers on loopback, against two local jobs.

Each busy core sends up to ten batches a second through the scheduler. More workers were not
measured.
"""

import logging
from functools import partial

from distributed import LocalCluster

from benchmarks.cups import expert_pace
from benchmarks.harness import paired, report, target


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
    report(
        "exact's expert games a second, on Dask and local",
        "{:.0f} and {:.0f}".format(*pairs.medians("per_second")),
    )
    # The same work on the same cores: above 1, the method would be at fault.
    target("two workers / --jobs 2", pairs.ratio("per_second"), "×", at_least=0.85, at_most=1)
