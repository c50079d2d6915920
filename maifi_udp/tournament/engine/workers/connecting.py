"""Connects to the cluster that a config names, and loads Dask only then."""

from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from importlib.util import find_spec
from typing import TYPE_CHECKING

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.settings import StageSettings

if TYPE_CHECKING:
    from maifi_udp.tournament.engine.workers.cluster import ClusterWorkers

_NEEDS_DASK = '{cluster} needs Dask; in the project\'s folder, run: pip install ".[cluster]"'


def check_that_dask_is_installed() -> None:
    if find_spec("distributed") is None:
        raise MachineError(Message(_NEEDS_DASK))


@asynccontextmanager
async def cluster_of(
    config: Config, settings: StageSettings
) -> AsyncIterator["ClusterWorkers | None"]:
    """None if the config has no cluster. It raises `MachineError` if that cannot be used."""
    if config.cluster is None:
        yield None
        return
    try:
        from maifi_udp.tournament.engine.workers.cluster import connect
    except ImportError:
        raise MachineError(Message(_NEEDS_DASK)) from None
    async with connect(config.cluster, settings) as workers:
        yield workers
