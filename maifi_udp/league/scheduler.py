"""Decides which versions are tried and evaluated when, and enters each outcome in the registry.

Trials have lanes of their own, so that none waits behind an evaluation. An evaluation gives up its
lane after a while if others wait, and goes on from the same game at its team's next turn.
"""

import asyncio
import logging
import time
from collections import Counter
from contextlib import suppress
from dataclasses import dataclass, field
from math import inf

from maifi_udp.league import rules
from maifi_udp.league.capacity import Capacity
from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.jobs import (
    JobProgress,
    JobResult,
    Order,
    RetryLater,
    Scored,
    Tried,
    carry_out,
)
from maifi_udp.league.model import LeagueError, State, Version
from maifi_udp.league.registry import Registry
from maifi_udp.league.uploads import UploadStore
from maifi_udp.system import tree
from maifi_udp.text.wording import printable
from maifi_udp.tournament.api.hosting import SharedBuilds

log = logging.getLogger(__name__)

TURN_SECONDS = 20.0
_TICK_SECONDS = 0.25
_LONGEST_PAUSE = 30.0
_MOST_DEATHS = 3
_OUR_FAULT = "the league failed while it tried this version; upload it again, at no cost in quota"


@dataclass
class Job:
    version: Version
    is_a_trial: bool
    task: asyncio.Task[None] = field(init=False)
    started_at: float = field(default_factory=time.perf_counter)
    #: The first and the last that it has told of.
    first: JobProgress | None = None
    progress: JobProgress | None = None

    def note(self, progress: JobProgress) -> None:
        self.first = self.first or progress
        self.progress = progress

    @property
    def has_had_its_turn(self) -> bool:
        """Not before a game has ended, or one that is longer than a turn would never end."""
        has_played = self.first != self.progress
        return has_played and time.perf_counter() - self.started_at > TURN_SECONDS


