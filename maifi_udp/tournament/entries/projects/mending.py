"""Undoes what other systems and zip files do to scripts and programs."""

import re
import shutil
import stat
from codecs import BOM_UTF8
from pathlib import Path

from maifi_udp.system import tree
from maifi_udp.text.files import MAX_FILE_BYTES

_SCRIPT = re.compile(r".*\.(sh|mk)|(GNU)?[Mm]akefile|.*\.java|CMakeLists\.txt")
# An editor asks for the very CMake that came with it. A range lets an older one build it too.
_NEWEST_CMAKE = re.compile(
    rb"(?i)(cmake_minimum_required\s*\(\s*VERSION\s+)(?=(3\.[2-9]\d|[4-9]\.\d+)(\.\d+)?\s*\))"
)
_NAMED_COMPILER = re.compile(
    rb"(?m)^((CC|CXX)[ \t]*[:?]?=[ \t]*)(clang(\+\+)?|g(cc|\+\+)-\d+)(?=\s)"
)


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
            if path.name == "CMakeLists.txt":
                mended = _NEWEST_CMAKE.sub(rb"\g<1>3.16...", mended)
            elif path.name.lower().endswith("makefile"):
                mended = _NAMED_COMPILER.sub(_with_a_compiler_that_is_here, mended)
            if mended != content and b"\0" not in content:  # An archive may follow a #! line.
                path.write_bytes(mended)


def _with_a_compiler_that_is_here(found: re.Match[bytes]) -> bytes:
    if shutil.which(found[3].decode()):
        return found[0]
    return found[1] + (b"c++" if b"++" in found[3] else b"cc")
