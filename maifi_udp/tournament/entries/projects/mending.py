"""Undoes what other systems and zip files do to scripts and programs."""

import re
import stat
import sys
from codecs import BOM_UTF8
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.text.files import MAX_FILE_BYTES

_SCRIPT = re.compile(r".*\.(sh|mk)|(GNU)?[Mm]akefile|.*\.java")
_MACH_O = (b"\xcf\xfa\xed\xfe", b"\xca\xfe\xba\xbe")


def mend(folder: Path, *, will_be_built: bool) -> None:
    """Repair a hand-in's files.

    This comes after the hash, so that a version is what was handed in.
    """
    for path, status in tree.walk(folder):
        if not stat.S_ISREG(status.st_mode):
            continue
        with path.open("rb") as file:
            head = file.read(8).removeprefix(BOM_UTF8)
        is_foreign = head.startswith(_MACH_O) and path.suffix in ("", ".o", ".out")
        if is_foreign and will_be_built and sys.platform != "darwin":
            path.unlink()  # Else make would find it up to date.
            continue
        if head.startswith((b"#!", b"\x7fELF")):
            path.chmod(0o755)
        is_a_script = head.startswith(b"#!") or _SCRIPT.fullmatch(path.name)
        if is_a_script and status.st_size <= MAX_FILE_BYTES:
            content = path.read_bytes()
            mended = content.removeprefix(BOM_UTF8).replace(b"\r\n", b"\n")
            if mended != content and b"\0" not in content:  # An archive may follow a #! line.
                path.write_bytes(mended)
