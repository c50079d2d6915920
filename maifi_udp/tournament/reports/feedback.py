"""A folder for each team, with its own report, games and logs, and nothing of any other team's."""

import io
import re
from pathlib import Path

from maifi_udp.tournament.errors import TournamentError
from maifi_udp.tournament.reports.exports import write_csv
from maifi_udp.tournament.reports.report import Report, report_page
from maifi_udp.tournament.scoring.standings import Standings
from maifi_udp.tournament.storage.botlog import BotLog, last_lines, log_folder
from maifi_udp.tournament.storage.results import Results, StoredBot

_FILES = ("report.html", "games.csv", "run.log", "build.log")
_MOST_BYTES_IN_A_NAME = 255


def write_feedback(standings: Standings, folder: Path) -> None:
    results = standings.results
    for stored in results.bots.values():
        own = folder / _folder_name(stored, results)
        if strangers := [path for path in own.glob("[!.]*") if path.name not in _FILES]:
            # In a submission's own folder, feedback would count as a change to the bot.
            raise TournamentError(f"{strangers[0]} is not feedback; give --feedback a new folder")
    for stored in results.bots.values():
        games, logs = io.StringIO(), log_folder(results.path)
        write_csv(results, [stored], games)
        run, build = (BotLog(logs, stored, of_build=each).contents() for each in (False, True))
        report = Report(only=stored.name).data(standings, output=last_lines(run or build or b""))
        contents = report_page(report).encode(), games.getvalue().encode(), run, build
        own = folder / _folder_name(stored, results)
        try:
            own.mkdir(parents=True, exist_ok=True)
            for name, content in zip(_FILES, contents, strict=True):
                # A team may have had the folder, and a link could point at any of our files.
                (own / name).unlink(missing_ok=True)
                if content is not None:
                    (own / name).write_bytes(content)
        except OSError as error:
            problem = f"cannot write {error.filename or own}: {error.strerror}"
            raise TournamentError(f"{problem}; give --feedback another folder") from None


def _folder_name(stored: StoredBot, results: Results) -> str:
    """The bot's name, unless that could lead elsewhere, or to another bot's folder."""
    name = stored.name
    others = [other for other in results.bots.values() if other.id != stored.id]
    taken = {each.casefold() for other in others for each in (other.name, other.file_stem)}
    is_plain = not re.search(r"[/\\]|^\.", name) and len(name.encode()) <= _MOST_BYTES_IN_A_NAME
    return name if is_plain and name.casefold() not in taken else stored.file_stem
