"""Compiles the core as part of any install. If it cannot, the install goes on without it.

maifi_udp/core.py says which modules are compiled, and how they are found.
"""

import hashlib
import os
import re
import runpy
import shutil
import subprocess
import sys
import tempfile
from concurrent.futures import ProcessPoolExecutor
from functools import partial
from importlib.metadata import version
from pathlib import Path
from typing import Any

from hatchling.builders.hooks.plugin.interface import BuildHookInterface

ROOT = Path(__file__).parent.absolute()
PACKAGE = ROOT / "maifi_udp"
CORE = runpy.run_path(str(PACKAGE / "core.py"))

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
_LINUX_ONLY = {"_pump.pyx", "_exchange.pyx"}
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


def build_core(target: Path) -> None:
    declarations = sorted(PACKAGE.rglob("*.pxd"))
    twins = [
        pyx
        for pyx in PACKAGE.rglob("*.pyx")
        if sys.platform == "linux" or pyx.name not in _LINUX_ONLY
    ]
    sources = [*twins, *(pxd.with_suffix(".py") for pxd in declarations)]
    sources.sort(key=lambda source: -source.stat().st_size)  # Short ones fill in at the end.
    target.mkdir(exist_ok=True)
    (target / CORE["MANIFEST"]).unlink(missing_ok=True)
    with tempfile.TemporaryDirectory() as scratch:
        probe = Path(scratch, "probe.c")
        probe.write_text("#include <Python.h>\nPyMODINIT_FUNC PyInit_probe(void) { return 0; }\n")
        _compile("probe", probe, probe.with_suffix(".so"))
        cache = ROOT / "build" / "core" if os.access(ROOT, os.W_OK) else Path(scratch)
        cache.mkdir(parents=True, exist_ok=True)
        with ProcessPoolExecutor(min(os.cpu_count() or 1, len(sources))) as processes:
            libraries = list(processes.map(partial(_library, cache, declarations), sources))
        for source, library in zip(sources, libraries, strict=True):
            installed = target / (_module(source) + CORE["SUFFIX"])
            installed.unlink(missing_ok=True)  # A running process may have the old one mapped.
            shutil.copy(library, installed)

    lines = []
    for source in [*sources, *declarations, *sorted(PACKAGE.rglob("*.pxi"))]:
        path = source.relative_to(PACKAGE).as_posix()
        lines.append(
            f"{CORE['checksum'](path)} {path} {_module(source) if source in sources else ''}\n"
        )
    (target / CORE["MANIFEST"]).write_text("".join(lines), encoding="utf-8")


def _library(cache: Path, declarations: list[Path], source: Path) -> Path:
    """Built, unless the cache has one that was made from the same files in the same way."""
    included = declarations if source.suffix == ".py" else _included_by(source)
    inputs = [Path(__file__), source, *included]
    tools = (sys.version, version("Cython"), *map(os.environ.get, _COMPILER_VARIABLES))
    key = hashlib.sha256(repr([*tools, *map(Path.read_bytes, inputs)]).encode()).hexdigest()
    library = cache / f"{_module(source)}-{key[:16]}"
    if not library.exists():
        _compile(_module(source), source, library)
    return library


def _included_by(pyx: Path) -> list[Path]:
    names = re.findall(r'^include "(.+)"', pyx.read_text(encoding="utf-8"), re.MULTILINE)
    return [pyx.parent / name for name in names]


def _module(source: Path) -> str:
    return ".".join(source.relative_to(ROOT).with_suffix("").parts)


def _compile(module: str, source: Path, library: Path) -> None:
    from setuptools import Distribution, Extension

    with tempfile.TemporaryDirectory(dir=library.parent) as scratch:
        flags = [] if os.name == "nt" else _FLAGS
        extensions = [Extension(module, [str(source)], extra_compile_args=flags)]
        if source.suffix != ".c":
            from Cython.Build import cythonize

            extensions[0].sources = [os.path.relpath(source)]
            extensions = cythonize(extensions, build_dir=scratch, compiler_directives=_DIRECTIVES)
        command = Distribution({"ext_modules": extensions}).get_command_obj("build_ext")
        command.build_lib = command.build_temp = scratch
        command.ensure_finalized()
        command.run()
        os.replace(command.get_ext_fullpath(module), library)


if __name__ == "__main__":
    build_core(Path(sys.argv[1]))
