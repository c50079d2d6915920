"""The public table, as JSON."""

from collections import defaultdict
from collections.abc import Collection
from datetime import UTC, datetime
from typing import Any

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import Final, Verdict
from maifi_udp.league.registry import Registry
from maifi_udp.text.wording import counted, in_seconds
from maifi_udp.tournament.api.hosting import describe_stage, ranks

_POINTS_OF_HISTORY = 30


def public_standings(
    config: LeagueConfig, registry: Registry, *, is_closed: bool
) -> dict[str, Any]:
    """Once the final is published, nothing in them changes but who is disqualified."""
    if (final := registry.final) is None:
        table = standings_now(config, registry, None, is_closed)
        return table | {"winners": [], "bots": _with_places(table["bots"], ())}
    table = final.standings or standings_now(config, registry, final, is_closed)
    removed = registry.removed_teams()
    verdict = registry.verdict or Verdict([], [])
    bots = [bot | {"disqualified": bot["name"] in removed} for bot in table["bots"]]
    return table | {
        "winners": verdict.winners(removed),
        "bots": _with_places(bots, set(verdict.no_entry)),
    }


def _with_places(bots: list[dict[str, Any]], no_entry: Collection[str]) -> list[dict[str, Any]]:
    """A place is a rank among the teams that have an entry."""
    teams = (bot for bot in bots if not (bot["is_yardstick"] or bot["name"] in no_entry))
    places = ranks({bot["name"]: bot["rank"] for bot in teams})
    return [
        bot
        | {"place": places.get(bot["name"]), "has_entry": bot["name"] not in no_entry}
        | ({"figures": {}} if bot["name"] in no_entry else {})
        for bot in bots
    ]


def standings_now(
    config: LeagueConfig, registry: Registry, final: Final | None, is_closed: bool
) -> dict[str, Any]:
    teams = registry.teams()
    history = defaultdict(list)
    scores = final.scores if final else registry.shown_scores()
    for name, at, mean in registry.history():
        history[name].append((round(at), round(mean, 4)))
    unscored = [each.team for each in registry.active() if not each.is_scored]
    return {
        "title": config.settings.title,
        "rules": _rules(config),
        "closes_at": as_text(config.closes_at),
        "closed": is_closed,
        "final": final is not None,
        "seed_sha256": registry.seed_hash,
        "seed": final and registry.seed,
        "digest": final and final.digest,
        "being_scored": [] if registry.is_frozen else unscored,
        "bots": [
            scores[name].summary
            | {
                "rank": rank,
                "is_yardstick": name in teams and teams[name].is_reference_bot,
                "figures": scores[name].figures,
                "history": history[name][-_POINTS_OF_HISTORY:],
            }
            for name, rank in ranks({name: each.sort_key for name, each in scores.items()}).items()
        ],
    }


def _rules(config: LeagueConfig) -> list[str]:
    settings = config.settings
    stages = config.schedule.stages
    lines = [
        f"{describe_stage(stage, with_points=bool(stage.name))}. A bot has "
        f"{in_seconds(stage.settings.move_time)} for a move, and "
        f"{in_seconds(stage.settings.game_time)} for a game."
        for stage in stages
    ]
    limits = stages[0].settings
    memory = f"{limits.memory} of memory, " if limits.memory else ""
    return [
        *lines,
        f"A bot runs with no network, {memory}{limits.disk} of disk and "
        f"{counted(limits.processes, 'process')}.",
        f"A team may make {counted(settings.uploads_per_day, 'upload')} in any 24 hours, "
        f"of up to {settings.upload_size} each.",
    ]


def as_text(moment: float | None) -> str | None:
    if moment is None:
        return None
    return datetime.fromtimestamp(moment, UTC).isoformat(timespec="seconds")
