"""Settings, each declared once as a field of a struct.

The field's name, type, limits, default and `Flag` make both its command-line flag and its key in
a TOML file. What a user gave travels as a `Given`, which leaves out all that was not given.
"""

from collections.abc import Mapping
from dataclasses import dataclass
from types import UnionType
from typing import Annotated, Any, NamedTuple, TypeAlias, TypeVar, Union, get_args, get_origin

from msgspec import NODEFAULT, Meta, Struct
from msgspec.structs import fields, replace

Given: TypeAlias = Mapping[str, Any]
GroupT = TypeVar("GroupT", bound=Struct)

Seconds = Annotated[float, Meta(gt=0, le=1e9, description="a number of seconds above 0")]


@dataclass(frozen=True)
class Flag:
    help: str
    panel: str | None = None
    metavar: str | None = None

    @property
    def is_path(self) -> bool:
        return self.metavar in ("FILE", "PATH", "GLOB")


class Setting(NamedTuple):
    type: Any
    default: Any
    flag: Flag


def up_to(most: int) -> Meta:
    return Meta(ge=1, le=most, description=f"a whole number from 1 to {most}")


def declared(*groups: type[Struct]) -> dict[str, Setting]:
    """Each field is `Annotated`, with its `Flag` last."""
    settings = {}
    for field in (field for group in groups for field in fields(group)):
        kind, *limits, flag = get_args(field.type)
        checked = Annotated[(kind, *limits)] if limits else kind
        default = None if field.default is NODEFAULT else field.default  # As for an empty list.
        settings[field.name] = Setting(checked, default, flag)
    return settings


def applied(given: Given, base: GroupT, group: type[Struct] | None = None) -> GroupT:
    """`base`, with each given setting of this group. By default the group is its own type."""
    names = (group or base).__struct_fields__
    return replace(base, **{name: given[name] for name in names if name in given})


def bare_type(kind: Any) -> Any:
    """A type without its limits. Of several, it is the first."""
    while get_origin(kind) in (Annotated, Union, UnionType):
        kind = get_args(kind)[0]
    return kind
