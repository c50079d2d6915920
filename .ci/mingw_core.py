"""Builds the core for the Windows Python in a folder, with the forms that MSVC would get."""

import subprocess
import sys
from functools import partial
from pathlib import Path

sys.path.insert(0, str(Path(__file__).parents[1]))

from hatch_build import CORE, PACKAGE, Toolchain, build_core


def compile_with_mingw(python: Path, module: str, source: Path, library: Path) -> None:
    flags = ["-O2", "-ffp-contract=off", "-DMS_WIN64=", "-DMAIFI_PORTABLE", "-static-libgcc", "-s"]
    inputs = ["-I", python / "include", "-I", PACKAGE, source, python / "python312.dll"]
    subprocess.run(
        ["x86_64-w64-mingw32-gcc", "-shared", *flags, *inputs, "-o", library], check=True
    )


if __name__ == "__main__":
    mingw = partial(compile_with_mingw, Path(sys.argv[1]))
    build_core(PACKAGE / CORE["BUILT"], Toolchain("win32", ".cp312-win_amd64.pyd", mingw))
