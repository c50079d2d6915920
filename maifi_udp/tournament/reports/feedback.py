"""A folder for each student or bot, with its own report, games and logs, and nobody else's."""

import io
import re
from collections import Counter
from itertools import groupby
from pathlib import Path

from maifi_udp.system.shell import is_a_legal_name
from maifi_udp.text.names import name_key
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.output import output_tail
from maifi_udp.tournament.reports.games import write_csv
from maifi_udp.tournament.reports.report import Report, report_page
from maifi_udp.tournament.storage.botlog import BotLog, Log
from maifi_udp.tournament.storage.public_copy import Aliases
from maifi_udp.tournament.summary.summary import Recipient, Summary

_FILES = ("report.html", "games.csv", "run.log", "build.log", "refused.log")
_MOST_BYTES_IN_A_NAME = 255


def write_feedback(summary: Summary, folder: Path) -> None:
    contest = summary.contest
    file = summary.file
    folders = list(zip(summary.recipients, _folder_names(summary.recipients), strict=True))
    for own in (folder / name for _, name in folders):
        if strangers := [path for path in own.glob("[!.]*") if path.name not in _FILES]:
            # In a submission's own folder, feedback would count as a change to the bot.
            raise SettingError(
                Message("{} is not feedback; give {feedback} a new folder", strangers[0])
            )
    aliases = Aliases(file, contest)
    for bot, members in groupby(folders, lambda each: each[0].bot):
        entry = bot.entry
        games = io.StringIO()
        write_csv(file, contest, [entry], games)
        run, build, refused = (BotLog(file.path or Path(), entry, kind).contents() for kind in Log)
        output = output_tail(run or build or b"").splitlines()
        report = Report(only=entry.name).data(summary, output=output, alias=aliases.of(entry.name))
        contents = report_page(report).encode(), games.getvalue().encode(), run, build, refused
        for _, name in members:
            _write(folder / name, dict(zip(_FILES, contents, strict=True)))


def _write(own: Path, contents: dict[str, bytes | None]) -> None:
    try:
        own.parent.mkdir(mode=0o700, parents=True, exist_ok=True)
        own.mkdir(exist_ok=True)
        for name, content in contents.items():
            # A team may have had the folder, and a link could point at any of our files.
            (own / name).unlink(missing_ok=True)
            if content is not None:
                (own / name).write_bytes(content)
    except OSError as error:
        problem = f"cannot write {error.filename or own}: {error.strerror}"
        raise SettingError(Message("{}; give {feedback} another folder", problem)) from None


def _folder_names(recipients: list[Recipient]) -> list[str]:
    """Each one's name, unless that could lead elsewhere, or to another bot's folder."""
    stems = [each.bot.entry.file_stem for each in recipients]
    claims = Counter(name_key(each.name) for each in recipients)
    claims.update(set(map(name_key, stems)))
    return [
        each.name if _is_plain(each.name) and claims[name_key(each.name)] == 1 else stem
        for each, stem in zip(recipients, stems, strict=True)
    ]


def _is_plain(name: str) -> bool:
    is_short = len(name.encode()) <= _MOST_BYTES_IN_A_NAME
    return is_short and is_a_legal_name(name) and not re.search(r"[/\\]|^\.", name)
