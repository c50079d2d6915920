"""What a league needs to hold tournaments of its own, and to keep their files."""

from pathlib import Path

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.plan import resolve
from maifi_udp.tournament.engine.workers.connecting import cluster_of
from maifi_udp.tournament.entries.bot_files import is_source
from maifi_udp.tournament.entries.downloads.roster import Roster
from maifi_udp.tournament.entries.secrets import Secrets, own_folders
from maifi_udp.tournament.entries.shared_builds import SharedBuilds
from maifi_udp.tournament.model.contest import Schedule
from maifi_udp.tournament.reports.stages import describe_stage
from maifi_udp.tournament.scoring.ranking import ranks
from maifi_udp.tournament.storage.botlog import builds_folder, kept_beside, log_folder
from maifi_udp.tournament.storage.reader import copy_results, open_if_any, stored_contest
from maifi_udp.tournament.storage.store import mark_as_published

__all__ = [
    "Schedule",
    "SharedBuilds",
    "builds_folder",
    "cluster_of",
    "copy_results",
    "describe_stage",
    "digest_of",
    "is_source",
    "kept_beside",
    "log_folder",
    "mark_as_published",
    "own_folders",
    "provided_files",
    "ranks",
    "resolve",
    "stored_contest",
    "teams_of_the_roster",
]


def digest_of(path: Path) -> str | None:
    """None if there is no results file yet."""
    with open_if_any(path) as file:
        return file.digest() if file else None


def provided_files(config: Config, results: Path) -> list[Path]:
    """What each entry gets, by its path in the folder `provide`."""
    return [Path(member.path) for member in Secrets(config, results).provided()]


def teams_of_the_roster(config: Config) -> list[str]:
    """The name of each team, and the id of each student who is in none."""
    teams = Roster(Path(config.roster)).teams(config.team_column) if config.roster else []
    return [team.name for team in teams]
