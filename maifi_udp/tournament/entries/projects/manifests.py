"""The commands that a project's own manifest asks for, such as its `pom.xml`.

Each reader gives None if the entry has no such manifest, or if that is not about its bot.
"""

import json
import os
import posixpath
import re
from contextlib import suppress
from pathlib import PurePosixPath
from typing import Any
from xml.etree import ElementTree

from maifi_udp.system.shell import as_a_command, split
from maifi_udp.text.files import UnreadableFile, read_start, read_text
from maifi_udp.text.toml import parse_untrusted_toml
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.entries.projects.languages import (
    RUNS_THE_PROGRAM,
    Commands,
    as_a_word,
    in_python,
    java_class,
    javac,
)
from maifi_udp.tournament.entries.projects.sources import CPP, JAVASCRIPT, C, Sources

MAKEFILES = ("GNUmakefile", "makefile", "Makefile")
MANIFESTS = (
    "Cargo.toml",
    "CMakeLists.txt",
    "pom.xml",
    "pyproject.toml",
    "package.json",
    *MAKEFILES,
)

_CARGO = ["cargo", "build", "--release", "--offline"]
_CMAKE = (
    "cmake -S . -B maifi-build --log-level=WARNING --no-warn-unused-cli -DCMAKE_BUILD_TYPE=Release "
    "-DBUILD_TESTING=OFF -DFETCHCONTENT_FULLY_DISCONNECTED=ON "
    "&& cmake --build maifi-build --config Release"
)
_MAVEN = "mvn --offline --quiet --batch-mode compile"
_MAVENS_CLASSES = "target/classes"
_PYTHON_ENTRY_POINT = re.compile(r"\s*(\w+(?:\.\w+)*)\s*:\s*(\w+(?:\.\w+)*)\s*(\[.*)?")
# What a manifest with an unexpected shape makes its reader raise.
_ODD_SHAPE = (LookupError, TypeError, AttributeError, ValueError, RecursionError)


def commands_of_the_manifest(sources: Sources) -> Commands | None:
    readers = _pyproject, _package_json, _cargo, _cmake, _maven, _make
    return next(filter(None, (read(sources) for read in readers)), None)


def build_beside_a_script(sources: Sources) -> list[str] | None:
    """A script may load a library in C, which its Makefile builds."""
    makefiles = map(PurePosixPath, filter(sources.has, MAKEFILES))
    return ["make"] if any("-shared" in sources.text(file) for file in makefiles) else None


def _pyproject(sources: Sources) -> Commands | None:
    declared: dict[PurePosixPath, Commands] = {}
    with suppress(UnreadableFile, *_ODD_SHAPE):
        manifest = parse_untrusted_toml(_text_of(sources, "pyproject.toml"))
        table = manifest.get("project", {}).get("scripts") or manifest["tool"]["poetry"]["scripts"]
        for found in filter(None, map(_PYTHON_ENTRY_POINT.fullmatch, table.values())):
            module, function, _ = found.groups()
            code = f"import {module} as bot; sys.exit(bot.{function}())"
            path = module.replace(".", "/")
            for top in map(PurePosixPath, ("src", "")):
                for file in (top / f"{path}.py", top / path / "__init__.py"):
                    declared.setdefault(file, Commands(in_python(top, code)))
    return _the_bots(declared, sources)


def _package_json(sources: Sources) -> Commands | None:
    """What `npm start` would run, or else the package's `bin` or its `main`."""
    lines: list[list[str]] = []
    with suppress(UnreadableFile, *_ODD_SHAPE):
        manifest = json.loads(_text_of(sources, "package.json"))
        programs = manifest.get("bin") or manifest.get("main") or {}
        files = programs.values() if isinstance(programs, dict) else [programs]
        lines = [["node", as_a_word(PurePosixPath(file))] for file in files]
        start = manifest["scripts"]["start"]
        if start.startswith("node ") and not re.search(r"[;&|<>$]", start) and start != "node .":
            lines = [split(start)]
    declared = {
        PurePosixPath(posixpath.normpath(word + suffix)): Commands(line)
        for line in lines
        for word in line[1:]
        for suffix in ("", ".js")
        if (word + suffix).endswith(JAVASCRIPT)
    }
    return _the_bots(declared, sources)


