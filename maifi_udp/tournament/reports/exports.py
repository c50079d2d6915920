"""Results for other programs: JSON and CSV."""

import csv
from typing import TextIO

from maifi_udp.tournament.analysis.pairs import Pair
from maifi_udp.tournament.analysis.standings import Standing, Standings
from maifi_udp.tournament.storage.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@")


def bot_summary(bot: Standing) -> dict[str, object]:
    return {
        "name": bot.name,
        "rank": bot.rank,
        "games": bot.sheet.games,
        "wins": bot.sheet.wins,
        "win_rate": bot.sheet.win_rate,
        "ci95": bot.ci95,
        "outcomes": bot.outcomes,
        "withdrawn_at": bot.stored.withdrawn_at,
        "withdrawal_cause": bot.stored.cause,
        "relaunches": bot.relaunches.total(),
        "relaunch_causes": dict(bot.relaunches),
        "bad_exits": dict(bot.bad_exits),
        "cpu_seconds": bot.cpu_seconds,
        "peak_memory_bytes": bot.peak_bytes,
    }


def pair_summary(pair: Pair) -> dict[str, object]:
    return {
        "a": pair.a,
        "b": pair.b,
        "only_a": pair.common.only_a,
        "only_b": pair.common.only_b,
        "p": pair.p,
        "p_holm": pair.p_holm,
        "verdict": pair.verdict,
        "decided_at": pair.decided_at,
        "difference": pair.judged.lead,
        "ci95": pair.ci95,
    }


def summary(results: Results, standings: Standings) -> dict[str, object]:
    return {
        "seed": results.terms.seed,
        "bots": [bot_summary(bot) for bot in standings.bots],
        "pairs": [pair_summary(pair) for pair in standings.pairs],
    }


def write_csv(results: Results, out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    columns = ("bot", "game", "outcome", "moves", "think_ms", "slowest_move_ms", "note")
    files = {game: as_cell(board.name) for game, board in enumerate(results.boards(), 1)}
    writer.writerow((*columns, "board") if files else columns)
    for stored in results.bots.values():
        rows = results.rows_to_export(stored, as_cell(stored.name))
        writer.writerows(((*row, files.get(row[1])) for row in rows) if files else rows)


def as_cell(text: str) -> str:
    """A spreadsheet would run some names as formulas. After an apostrophe they stay text."""
    return "'" + text if text.lstrip().startswith(_FORMULA_STARTS) else text
