"""The JSON of the public table, and of a team's own page."""

from collections import defaultdict
from datetime import UTC, datetime
from hashlib import sha256
from typing import Any

import msgspec

from maifi_udp.league import rules
from maifi_udp.league.charter import Charter
from maifi_udp.league.model import Score, State, Team, Version
from maifi_udp.league.registry import Registry
from maifi_udp.league.scheduler import Scheduler
from maifi_udp.text.wording import counted, in_seconds
from maifi_udp.tournament.scoring.standings import ranks

_POINTS_OF_HISTORY = 30


class Views:
    def __init__(self, charter: Charter, registry: Registry, scheduler: Scheduler) -> None:
        self._charter, self._registry, self._scheduler = charter, registry, scheduler
        self._edition: object = None
        self._standings = b"", ""

    def is_closed(self, now: float) -> bool:
        return self._has_run_out(now) or self._registry.is_frozen

    def standings(self, now: float) -> tuple[bytes, str]:
        """With its tag. It is made again only after a change."""
        if (edition := (self._registry.edition, self._has_run_out(now))) != self._edition:
            body = msgspec.json.encode(self._public(now))
            self._standings, self._edition = (body, sha256(body).hexdigest()[:16]), edition
        return self._standings

    def team(self, team: Team, now: float) -> dict[str, Any]:
        settings, versions = self._charter.settings, self._registry.versions(team.name)
        quota = rules.quota(versions, settings.uploads_per_day, now)
        scores = self._registry.scores_of(team.name)
        return {
            "title": settings.title,
            "name": team.name,
            "active": team.active,
            "closed": self.is_closed(now),
            "uploads_per_day": settings.uploads_per_day,
            "uploads_left": quota.left,
            "next_upload_at": _as_text(quota.renews_at),
            "upload_bytes": self._charter.upload_bytes,
            "versions": [self.version(each, team, scores.get(each.number)) for each in versions],
        }

    def version(self, version: Version, team: Team, score: Score | None = None) -> dict[str, Any]:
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
            "uploaded_at": _as_text(version.uploaded_at),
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
        return self._charter.closes_at is not None and now >= self._charter.closes_at

    def _public(self, now: float) -> dict[str, Any]:
        charter, registry = self._charter, self._registry
        final, teams, history = registry.final, registry.teams(), defaultdict(list)
        scores = final.scores if final else registry.shown_scores()
        for name, at, mean in registry.history():
            history[name].append((round(at), round(mean, 4)))
        unscored = [each.team for each in registry.active() if not each.is_scored]
        return {
            "title": charter.settings.title,
            "rules": self._rules(),
            "closes_at": _as_text(charter.closes_at),
            "closed": self.is_closed(now),
            "final": final is not None,
            "seed_sha256": sha256(registry.seed.encode()).hexdigest(),
            "seed": final and registry.seed,
            "digest": final and final.digest,
            "being_scored": [] if registry.is_frozen else unscored,
            "bots": [
                scores[name].summary
                | {
                    "rank": rank,
                    "is_yardstick": name in teams and teams[name].is_yardstick,
                    "figures": scores[name].figures,
                    "history": history[name][-_POINTS_OF_HISTORY:],
                }
                for name, rank in ranks({name: each.merit for name, each in scores.items()}).items()
            ],
        }

    def _rules(self) -> list[str]:
        settings, stages = self._charter.settings, self._charter.schedule.stages
        lines = [
            f"{stage.describe(None, with_points=stage.name is not None)}. A bot has "
            f"{in_seconds(stage.terms.move_time)} for a move, and "
            f"{in_seconds(stage.terms.game_time)} for a game."
            for stage in stages
        ]
        terms = stages[0].terms
        memory = f"{terms.memory} of memory, " if terms.memory else ""
        return [
            *lines,
            f"A bot runs with no network, {memory}{terms.disk} of disk and "
            f"{counted(terms.processes, 'process')}.",
            f"A team may make {counted(settings.uploads_per_day, 'upload')} in any 24 hours, "
            f"of up to {settings.upload_size} each.",
        ]


def _as_text(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")
