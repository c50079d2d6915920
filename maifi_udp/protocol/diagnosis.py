"""Says why msgspec refused a JSON object, in words that name the field and the cure.

msgspec's own texts echo long input and change between releases, so they are never read. The
fields are decoded again one by one instead. Only bad requests pay for this.
"""

from collections.abc import Iterable, Mapping
from difflib import get_close_matches
from enum import EnumType
from functools import cache
from types import NoneType, UnionType
from typing import Annotated, Any, Literal, Union, get_args, get_origin

import msgspec
from msgspec import Meta, Raw, Struct

from maifi_udp.protocol.errors import DECODE_FAILURES, Code, Refusal, quoted

_MAX_ITEMS_SEARCHED = 4096
_KIND_NAMES = {
    int: "a whole number",
    float: "a number",
    str: "a string",
    bool: "true or false",
    list: "a list",
    dict: "an object",
}


@cache
def _decoder(kind: Any) -> msgspec.json.Decoder[Any]:
    return msgspec.json.Decoder(kind, strict=False)


@cache
def _fields(struct: type[Struct]) -> dict[str, msgspec.structs.FieldInfo]:
    return {field.encode_name: field for field in msgspec.structs.fields(struct)}


def read_or_none(raw: Raw | bytes | None, kind: Any) -> Any:
    """Decode `raw` as `kind`; None if it is absent or of another kind."""
    try:
        return None if raw is None else _decoder(kind).decode(raw)
    except DECODE_FAILURES:
        return None


def suggest(given: str, names: Iterable[str]) -> str:
    """The cure for a wrong name: the right spelling if one is close, else all the choices."""
    by_lower = {name.lower(): name for name in names}
    close = get_close_matches(given[:40].lower(), by_lower, n=1, cutoff=0.75)
    if close:
        return f'did you mean "{by_lower[close[0]]}"?'
    return "use one of " + ", ".join(by_lower.values())


def wrong_case(name: str, given: Iterable[str], path: str = "") -> str | None:
    """The detail for a field that is there, but for its capitals."""
    if miscased := next(
        (each for each in given if each != name and each.lower() == name.lower()), None
    ):
        return (
            f'{path}{quoted(miscased)} is not a field; the letter case matters, so write "{name}"'
        )
    return None


def diagnose(members: Mapping[str, Raw], struct: type[Struct], path: str = "") -> Refusal:
    """The refusal for a JSON object that failed to decode as `struct`."""
    fields = _fields(struct)
    config = struct.__struct_config__
    for name, raw in members.items():
        if name in fields:
            if not _fits(raw, fields[name].type):
                return _diagnose_value(raw, fields[name].type, path + name)
        elif config.forbid_unknown_fields and name != config.tag_field:
            miscased = (wrong_case(field, [name], path) for field in fields)
            detail = f"{path}{quoted(name)} is not a field; {suggest(name, fields)}"
            return Refusal(Code.MALFORMED, next(filter(None, miscased), detail))
    for name, field in fields.items():
        if field.required and name not in members:
            detail = f"{path}{name} is missing; it must be {describe(field.type)}"
            return Refusal(Code.MALFORMED, wrong_case(name, members, path) or detail)
    return Refusal(Code.MALFORMED, "a field is given twice; send each field once")


def _fits(raw: Raw, kind: Any) -> bool:
    try:
        value = _decoder(kind).decode(raw)
    except DECODE_FAILURES:
        return False
    return value is not None or bytes(raw) == b"null"  # And not the text "null".


def _diagnose_value(raw: Raw, annotation: Any, path: str) -> Refusal:
    kind, meta = _unwrap(annotation)
    if isinstance(kind, type) and issubclass(kind, Struct):
        if (members := read_or_none(raw, dict[str, Raw])) is not None:
            return diagnose(members, kind, path + ".")
    elif get_origin(kind) is list and (items := read_or_none(raw, list[Raw])) is not None:
        if meta.max_length is not None and len(items) > meta.max_length:
            detail = f"{path} has {len(items)} items; send at most {meta.max_length}"
            return Refusal(Code.TOO_LARGE, detail)
        (item_kind,) = get_args(kind)
        for index, item in enumerate(items[:_MAX_ITEMS_SEARCHED]):
            if not _fits(item, item_kind):
                return _diagnose_value(item, item_kind, f"{path}[{index}]")
    elif get_origin(kind) is Literal and (name := read_or_none(raw, str)) is not None:
        detail = f"{path} cannot be {quoted(name)}; {suggest(name, get_args(kind))}"
        return Refusal(Code.MALFORMED, detail)
    return Refusal(Code.MALFORMED, f"{path} must be {describe(annotation)}")


def _unwrap(annotation: Any) -> tuple[Any, Meta]:
    """Strip `| None` and `Annotated` from a type."""
    choices = [choice for choice in get_args(annotation) if choice is not NoneType]
    if get_origin(annotation) in (Union, UnionType) and len(choices) == 1:
        annotation = choices[0]
    if get_origin(annotation) is Annotated:
        kind, meta = get_args(annotation)
        return kind, meta
    return annotation, Meta()


def describe(annotation: Any) -> str:
    """Finish the sentence "x must be ..." for a field of this type."""
    kind, meta = _unwrap(annotation)
    origin = get_origin(kind) or kind
    if meta.description:
        return meta.description
    if origin is Literal:
        return "one of " + ", ".join(map(str, get_args(kind)))
    if isinstance(kind, EnumType):
        return "one of " + ", ".join(kind)
    if origin in (Union, UnionType):
        return " or ".join(describe(choice) for choice in get_args(kind) if choice is not NoneType)
    return _KIND_NAMES.get(origin, "an object")
