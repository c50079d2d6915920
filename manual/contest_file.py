"""Every key of a contest file, a league's file and a `bot.toml`, from its declaration."""

import json
import re
from collections.abc import Iterable, Iterator
from typing import Any

from maifi_udp.league.config import LeagueSettings
from maifi_udp.protocol.diagnosis import describe
from maifi_udp.settings import Key, declared, is_a_duration
from maifi_udp.tournament.config.bots import BotConfig, SubmissionConfig
from maifi_udp.tournament.config.checking import MAX_NAME, keys_of
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import TABLE_KEYS, TOP_KEYS
from maifi_udp.tournament.config.stages import StageConfig
from manual.markdown import table


def blocks() -> Iterator[str]:
    yield "# Contest files"
    yield (
        "A contest file is TOML. A key may be written with `_` or `-`, and the flag of the same "
        "name overrides it. Paths are relative to the file's folder, and may start with `~`. A "
        'time is a number of seconds, or text with a unit, such as `"2ms"`.'
    )
    defaults = keys_of(SubmissionConfig).keys() - {"link"}
    yield "## The top of the file"
    yield _keys(Config, (name for name in TOP_KEYS if name not in {*defaults, *TABLE_KEYS}))
    yield "## A bot"
    yield f"Each `[[bot]]` has a `name` of 1 to {MAX_NAME} printable characters, and these keys."
    yield _keys(BotConfig, (name for name in TABLE_KEYS["bot"] if name != "name"))
    yield "## A stage"
    shared = ", ".join(f"`{name}`" for name in TABLE_KEYS["stage"] if name in TOP_KEYS)
    yield f"Each `[[stage]]` has these keys of its own, and may also have {shared}."
    yield _keys(StageConfig, (name for name in TABLE_KEYS["stage"] if name not in TOP_KEYS))
    yield "## A league"
    yield "Only `maifi-udp league` reads the table `[league]`."
    yield _keys(LeagueSettings, keys_of(LeagueSettings))
    yield "## A submission"
    yield (
        "An entry's `bot.toml` takes these keys and no others. At the top of a contest file, they "
        "are the defaults for every submission."
    )
    yield _keys(SubmissionConfig, keys_of(SubmissionConfig))


def _keys(group: type[Any], names: Iterable[str]) -> str:
    settings, rows = declared(group, by=Key), []
    for name in sorted(names):
        kind, default, flag = settings[name]
        holds = "a time" if is_a_duration(kind) else "a date" if kind is Any else describe(kind)
        shown = "" if default in (None, "") else f"`{json.dumps(default).removesuffix('.0')}`"
        brief = re.sub(", (from|with) .*", "", holds)  # The rest is for an error message.
        rows.append(
            (f"`{name}`", brief, flag.default or shown, flag.help.removesuffix(" Repeatable."))
        )
    return table(("Key", "Holds", "Default", "Meaning"), rows)
