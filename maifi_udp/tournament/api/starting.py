"""Starts a run's workers early. They load their modules while a front end loads its own."""

from contextlib import AbstractAsyncContextManager, nullcontext

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.workers.local import LocalWorkers
from maifi_udp.tournament.engine.workers.shard import Workers

__all__ = ["Workers", "early_workers"]


def early_workers(config: Config) -> AbstractAsyncContextManager[Workers | None]:
    """The workers for `run_tournament`. A cluster's are found later, once the bots are known."""
    return nullcontext() if config.cluster else LocalWorkers(config.jobs)
