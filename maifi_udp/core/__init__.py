"""Chooses between the compiled core and the plain one, before any of it is imported.

A module with a `.pxd` beside it is compiled from its own `.py`. A `_name.pyx` is the twin of
`name.py`: the same interface, written again where speed needs C data or system calls.

The libraries lie apart from their sources, and a change to any source rules them all out, because
they know each other's memory layout. So one that is older than its source can never hide an edit.
"""

import os
import sys
import zlib
from collections.abc import Sequence
from importlib import import_module
from importlib.machinery import EXTENSION_SUFFIXES, ExtensionFileLoader, ModuleSpec
from types import ModuleType
from typing import Any, TypeVar, cast

PACKAGE = os.path.dirname(os.path.dirname(os.path.abspath(__file__)))
BUILT = "_built"
SUFFIX = EXTENSION_SUFFIXES[0]
#: A line for each source: its checksum, its path, and the module that was built from it, if any.
MANIFEST = f"sources{SUFFIX}.txt"
#: It stands there for a module that could not be built.
FAILED = "!"
#: The one module that has no plain form.
SEARCH = "maifi_udp.solver.search._search"

T = TypeVar("T")


def checksum(source: str) -> str:
    with open(os.path.join(PACKAGE, source), "rb") as file:
        return f"{zlib.crc32(file.read()):08x}"


def twin(plain: T) -> T:
    """The compiled twin of a function or a class, if the compiled core runs and has one."""
    named: Any = plain
    package, _, module = named.__module__.rpartition(".")
    if (name := f"{package}._{module}") not in _libraries:
        return plain
    return cast(T, getattr(import_module(name), named.__name__))


def is_compiled(module: str | None = None) -> bool:
    """Whether this module is, or by default any."""
    return module in _libraries if module else bool(_libraries)


def why_plain() -> str:
    return _why_plain


def description() -> str:
    if not _libraries:
        return f"core: plain Python, because {_why_plain}"
    return f"core: compiled, but {_why_plain}" if _why_plain else "core: compiled"


class _Finder:
    @staticmethod
    def find_spec(
        name: str, path: Sequence[str] | None, target: ModuleType | None = None
    ) -> ModuleSpec | None:
        if (library := _libraries.get(name)) is None:
            return None
        spec = ModuleSpec(name, ExtensionFileLoader(name, library), origin=library)
        spec.has_location = True
        return spec


def _choose() -> tuple[dict[str, str], str]:
    """The library of each compiled module, and why any is missing."""
    if os.environ.get("MAIFI_PURE_PYTHON", "0") not in ("", "0"):
        return {}, "MAIFI_PURE_PYTHON is set; unset it for the faster one"
    try:
        with open(os.path.join(PACKAGE, BUILT, MANIFEST), encoding="utf-8") as manifest:
            rows = [line.split() for line in manifest]
        if any(checksum(source) != built_from for built_from, source, *_ in rows):
            return {}, "its sources have changed since the build; run make, or install again"
    except OSError:
        return {}, "no faster one was built; install again with a C compiler and Python's headers"
    modules = [module for _, _, *built in rows for module in built if module != FAILED]
    failed = ", ".join(source for _, source, *built in rows if FAILED in built)
    why = failed and f"{failed} could not be built; install with pip -v to see why"
    return {module: os.path.join(PACKAGE, BUILT, module + SUFFIX) for module in modules}, why


_libraries, _why_plain = _choose()
if _libraries:
    sys.meta_path.insert(0, _Finder)
