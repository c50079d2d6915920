"""A bot's output, in a file of capped size."""

import re
from collections import defaultdict
from contextlib import suppress
from enum import StrEnum
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.text.wording import printable
from maifi_udp.tournament.model.contest import Entry

MAX_LOG_BYTES = 1 << 20
_TAIL_BYTES = 2000
_TAIL_LINES = 12
_HEADING = re.compile(rb"\n--- ([^\n]*) ---\n")
_SOURCE = re.compile(rb"games? \d+( to \d+)?")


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


def last_lines(output: bytes) -> list[str]:
    """Safe to print on a terminal."""
    lines = output[-_TAIL_BYTES:].decode(errors="replace").splitlines()[-_TAIL_LINES:]
    return [printable(line.expandtabs()) for line in lines]


class Log(StrEnum):
    """Each is the end of its file's name."""

    RUN = ".log"
    BUILD = ".build.log"
    #: The build and the trial of a new version that could not play.
    REFUSED = ".refused.log"


class BotLog:
    """A full file becomes `.log.1`, so the newest output is always there."""

    def __init__(self, results: Path, entry: Entry, kind: Log = Log.RUN) -> None:
        self.path = log_folder(results).absolute() / f"{entry.file_stem}{kind}"
        self._older = self.path.with_suffix(".log.1")
        self._source = ""
        #: It is kept even if the disk is full.
        self.last_output = b""

    def write(self, source: str, text: bytes) -> None:
        """Shards run side by side, so each run of output is headed by its source."""
        self.last_output = (self.last_output + text)[-_TAIL_BYTES:]
        self._append(source, text)

    def remark(self, source: str, line: str) -> None:
        """Say what became of the bot, after its last words."""
        self._append(source, f"\n--- {line} ---\n".encode())

    def clear(self) -> None:
        for path in (self.path, self._older):
            with suppress(OSError):
                path.unlink()

    def copy_from(self, other: "BotLog") -> None:
        self.clear()
        self._append(self._source, (other.contents() or b"")[-MAX_LOG_BYTES:])

    def contents(self) -> bytes | None:
        """All that is kept. None if nothing was written."""
        kept = [path.read_bytes() for path in (self._older, self.path) if path.exists()]
        return b"".join(kept) if kept else None

    def last_words(self) -> dict[str, list[str]]:
        """For each remark, what a launch printed just before the last such one."""
        _, *pieces = _HEADING.split(self.contents() or b"")
        source, found = b"", {}
        printed: dict[bytes, bytes] = defaultdict(bytes)
        for heading, text in zip(pieces[::2], pieces[1::2], strict=True):
            if _SOURCE.fullmatch(heading):
                source = heading
            elif output := printed.pop(source, b"").lstrip(b"\r\n").rstrip():
                found[heading.decode(errors="replace")] = output
            printed[source] = (printed[source] + text)[-_TAIL_BYTES:]
        return {remark: last_lines(output) for remark, output in found.items()}

    def tail(self) -> list[str]:
        return last_lines(self.last_output)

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
