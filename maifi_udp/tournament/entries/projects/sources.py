"""Reads the source files of an entry, to tell which of them is the bot.

Nothing is parsed or run. A file is a bot if it speaks MAIFI, itself or through what it imports.
"""

import re
import stat
from collections import defaultdict
from collections.abc import Iterable, Mapping
from functools import cached_property
from pathlib import Path, PurePosixPath
from typing import NamedTuple, Self

from maifi_udp.system import tree
from maifi_udp.text.files import read_start
from maifi_udp.text.wording import is_text
from maifi_udp.tournament.entries.bot_files import MARKERS, is_source

C = (".c",)
CPP = (".cpp", ".cc", ".cxx")
JAVASCRIPT = (".js", ".mjs", ".cjs")
#: What a file must hold to be a program. Any script may be one.
ENTRY_POINTS = {
    **dict.fromkeys((*C, *CPP, ".rs"), r"\b(int|void|auto|fn)\s+main\s*\("),
    ".java": r"\bvoid\s+main\s*\(",
    **dict.fromkeys((".py", *JAVASCRIPT), r"\S"),
}
#: No bot can do without one of these.
SPEAKS_MAIFI = r"maifi_udp|MAIFI_(HOST|PORT)|NewGame"
#: Tests and old copies, which are left out of a build.
TESTS = re.compile(r"(^|/)((tests?|old|backup)/|test_)|((^|[/_.-])t|T)ests?(\.\w+)?$")
USUAL_NAMES = ("bot", "main", "index", "__main__")

# Such a file is the bot only if no other is.
_ASIDE = re.compile(rf"{TESTS.pattern}|(^|/)(examples?/|(bench|eval|plot|train|tune)[a-z]*[_.])")
# A tool reads these, or has left them, so none is ever the bot.
_CONFIGURATION = re.compile(
    r".*\.(config|conf|setup)\.[cm]?[jt]s|(gulp|grunt|jake)file\.\w+|build\.rs|tempCodeRunnerFile\.\w+"
    r"|(setup|conf|conftest|noxfile|conanfile|hatch_build|__init__)\.py",
    re.IGNORECASE,
)
_IMPORT = re.compile(
    r"""^[ \t]*(?:from|import|#\s*include|mod|use)\b.*|\b(?:require\(|from ['"]).*""", re.MULTILINE
)
_PRINTS = re.compile(r"\b(print|puts|cout|console\.log)")
_LONGEST_STUB = 700
# Each of these stands for its folder.
_HEADS_OF_PACKAGES = ("__init__", "index", "mod")


class _Scan(NamedTuple):
    is_a_program: bool
    speaks: bool
    #: The modules of the entry that it imports.
    imports: set[str]


