"""A bot's output, in a file of capped size."""

from collections.abc import Iterable
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from maifi_udp.system import tree
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.output import TAIL_BYTES, Prints, output_tail

MAX_LOG_BYTES = 1 << 20
_MOST_BYTES_OF_FAULTS = 4 << 20
_MOST_BYTES_OF_PRINTS = 8 << 20


def log_folder(path: Path) -> Path:
    return path.with_name(path.name + ".logs")


def builds_folder(path: Path) -> Path:
    return path.with_name(path.name + ".builds")


def saved_report(path: Path) -> Path:
    return path.with_name(path.name + ".html")


def kept_beside(path: Path) -> list[Path]:
    """A results file, and all that may come to lie beside it."""
    real = path.resolve()
    journals = (Path(f"{real}{suffix}") for suffix in ("-wal", "-shm", "-journal"))
    folders = log_folder(path), log_folder(real), builds_folder(real)
    return [real, *journals, *folders, saved_report(real)]


class Log(StrEnum):
    """The kinds of log. Each value is the end of its file's name."""

    RUN = ".log"
    BUILD = ".build.log"
    #: The build and the trial of a new version that could not play.
    REFUSED = ".refused.log"


class BotLog:
    """A full file becomes `.log.1`, so the newest output is always there."""

    def __init__(self, results: Path, entry: Entry, kind: Log = Log.RUN) -> None:
        self.path = log_folder(results).absolute() / f"{entry.file_stem}{kind}"
        self._older = self.path.with_suffix(".log.1")
        self._by_game = self.path.with_suffix(".faults")
        self._prints = self.path.with_suffix(".prints")
        self._source = ""
        #: It is kept even if the disk is full.
        self.last_output = b""

    def write(self, source: str, text: bytes) -> None:
        """Shards run side by side, so each run of output is headed by its source."""
        self.last_output = (self.last_output + text)[-TAIL_BYTES:]
        self._append(source, text)

    def remark(self, source: str, line: str) -> None:
        """Say what became of the bot, after its output."""
        self._append(source, f"\n--- {line} ---\n".encode())

    def clear(self) -> None:
        for path in (self.path, self._older, self._by_game, self._prints):
            with suppress(OSError):
                path.unlink()

    def copy_from(self, other: "BotLog") -> None:
        self.replace_with(other.contents() or b"")

    def replace_with(self, contents: bytes) -> None:
        self.clear()
        self.last_output = contents[-TAIL_BYTES:]
        self._append(self._source, contents[-MAX_LOG_BYTES:])

    def contents(self) -> bytes | None:
        """All that is kept. None if nothing was written."""
        kept = [path.read_bytes() for path in (self._older, self.path) if path.exists()]
        return b"".join(kept) if kept else None

    def keep_fault(self, game: int, output: str) -> None:
        """Keep what the bot printed before it lost this game, apart from all its other output."""
        self._add_lines(self._by_game, [(game, output)], _MOST_BYTES_OF_FAULTS)

    def keep_prints(self, by_game: list[tuple[int, Prints]]) -> None:
        self._add_lines(self._prints, by_game, _MOST_BYTES_OF_PRINTS)

    def prints(self, game: int) -> Prints | None:
        """None if the file was full, so that they may have been left out."""
        found, start, size = None, b"[%d," % game, 0
        with suppress(OSError), self._prints.open("rb") as file:
            for line in file:
                if line.startswith(start):
                    with suppress(msgspec.DecodeError):  # A kill may have cut it short.
                        _, found = msgspec.json.decode(line, type=tuple[int, Prints])
            size = file.tell()
        return found or (None if size >= _MOST_BYTES_OF_PRINTS else [])

    def faults(self) -> dict[int, str]:
        """By game, what `keep_fault` was given."""
        outputs = {}
        with suppress(OSError), self._by_game.open("rb") as file:
            for line in file:
                with suppress(msgspec.DecodeError):  # A kill may have cut it short.
                    game, output = msgspec.json.decode(line, type=tuple[int, str])
                    outputs[game] = output
        return outputs

    def tail(self) -> str:
        return output_tail(self.last_output)

    def _add_lines(self, path: Path, values: Iterable[object], most_bytes: int) -> None:
        with suppress(OSError):
            path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(path, "ab", opener=tree.open_private) as file:
                room = most_bytes - file.tell()
                for value in values:
                    if room > 0:
                        room -= file.write(msgspec.json.encode(value) + b"\n")

    def _append(self, source: str, text: bytes) -> None:
        if source != self._source:
            self._source = source
            text = f"\n--- {source} ---\n".encode() + text
        with suppress(OSError):  # Results matter more than logs.
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            if self.path.exists() and self.path.stat().st_size + len(text) > MAX_LOG_BYTES:
                self.path.replace(self._older)
            with open(self.path, "ab", opener=tree.open_private) as file:
                file.write(text)
