"""Gives loose files back the names that their student gave them, since they refer to each other.

Canvas turns a second `solver.py` into `solver-1.py`, and a browser into `solver (1).py`. But a
student may well call a file `layer-1.txt`. So the student's own code says which name is meant.
"""

import re
from collections import Counter
from collections.abc import Collection, Sequence
from contextlib import suppress
from pathlib import Path, PurePosixPath

from maifi_udp.text.files import UnreadableFile, read_start
from maifi_udp.text.names import name_key
from maifi_udp.text.wording import is_text
from maifi_udp.tournament.entries.bot_files import is_source
from maifi_udp.tournament.entries.downloads.course_sites import CANVAS, NO_SITE
from maifi_udp.tournament.entries.downloads.roster import key_of
from maifi_udp.tournament.entries.downloads.uploads import Upload
from maifi_udp.tournament.entries.projects.manifests import MANIFESTS
from maifi_udp.tournament.entries.projects.sources import CPP, C

_READ_BY_A_TOOL = (*MANIFESTS, "bot.toml", "requirements.txt")
_COUNTERS = re.compile(r"(?<=.)(-\d+| ?\(\d+\))+$")
_CANVAS_COUNTER = re.compile(r"(?<=.)-\d+$")
_BROWSERS_COUNTER = re.compile(r"(?<=.) ?\(\d+\)$")
_PUBLIC_CLASS = re.compile(r"^[^\w\n]*public\s+(?:final\s+)?class\s+(\w+)", re.MULTILINE)


def own_names(uploads: Sequence[Upload], ids: Collection[str]) -> dict[PurePosixPath, Path]:
    """The files by their names. Of two that get the same name, only the later is kept."""
    delivered = {upload: _as_delivered(upload) for upload in uploads}
    texts = {upload: _code_in(upload, name) for upload, name in delivered.items()}
    if len(uploads) == 1:
        names = {u: n.with_stem(_COUNTERS.sub("", n.stem)) for u, n in delivered.items()}
    else:
        names = _as_referred_to(delivered, texts, ids)
    for upload, text in texts.items():  # Java insists on the name of a file's public class.
        if names[upload].suffix == ".java" and (public := _PUBLIC_CLASS.search(text)):
            names[upload] = PurePosixPath(f"{public[1]}.java")

    def age(upload: Upload) -> tuple[int, float, list[int]]:
        counters = list(map(int, re.findall("[0-9]+", upload.own_name)))
        return upload.serial or 0, upload.path.lstat().st_mtime // 2, counters

    return {names[upload]: upload.path for upload in sorted(uploads, key=age)}


def _as_referred_to(
    delivered: dict[Upload, PurePosixPath], texts: dict[Upload, str], ids: Collection[str]
) -> dict[Upload, PurePosixPath]:
    words = {upload: set(re.findall(r"[\w-]+(?:\.\w+)?", text)) for upload, text in texts.items()}
    words = {u: own | {word.partition(".")[0] for word in own} for u, own in words.items()}
    uses = Counter(word for own in words.values() for word in own)

    def is_referred_to(upload: Upload, name: PurePosixPath) -> bool:
        spellings = (name.name, name.stem) if is_source(name.name) else (name.name,)
        return any(uses[each] > (each in words[upload]) for each in spellings)

    names = {
        upload: name if is_referred_to(upload, name) else _without_the_ids(upload, name, ids)
        for upload, name in delivered.items()
    }
    stripped = {upload: _without_its_counter(upload, name) for upload, name in names.items()}
    claims = Counter(stripped.values())
    is_handed_in_again = any(is_source(n.name) and stripped[u] != n for u, n in names.items())

    def has_a_counter(upload: Upload) -> bool:
        name = stripped[upload]
        if is_referred_to(upload, names[upload]):
            return False
        if name.name in _READ_BY_A_TOOL or is_referred_to(upload, name):
            return True
        # The files of a program in C need not refer to each other, so two may be two parts.
        is_a_part = name.suffix in (*C, *CPP) and not re.search(r"\bmain\s*\(", texts[upload])
        if is_source(name.name) and not is_a_part:
            return True
        return is_handed_in_again and claims[name] == 1

    return {
        upload: stripped[upload] if has_a_counter(upload) else names[upload] for upload in names
    }


def _as_delivered(upload: Upload) -> PurePosixPath:
    name = PurePosixPath(upload.own_name.lstrip("/") or "bot")
    if not is_text(name.stem) or name.name in ("", ".."):
        name = PurePosixPath(f"bot{name.suffix}")
    is_code = is_source(name.name) or name.suffix.lower() == ".jar"
    return name.with_suffix(name.suffix.lower()) if is_code else name


def _without_the_ids(upload: Upload, name: PurePosixPath, ids: Collection[str]) -> PurePosixPath:
    """`1003_solver.py` as `solver.py`, where a teacher has put the id in each name by hand."""
    words = {word for each in ids for word in key_of(each)}
    found = [each for each in re.finditer(r"[^\W_]+", name.stem) if name_key(each[0]) in words]
    if upload.site is not NO_SITE or not found:
        return name
    stem = name.stem[found[-1].end() :].strip("_-. ") or name.stem[: found[0].start()].strip("_-. ")
    return name.with_stem(stem) if stem else name


def _without_its_counter(upload: Upload, name: PurePosixPath) -> PurePosixPath:
    stem = _CANVAS_COUNTER.sub("", name.stem) if upload.site is CANVAS else name.stem
    return name.with_stem(_BROWSERS_COUNTER.sub("", stem))


def _code_in(upload: Upload, name: PurePosixPath) -> str:
    is_code = is_source(name.name) or name.suffix in ("", ".toml", ".json", ".xml")
    with suppress(UnreadableFile):
        if (is_code or "CMakeLists" in name.name) and upload.path.is_file():
            return read_start(upload.path).decode(errors="replace")
    return ""
