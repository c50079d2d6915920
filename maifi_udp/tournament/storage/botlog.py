"""A bot's output, in a file of capped size."""

from contextlib import suppress
from enum import StrEnum
from pathlib import Path

import msgspec

from maifi_udp.system import tree
from maifi_udp.tournament.model.contest import Entry
from maifi_udp.tournament.model.output import TAIL_BYTES, output_tail

MAX_LOG_BYTES = 1 << 20
_MOST_BYTES_OF_FAULTS = 4 << 20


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
        for path in (self.path, self._older, self._by_game):
            with suppress(OSError):
                path.unlink()

    def copy_from(self, other: "BotLog") -> None:
        self.clear()
        self._append(self._source, (other.contents() or b"")[-MAX_LOG_BYTES:])

    def contents(self) -> bytes | None:
        """All that is kept. None if nothing was written."""
        kept = [path.read_bytes() for path in (self._older, self.path) if path.exists()]
        return b"".join(kept) if kept else None

    def keep_fault(self, game: int, output: str) -> None:
        """Keep what the bot printed before it lost this game, apart from all its other output."""
        with suppress(OSError):
            self.path.parent.mkdir(mode=0o700, exist_ok=True)
            with open(self._by_game, "ab", opener=tree.open_private) as file:
                if file.tell() < _MOST_BYTES_OF_FAULTS:
                    file.write(msgspec.json.encode((game, output)) + b"\n")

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
