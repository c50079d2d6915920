"""Lets a Maven build in a sandbox use the plugins and libraries that this user has downloaded."""

import os
from functools import cache
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.tournament.model.entrants import Program


def with_the_repository(bot: Program) -> Program:
    """The bot as its build sees it. Maven's settings may hold passwords, so they stay hidden."""
    repository = Path.home() / ".m2" / "repository"
    if not repository.is_dir():
        return bot
    options = (
        f"-Dmaven.repo.local={repository} "
        # Else Maven would refuse what came from a mirror that those settings name.
        "-Daether.enhancedLocalRepository.trackingFilename=none"
    )
    return replace(
        bot,
        env={"MAVEN_OPTS": options} | bot.env,
        shown=[*bot.shown, str(repository)],
        hidden=[*bot.hidden, *_installed_in(repository)],
    )


@cache
def _installed_in(repository: Path) -> list[str]:
    """What `mvn install` has put there, which may be the teacher's own solution."""
    return [
        folder for folder, _, files in os.walk(repository) if "maven-metadata-local.xml" in files
    ]
