"""What the routes show: a team's own page, and the public table with its tag."""

from hashlib import sha256
from typing import Any

import msgspec

from maifi_udp.league import rules
from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import PublicScore, State, Team, Version
from maifi_udp.league.registry import Registry
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.league.standings import as_text, public_standings


class Pages:
    def __init__(self, config: LeagueConfig, registry: Registry, scheduler: Scheduler) -> None:
        self._config = config
        self._registry = registry
        self._scheduler = scheduler
        self._edition: object = None
        self._standings = b"", ""

    def is_closed(self, now: float) -> bool:
        return self._has_run_out(now) or self._registry.is_frozen

    def standings(self, now: float) -> tuple[bytes, str]:
        """With its tag. It is made again only after a change."""
        if (edition := (self._registry.edition, self._has_run_out(now))) != self._edition:
            body = msgspec.json.encode(
                public_standings(self._config, self._registry, is_closed=self.is_closed(now))
            )
            self._standings = (body, sha256(body).hexdigest()[:16])
            self._edition = edition
        return self._standings

    def team(self, team: Team, now: float) -> dict[str, Any]:
        settings = self._config.settings
        versions = self._registry.versions(team.name)
        quota = rules.quota(versions, settings.uploads_per_day, now)
        scores = self._registry.scores_of(team.name)
        return {
            "title": settings.title,
            "name": team.name,
            "active": team.active,
            "closed": self.is_closed(now),
            "uploads_per_day": settings.uploads_per_day,
            "uploads_left": quota.left,
            "next_upload_at": as_text(quota.renews_at),
            "upload_bytes": self._config.upload_bytes,
            "versions": [self.version(each, team, scores.get(each.number)) for each in versions],
        }

    def version(
        self, version: Version, team: Team, score: PublicScore | None = None
    ) -> dict[str, Any]:
        job = self._scheduler.jobs.get(version.id)
        is_due = version.state is State.WAITING or version.number == team.active
        place = self._scheduler.place_of(version) if is_due else None
        state: str = version.state
        if version.state is State.WAITING and job:
            state = "trying"
        elif version.state is State.ACCEPTED and (score or job or place):
            state = "scored" if score else "playing" if job else "queued"
        progress = job.progress if job and state == "playing" else None
        return {
            "number": version.number,
            "uploaded_at": as_text(version.uploaded_at),
            "state": state,
            "active": version.number == team.active,
            "cause": version.cause,
            "hash": version.hash,
            "place": place,
            "delayed": self._scheduler.is_delayed(version),
            "progress": progress and {"played": progress.played, "games": progress.total},
            "result": score and score.summary | {"figures": score.figures},
            "has_files": version.upload is not None,
        }

    def _has_run_out(self, now: float) -> bool:
        return self._config.closes_at is not None and now >= self._config.closes_at
