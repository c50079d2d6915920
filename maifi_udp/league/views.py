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
        #: By name, how each team did in the final.
        self._finalists: dict[str, dict[str, Any]] = {}

    def is_closed(self, now: float) -> bool:
        return self._config.has_run_out(now) or self._registry.is_frozen

    def standings(self, now: float) -> tuple[bytes, str]:
        """With its tag. It is made again only after a change."""
        config = self._config
        edition = self._registry.edition, config.has_run_out(now), config.settings
        if edition != self._edition:
            table = public_standings(config, self._registry, is_closed=self.is_closed(now))
            self._finalists = _finalists(table) if table["final"] else {}
            body = msgspec.json.encode(table)
            self._standings = (body, sha256(body).hexdigest()[:16])
            self._edition = edition
        return self._standings

    def team(self, team: Team, now: float) -> dict[str, Any]:
        settings = self._config.settings
        versions = self._registry.versions(team.name)
        quota = rules.quota(versions, settings.uploads_per_day, now)
        scores = self._registry.scores_of(team.name)
        if self._registry.is_frozen:
            self.standings(now)
        final = self._finalists.get(team.name)
        return {
            "title": settings.title,
            "name": team.name,
            "active": team.active,
            "best": rules.best_of(scores),
            "now": as_text(now),
            "closes_at": as_text(self._config.closes_at),
            "closed": self.is_closed(now),
            "final": final and final | {"has_report": self._config.final_report(team.id).exists()},
            "uploads_per_day": settings.uploads_per_day,
            "uploads_left": quota.left,
            "next_upload_at": as_text(quota.renews_at),
            "upload_bytes": self._config.upload_bytes,
            "last_chosen": max(versions, key=rules.order_of_choice).number if versions else None,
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
            "file_name": version.file_name,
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


def _finalists(table: dict[str, Any]) -> dict[str, dict[str, Any]]:
    places = sum(bot["place"] is not None for bot in table["bots"])
    winners = set(table["winners"])
    return {
        bot["name"]: {
            "place": bot["place"],
            "places": places,
            "is_winner": bot["name"] in winners,
            "winners": len(winners),
            "result": bot if bot["has_entry"] else None,
        }
        for bot in table["bots"]
    }