def _the_bots(declared: dict[PurePosixPath, Commands], sources: Sources) -> Commands | None:
    """The commands of the one declared file that is a bot. A project's template declares a stub."""
    files = [file for file in declared if file in sources.files]
    if sources.speakers:
        files = [file for file in files if file in sources.speakers]
    if len(files) > 1:
        files = [file for file in files if file in sources.programs()]
    if len(files) != 1 or sources.is_a_stub(files[0]):
        return None
    return declared[files[0]]._replace(build=build_beside_a_script(sources))


def _cargo(sources: Sources) -> Commands | None:
    if not (sources.has("Cargo.toml") and _may_be_in(sources, ".rs")):
        return None
    with problems_in("Cargo.toml: "):
        manifest = parse_untrusted_toml(_text_of(sources, "Cargo.toml"))
    name: Any = None
    with suppress(*_ODD_SHAPE):
        name = manifest["package"].get("default-run")
        if not name and sum(map(sources.is_a_program, sources.ending(".rs"))) <= 1:
            name = (manifest.get("bin") or [manifest["package"]])[0]["name"]
    is_named = isinstance(name, str) and name.isprintable()
    has_further_programs = any(file.parts[:2] == ("src", "bin") for file in sources.files)
    if is_named and (not has_further_programs or "default-run" in manifest["package"]):
        return Commands([f"target/release/{name}"], _CARGO)
    return Commands(RUNS_THE_PROGRAM, _CARGO)


def _cmake(sources: Sources) -> Commands | None:
    is_used = sources.has("CMakeLists.txt") and _may_be_in(sources, *C, *CPP)
    return Commands(RUNS_THE_PROGRAM, _CMAKE) if is_used else None


def _make(sources: Sources) -> Commands | None:
    compiled = (*C, *CPP, ".rs", *(file.suffix for file in sources.others()))
    is_used = any(map(sources.has, MAKEFILES)) and _may_be_in(sources, *compiled)
    return Commands(RUNS_THE_PROGRAM, ["make"]) if is_used else None


def _maven(sources: Sources) -> Commands | None:
    if not sources.has("pom.xml"):
        return None
    try:
        pom = ElementTree.fromstring(read_start(sources.files[PurePosixPath("pom.xml")]).lstrip())
    except (ElementTree.ParseError, ValueError, LookupError):
        return None
    named = {(each.text or "").strip() for each in pom.iter() if each.tag.endswith("mainClass")}
    mains = [file for file in sources.ending(".java") if sources.is_a_program(file)]
    bots = [file for file in mains if file in sources.speakers] or mains
    programs = [file for file in bots if java_class(file, sources) in named] or sources.programs()
    if len(programs) != 1 or programs[0] not in mains or sources.is_a_stub(programs[0]):
        return None
    path = [_MAVENS_CLASSES, "src/main/resources", "target/dependency/*"]
    command = ["java", "-cp", os.pathsep.join(path), java_class(programs[0], sources)]
    libraries = pom.iterfind("{*}dependencies/{*}dependency")
    if any(each.findtext("{*}scope") != "test" for each in libraries):
        return Commands(command, f"{_MAVEN} dependency:copy-dependencies -DincludeScope=runtime")
    # Offline, Maven may lack the very version of a plugin or of JUnit, which the bot never needed.
    plainly = javac(programs[0], sources, _MAVENS_CLASSES, _MAVENS_CLASSES)
    return Commands(command, f"{_MAVEN} || {as_a_command(plainly)}")


def _may_be_in(sources: Sources, *suffixes: str) -> bool:
    """Whether the bot may be in one of these languages, since no program in another is evident."""
    rivals = sources.rivals()
    if not sources.speakers.intersection(rivals) and sources.ending(*suffixes):
        return not rivals or not all(map(sources.is_a_stub, rivals))
    return any(file.suffix in suffixes for file in rivals)


def _text_of(sources: Sources, name: str) -> str:
    return read_text(sources.files[PurePosixPath(name)])
