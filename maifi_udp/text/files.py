"""Reads the text files that users write, as their editors save them."""

import codecs
from pathlib import Path

MAX_FILE_BYTES = 1 << 20


class UnreadableFile(ValueError):
    """The message names the file, the cause and the cure."""


def read_text(path: Path) -> str:
    """UTF-8, or UTF-16 with a byte order mark. Every kind of line ending becomes `\\n`."""
    data = read_start(path)
    check_whole(path, data)
    try:
        return as_text(data)
    except UnicodeDecodeError:
        raise UnreadableFile(f"{path}: not UTF-8 text; save it as UTF-8") from None


def read_start(path: Path) -> bytes:
    """All of it, unless it is past the limit."""
    try:
        with path.open("rb") as file:
            return file.read(MAX_FILE_BYTES + 1)
    except OSError as error:
        raise UnreadableFile(f"{path}: {error.strerror}; check the path") from None


def check_whole(path: Path, data: bytes) -> None:
    if len(data) > MAX_FILE_BYTES:
        raise UnreadableFile(f"{path}: larger than 1 MiB; is it the right file?")


def as_text(data: bytes, errors: str = "strict") -> str:
    is_utf16 = data.startswith((codecs.BOM_UTF16_LE, codecs.BOM_UTF16_BE))
    text = data.decode("utf-16" if is_utf16 else "utf-8-sig", errors)
    return text.replace("\r\r\n", "\n").replace("\r\n", "\n").replace("\r", "\n")
