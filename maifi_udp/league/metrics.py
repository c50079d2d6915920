"""The league's counts for Prometheus. Anyone may read them, so none names a team."""

import shutil
import time
from collections.abc import Iterator

from prometheus_client.core import GaugeMetricFamily, Metric
from prometheus_client.registry import Collector

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import State
from maifi_udp.league.registry import Registry
from maifi_udp.league.scheduler import Scheduler


class LeagueCollector(Collector):
    def __init__(self, config: LeagueConfig, registry: Registry, scheduler: Scheduler) -> None:
        self._config = config
        self._registry = registry
        self._scheduler = scheduler

    def collect(self) -> Iterator[Metric]:
        registry = self._registry
        scheduler = self._scheduler
        teams = [team for team in registry.teams().values() if not team.is_reference_bot]
        is_open = not (registry.is_frozen or self._config.has_run_out(time.time()))
        free_bytes = shutil.disk_usage(self._config.folder).free
        for name, meaning, value in (
            ("open", "1 while the league takes uploads.", is_open),
            ("teams", "Teams that have been invited.", len(teams)),
            ("entered_teams", "Teams with an active version.", sum(bool(t.active) for t in teams)),
            ("cores", "Cores, or the threads of the cluster's workers.", scheduler.capacity.cores),
            ("running_jobs", "Trials and evaluations under way.", len(scheduler.jobs)),
            ("delayed_versions", "Versions held up by a machine's fault.", scheduler.setbacks),
            ("free_bytes", "Room on the league's disk.", free_bytes),
        ):
            yield GaugeMetricFamily(f"maifi_league_{name}", meaning, int(value))
        counts = registry.count_uploads()
        uploads = GaugeMetricFamily("maifi_league_uploads", "Uploads so far.", labels=["state"])
        for state in State:
            uploads.add_metric([state], counts.get(state, 0))
        queue = GaugeMetricFamily("maifi_league_queue", "Versions that wait.", labels=["queue"])
        queue.add_metric(["trials"], len(scheduler.queue(of_trials=True)))
        queue.add_metric(["scoring"], len(scheduler.queue(of_trials=False)))
        yield from (uploads, queue)
