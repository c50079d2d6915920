"""What is fixed for a results file."""

import re
from hashlib import sha256
from typing import Annotated

from msgspec import Meta, Struct

from maifi_udp.game.rules import Rules, resolve
from maifi_udp.settings import Flag, Seconds, up_to
from maifi_udp.system.usage import ResourceLimits
from maifi_udp.text.wording import counted

MAX_SHARD_GAMES = 1_000_000

_LIMITS = "Sandbox and limits"
_SIZE = r"^([1-9][0-9]{0,5}(?:\.[0-9]{1,3})?) ?([MmGg])(?:i?[Bb])?$"
Size = Annotated[str, Meta(pattern=_SIZE, description='a size such as "512MB" or "2GB"')]


def in_bytes(size: str) -> int:
    found = re.match(_SIZE, size)
    assert found is not None
    return int(float(found[1]) * (1 << 30 if found[2] in "Gg" else 1 << 20))


class Conditions(Struct, frozen=True, kw_only=True):
    """The settings, other than the board, that a results file keeps as they were given."""

    move_time: Annotated[Seconds, Flag("Seconds to open the next cell.", "Clocks")] = 5.0
    game_time: Annotated[Seconds, Flag("Seconds for a game.", "Clocks")] = 60.0
    start_time: Annotated[Seconds, Flag("Seconds to start up.", "Clocks")] = 30.0
    shard_games: Annotated[
        int, up_to(MAX_SHARD_GAMES), Flag("Games in one unit of work.", "Scale")
    ] = 200
    independent_boards: Annotated[
        bool, Flag("Give each bot boards of its own.", "Remote entrants")
    ] = False
    sandbox: Annotated[bool, Flag("Shut each bot in a sandbox; needs bubblewrap.", _LIMITS)] = False
    memory: Annotated[
        Size | None, Flag("Resident memory of all a bot's processes, as 512MB.", _LIMITS, "SIZE")
    ] = None
    disk: Annotated[
        Size, Flag("What a bot may write, with `--sandbox` or `--memory`.", _LIMITS, "SIZE")
    ] = "256MB"
    processes: Annotated[
        int, up_to(100_000), Flag("A bot's processes and threads, with either of those.", _LIMITS)
    ] = 256

    @property
    def limits(self) -> ResourceLimits | None:
        """None for bots that are trusted to run freely."""
        if not (self.sandbox or self.memory):
            return None
        memory = None if self.memory is None else in_bytes(self.memory)
        return ResourceLimits(memory, in_bytes(self.disk), self.processes)


class Terms(Conditions, frozen=True, kw_only=True):
    """Games are comparable only under equal terms. Each field is named after its flag."""

    seed: str
    width: int = 9
    height: int = 9
    mines: int = 10
    first_click: str = "safe"
    board: list[str] | None = None
    #: Its boards come from files, so the fields above play no part.
    boards: bool = False

    @property
    def seed_hash(self) -> str:
        """Published before a contest, it shows afterwards that the seed was not changed."""
        return sha256(self.seed.encode()).hexdigest()

    def rules(self) -> Rules:
        return resolve(
            width=self.width,
            height=self.height,
            mines=self.mines,
            first_click=self.first_click,
            shape=self.board,
        )

    def describe_board(self) -> str:
        if self.boards:
            return "boards from files"
        shape = " (shaped)" if self.board else ""
        size = f"{self.width}x{self.height}{shape}"
        return f"{size} with {counted(self.mines, 'mine')}, first click {self.first_click}"
