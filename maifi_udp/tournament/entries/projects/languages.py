"""The one evident program of a folder, and its language's usual commands."""

import os
import re
import stat
from collections.abc import Callable, Collection, Iterator
from contextlib import suppress
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple

from maifi_udp.system import tree
from maifi_udp.text.files import read_start, read_text
from maifi_udp.text.toml import parse_untrusted_toml
from maifi_udp.text.wording import is_text, listed
from maifi_udp.tournament.config.checking import problems_in
from maifi_udp.tournament.entries.bot_files import MARKERS
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import PYTHON

_C = (".c",)
_CPP = (".cpp", ".cc", ".cxx")
_JAVASCRIPT = (".js", ".mjs", ".cjs")
#: What a file must hold to be a program. Any script may be one.
_ENTRY_POINTS = {
    **dict.fromkeys((*_C, *_CPP, ".rs"), r"\b(int|void|auto|fn)\s+main\s*\("),
    ".java": r"\bvoid\s+main\s*\(",
    **dict.fromkeys((".py", *_JAVASCRIPT), r"\S"),
}
_ASIDE = re.compile(
    r"(^|/)((tests?|old|backup)/|test_|setup\.py|conftest|__init__|build\.rs)|[_.]?[Tt]ests?\.\w+$"
)
_IMPORT = re.compile(r"^[ \t]*(?:from|import)\b.*|\brequire\(.*", re.MULTILINE)
_RUNS_BY_ITSELF = re.compile(r"""__name__\s*==\s*["']__main__|require\.main""")
_USUAL_NAMES = ("bot", "main", "index", "__main__")
_PROGRAM = "maifi-bot"
_CLASSES = "maifi-classes"


class Commands(NamedTuple):
    command: list[str]
    build: list[str] | None = None


