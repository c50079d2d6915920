"""A session as two records, so that a move rewrites only the small part that it changes.

Each is msgpack, followed by its CRC-32. Their fields are the state file's format.
"""

from collections.abc import Hashable
from functools import lru_cache
from typing import TypeVar
from zlib import crc32

import msgspec
from msgspec import Struct

from maifi_udp.game.board import Board, Progress
from maifi_udp.game.outline import Outline, rectangle
from maifi_udp.game.rules import FirstClick, Rules
from maifi_udp.service.server import GameService
from maifi_udp.service.session import Memory
from maifi_udp.service.table import HeldSession

RecordT = TypeVar("RecordT")
_Address = tuple[str | int, ...]
_CHECK_BYTES = 4
_encode = msgspec.msgpack.Encoder().encode


class _SavedRules(Struct, array_like=True, frozen=True):
    width: int
    height: int
    #: Its rows, unless every cell is playable.
    shape: tuple[str, ...] | None
    mines: int
    first_click: FirstClick
    fixed_mines: bytes | None
    open_cells: bytes | None


class _Deal(Struct, array_like=True):
    """It changes with each board, and once more when the mines are laid."""

    #: The same as its play record's, unless a power cut has mixed old pages with new ones.
    game: int
    key: str | _Address
    opener: _Address
    untrusted_source: str | None
    cells: int
    rules: _SavedRules | None = None
    seed: str = ""
    field: bytes = b""
    last_id_before_the_deal: int = -1


class _Play(Struct, array_like=True):
    #: On a clock that stands still while the server is down.
    seen: float
    memory: Memory
    progress: Progress | None
    won: int
    lost: int
    last_result: str | None


_DEAL_DECODER, _PLAY_DECODER = msgspec.msgpack.Decoder(_Deal), msgspec.msgpack.Decoder(_Play)


def deal_record(session: HeldSession) -> bytes:
    who = session.game, session.key, session.opener, session.untrusted_source, session.cells
    if (board := session.board) is None:
        return sealed(who)
    rules, outline = board.rules, board.outline
    is_whole = outline.playable == outline.width * outline.height
    shape = None if is_whole else outline.unframe(outline.blank)
    size = outline.width, outline.height, shape
    mines = rules.mines, rules.first_click, rules.fixed_mines, rules.open_cells
    return sealed((*who, (*size, *mines), *board.secrets(), session.last_id_before_the_deal))


def play_record(session: HeldSession, clock_offset: float) -> bytes:
    board = session.board
    progress = None if board is None else board.progress()
    seen = session.seen + clock_offset
    return sealed(
        (seen, session.memory(), progress, session.won, session.lost, session.last_result)
    )


def restored(service: GameService, label: int, deal_bytes: bytes, play_bytes: bytes) -> HeldSession:
    """Its `seen` is on the file's clock. Raises `ValueError` if a record is damaged."""
    deal, play = opened(deal_bytes, _DEAL_DECODER), opened(play_bytes, _PLAY_DECODER)
    if deal.game != play.memory[0]:
        raise ValueError("a session's two records are of different games")
    key: Hashable = deal.key
    session = service.table.draft(
        service.dealer, key, deal.opener, deal.untrusted_source, play.seen
    )
    board = None
    if deal.rules is not None and play.progress is not None:
        board = Board(_rules(deal.rules), deal.seed)
        board.restore(deal.field, play.progress)
    session.recall(play.memory, board)
    session.last_id_before_the_deal = deal.last_id_before_the_deal
    session.label, session.cells = label, deal.cells
    session.won, session.lost, session.last_result = play.won, play.lost, play.last_result
    return session


def sealed(fields: object) -> bytes:
    body = _encode(fields)
    return body + crc32(body).to_bytes(_CHECK_BYTES)


def opened(record: bytes, decoder: msgspec.msgpack.Decoder[RecordT]) -> RecordT:
    body = record[:-_CHECK_BYTES]
    if crc32(body).to_bytes(_CHECK_BYTES) != record[-_CHECK_BYTES:]:
        raise ValueError("a record does not match its checksum")
    try:
        return decoder.decode(body)
    except msgspec.DecodeError:
        raise ValueError("a record cannot be read") from None


@lru_cache(maxsize=32)  # So that games share their rules, as they did before.
def _rules(saved: _SavedRules) -> Rules:
    rows = [row.encode() for row in saved.shape or ()]
    outline = Outline(rows) if rows else rectangle(saved.width, saved.height)
    return Rules(outline, saved.mines, saved.first_click, saved.fixed_mines, saved.open_cells)
