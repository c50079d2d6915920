"""What a contest file and a `bot.toml` share: reading TOML, and the keys for how a bot runs."""

import tomllib
from collections.abc import Collection, Mapping
from typing import Annotated, Any, TypeVar

import msgspec
from msgspec import Meta, Struct
from msgspec.structs import replace

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.settings.board import XAxis
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import Link, LocalBot, RemoteEntrant
from maifi_udp.tournament.spec.settings import checked
from maifi_udp.tournament.spec.toml_mistakes import explain_toml

EntrantT = TypeVar("EntrantT", LocalBot, RemoteEntrant)


class HowItRuns(Struct, kw_only=True):
    command: str | list[str] | None = None
    env: Annotated[dict[str, str], Meta(description='a table of strings: { A = "1" }')] = {}
    link: Link | None = None
    x_axis: XAxis = XAxis.COLUMN
    action_replies: bool = True

    def with_habits(self, entrant: EntrantT) -> EntrantT:
        return replace(
            entrant, link=self.link, x_axis=self.x_axis.value, action_replies=self.action_replies
        )


def keys_of(table: type[Struct]) -> dict[str, Any]:
    return {field.name: field.type for field in msgspec.structs.fields(table)}


def parse(text: str) -> dict[str, Any]:
    try:
        return tomllib.loads(text)
    except (ValueError, RecursionError) as error:
        raise SettingError(f"not valid TOML: {explain_toml(text, str(error))}") from None


def read_table(
    table: Mapping[str, Any],
    types: Mapping[str, Any],
    *,
    where: str = "",
    above: Collection[str] = (),
) -> dict[str, Any]:
    """`where` names the table, and `above` has the keys that belong before it."""
    values = {}
    for key, value in table.items():
        name = key.replace("-", "_")
        if name not in types:
            header = where.partition(" ")[0]
            cure = f"move it above the first {header}" if name in above else suggest(name, types)
            raise SettingError(f"{where}unknown key {key!r}; {cure}")
        if name in values:
            raise SettingError(f"{where}{key} is given twice; keep one")
        values[name] = checked(value, types[name], where + key)
    if any(not name or "=" in name for name in values.get("env", ())):
        raise SettingError(f"{where}a name in env is empty or has '='; rename it")
    return values