class Sources:
    """The files of a folder that a team may have written. Links are passed over."""

    def __init__(self, folder: Path) -> None:
        self._folder = folder

    @cached_property
    def files(self) -> list[PurePosixPath]:
        def is_installed(path: Path) -> bool:
            is_marked = path.is_dir() and any((path / marker).exists() for marker in MARKERS)
            return is_marked or path.name == "node_modules" or path.name.startswith(".")

        return [
            PurePosixPath(path.relative_to(self._folder))
            for path, status in tree.walk(self._folder, skips=is_installed)
            if stat.S_ISREG(status.st_mode) and is_text(str(path))
        ]

    def ending(self, *suffixes: str) -> list[PurePosixPath]:
        return [file for file in self.files if file.suffix in suffixes]

    def text(self, file: PurePosixPath) -> str:
        """Good enough to search for keywords in."""
        return read_start(self._folder / file).decode(errors="replace")

    def programs(self, suffixes: Collection[str] = _ENTRY_POINTS.keys()) -> list[PurePosixPath]:
        """The likeliest of those that could be run. Only if there is one is it evident."""
        found = [
            file
            for file in self.ending(*_ENTRY_POINTS.keys() & suffixes)
            if re.search(_ENTRY_POINTS[file.suffix], self.text(file))
        ]
        if len(found) > 1:
            for is_likelier in self._signs():
                found = list(filter(is_likelier, found)) or found
        return [file for file in found if len(file.parts) == len(found[0].parts)]

    def usual_commands(self) -> Commands:
        """Raises `SettingError` if no program is evident."""
        if cargo := self._for_cargo():
            return cargo
        hint = 'add a bot.toml with its command, such as command = "python3 bot.py"'
        match self.programs() or self.ending(".jar"):
            case [program]:
                return self._commands_for(program)
            case []:
                known = "Python, C, C++, Java, JavaScript or Rust"
                for file in self.files:
                    if file.suffix == ".ipynb" or PurePosixPath(file.stem).suffix in _ENTRY_POINTS:
                        hint = f"save {file} as a plain source file, such as bot.py"
                raise SettingError(f"it has no bot.toml, and no program in {known}; {hint}")
            case several:
                names = listed(list(map(str, several)))
                raise SettingError(f"it has no bot.toml, and several programs ({names}); {hint}")

    def _signs(self) -> Iterator[Callable[[PurePosixPath], object]]:
        yield lambda file: not _ASIDE.search(str(file))
        imported = {
            word
            for script in self.ending(".py", *_JAVASCRIPT)
            if not _ASIDE.search(str(script))
            for line in _IMPORT.findall(self.text(script))
            for word in re.findall(r"[\w-]+", line)
            if word != script.stem
        }
        yield lambda file: file.stem not in imported
        yield lambda file: file.stem.casefold() in _USUAL_NAMES
        yield (
            lambda file: (
                file.suffix not in (".py", *_JAVASCRIPT) or _RUNS_BY_ITSELF.search(self.text(file))
            )
        )

        yield lambda file: re.search("(?i)maifi|NewGame", self.text(file))

    def _commands_for(self, program: PurePosixPath) -> Commands:
        word = _as_a_word(program)
        runs_it = [f"./{_PROGRAM}"]
        if program.name == "__main__.py" and program.parent.parts:
            return Commands([PYTHON, "-m", ".".join(program.parent.parts)])
        if program.suffix == ".py":
            return Commands([PYTHON, word])
        if program.suffix in _JAVASCRIPT:
            return Commands(["node", word])
        if program.suffix == ".jar":
            return Commands(["java", "-jar", word])
        if program.suffix == ".rs":
            options = ["-O", "--edition=2021", "--crate-name=bot"]
            return Commands(runs_it, ["rustc", *options, "-o", _PROGRAM, word])
        if program.suffix == ".java":
            package = re.search(r"^[^\w\n]*package\s+([\w.]+)", self.text(program), re.MULTILINE)
            path = os.pathsep.join([_CLASSES, *map(str, self.ending(".jar"))])
            sources = self._compiled_with(program, ".java")
            return Commands(
                ["java", "-cp", path, f"{package[1]}.{program.stem}" if package else program.stem],
                ["javac", "-cp", path, "-d", _CLASSES, *self._encoding_of(sources), *sources],
            )
        sources = self._compiled_with(program, *_C, *_CPP)
        compiler = "c++" if any(source.endswith(_CPP) for source in sources) else "cc"
        headers = sorted({f"-I{file.parent}" for file in self.ending(".h", ".hpp")} - {"-I."})
        return Commands(
            runs_it,
            [
                compiler,
                "-O2",
                *self._standard(),
                *headers,
                "-o",
                _PROGRAM,
                *sources,
                "-lm",
                "-pthread",
            ],
        )

    def _standard(self) -> list[str]:
        """A Makefile does not say what it makes, but it does say which language it needs."""
        makefiles = (file for file in self.files if file.name.lower() == "makefile")
        return re.findall(r"-std=[\w+]+", "".join(map(self.text, makefiles)))[:1]

    def _encoding_of(self, sources: list[str]) -> list[str]:
        """Eclipse on Windows saves in an old code page, and javac then refuses even a comment."""
        content = b"\n".join(read_start(self._folder / source) for source in sources)
        is_utf8 = is_text(content.decode(errors="surrogateescape"))
        return [] if is_utf8 else ["-encoding", "ISO-8859-1"]

    def _compiled_with(self, program: PurePosixPath, *suffixes: str) -> list[str]:
        """The program and the other sources, less tests, other programs and the files that it
        includes.
        """
        paths = re.findall(r'#include\s*"([^"\n]+)"', self.text(program))
        included = {PurePosixPath(path).name for path in paths}
        others = (
            file
            for file in self.ending(*suffixes)
            if not (file == program or _ASIDE.search(str(file)) or file.name in included)
            and (
                file.suffix == ".java" or not re.search(_ENTRY_POINTS[file.suffix], self.text(file))
            )
        )
        return list(map(_as_a_word, (program, *others)))

    def _for_cargo(self) -> Commands | None:
        if PurePosixPath("Cargo.toml") not in self.files:
            return None
        text = read_text(self._folder / "Cargo.toml")
        with problems_in("Cargo.toml: "):
            manifest = parse_untrusted_toml(text)
        name = None
        with suppress(LookupError, TypeError):
            name = (manifest.get("bin") or [manifest["package"]])[0]["name"]
        if not (isinstance(name, str) and name.isprintable()):
            raise SettingError("its Cargo.toml names no program; add a bot.toml with its command")
        return Commands([f"target/release/{name}"], ["cargo", "build", "--release", "--offline"])


def _as_a_word(file: PurePosixPath) -> str:
    """The file's path, spelt so that no program takes it for an option."""
    return str(file) if str(file)[0].isalnum() else f"./{file}"
