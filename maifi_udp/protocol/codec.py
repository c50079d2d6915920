"""Bytes to requests, and replies to bytes.

A decoder lets one kind of error out: `Undecodable`. It is lax about what ordinary clients send
(a BOM, trailing NULs, `6.0` or `"6"` for 6, their own ways to write nothing), and a well-formed
request pays nothing for that.
"""

import re
from codecs import BOM_UTF8
from collections.abc import Callable
from functools import lru_cache
from typing import Any, Generic, TypeVar, cast, get_args

import msgspec
from msgspec import Raw, Struct

from maifi_udp.protocol.diagnosis import diagnose, read_or_none, suggest, wrong_case
from maifi_udp.protocol.errors import DECODE_FAILURES, Code, Refusal, quoted
from maifi_udp.protocol.messages import (
    SESSION_PATTERN,
    SESSION_RULE,
    CookieText,
    Error,
    GameInfo,
    MaifiReply,
    MaifiRequest,
    Request,
    RequestId,
    StateName,
)

RequestT = TypeVar("RequestT", bound=Request)
StructT = TypeVar("StructT", bound=Struct)

encode: Callable[[object], bytes] = msgspec.json.Encoder().encode
_decode_members = msgspec.json.Decoder(dict[str, Raw]).decode
_NULL, _EMPTY_TEXT, _EMPTY_OBJECT = Raw(b"null"), Raw(b'""'), re.compile(rb"{\s*}")


class Undecodable(Exception):
    """Bytes that are no request, with whatever could be read from them all the same."""

    def __init__(self, refusal: Refusal, members: dict[str, Raw], *, is_reply: bool) -> None:
        super().__init__(refusal.detail)
        self.refusal = refusal
        self.is_reply = is_reply
        self.id: int | None = read_or_none(members.get("id"), RequestId)
        self.cookie: str | None = read_or_none(members.get("cookie"), CookieText)


class Decoder(Generic[RequestT]):
    """Decodes one game's requests, given as a union of structs, and recognises its replies."""

    def __init__(self, requests: Any, replies: Any) -> None:
        self._requests = {struct.__name__: struct for struct in get_args(requests)}
        self._reply_names = {struct.__name__ for struct in get_args(replies)}
        #: msgspec's own method, for the hot path. If it raises one of `DECODE_FAILURES`,
        #: hand the same bytes to `decode`.
        self.decode_tidy: Callable[[bytes], RequestT] = msgspec.json.Decoder(requests).decode

    def decode(self, data: bytes) -> RequestT:
        data = _tidy(data)
        try:
            return self.decode_tidy(data)
        except DECODE_FAILURES:
            pass
        try:
            members = _read_object(data)
        except Refusal as refusal:
            raise Undecodable(refusal, {}, is_reply=False) from None
        name = read_or_none(members.get("message"), str)
        if name is None:
            hint = "message must be one of " + ", ".join(self._requests)
            refused = Refusal(Code.MALFORMED, wrong_case("message", members) or hint)
        elif (struct := self._requests.get(name)) is None:
            detail = f"message {quoted(name)} is no request; {suggest(name, self._requests)}"
            refused = Refusal(Code.UNKNOWN_MESSAGE, detail)
        else:
            meant = _as_meant(members, struct)
            request: RequestT | None = read_or_none(
                data if meant == members else encode(meant), struct
            )
            if request is not None and not _has_quoted_null(meant, request):
                return request
            refused = diagnose(meant, struct)
        raise Undecodable(refused, members, is_reply=name in self._reply_names)


def _as_meant(members: dict[str, Raw], struct: type[Struct]) -> dict[str, Raw]:
    """Go and Unity write nothing as "" or null, and Lua writes an empty list as {}."""
    fields, meant = struct.__struct_encode_fields__, dict(members)
    for name, raw in members.items():
        if (name == "session" and raw == _EMPTY_TEXT) or (name not in fields and raw == _NULL):
            del meant[name]
        elif name == "actions" and (raw == _NULL or _EMPTY_OBJECT.fullmatch(raw)):
            meant[name] = Raw(b"[]")
    return meant


def _has_quoted_null(members: dict[str, Raw], request: Struct) -> bool:
    """msgspec's lax mode takes the text "null" for null, which would hide a client's mistake."""
    names = zip(request.__struct_fields__, request.__struct_encode_fields__, strict=True)
    return any(
        getattr(request, field) is None and members.get(name, _NULL) != _NULL
        for field, name in names
    )


MAIFI_DECODER: Decoder[MaifiRequest] = Decoder(MaifiRequest, MaifiReply)


def decode_object(data: bytes, struct: type[StructT]) -> StructT:
    """Decode a JSON object that has no `message` field, or raise a `Refusal`."""
    data = _tidy(data)
    decoded: StructT | None = read_or_none(data, struct)
    if decoded is None:
        raise diagnose(_read_object(data), struct)
    return decoded


def checked_session_name(name: str) -> str:
    """Check a name that came some other way than in a request."""
    if not re.match(SESSION_PATTERN, name):
        raise Refusal(Code.MALFORMED, f"session must be {SESSION_RULE}")
    return name


def _tidy(data: bytes) -> bytes:
    return data.removeprefix(BOM_UTF8).rstrip(b"\0 \t\r\n")


def _read_object(data: bytes) -> dict[str, Raw]:
    try:
        return _decode_members(data)
    except RecursionError:
        detail = "the JSON is nested too deep; leave out the deep field"
    except (msgspec.DecodeError, UnicodeDecodeError):
        detail = "this is not a JSON object; send one, in UTF-8, with double quotes"
    raise Refusal(Code.MALFORMED, detail)


def encode_error(refusal: Refusal, request_id: int | None = None) -> bytes:
    return encode(Error(refusal.code, refusal.detail, refusal.last_id, id=request_id))


@lru_cache(maxsize=256)
def game_info_head(state: str, height: int, width: int, mines: int) -> bytes:
    """The start of a `GameInfo`, up to its first row. It stays the same from move to move."""
    return encode(GameInfo(cast(StateName, state), height, width, mines, [""])).removesuffix(b'"]}')


def encode_no_game(request_id: int | None, game: int) -> bytes:
    number = None if request_id is None else game
    return encode(GameInfo("none", 0, 0, 0, [], id=request_id, game=number))
