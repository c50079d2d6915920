"""The league as its organiser sees it: every team, the queue and the disk."""

import shutil
from collections import defaultdict
from typing import Any

from maifi_udp.league.model import State, Team, Version
from maifi_udp.league.organising import League
from maifi_udp.league.standings import as_text
from maifi_udp.system import tree


def status_of(league: League, now: float) -> dict[str, Any]:
    """In its plain form, which is its JSON."""
    config = league.config
    registry = league.registry
    with registry.snapshot():
        versions = registry.versions()
        teams = [team for team in registry.teams().values() if not team.is_reference_bot]
        scores = registry.shown_scores()
        unscored = [] if registry.is_frozen else registry.active()
        has_a_final = registry.final is not None
        is_closed = registry.is_frozen or config.has_run_out(now)
    by_team = defaultdict(list)
    for version in versions:
        by_team[version.team].append(version)
    with league.as_the_only_scheduler() as is_free:
        is_served = not is_free
    return {
        "title": config.settings.title,
        "served": is_served,
        "closes_at": as_text(config.closes_at),
        "closed": is_closed,
        "final": has_a_final,
        "teams": [
            _team(team, by_team[team.name])
            | {"score": scores[team.name].summary["score"] if team.name in scores else None}
            for team in teams
        ],
        "uninvited": league.uninvited(),
        "queue": {
            "trials": [_named(each) for each in versions if each.state is State.WAITING],
            "scoring": [_named(each) for each in unscored if each.upload and not each.is_scored],
        },
        "disk": {
            "used_bytes": tree.size_of(config.folder),
            "free_bytes": shutil.disk_usage(config.folder).free,
        },
    }


def _team(team: Team, versions: list[Version]) -> dict[str, Any]:
    latest = versions[-1] if versions else None
    return {
        "name": team.name,
        "uploads": len(versions),
        "active": team.active,
        "last_activity": as_text(max((each.chosen_at for each in versions), default=None)),
        "last_upload": latest and {"state": latest.state, "cause": latest.cause},
    }


def _named(version: Version) -> dict[str, Any]:
    return {"team": version.team, "version": version.number}
