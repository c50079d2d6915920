"""Checks what was given for a setting, in the same way for a flag, a TOML key and a keyword."""

import os
import re
from collections.abc import Callable, Collection, Iterator, Mapping
from contextlib import contextmanager
from dataclasses import fields
from datetime import timedelta
from enum import EnumType
from inspect import Parameter, Signature, signature
from numbers import Integral, Real
from typing import Any, Concatenate, ParamSpec, TypeVar

import msgspec

from maifi_udp.game.errors import RulesError
from maifi_udp.protocol.diagnosis import describe, suggest
from maifi_udp.settings import Given, Key, bare_type, declared, is_a_duration, seconds_in
from maifi_udp.text.files import UnreadableFile
from maifi_udp.text.seeds import SeedError
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message, Option

MAX_NAME = 64

ConfigT = TypeVar("ConfigT")
KeywordsT = ParamSpec("KeywordsT")

#: The metadata of a field that takes a program's own objects, and is checked where it is used.
UNCHECKED = {"is_checked": False}


def checked(config: type[ConfigT], keywords: Given) -> ConfigT:
    """Make a config of what a user gave. It raises `SettingError` for a wrong key or value."""
    given = {name: value for name, value in keywords.items() if value is not None}
    return config(**checked_table(given, keys_of(config)))


def typed_as(
    config: Callable[KeywordsT, object],
) -> Callable[[Callable[..., None]], Callable[Concatenate[Any, KeywordsT], None]]:
    """Tell editors and type checkers that an `__init__` takes the settings of this config."""
    self = Parameter("self", Parameter.POSITIONAL_ONLY)
    names = keys_of(config)
    keywords = [each for each in signature(config).parameters.values() if each.name in names]

    def decorate(init: Any) -> Any:
        init.__signature__ = Signature([self, *keywords])
        return init

    return decorate


def keys_of(config: Any) -> dict[str, Any]:
    """The type of each setting that a user can give."""
    kinds = {name: setting.type for name, setting in declared(config, by=Key).items()}
    return kinds | {each.name: Any for each in fields(config) if each.metadata == UNCHECKED}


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


def checked_name(name: object) -> str:
    visible = re.sub("[\u200c\u200d]", "", str(name))  # Emoji and some scripts need these joiners.
    if (
        isinstance(name, str)
        and visible.strip()
        and len(name) <= MAX_NAME
        and visible.isprintable()
    ):
        return name
    shown = str(name)[:MAX_NAME]
    raise SettingError(f"name {shown!r} must be a string of 1 to {MAX_NAME} printable characters")


def checked_options(options: Given, config: type[Any]) -> dict[str, Any]:
    """Check a front end's options. An error names each setting as that front end spells it."""
    return checked_table(options, keys_of(config), naming=Option)


def checked_table(
    table: Mapping[str, Any],
    kinds: Mapping[str, Any],
    *,
    naming: Callable[[str], object] = str,
    above: Collection[str] = (),
    header: str = "",
) -> dict[str, Any]:
    """`above` has the keys that belong in a TOML file, but before the tables with this `header`."""
    values = {}
    for key, value in table.items():
        if (name := str(key).replace("-", "_")) not in kinds:
            hint = f"move it above the first {header}" if name in above else suggest(name, kinds)
            raise SettingError(f"unknown key {key!r}; {hint}", setting=name)
        try:
            if name in values:
                raise ValueError("is given twice; keep one")
            values[name] = value if kinds[name] is Any else _converted(value, kinds[name])
        except ValueError as problem:
            raise SettingError(Message("{} {}", naming(key), str(problem)), setting=name) from None
    return values


def _converted(value: object, kind: Any) -> object:
    if (value := _plain(value)) == "":  # Often a shell variable that was not set.
        raise ValueError("is empty; give it a value, or leave it out")
    if isinstance(value, str) and isinstance(bare_type(kind), EnumType):
        value = value.lower()
    if isinstance(value, str) and is_a_duration(kind):
        value = value if (seconds := seconds_in(value)) is None else seconds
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
