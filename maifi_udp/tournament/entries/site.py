"""Where and how the bots of a run are got ready."""

from typing import NamedTuple, Protocol

from maifi_udp.settings import Given
from maifi_udp.tournament.entries.building import BuildCache
from maifi_udp.tournament.entries.visibility import Views
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.model.faults import Fault
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.storage.botlog import BotLog


class Cluster(Protocol):
    async def build(self, bot: Program, log: BotLog) -> Fault | None:
        """Have a worker follow the bot's recipe. It raises only `MachineError`."""


class Site(NamedTuple):
    settings: StageSettings
    builds: BuildCache
    views: Views
    #: The contest's defaults for a `bot.toml`.
    defaults: Given
    #: With one, the bots are built and played on other machines.
    cluster: Cluster | None = None
