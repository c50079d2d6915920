"""What a front end needs to offer the results in each format. It is quick to import."""

from maifi_udp.tournament.config.checking import checked_options
from maifi_udp.tournament.config.judging import JudgingConfig
from maifi_udp.tournament.reports.formats import EXPORTS, Format

__all__ = ["EXPORTS", "Format", "JudgingConfig", "checked_options"]
