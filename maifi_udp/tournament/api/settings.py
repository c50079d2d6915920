"""What a front end needs to describe a tournament."""

from maifi_udp.tournament.config.bots import (
    Bot,
    SubmissionConfig,
    bot_from_text,
    check_distinct,
    parse_bot_flag,
)
from maifi_udp.tournament.config.checking import (
    checked_name,
    checked_options,
    checked_table,
    keys_of,
    problems_in,
)
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.config.match import MatchConfig
from maifi_udp.tournament.model.settings import Size, in_bytes

__all__ = [
    "Bot",
    "Config",
    "MatchConfig",
    "Size",
    "SubmissionConfig",
    "bot_from_text",
    "check_distinct",
    "checked_name",
    "checked_options",
    "checked_table",
    "in_bytes",
    "keys_of",
    "parse_bot_flag",
    "problems_in",
    "read_contest",
]
