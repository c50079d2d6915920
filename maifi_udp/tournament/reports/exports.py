"""A summary in its plain form, which is the results' JSON."""

import json
from collections.abc import Iterator
from typing import Any, TextIO

from maifi_udp.tournament.model.entrants import Submission
from maifi_udp.tournament.model.race import RaceState
from maifi_udp.tournament.model.records import Network
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.reports import verdicts
from maifi_udp.tournament.summary.bots import BotSummary, Spread
from maifi_udp.tournament.summary.comparisons import Comparison
from maifi_udp.tournament.summary.summary import Summary


def as_dict(summary: Summary) -> dict[str, Any]:
    """With lists for its tuples and strings for its enums, as a reader of the JSON gets it."""
    return dict(json.loads(json.dumps(_plain(summary), default=list)))


def write_json(summary: Summary, out: TextIO) -> None:
    out.writelines(_pieces(_plain(summary), "\n"))
    out.write("\n")


def _pieces(value: object, newline: str) -> Iterator[str]:
    """Indented JSON. An iterator is never held whole, and each of its items gets one line."""
    inner = newline + "  "
    if isinstance(value, Iterator):
        yield "["
        for number, item in enumerate(value):
            yield f"{',' if number else ''}{inner}{json.dumps(item)}"
        yield f"{newline}]"
    elif value and isinstance(value, dict):
        for number, (key, item) in enumerate(value.items()):
            yield f"{',' if number else '{'}{inner}{json.dumps(key)}: "
            yield from _pieces(item, inner)
        yield f"{newline}}}"
    elif value and isinstance(value, list):
        for number, item in enumerate(value):
            yield f"{',' if number else '['}{inner}"
            yield from _pieces(item, inner)
        yield f"{newline}]"
    else:
        yield json.dumps(value)


def _plain(summary: Summary) -> dict[str, object]:
    contest = summary.contest
    each_stages = [_settings(each.settings) for each in summary.contest.stages]
    shared = {
        key: value if all(each[key] == value for each in each_stages) else None
        for key, value in each_stages[0].items()
    }
    return {
        "seed": summary.seed,
        **_scores(summary),
        "stages": list(map(_stage, summary.by_stage)) if contest.has_stages else [],
        **shared,
        "release": contest.last_run and contest.last_run.release,
        "match": {"min_turn": contest.settings.min_turn} if contest.is_a_match else None,
        "extended": contest.was_extended,
        "best": summary.best,
        "race": summary.race and _race(summary.race, summary.final),
        "notes": verdicts.on_boards_from_files(contest),
    }


def _stage(part: Summary) -> dict[str, object]:
    (stage,) = part.contest.stages
    return {
        "name": stage.name,
        "points": stage.points,
        "marks": stage.marking and stage.marking.marks,
        "full_marks_at": stage.marking and stage.marking.full_marks_at,
        "games": stage.games,
        "game_numbers": stage.ends,
        **_scores(part),
        **_settings(stage.settings),
        "vary": stage.variant.values if stage.variant else {},
    }


def _scores(summary: Summary) -> dict[str, object]:
    return {
        "bots": _bots(summary),
        "pairs": map(_comparison, summary.comparisons()),
        "provisional": not summary.is_complete,
    }


def _bots(summary: Summary) -> list[dict[str, object]]:
    return [
        plain_bot(bot, hides_its_seed=bool(summary.awaited))
        | {"same_moves_as": summary.twins[bot.name]}
        for bot in summary.bots
    ]


def plain_bot(bot: BotSummary, *, hides_its_seed: bool = True) -> dict[str, object]:
    entry = bot.entry
    withdrawn_at, withdrawal = bot.first_withdrawal or (None, None)
    return {
        **_attributes(bot, "name rank points marks games wins win_rate ci95 score score_ci95"),
        "time_us": _spread(bot.time_us),
        "move_time_us": _spread(bot.move_time_us),
        "timing": sorted(bot.timing),
        "outcomes": bot.outcomes,
        "withdrawn_at": withdrawn_at,
        "withdrawal_cause": withdrawal and withdrawal.cause,
        "network": _network(entry.network or Network()) if entry.is_remote else None,
        "own_seed": None if hides_its_seed else entry.series,
        "relaunches": bot.relaunch_causes.total(),
        **_attributes(bot, "relaunch_causes bad_exits"),
        **_attributes(bot, "cpu_seconds play_cpu_seconds peak_memory_bytes"),
        "command": entry.command or None,
        "version": None if entry.is_remote else entry.version,
        "earlier_versions": [
            _attributes(each, "version games wins")
            for each in bot.contest.earlier_versions_of(bot.name)
        ],
        "may_mix_versions": bool(entry.changed_files),
        "changed_files": entry.changed_files,
        "unchanged_despite": entry.unchanged_despite,
        "vary": entry.variant.values if entry.variant else {},
        "submission": entry.submission and _submission(entry.submission),
    }


def _comparison(pair: Comparison) -> dict[str, object]:
    times = pair.times
    return {
        **_attributes(pair, "a b only_a only_b p p_holm verdict decided_at difference ci95"),
        "time_ratio": times and times.typical.value,
        "time_ratio_ci95": times and times.typical.ci95,
        "total_time_ratio": times and times.total.value,
        "total_time_ratio_ci95": times and times.total.ci95,
    }


def _submission(submission: Submission) -> dict[str, object]:
    refused = submission.refusal and submission.refusal.cause
    students = {student.id: student.row for student in submission.students}
    return {
        **_attributes(submission, "source remarks"),
        "student": next(iter(students.values()), {}),
        "students": students,
        "refused": refused,
    }


def _network(network: Network) -> dict[str, object]:
    return _attributes(network, "quickest_turn_us repeated_requests")


def _spread(micros: Spread | None) -> dict[str, int | None]:
    return {"p50": micros and round(micros.p50), "p99": micros and round(micros.p99)}


def _race(race: RaceState, final: Summary | None) -> dict[str, object]:
    return {
        "games": race.games,
        "left": race.left,
        "beaten": [{"name": name, **each._asdict()} for name, each in race.defeats.items()],
        "reached_its_cap": race.reached_its_cap,
        "final_game_numbers": race.final and race.final.stage.ends,
        "final_bots": _bots(final) if final else None,
    }


def _settings(settings: StageSettings) -> dict[str, object]:
    board = _attributes(settings, "width height mines first_click shape")
    return {
        "score": settings.score,
        "luck_removed": settings.removes_luck,
        "no_guess": settings.no_guess,
        "board": None if settings.from_files else board,
        "clocks": _attributes(settings, "move_time game_time start_time"),
    }


def _attributes(value: object, names: str) -> dict[str, object]:
    return {name: getattr(value, name) for name in names.split()}
