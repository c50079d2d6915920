"""Each language's usual commands, for a program that has no build tool."""

import os
import re
from pathlib import PurePosixPath
from typing import NamedTuple

from maifi_udp.text.files import read_start
from maifi_udp.text.wording import is_text
from maifi_udp.tournament.entries.projects.sources import CPP, JAVASCRIPT, TESTS, C, Sources
from maifi_udp.tournament.model.entrants import PYTHON

#: What a compiled entry's program is called, whatever built it.
PROGRAM = "maifi-bot"
RUNS_THE_PROGRAM = [f"./{PROGRAM}"]
JAVA_CLASSES = "maifi-classes"


class Commands(NamedTuple):
    command: list[str]
    #: A list of words, or a line for the shell.
    build: list[str] | str | None = None


def commands_for(program: PurePosixPath, sources: Sources) -> Commands:
    word = as_a_word(program)
    if program.suffix == ".py":
        return Commands(_for_python(program, sources))
    if program.suffix in JAVASCRIPT:
        return Commands(["node", word])
    if program.suffix == ".jar":
        return Commands(["java", "-jar", word])
    if program.suffix == ".rs":
        options = ["-O", "--edition=2021", "--crate-name=bot"]
        return Commands(RUNS_THE_PROGRAM, ["rustc", *options, "-o", PROGRAM, word])
    if program.suffix == ".java":
        path = os.pathsep.join([JAVA_CLASSES, *map(str, sources.ending(".jar"))])
        command = ["java", "-cp", path, java_class(program, sources)]
        return Commands(command, javac(program, sources, path, JAVA_CLASSES))
    files = _compiled_with(program, sources, *C, *CPP)
    compiler = "c++" if any(file.endswith(CPP) for file in files) else "cc"
    headers = sorted({f"-I{file.parent}" for file in sources.ending(".h", ".hpp")} - {"-I."})
    build = [compiler, "-O2", *headers, "-o", PROGRAM, *files, "-lm", "-pthread"]
    return Commands(RUNS_THE_PROGRAM, build)


def in_python(top: PurePosixPath, code: str) -> list[str]:
    """The command that runs this code, with the packages in `top` as if they were installed."""
    return [PYTHON, "-c", f"import runpy, sys; sys.path.insert(0, {str(top)!r}); {code}"]


def java_class(program: PurePosixPath, sources: Sources) -> str:
    package = re.search(r"^[^\w\n]*package\s+([\w.]+)", sources.text(program), re.MULTILINE)
    return f"{package[1]}.{program.stem}" if package else program.stem


def javac(program: PurePosixPath, sources: Sources, class_path: str, output: str) -> list[str]:
    files = _compiled_with(program, sources, ".java")
    content = b"\n".join(read_start(sources.files[PurePosixPath(file)]) for file in files)
    # Eclipse on Windows saves in an old code page, and javac then refuses even a comment.
    is_utf8 = is_text(content.decode(errors="surrogateescape"))
    encoding = [] if is_utf8 else ["-encoding", "ISO-8859-1"]
    return ["javac", "-cp", class_path, "-d", output, *encoding, *files]


def as_a_word(file: PurePosixPath) -> str:
    """The file's path, spelt so that no program takes it for an option."""
    return str(file) if str(file)[0].isalnum() else f"./{file}"


def _for_python(program: PurePosixPath, sources: Sources) -> list[str]:
    """A file that belongs to a package is run as a module, and any other as a script."""
    text = sources.text(program)

    def imports(package: str) -> bool:
        pattern = rf"^[ \t]*(from|import)[ \t]+{re.escape(package)}\b"
        return re.search(pattern, text, re.MULTILINE) is not None

    is_in_src = program.parts[0] == "src" and not imports("src")
    top = PurePosixPath("src" if is_in_src else "")
    *packages, name = program.relative_to(top).with_suffix("").parts
    if packages and name == "__main__":
        module = ".".join(packages)
    elif packages and (imports(packages[0]) or re.search(r"^from \.", text, re.MULTILINE)):
        module = ".".join([*packages, name])
    else:
        in_src = {file.parts[1] for file in sources.ending(".py") if file.parts[0] == "src"}
        if not is_in_src and any(imports(each.removesuffix(".py")) for each in in_src):
            code = f"runpy.run_path({str(program)!r}, run_name='__main__')"
            return in_python(PurePosixPath("src"), code)
        return [PYTHON, as_a_word(program)]
    if is_in_src:
        return in_python(top, f"runpy.run_module({module!r}, run_name='__main__', alter_sys=True)")
    return [PYTHON, "-m", module]


def _compiled_with(program: PurePosixPath, sources: Sources, *suffixes: str) -> list[str]:
    """The program and the other sources, less tests, other programs and what it includes."""
    paths = re.findall(r'#include\s*"([^"\n]+)"', sources.text(program))
    included = {PurePosixPath(path).name for path in paths}
    others = (
        file
        for file in sources.ending(*suffixes)
        if not (file == program or TESTS.search(str(file)) or file.name in included)
        and (file.suffix == ".java" or not sources.is_a_program(file))
    )
    return list(map(as_a_word, (program, *others)))
