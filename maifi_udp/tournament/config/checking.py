"""Checks what was given for a setting, in the same way for a flag, a TOML key and a keyword."""

import os
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from enum import EnumType
from functools import wraps
from numbers import Integral, Real
from typing import Any, TypeVar

import msgspec

from maifi_udp.game.errors import RulesError
from maifi_udp.protocol.diagnosis import describe, suggest
from maifi_udp.seeds import SeedError
from maifi_udp.settings import Given, Key, bare_type, declared, is_a_duration, seconds_in
from maifi_udp.text.files import UnreadableFile
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message

ClassT = TypeVar("ClassT", bound=type[Any])

#: The metadata of a field that its class checks for itself.
UNCHECKED = {"checked_as": Any}


class Checked:
    #: The keywords that it was made with. The others may have to come from a results file.
    given: Given


def checks_its_keywords(cls: ClassT) -> ClassT:
    """Make a `Checked` dataclass raise `SettingError` for a wrong keyword or value."""
    store = cls.__init__
    kinds = keys_of(cls)

    @wraps(store)
    def check_and_store(self: Checked, **keywords: object) -> None:
        table = {name: value for name, value in keywords.items() if value is not None}
        object.__setattr__(self, "given", checked_table(table, kinds))
        with problems_in():
            store(self, **self.given)

    cls.__init__ = check_and_store
    return cls


def keys_of(cls: type[Any]) -> dict[str, Any]:
    """The type of each field."""
    kinds = {name: setting.type for name, setting in declared(cls, by=Key).items()}
    return {
        field.name: field.metadata.get("checked_as", kinds.get(field.name, field.type))
        for field in fields(cls)
    }


@contextmanager
def problems_in(where: str = "") -> Iterator[None]:
    """Raise any mistake of the user's as a `SettingError` that starts with `where`."""
    try:
        yield
    except (SettingError, RulesError, SeedError, UnreadableFile) as error:
        line = error.lines[0] if isinstance(error, SettingError) else str(error)
        raise SettingError(
            Message("{}{}", where, line), setting=getattr(error, "setting", None)
        ) from None


def as_flag(name: str) -> str:
    return "--" + name.replace("_", "-")


def checked_flags(flags: Given, *groups: type[Any]) -> dict[str, Any]:
    kinds = {name: setting.type for name, setting in declared(*groups).items()}
    return checked_table(flags, kinds, spelling=as_flag)


def checked_table(
    table: Mapping[str, Any],
    kinds: Mapping[str, Any],
    *,
    spelling: Callable[[str], str] = str,
    above: Collection[str] = (),
    header: str = "",
) -> dict[str, Any]:
    """`above` has the keys that belong in a TOML file, but before the tables with this `header`."""
    values = {}
    for key, value in table.items():
        if (name := str(key).replace("-", "_")) not in kinds:
            cure = f"move it above the first {header}" if name in above else suggest(name, kinds)
            raise SettingError(f"unknown key {key!r}; {cure}", setting=name)
        try:
            if name in values:
                raise ValueError("is given twice; keep one")
            values[name] = value if kinds[name] is Any else _converted(value, kinds[name])
        except ValueError as problem:
            raise SettingError(f"{spelling(key)} {problem}", setting=name) from None
    return values


def _converted(value: object, kind: Any) -> object:
    if (value := _plain(value)) == "":  # Often a shell variable that was not set.
        raise ValueError("is empty; give it a value, or leave it out")
    if isinstance(value, str) and isinstance(bare_type(kind), EnumType):
        value = value.lower()
    if isinstance(value, str) and is_a_duration(kind):
        value = seconds_in(value) or value
    try:
        return msgspec.convert(value, kind)
    except msgspec.ValidationError:
        raise ValueError(f"must be {describe(kind)}") from None


def _plain(value: object) -> object:
    """In the types of TOML, where a program gave a path, a tuple or one of NumPy's numbers."""
    match value:
        case str() if "\0" in value:
            raise ValueError("holds a NUL character; remove it")
        case os.PathLike():
            return _plain(os.fspath(value))
        case timedelta():
            return value.total_seconds()
        case list() | tuple():
            return list(map(_plain, value))
        case Mapping():
            return {_plain(key): _plain(each) for key, each in value.items()}
        case Real() if not isinstance(value, bool):
            return int(value) if isinstance(value, Integral) else float(value)
    return value if isinstance(value, str | bool) else object()  # No setting takes that.
