"""How many games the league's machine, or its cluster, can play at once."""

import asyncio
import logging
from collections.abc import AsyncIterator
from contextlib import asynccontextmanager
from math import ceil

from maifi_udp.league.config import LeagueConfig
from maifi_udp.system import usable_cores
from maifi_udp.text.wording import counted, printable
from maifi_udp.tournament.api.hosting import cluster_of
from maifi_udp.tournament.errors import TournamentError

log = logging.getLogger(__name__)

NO_WORKER = "the cluster has no worker"

_SECONDS_BETWEEN_LOOKS = 0.5
_SECONDS_BETWEEN_CALLS = 2.0
# On a cluster a job's process mostly waits, so it is this machine's memory that bounds them.
_JOBS_FOR_A_CORE = 8


class Capacity:
    def __init__(self, config: LeagueConfig) -> None:
        self._tournament = config.final_config({}, None)
        self._stages = config.schedule.stages
        #: Those of this machine, or the threads of the cluster's workers.
        self.cores = 0 if self._tournament.cluster else self._tournament.jobs or usable_cores()
        self._is_known = asyncio.Event()
        self._said = ""

    @property
    def cores_for_each(self) -> int:
        """How many cores one evaluation can keep busy."""
        shards = sum(ceil(stage.games / stage.settings.shard_games) for stage in self._stages)
        return max(1, min(self.cores, shards))

    def lanes(self, *, for_trials: bool) -> int:
        """How many jobs of this kind may run at once."""
        lanes = max(2, self.cores) if for_trials else self.cores // self.cores_for_each
        if not self._tournament.cluster:
            return lanes
        # One more keeps the workers busy while another job starts, or writes its report.
        return min(lanes + 1, _JOBS_FOR_A_CORE * usable_cores()) if self.cores else 0

    @asynccontextmanager
    async def kept_up_to_date(self) -> AsyncIterator[None]:
        if not self._tournament.cluster:
            yield
            return
        watching = asyncio.create_task(self._watch())
        try:
            await self._is_known.wait()
            yield
        finally:
            watching.cancel()
            await asyncio.wait([watching])

    async def _watch(self) -> None:
        while True:
            try:
                async with cluster_of(self._tournament, self._stages[0].settings) as cluster:
                    while cluster:
                        self._note(cluster.threads, NO_WORKER)
                        await asyncio.sleep(_SECONDS_BETWEEN_LOOKS)
                        await cluster.refresh()
            except (TournamentError, OSError) as error:
                self._note(0, str(error))
            await asyncio.sleep(_SECONDS_BETWEEN_CALLS)

    def _note(self, threads: int, problem: str) -> None:
        self.cores = threads
        self._is_known.set()
        line = f"the cluster has {counted(threads, 'thread')}"
        if not threads:
            line = f"uploads wait, since {problem}"
        if line != self._said:
            self._said = line
            log.log(logging.INFO if threads else logging.WARNING, "%s", printable(line))
