"""Sets up the tournament of a folder against an earlier commit of it."""

import os
import re
import time
from dataclasses import replace
from pathlib import Path
from typing import Any

from maifi_udp.settings import Given
from maifi_udp.system import git, tree
from maifi_udp.tournament.config.bots import Bot
from maifi_udp.tournament.config.checking import checked_options
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.entries.shared_builds import SharedBuilds, cache_folder
from maifi_udp.tournament.errors import MachineError, SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.scores import ScoreName
from maifi_udp.tournament.reports.edits import on_an_edit
from maifi_udp.tournament.storage.botlog import builds_folder

__all__ = ["clear_up_after", "comparison_of", "on_an_edit"]

_RESULTS_KEPT = 10
_NAME_OF_A_RUN = re.compile(r"\d{8}-\d{6}-\d+")


def comparison_of(folder: Path, revision: str, flags: Given) -> Config:
    """Unless `flags` name a results file, it gets a new one in the user's cache."""
    try:
        commit = git.commit_of(folder.absolute(), revision)
    except git.GitError as error:
        raise SettingError(str(error)) from None
    given = checked_options(flags, Config)
    has_odds = not (given.get("no_guess") or given.get("boards"))
    usual: dict[str, Any] = {"score": ScoreName.ODDS if has_odds else None, "until_decided": True}
    config = Config(
        **(usual | given),
        bots={"new": Bot(path=folder), "old": Bot(path=f"{folder}@{commit}")},
        baseline="old",
        tells_times=True,
        shared_builds=cache_folder() / "builds",
    )
    config.check()
    return config if config.db else replace(config, db=_new_results_file())


def clear_up_after(config: Config) -> None:
    """Delete the copies that have played, since the cache has the builds, and bound that."""
    tree.remove(builds_folder(Path(config.db or "").resolve()))
    SharedBuilds(cache_folder() / "builds").trim()


def _new_results_file() -> Path:
    """In a folder of its own, which takes the place of the oldest."""
    runs = cache_folder() / "results"
    folder = runs / f"{time.strftime('%Y%m%d-%H%M%S')}-{os.getpid()}"
    try:
        folder.mkdir(mode=0o700, parents=True)
        ours = (each for each in runs.iterdir() if _NAME_OF_A_RUN.fullmatch(each.name))
        for old in sorted(ours, key=os.path.getmtime)[:-_RESULTS_KEPT]:
            tree.remove(old)
    except OSError as error:
        problem = "cannot write {}: {}; mend that, or give a file with {db}"
        raise MachineError(Message(problem, runs, error.strerror)) from None
    return folder / "compare.db"
