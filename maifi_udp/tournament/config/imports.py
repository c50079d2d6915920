"""Finds the user's own modules that some code imports, without running any of it."""

import dis
import sys
import sysconfig
from collections.abc import Iterator
from contextlib import suppress
from importlib.machinery import ModuleSpec, PathFinder
from importlib.util import resolve_name
from pathlib import Path
from types import CodeType

from maifi_udp.core import PACKAGE

_INSTALLED = (PACKAGE, sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"))


def own_file(path: str | None) -> Path | None:
    """The module's file, if it is the user's own and not an installed one."""
    file = Path(path or "").absolute()
    is_installed = any(map(file.is_relative_to, _INSTALLED))
    in_a_package = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return None if is_installed or in_a_package or not file.is_file() else file


def imports_in(code: CodeType, package: str | None) -> Iterator[str]:
    """The full name of each module that it may import, also inside its functions.

    A name after `from ... import` is among them, since it may be a module too.
    """
    steps = [step for step in dis.get_instructions(code) if step.opname != "EXTENDED_ARG"]
    for level, names, step in zip(steps, steps[1:], steps[2:], strict=False):
        if step.opname == "IMPORT_NAME":
            with suppress(ImportError):  # A relative import outside a package fails by itself.
                module = resolve_name("." * level.argval + step.argval, package)
                parts = module.split(".")
                yield from (".".join(parts[:end]) for end in range(1, len(parts) + 1))
                yield from (f"{module}.{name}" for name in names.argval or ())
    for constant in code.co_consts:
        if isinstance(constant, CodeType):
            yield from imports_in(constant, package)


def imports_of(spec: ModuleSpec, file: Path) -> Iterator[str]:
    """The modules that this one may import. There are none if its file does not compile."""
    with suppress(OSError, SyntaxError, ValueError):
        code = compile(file.read_bytes(), str(file), "exec", dont_inherit=True)
        yield from imports_in(code, spec.parent)


def find_module(name: str) -> ModuleSpec | None:
    """Unlike `importlib.util.find_spec`, this does not import the packages above it."""
    if name in sys.modules:
        return getattr(sys.modules[name], "__spec__", None)
    package, _, last = name.rpartition(".")
    if not package:
        return next(filter(None, (each.find_spec(name, None) for each in sys.meta_path)), None)
    above = find_module(package)
    folders = above.submodule_search_locations if above else None
    spec = PathFinder.find_spec(last, list(folders or ()))
    if spec is not None:
        spec.name = name
    return spec


def is_importable(name: str) -> bool:
    """Whether a bot's process can import the module.

    One that is still being imported would start this tournament again.
    """
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if name == "__main__" or getattr(spec, "_initializing", False):
        return False
    return any(finder.find_spec(name.partition(".")[0], None) for finder in sys.meta_path)
