"""Makes a bot of each folder that was handed in.

Everything in such a folder is its entrant's own text. Whatever is wrong with it becomes that bot's
`flaw`, so that it forfeits and the rest play.
"""

import glob
import os
from collections.abc import Collection
from contextlib import suppress
from hashlib import sha256
from pathlib import Path

from msgspec.structs import replace

from maifi_udp.settings import Given, applied
from maifi_udp.system import tree
from maifi_udp.text.files import read_text
from maifi_udp.text.toml import parse_toml
from maifi_udp.text.wording import in_megabytes, is_text, printable
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import MAX_FILES, Link, LocalBot
from maifi_udp.tournament.spec.bots import MAX_NAME, SubmissionSettings, checked_name, words_of
from maifi_udp.tournament.spec.checking import checked_table, keys_of, problems_in

MAX_SUBMISSIONS = 2000
MAX_BYTES = 1 << 30
_LEFT_BY_TOOLS = ("__MACOSX", "__pycache__")
_LONGEST_FLAW = 400


def submitted_folders(pattern: str, not_bots: Collection[Path]) -> list[Path]:
    """`not_bots` are the contest's own files, which a pattern such as `*` would match too."""
    ours = {path.resolve() for path in not_bots}
    folders = [
        folder.absolute()
        for folder in map(Path, sorted(glob.glob(pattern)))
        if folder.is_dir() and folder.name not in _LEFT_BY_TOOLS and folder.resolve() not in ours
    ]
    if not 0 < len(folders) <= MAX_SUBMISSIONS:
        count = f"over {MAX_SUBMISSIONS} folders" if folders else "no folder"
        raise SettingError(f"submissions {pattern!r} matches {count}; give one like 'teams/*'")
    if glob.escape(pattern) == pattern and all(map(Path.is_dir, folders[0].glob("[!.]*"))):
        raise SettingError(f"submissions names one folder; for each in it, give '{pattern}/*'")
    return folders


def submission(folder: Path, defaults: Given) -> LocalBot:
    name = _name_of(folder)
    try:
        with problems_in():
            if not is_text(str(folder)):
                raise SettingError("its folder's name is not UTF-8; rename it")
            _check_size(folder)
            bot = _as_described(name, folder, defaults)
    except SettingError as error:
        flaw = printable(str(error).replace(f"{folder}{os.sep}", "")[:_LONGEST_FLAW])
        bot = LocalBot(name=name, command=["(none)"], flaw=flaw)
    return replace(bot, cwd=str(folder), is_submission=True, has_own_cwd=True)


def _name_of(folder: Path) -> str:
    """The folder's own, unless that is too long or cannot be printed."""
    with suppress(SettingError):
        return checked_name(folder.name)
    name = "".join(each if each.isprintable() else "_" for each in folder.name).strip() or "_"
    if len(name) <= MAX_NAME:
        return name
    # Course platforms make long names that differ anywhere, so the rest is stood for by a hash.
    return f"{name[:40]}~{sha256(os.fsencode(folder.name)).hexdigest()[:6]}~{name[-16:]}"


def _as_described(name: str, folder: Path, defaults: Given) -> LocalBot:
    own = _read_bot_toml(folder)
    if "command" in own:  # The default build is for the default command.
        defaults = {key: value for key, value in defaults.items() if key != "build"}
    env = {**defaults.get("env", {}), **own.get("env", {})}
    how = applied({**defaults, **own}, SubmissionSettings())
    if how.command is None:
        where = (
            "bot.toml has no command" if (folder / "bot.toml").exists() else "it has no bot.toml"
        )
        raise SettingError(f'{where}; add one, such as command = "python3 bot.py"')
    bot = LocalBot(name=name, command=words_of(how.command, name), env=env, **how.habits(Link.UDP))
    if bot.builtin is not None:
        raise SettingError("a submission cannot be a built-in bot; give its own command")
    # Unlike a bot, a build often needs a shell, as for `javac *.java`.
    build = ["/bin/sh", "-c", how.build] if isinstance(how.build, str) else how.build or None
    if build and not build[0]:
        raise SettingError("its build starts with an empty word; name a program, or leave it out")
    return replace(bot, build=build)


def _read_bot_toml(folder: Path) -> Given:
    file = folder / "bot.toml"
    if not os.path.lexists(file):
        for near in (*folder.glob("[Bb][Oo][Tt].[Tt][Oo][Mm][Ll]*"), *folder.glob("*/bot.toml")):
            raise SettingError(f"it has {near}; that must be bot.toml, at the top of its folder")
        return {}
    # An error quotes a line of it, so a link could make us read any file aloud.
    if not (os.path.isfile(file) and file.resolve().is_relative_to(folder.resolve())):
        raise SettingError("bot.toml is not a file of this folder; put a plain file there")
    text = read_text(file)
    with problems_in("bot.toml: "):
        return checked_table(parse_toml(text), keys_of(SubmissionSettings))


def _check_size(folder: Path) -> None:
    size = 0
    try:
        for entries, (_, status) in enumerate(tree.walk(folder, on_error=tree.fail)):
            if entries > MAX_FILES or (size := size + status.st_size) > MAX_BYTES:
                most = f"{MAX_FILES} files or {in_megabytes(MAX_BYTES)}"
                raise SettingError(f"its folder has over {most}; hand in less")
    except OSError as error:
        raise SettingError(f"{error.filename}: {error.strerror}; make it readable") from None
