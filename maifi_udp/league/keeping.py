"""Keeps the final in the league's own folder: its results, its verdict and each team's replays."""

import shutil
from pathlib import Path

from maifi_udp.league.config import LeagueConfig
from maifi_udp.league.model import LeagueError, Verdict
from maifi_udp.league.registry import Registry
from maifi_udp.system.replacing import replacing
from maifi_udp.tournament.api.hosting import copy_results
from maifi_udp.tournament.api.publishing import has_an_entry, own_report
from maifi_udp.tournament.api.reading import open_summary

# Each may come to lead, if those above it are disqualified.
_LEADERS_JUDGED = 20
_SECONDS_OF_GRADING = 2


def keep_the_final(config: LeagueConfig, registry: Registry, path: Path) -> None:
    """`path` holds the published final. Nothing is done if that has been kept already."""
    if registry.verdict is not None and config.kept_results.exists():
        return
    ids = registry.team_ids()
    try:
        config.final_folder.mkdir(exist_ok=True)
        with open_summary(path) as whole:
            teams = [bot for bot in whole.bots if bot.entry.submission]
            entered = [bot.name for bot in teams if has_an_entry(bot)]
            summary = whole.among(entered)
            players = [bot.name for bot in summary.bots if not bot.only_forfeits]
            level = {
                leader: [name for name in players if not summary.separates(leader, name)]
                for leader in players[:_LEADERS_JUDGED]
            }
            for name in ids.keys() & entered:
                page = own_report(summary, name, f"{name} in the final", _SECONDS_OF_GRADING)
                config.final_report(ids[name]).write_text(page, encoding="utf-8")
        with replacing(config.kept_results) as new:
            copy_results(path, new)
    except OSError as error:
        raise LeagueError(f"cannot write {error.filename}: {error.strerror}; mend that") from None
    no_entry = [bot.name for bot in teams if bot.name not in entered]
    registry.note_verdict(Verdict(list(level.items()), no_entry))


def restore_the_results(config: LeagueConfig, path: Path) -> None:
    """A backup has only the league's folder, so the final's file comes back from there."""
    if config.kept_results.exists() and not path.exists():
        try:
            shutil.copy(config.kept_results, path)
        except OSError as error:
            raise LeagueError(f"cannot write {path}: {error.strerror}; mend that") from None