class Sources:
    def __init__(self, files: Mapping[PurePosixPath, Path]) -> None:
        """Each key is a file's path within the entry, and its value is where the file lies."""
        self.files = files

    @classmethod
    def in_folder(cls, folder: Path) -> Self:
        """The files that a team may have written. Links are passed over."""

        def is_generated(path: Path) -> bool:
            markers = (*MARKERS, "CMakeCache.txt")
            is_marked = path.is_dir() and any((path / marker).exists() for marker in markers)
            return is_marked or path.name in ("node_modules", "CMakeFiles") or path.name[0] == "."

        return cls(
            {
                PurePosixPath(path.relative_to(folder)): path
                for path, status in tree.walk(folder, skips=is_generated)
                if stat.S_ISREG(status.st_mode) and is_text(str(path))
            }
        )

    def has(self, name: str) -> bool:
        return PurePosixPath(name) in self.files

    def ending(self, *suffixes: str) -> list[PurePosixPath]:
        return [file for file in self.files if file.suffix in suffixes]

    def text(self, file: PurePosixPath) -> str:
        """Good enough to search for keywords in. UTF-16 loses its zeros."""
        return read_start(self.files[file]).replace(b"\0", b"").decode(errors="replace")

    def code(self) -> str:
        """The text of all its source files, to look for the name of another file in."""
        return "\n".join(self.text(file) for file in self.files if is_source(file.name))

    def is_a_program(self, file: PurePosixPath) -> bool:
        return file in self._scans and self._scans[file].is_a_program

    def is_a_stub(self, file: PurePosixPath) -> bool:
        """Whether it only prints a greeting, as the program of a new project does."""
        text = self.text(file)
        is_alone = not (file in self.speakers or self._scans[file].imports)
        return is_alone and len(text) < _LONGEST_STUB and _PRINTS.search(text) is not None

    @cached_property
    def speakers(self) -> set[PurePosixPath]:
        """The files that speak MAIFI, and those that import one."""
        importers = defaultdict(list)
        for file, scan in self._scans.items():
            for module in scan.imports:
                importers[module].append(file)
        waiting = [file for file, scan in self._scans.items() if scan.speaks]
        if any(file.suffix in (*C, *CPP) and not self.is_a_program(file) for file in waiting):
            waiting += self.ending(".h", ".hpp")  # Any of these may declare what that file has.
        found = set(waiting)
        while waiting:
            more = set(importers.pop(_module_of(waiting.pop()), ())) - found
            found |= more
            waiting += more
        return found

    def rivals(self) -> list[PurePosixPath]:
        """The programs that could each be the bot, by their content alone."""
        imported = {
            module
            for file, scan in self._scans.items()
            if not (_ASIDE.search(str(file)) or _CONFIGURATION.fullmatch(file.name))
            for module in scan.imports
        }
        found = list(filter(self.is_a_program, self._scans))
        found = _preferring(found, (file for file in found if not _ASIDE.search(str(file))))
        found = _preferring(found, self.speakers)
        return _preferring(found, (file for file in found if _module_of(file) not in imported))

    def programs(self) -> list[PurePosixPath]:
        """The likeliest of the rivals. Only if there is one is it evident."""
        found = self.rivals()
        found = _preferring(found, (file for file in found if file.stem.lower() in USUAL_NAMES))
        return [file for file in found if len(file.parts) == len(found[0].parts)]

    def others(self) -> list[PurePosixPath]:
        """The code that has no usual command, such as TypeScript or a notebook."""
        known = (*ENTRY_POINTS, ".h", ".hpp", ".sh")
        return [
            file
            for file in self.files
            if (is_source(file.name) and file.suffix not in known)
            or file.suffix == ".ipynb"
            or (file.suffix == ".txt" and PurePosixPath(file.stem).suffix in ENTRY_POINTS)
        ]

    @cached_property
    def _scans(self) -> dict[PurePosixPath, _Scan]:
        code = [file for file in self.files if is_source(file.name)]
        modules = set(map(_module_of, code))
        return {file: self._scan(file, modules) for file in code}

    def _scan(self, file: PurePosixPath, modules: set[str]) -> _Scan:
        text = self.text(file)
        entry_point = ENTRY_POINTS.get(file.suffix)
        is_a_program = entry_point and re.search(entry_point, text)
        # Java uses the classes of its own package with no import.
        imports = text if file.suffix == ".java" else "\n".join(_IMPORT.findall(text))
        return _Scan(
            is_a_program=bool(is_a_program) and not _CONFIGURATION.fullmatch(file.name),
            speaks=re.search(SPEAKS_MAIFI, text) is not None,
            imports=modules.intersection(re.findall(r"[\w-]+", imports)) - {_module_of(file)},
        )


def _module_of(file: PurePosixPath) -> str:
    """The word by which another file would import this one."""
    if file.stem in _HEADS_OF_PACKAGES and file.parent.name:
        return file.parent.name
    return file.stem


def _preferring(
    files: list[PurePosixPath], preferred: Iterable[PurePosixPath]
) -> list[PurePosixPath]:
    """The preferred ones among the files, or all the files if there is none."""
    wanted = set(preferred)
    return [file for file in files if file in wanted] or files
