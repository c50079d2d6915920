"""Compiles the core as part of any install. The install goes on without what cannot be compiled.

The package maifi_udp.core says which modules are compiled, and how they are found.
"""

import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import sysconfig
import tempfile
from collections.abc import Callable
from concurrent.futures import ProcessPoolExecutor
from contextlib import chdir
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any, NamedTuple

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent.absolute()
PACKAGE = ROOT / "maifi_udp"
CORE = runpy.run_path(str(PACKAGE / "core" / "__init__.py"))

_DIRECTIVES = {
    "language_level": 3,
    # The .pxd files give the C types. Annotations are for mypy, and must not change behaviour.
    "annotation_typing": False,
    "nonecheck": True,
    # These two halve the generated code, and with it the time to build.
    "binding": False,
    "auto_pickle": False,
}
# A fused multiply-add rounds differently, and would change the deep bot's moves on some machines.
_FLAGS = ["-O2", "-ftree-vectorize", "-ffp-contract=off", "-fno-plt", "-g0"]
_MSVC_FLAGS = ["/O2", "/fp:precise"]
_LINUX_ONLY = {"_pump.pyx", "_exchange.pyx"}
_HEADER = PACKAGE / "core" / "portable.h"
_COMPILER_VARIABLES = ("CC", "CFLAGS", "LDFLAGS", "LDSHARED", "ARCHFLAGS")


class CoreBuildHook(BuildHookInterface):  # type: ignore[type-arg]
    def initialize(self, version: str, build_data: dict[str, Any]) -> None:
        self._scratch = tempfile.TemporaryDirectory()
        is_editable = version == "editable"
        if not is_editable:  # `maifi-udp init` copies these.
            for sample in (ROOT / "clients").glob("[Uu]dp*.*"):
                build_data["force_include"][str(sample)] = f"maifi_udp/clients/{sample.name}"
        target = (PACKAGE if is_editable else Path(self._scratch.name)) / CORE["BUILT"]
        # In a process of its own, since a pool cannot be started from a module that hatch loads.
        built = subprocess.run([sys.executable, __file__, target], cwd=ROOT, check=False)
        if built.returncode:
            self.app.display_warning(
                "the core was not compiled, so maifi-udp will use plain Python"
            )
            return
        if not is_editable:
            build_data["force_include"][str(target)] = f"maifi_udp/{CORE['BUILT']}"
            build_data.update(pure_python=False, infer_tag=True)

    def finalize(self, version: str, build_data: dict[str, Any], artifact_path: str) -> None:
        self._scratch.cleanup()


class Toolchain(NamedTuple):
    system: str
    suffix: str
    #: It makes a module's library from its C file, and raises if it cannot.
    compile: Callable[[str, Path, Path], None]


def build_core(target: Path, toolchain: Toolchain) -> None:
    declarations = sorted(PACKAGE.rglob("*.pxd"))
    twins = [
        pyx
        for pyx in PACKAGE.rglob("*.pyx")
        if toolchain.system == "linux" or pyx.name not in _LINUX_ONLY
    ]
    sources = [*twins, *(pxd.with_suffix(".py") for pxd in declarations)]
    sources.sort(key=lambda source: -source.stat().st_size)  # Short ones fill in at the end.
    manifest = target / CORE["MANIFEST"].replace(CORE["SUFFIX"], toolchain.suffix)
    target.mkdir(exist_ok=True)
    manifest.unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch, "probe.c")
        probe.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        toolchain.compile("probe", probe, probe.with_suffix(".so"))
        cache = ROOT / "build" / "core" if os.access(ROOT, os.W_OK) else Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(min(os.cpu_count() or 1, len(sources))) as processes:
            found = processes.map(partial(_library, toolchain, cache, declarations), sources)
            libraries = usable(dict(zip(sources, found, strict=True)))
        for source, library in libraries.items():
            installed = target / (_module(source) + toolchain.suffix)
            installed.unlink(missing_ok=True)  # A running process may have the old one mapped.
            shutil.copy(library, installed)

    lines = []
    for source in [*sources, *declarations, *sorted(PACKAGE.rglob("*.pxi")), _HEADER]:
        path = source.relative_to(PACKAGE).as_posix()
        module = _module(source) if source in libraries else CORE["FAILED"] * (source in sources)
        lines.append(f"{CORE['checksum'](path)} {path} {module}\n")
    manifest.write_text("".join(lines), encoding="utf-8")


def usable(libraries: dict[Path, Path | None]) -> dict[Path, Path]:
    """Modules that know each other's memory layout go all together. Any other stands alone."""

    def is_entangled(source: Path) -> bool:
        texts = (each.read_text(encoding="utf-8") for each in (source, *_included_by(source)))
        return source.suffix == ".py" or any(re.search(r"maifi_udp\S* cimport", t) for t in texts)

    has_a_gap = any(source.suffix == ".py" and not built for source, built in libraries.items())
    return {
        source: built
        for source, built in libraries.items()
        if built and not (has_a_gap and is_entangled(source))
    }


def _library(
    toolchain: Toolchain, cache: Path, declarations: list[Path], source: Path
) -> Path | None:
    """Built, unless the cache has one that was made from the same files in the same way."""
    from Cython.Build import cythonize
    from setuptools import Extension

    included = declarations if source.suffix == ".py" else [*_included_by(source), _HEADER]
    inputs = [Path(__file__), source, *included]
    tools = (
        sys.version,
        toolchain.suffix,
        version("Cython"),
        *map(os.environ.get, _COMPILER_VARIABLES),
    )
    key = hashlib.sha256(repr([*tools, *map(Path.read_bytes, inputs)]).encode()).hexdigest()
    library, module = cache / f"{_module(source)}-{key[:16]}", _module(source)
    try:
        if not library.exists():
            with tempfile.TemporaryDirectory(dir=cache) as scratch:
                wanted = [Extension(module, [os.path.relpath(source)])]
                (made,) = cythonize(wanted, build_dir=scratch, compiler_directives=_DIRECTIVES)
                toolchain.compile(module, Path(made.sources[0]), library)
    except Exception as error:  # Each tool has errors of its own.
        print(f"{module} was not compiled: {error}", file=sys.stderr)
        return None
    return library


def _included_by(pyx: Path) -> list[Path]:
    names = re.findall(r'^include "(.+)"', pyx.read_text(encoding="utf-8"), re.MULTILINE)
    return [pyx.parent / name for name in names]


def _module(source: Path) -> str:
    return ".".join(source.relative_to(ROOT).with_suffix("").parts)


def _compile(module: str, source: Path, library: Path) -> None:
    from setuptools import Distribution, Extension

    flags = _MSVC_FLAGS if sysconfig.get_platform().startswith("win") else _FLAGS
    extension = Extension(module, [str(source)], [str(PACKAGE)], extra_compile_args=flags)
    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        # Its folders would be repeated below the scratch one, and Windows has short paths.
        extension.sources = [os.path.basename(shutil.copy(source, scratch))]
        command = Distribution({"ext_modules": [extension]}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        with chdir(scratch):
            command.ensure_finalized()
            command.run()
            os.replace(command.get_ext_fullpath(module), library)


if __name__ == "__main__":
    build_core(Path(sys.argv[1]), Toolchain(sys.platform, CORE["SUFFIX"], _compile))
