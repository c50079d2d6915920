"""Reads the text files that users write, as their editors save them."""

import re
from pathlib import Path

MAX_FILE_BYTES = 1 << 20


class UnreadableFile(ValueError):
    """The message names the file, the cause and the cure."""


def read_text(path: Path, most_megabytes: int = 1) -> str:
    data = read_start(path, most_megabytes)
    check_whole(path, data, most_megabytes)
    try:
        return as_text(data)
    except UnicodeDecodeError:
        raise UnreadableFile(f"{path}: its text is damaged; save it again as UTF-8") from None


def read_start(path: Path, most_megabytes: int = 1) -> bytes:
    """All of it, unless it is past the limit."""
    try:
        with path.open("rb") as file:
            return file.read(most_megabytes * MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(f"{path}: {error.strerror}; check the path") from None


def check_whole(path: Path, data: bytes, most_megabytes: int = 1) -> None:
    if len(data) > most_megabytes * MAX_FILE_BYTES:
        raise UnreadableFile(f"{path}: larger than {most_megabytes} MiB; is it the right file?")


def as_text(data: bytes) -> str:
    """From UTF-8, UTF-16 or Windows-1252. Every kind of line ending becomes `\\n`."""
    from ftfy import guess_bytes  # It is slow to load, and most commands read no such file.

    text, _ = guess_bytes(data)
    return re.sub("\r{0,2}\n|\r", "\n", text.removeprefix("\N{BYTE ORDER MARK}"))
