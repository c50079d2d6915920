"""Settings, each declared once as a field of a frozen dataclass.

The field's name, type, limits, default and `Flag` make its command-line flag, its key in a TOML
file and its keyword in Python. A `Given` holds what a user gave, and leaves out all the rest.
"""

from collections.abc import Mapping
from dataclasses import MISSING, dataclass, field, fields, replace
from os import PathLike
from types import UnionType
from typing import (
    TYPE_CHECKING,
    Annotated,
    Any,
    NamedTuple,
    TypeAlias,
    TypeVar,
    Union,
    get_args,
    get_origin,
)

from msgspec import Meta

Given: TypeAlias = Mapping[str, Any]
GroupT = TypeVar("GroupT")

_DURATION = Meta(
    gt=0,
    le=1e9,
    description="a number of seconds above 0 and up to 1e9, or a time such as 2ms or 500us",
)
_DURATION_OR_ZERO = Meta(
    ge=0, le=1e9, description="a number of seconds from 0 to 1e9, or a time such as 50ms"
)
_UNITS = {"us": 1e6, "µs": 1e6, "μs": 1e6, "ms": 1e3, "s": 1, "": 1, "min": 1 / 60, "h": 1 / 3600}

# A program may give these in more forms than a file can. Checking leaves only the first form.
if TYPE_CHECKING:
    PathName: TypeAlias = str | PathLike[str]
    Choice: TypeAlias = GroupT | str
    Seconds: TypeAlias = float | Any
    SecondsOrZero: TypeAlias = float
else:
    PathName = str
    Seconds = Annotated[float, _DURATION]
    SecondsOrZero = Annotated[float, _DURATION_OR_ZERO]

    class Choice:
        """`Choice[SomeEnum]` is a member of that enum, or its value."""

        def __class_getitem__(cls, kind):
            return kind


@dataclass(frozen=True)
class Key:
    """What the manual says of a setting that has no flag."""

    help: str
    #: What holds if nothing is given, for a field that must be None until then.
    unless_given: object = field(default=None, kw_only=True)


@dataclass(frozen=True)
class Flag(Key):
    panel: str | None = None
    metavar: str | None = None
    #: It also has a form with `--no-`, to override a file.
    can_be_negated: bool = False
    #: In words, for a field whose own default is None.
    default: str | None = None

    @property
    def is_path(self) -> bool:
        return self.metavar in ("FILE", "PATH", "GLOB")


class Setting(NamedTuple):
    type: Any
    default: Any
    #: For a `Key`, it has only the help.
    flag: Flag


def up_to(most: int) -> Meta:
    return Meta(ge=1, le=most, description=f"a whole number from 1 to {most}")


def declared(*groups: type[Any], by: type[Key] = Flag) -> dict[str, Setting]:
    """The fields that are `Annotated` with a `Flag`, or with any `Key`. That comes last."""
    settings = {}
    for each in (each for group in groups for each in fields(group)):
        *parts, key = get_args(each.type) or [None]
        if isinstance(key, by):
            kind = Annotated[tuple(parts)] if len(parts) > 1 else parts[0]
            default = key.unless_given if each.default in (None, MISSING) else each.default
            flag = key if isinstance(key, Flag) else Flag(key.help)
            settings[each.name] = Setting(kind, default, flag)
    return settings


def applied(given: Given, base: GroupT) -> GroupT:
    """`base`, with each of its settings that was given."""
    names = (each.name for each in fields(base))  # type: ignore[arg-type]
    return replace(base, **{name: given[name] for name in names if name in given})  # type: ignore[type-var]


def given_in(group: Any) -> dict[str, Any]:
    """The settings of a group that are not None."""
    values = {each.name: getattr(group, each.name) for each in fields(group)}
    return {name: value for name, value in values.items() if value is not None}


def bare_type(kind: Any) -> Any:
    """A type without its limits. Of several, it is the first."""
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind = get_args(kind)[0]
    return kind


def is_a_duration(kind: Any) -> bool:
    return kind in (_DURATION, _DURATION_OR_ZERO) or any(map(is_a_duration, get_args(kind)))


def seconds_in(text: str) -> float | None:
    """For a number with or without a unit. None if it is neither."""
    number = (text := text.strip()).rstrip("".join(_UNITS))
    try:
        return float(f"{float(number) / _UNITS[text[len(number) :]]:.15g}")
    except (ValueError, KeyError):
        return None
