"""Undoes what other systems and zip files do to scripts and programs."""

import re
import stat
from codecs import BOM_UTF8
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.text.files import MAX_FILE_BYTES

_SCRIPT = re.compile(r".*\.(sh|mk)|(GNU)?[Mm]akefile|.*\.java")


def mend(folder: Path) -> None:
    """Repair a hand-in's files.

    This comes after the hash, so that a version is what was handed in.
    """
    for path, status in tree.walk(folder):
        if not stat.S_ISREG(status.st_mode):
            continue
        with path.open("rb") as file:
            head = file.read(8).removeprefix(BOM_UTF8)
        if head.startswith((b"#!", b"\x7fELF")):
            path.chmod(0o755)
        is_a_script = head.startswith(b"#!") or _SCRIPT.fullmatch(path.name)
        if is_a_script and status.st_size <= MAX_FILE_BYTES:
            content = path.read_bytes()
            mended = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            if mended != content and b"\0" not in content:  # An archive may follow a #! line.
                path.write_bytes(mended)
