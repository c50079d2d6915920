"""Results for other programs: JSON and CSV."""

import csv
from typing import TextIO

from maifi_udp.tournament.analysis.standings import Standing, Standings
from maifi_udp.tournament.storage.results import Results

_FORMULA_STARTS = ("=", "+", "-", "@")


def bot_summary(bot: Standing) -> dict[str, object]:
    return {
        "name": bot.name,
        "games": bot.games,
        "wins": bot.wins,
        "win_rate": bot.win_rate,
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


def summary(results: Results, standings: Standings) -> dict[str, object]:
    pair_fields = ("a", "b", "only_a", "only_b", "p", "p_holm")
    return {
        "seed": results.terms.seed,
        "bots": [bot_summary(bot) for bot in standings.bots],
        "pairs": [{name: getattr(pair, name) for name in pair_fields} for pair in standings.pairs],
    }


def write_csv(results: Results, out: TextIO) -> None:
    writer = csv.writer(out, lineterminator="\n")
    writer.writerow(("bot", "game", "outcome", "moves", "think_ms", "slowest_move_ms", "note"))
    for stored in results.bots.values():
        # A spreadsheet would run such a name as a formula; after an apostrophe it stays text.
        guard = "'" if stored.name.lstrip().startswith(_FORMULA_STARTS) else ""
        writer.writerows(results.rows_to_export(stored, guard + stored.name))
