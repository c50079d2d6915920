"""What every sandbox has of this machine: its programs and libraries, and a plain environment."""

import glob
import os
import shutil
import site
import subprocess
import sys
from contextlib import suppress
from functools import cache
from pathlib import Path

import maifi_udp

_PROGRAMS = ("/usr", "/bin", "/sbin", "/lib*", "/nix/store")
# /etc also holds passwords and tokens, so only what programs need to run is taken from it.
_FROM_ETC = """
    alternatives ld.so.* localtime os-release services java* python3* perl php mono R dotnet maven
"""
_USUAL_PATH = ("/usr/local/bin", "/usr/bin", "/bin")
# Version managers install these under the home folder.
_RUNTIMES = ("node", "java", "rustc")
_PARTS_OF_A_RUNTIME = ("bin", "lib", "conf", "include", "jre", "release")
_PACKAGE = Path(maifi_udp.__file__).absolute().parent


@cache
def paths() -> list[str]:
    patterns = [*_PROGRAMS, *(f"/etc/{name}" for name in _FROM_ETC.split())]
    found = [path for pattern in patterns for path in glob.glob(pattern)]
    base = getattr(sys, "_base_executable", sys.executable)
    programs = [sys.executable, os.path.realpath(sys.executable), base]
    python = [sys.prefix, sys.base_prefix, *map(os.path.dirname, programs), *_user_site()]
    # Of an editable install, just the package: the project around it may hold a contest.
    python.append(str(_PACKAGE))
    runtimes = [str(home / part) for home in _runtime_homes() for part in _PARTS_OF_A_RUNTIME]
    return [path for path in (*found, *python, *runtimes) if os.path.exists(path)]


@cache
def search_path() -> str:
    """`python` and `python3` are those that run the tournament."""
    own = [os.path.dirname(sys.executable), *(str(home / "bin") for home in _runtime_homes())]
    return os.pathsep.join(dict.fromkeys([*own, *_USUAL_PATH]))


def environment() -> dict[str, str]:
    variables = {"PATH": search_path(), "HOME": "/tmp", "USER": "bot", "LANG": "C.UTF-8"}
    variables["ASAN_OPTIONS"] = "detect_leaks=0"  # That check needs ptrace.
    if _user_site():
        variables["PYTHONUSERBASE"] = site.getuserbase()
    on_python_path = os.environ.get("PYTHONPATH", "").split(os.pathsep)
    if str(_PACKAGE.parent) in map(os.path.abspath, filter(None, on_python_path)):
        variables["PYTHONPATH"] = str(_PACKAGE.parent)
    return variables


def _user_site() -> list[str]:
    return [path for path in [site.getusersitepackages()] if path in sys.path]


@cache
def _runtime_homes() -> list[Path]:
    found = (_behind_rustup(name) or shutil.which(name) for name in _RUNTIMES)
    programs = (Path(path).resolve() for path in found if path)
    return [
        program.parents[1]
        for program in programs
        if program.parent.name == "bin" and not program.is_relative_to("/usr")
    ]


def _behind_rustup(name: str) -> str | None:
    """What rustup puts on the PATH only passes a command on, and needs the home folder for that."""
    with suppress(OSError, subprocess.SubprocessError):
        if name == "rustc":
            env = os.environ | {"RUSTUP_AUTO_INSTALL": "0"}
            done = subprocess.run(
                ["rustup", "which", name], cwd=os.sep, env=env, capture_output=True, timeout=10
            )
            return os.fsdecode(done.stdout.strip())
    return None
