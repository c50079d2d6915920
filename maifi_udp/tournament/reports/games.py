"""A row for each game, as Python's values or as CSV."""

import re
from collections.abc import Iterable, Iterator
from itertools import product
from typing import Any, TextIO

import msgspec

from maifi_udp.text.wording import as_cell
from maifi_udp.tournament.model.contest import Contest, Entry
from maifi_udp.tournament.storage.reader import ResultsFile

_STORED = ("game", "outcome", "moves", "think_us", "slowest_move_us", "note")
_NEEDS_QUOTES = re.compile(r'[,"\r\n]')


def game_rows(file: ResultsFile, contest: Contest) -> Iterator[dict[str, Any]]:
    titles = _titles(contest)
    for columns in _stretches(file, contest, contest.bots.values()):
        for row in zip(*(columns[title] for title in titles), strict=True):
            yield dict(zip(titles, row, strict=True))


def write_csv(file: ResultsFile, contest: Contest, bots: Iterable[Entry], out: TextIO) -> None:
    """A column at a time, which is quicker than the module `csv` over a million rows."""
    titles = _titles(contest)
    out.write(",".join(titles) + "\n")
    for columns in _stretches(file, contest, bots):
        cells = (_as_cells(columns[title]) for title in titles)
        out.write("\n".join(map(",".join, zip(*cells, strict=True))) + "\n")


def _titles(contest: Contest) -> list[str]:
    titles = ["bot", "game", "outcome", "moves", "think_ms", "slowest_move_ms", "note"]
    more = {
        "board": contest.has_board_files,
        "stage": contest.has_stages,
        "odds": any(stage.settings.removes_luck for stage in contest.stages),
    }
    return titles + [title for title, is_wanted in more.items() if is_wanted]


def _stretches(
    file: ResultsFile, contest: Contest, bots: Iterable[Entry]
) -> Iterator[dict[str, list[Any]]]:
    """Many games at a time, with a list of values under each title."""
    deck = contest.deck
    for entry, block in product(bots, contest.blocks):
        stage = deck.stage_of(block.start)
        stored = [*_STORED, "odds"] if stage.settings.removes_luck else _STORED
        for values in file.columns(entry, block, *stored):
            columns = dict(zip(stored, values, strict=True))
            games = columns["game"]
            blank = [None] * len(games)
            yield columns | {
                "bot": [entry.name] * len(games),
                "think_ms": [micros / 1e3 for micros in columns["think_us"]],
                "slowest_move_ms": [micros / 1e3 for micros in columns["slowest_move_us"]],
                "board": list(map(deck.name_of, games)) if stage.settings.from_files else blank,
                "stage": [stage.name] * len(games),
                "odds": [odds or 0.0 for odds in columns["odds"]] if "odds" in columns else blank,
            }


def _as_cells(values: list[Any]) -> Iterable[str]:
    if isinstance(values[0], int | float):
        return msgspec.json.encode(values)[1:-1].decode().split(",")
    cells = {text: _quoted(as_cell(text or "")) for text in set(values)}
    return map(cells.__getitem__, values)


def _quoted(cell: str) -> str:
    return '"' + cell.replace('"', '""') + '"' if _NEEDS_QUOTES.search(cell) else cell