class Scheduler:
    def __init__(self, config: LeagueConfig, registry: Registry, store: UploadStore) -> None:
        self._config = config
        self._registry = registry
        self._store = store
        #: By the id of their version.
        self.jobs: dict[int, Job] = {}
        self._waiting: list[Version] = []
        self._unscored: list[Version] = []
        self._edition: object = None
        self._has_news = asyncio.Event()
        self._served_at: dict[str, float] = {}
        self._paused_until: dict[int, float] = {}
        self._setbacks = Counter[int]()
        self._deaths = Counter[int]()
        # A reference bot may have changed since the last start, which only the engine can tell.
        self._looked_at: set[int] = set()
        self.capacity = Capacity(config)
        self._builds = SharedBuilds(config.builds)

    def wake(self) -> None:
        self._has_news.set()

    @property
    def setbacks(self) -> int:
        """How many versions are waiting to be tried again."""
        return len(self._setbacks)

    def is_delayed(self, version: Version) -> bool:
        """By a fault of ours or of the machine, or for want of a worker."""
        is_due = version.state is State.WAITING or version in self._unscored
        return version.id in self._setbacks or (is_due and not self.capacity.cores)

    def place_of(self, version: Version) -> int | None:
        """In its queue, from 1. None if it is in none."""
        self._refresh()
        queue = self.queue(of_trials=version.state is State.WAITING)
        if version.id in self.jobs:
            return None
        if version.state is State.WAITING:  # It may wait behind a later upload of its team.
            return next((n for n, each in enumerate(queue, 1) if each.team == version.team), 1)
        return next((n for n, each in enumerate(queue, 1) if each.id == version.id), None)

    async def run(self, *, until_all_are_tried: bool = False) -> None:
        """The `capacity` must be kept up to date meanwhile."""
        self._builds.forget(self._builds.versions() - self._hashes_in_use())
        try:
            while True:
                self._has_news.clear()
                try:
                    self._refresh()
                    self._fill_the_lanes()
                except LeagueError as error:
                    log.warning("%s", error)
                if until_all_are_tried and not self._waiting:
                    return
                with suppress(TimeoutError):
                    async with asyncio.timeout(_TICK_SECONDS):
                        await self._has_news.wait()
        finally:
            for job in self.jobs.values():
                _stop(job)
            await asyncio.gather(*(job.task for job in self.jobs.values()), return_exceptions=True)

    def prune(self, name: str) -> None:
        if team := self._registry.team(name):
            versions = self._registry.versions(name)
            best = rules.best_of(self._registry.scores_of(name))
            for version in rules.to_prune(team, versions, self.jobs, best):
                self._discard(version)
            idle = [v for v in versions if v.number != team.active and v.id not in self.jobs]
            for each in idle:
                if each.upload:
                    tree.remove(self._store.of(each.upload).builds)
            if built := self._builds.versions().intersection(each.hash for each in idle):
                self._builds.forget(built - self._hashes_in_use())

    def _hashes_in_use(self) -> set[str | None]:
        """Two teams may have the same version, and so the same build."""
        return {each.hash for each in self._registry.active()}

    def _discard(self, version: Version) -> None:
        """The row goes before the files, so nothing is promised of a folder that is half gone."""
        upload = version.upload or ""
        is_kept = True
        self._store.make_pending(upload)
        try:
            self._registry.set_upload(version, None)
            is_kept = False
        finally:
            self._store.settle(upload, is_kept=is_kept)

    def _refresh(self) -> None:
        if (edition := self._registry.edition) != self._edition:
            self._waiting = rules.next_to_try(self._registry.waiting())
            active = [] if self._registry.is_frozen else self._registry.active()
            self._unscored = [
                each
                for each in active
                if each.upload
                and (
                    not each.is_scored or (each.is_reference_bot and each.id not in self._looked_at)
                )
            ]
            self._edition = edition

    def queue(self, *, of_trials: bool) -> list[Version]:
        versions = self._waiting if of_trials else rules.in_turn(self._unscored, self._served_at)
        return [each for each in versions if each.id not in self.jobs]

    def _fill_the_lanes(self) -> None:
        now = time.perf_counter()
        wanted = {each.id for each in self._unscored}
        for is_a_trial in (True, False):
            lanes = self.capacity.lanes(for_trials=is_a_trial)
            running = [job for job in self.jobs.values() if job.is_a_trial == is_a_trial]
            teams = {job.version.team for job in running}
            is_crowded = False
            for version in self.queue(of_trials=is_a_trial):
                # A team has one job of each kind at a time.
                if version.team not in teams and self._paused_until.get(version.id, -inf) <= now:
                    if is_crowded := len(running) >= lanes:
                        break
                    running.append(self._start(version, is_a_trial=is_a_trial))
                teams.add(version.team)
            if is_a_trial:
                continue
            for job in running:
                if job.version.id not in wanted or (is_crowded and job.has_had_its_turn):
                    _stop(job)

    def _start(self, version: Version, *, is_a_trial: bool) -> Job:
        own = self._registry.versions(version.team) if is_a_trial else ()
        known = {each.hash or "": each.number for each in own if each.state is State.ACCEPTED}
        folder = self._store.of(version.upload)
        order = Order(
            self._config,
            version,
            folder,
            known if is_a_trial else None,
            self.capacity.cores_for_each,
        )
        job = self.jobs[version.id] = Job(version, is_a_trial)
        job.task = asyncio.create_task(self._see_through(job, order))
        job.task.add_done_callback(lambda _: self._end(job))
        return job

    async def _see_through(self, job: Job, order: Order) -> None:
        outcome = await carry_out(order, job.note)
        try:
            self._enter(job, outcome)
        except LeagueError as error:
            self._put_off(job.version, str(error))

    def _end(self, job: Job) -> None:
        del self.jobs[job.version.id]
        if not job.is_a_trial:
            self._served_at[job.version.team] = time.perf_counter()
        with suppress(LeagueError, OSError):  # The next time will do.
            self.prune(job.version.team)
        self._edition = None
        self.wake()

    def _enter(self, job: Job, outcome: JobResult | None) -> None:
        registry = self._registry
        version = job.version
        if registry.team(version.team) is None:  # It has been removed meanwhile.
            return None
        match outcome:
            case RetryLater(problem):
                return self._put_off(version, problem)
            case None:
                self._deaths[version.id] += 1
                if not (job.is_a_trial and self._deaths[version.id] >= _MOST_DEATHS):
                    return self._put_off(version, "its process died")
                registry.settle(version, State.FAILED, _OUR_FAULT)
            case Tried(hash, None, None):
                registry.accept(version, hash)
            case Tried(hash, _, int(number)):
                registry.take_as(version, registry.versions(version.team)[number - 1])
            case Tried(hash, problem):
                registry.settle(version, State.REJECTED, problem, hash or None)
            case Scored():
                self._enter_the_score(version, outcome)
        for counts in (self._setbacks, self._deaths, self._paused_until):
            counts.pop(version.id, None)
        return None

    def _enter_the_score(self, version: Version, outcome: Scored) -> None:
        registry = self._registry
        with registry.transaction():
            team = registry.team(version.team)
            assert team is not None
            # One that has played nothing must not take the place of one that can play.
            is_new = team.shown != team.active == version.number and not registry.is_frozen
            if not (outcome.problem and is_new and registry.take_back(version, outcome.problem)):
                registry.record(version, outcome.score, time.time())
        if version.is_reference_bot:
            self._looked_at.add(version.id)
            if outcome.problem:
                log.warning("%s", printable(f"{team.name} cannot play: {outcome.problem}"))

    def _put_off(self, version: Version, problem: str) -> None:
        self._setbacks[version.id] += 1
        pause = min(_LONGEST_PAUSE, 2 ** min(self._setbacks[version.id], 10) / 2)
        self._paused_until[version.id] = time.perf_counter() + pause
        what = f"version {version.number} of {version.team} will be tried again: {problem}"
        log.warning("%s", printable(what))


def _stop(job: Job) -> None:
    """A second cancellation would cut its saving short."""
    if not job.task.cancelling():
        job.task.cancel()
