"""A folder for each team, with its own report, games and logs, and nothing of any other team's."""

import io
import re
from pathlib import Path

from maifi_udp.system.shell import is_a_legal_name
from maifi_udp.text.names import name_key
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.model.output import output_tail
from maifi_udp.tournament.reports.games import write_csv
from maifi_udp.tournament.reports.report import Report, report_page
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.botlog import BotLog, Log
from maifi_udp.tournament.storage.reader import ResultsFile

_FILES = ("report.html", "games.csv", "run.log", "build.log", "refused.log")
_MOST_BYTES_IN_A_NAME = 255


def write_feedback(file: ResultsFile, standings: Standings, folder: Path) -> None:
    contest = standings.contest
    for entry in contest.bots.values():
        own = folder / _folder_name(entry, contest)
        if strangers := [path for path in own.glob("[!.]*") if path.name not in _FILES]:
            # In a submission's own folder, feedback would count as a change to the bot.
            raise SettingError(f"{strangers[0]} is not feedback; give --feedback a new folder")
    for entry in contest.bots.values():
        games = io.StringIO()
        write_csv(file, contest, [entry], games)
        run, build, refused = (BotLog(file.path or Path(), entry, kind).contents() for kind in Log)
        report = Report(only=entry.name).data(
            file, standings, output=output_tail(run or build or b"").splitlines()
        )
        contents = report_page(report).encode(), games.getvalue().encode(), run, build, refused
        own = folder / _folder_name(entry, contest)
        try:
            folder.mkdir(mode=0o700, parents=True, exist_ok=True)
            own.mkdir(exist_ok=True)
            for name, content in zip(_FILES, contents, strict=True):
                # A team may have had the folder, and a link could point at any of our files.
                (own / name).unlink(missing_ok=True)
                if content is not None:
                    (own / name).write_bytes(content)
        except OSError as error:
            problem = f"cannot write {error.filename or own}: {error.strerror}"
            raise SettingError(f"{problem}; give --feedback another folder") from None


def _folder_name(entry: Entry, contest: Contest) -> str:
    """The bot's name, unless that could lead elsewhere, or to another bot's folder."""
    name = entry.name
    others = [other for other in contest.bots.values() if other.id != entry.id]
    taken = {name_key(each) for other in others for each in (other.name, other.file_stem)}
    is_plain = not re.search(r"[/\\]|^\.", name) and len(name.encode()) <= _MOST_BYTES_IN_A_NAME
    is_plain &= is_a_legal_name(name)
    return name if is_plain and name_key(name) not in taken else entry.file_stem
