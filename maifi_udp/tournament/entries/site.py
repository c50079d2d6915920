"""Where and how the bots of a run are got ready."""

from typing import NamedTuple

from maifi_udp.settings import Given
from maifi_udp.tournament.entries.building import BuildCache
from maifi_udp.tournament.entries.visibility import Views
from maifi_udp.tournament.model.settings import StageSettings


class Site(NamedTuple):
    settings: StageSettings
    builds: BuildCache
    views: Views
    #: The contest's defaults for a `bot.toml`.
    defaults: Given
    #: The games are played on other machines, though builds are made on this one.
    has_a_cluster: bool = False
