"""Results for other programs, as JSON."""

from maifi_udp.tournament.model.entrants import Submission
from maifi_udp.tournament.model.terms import Terms
from maifi_udp.tournament.reports import phrases
from maifi_udp.tournament.scoring.pairs import Pair
from maifi_udp.tournament.scoring.race import Race
from maifi_udp.tournament.scoring.standings import Standing, Standings
from maifi_udp.tournament.scoring.times import quantiles
from maifi_udp.tournament.storage.reader import ResultsFile


def bot_summary(file: ResultsFile, bot: Standing) -> dict[str, object]:
    contest, entry = bot.contest, bot.entry
    forfeits = ((contest.first_forfeit(bot.name, stage), stage.id) for stage in contest.stages)
    first, stage_id = min(((game, key) for game, key in forfeits if game), default=(None, 0))
    return {
        "name": bot.name,
        "rank": bot.rank,
        "points": bot.points,
        "games": bot.sheet.games,
        "wins": bot.sheet.wins,
        "win_rate": bot.sheet.win_rate,
        "ci95": bot.ci95,
        "score": bot.score,
        "score_ci95": bot.score_ci95,
        "time_us": _spread(bot.game_times),
        "move_time_us": _spread(quantiles(file.move_times(contest, bot.name), 0.5, 0.99)),
        "timing": sorted(bot.timings),
        "outcomes": bot.outcomes,
        "withdrawn_at": first,
        "withdrawal_cause": first and entry.withdrawals[stage_id].cause,
        "own_seed": None if entry.series and contest.waits_for_a_remote_entrant else entry.series,
        "relaunches": bot.relaunches.total(),
        "relaunch_causes": dict(bot.relaunches),
        "bad_exits": dict(bot.bad_exits),
        "cpu_seconds": bot.cpu_seconds,
        "play_cpu_seconds": bot.play_cpu_seconds,
        "peak_memory_bytes": bot.peak_bytes,
        "command": entry.command or None,
        "version": None if entry.is_remote else entry.version,
        "earlier_versions": [
            {"version": each.version, "games": each.games, "wins": each.wins}
            for each in contest.earlier_versions_of(bot.name)
        ],
        "may_mix_versions": bool(entry.changed_files),
        "changed_files": entry.changed_files,
        "vary": entry.variant.values if entry.variant else {},
        "submission": entry.submission and _submission(entry.submission),
    }


def _submission(submission: Submission) -> dict[str, object]:
    return {
        "source": submission.source,
        "student": submission.student,
        "remarks": submission.remarks,
        "refused": submission.refusal and submission.refusal.cause,
    }


def _spread(micros: list[float] | None) -> dict[str, int | None]:
    p50, p99 = map(round, micros) if micros else (None, None)
    return {"p50": p50, "p99": p99}


def pair_summary(standings: Standings, pair: Pair) -> dict[str, object]:
    ratio = standings.time_ratio(pair)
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
        "time_ratio": ratio and ratio.ratio,
        "time_ratio_ci95": ratio and ratio.ci95,
    }


def summary(file: ResultsFile, standings: Standings) -> dict[str, object]:
    stages = [
        {
            "name": stage.name,
            "points": stage.points,
            "games": stage.games,
            "game_numbers": stage.ends,
        }
        | _scores(file, part)
        | _terms(stage.terms)
        | {"vary": stage.variant.values if stage.variant else {}}
        for stage, part in zip(standings.contest.stages, standings.by_stage, strict=True)
        if stage.name is not None
    ]
    contest = standings.contest
    each_stages = [_terms(stage.terms) for stage in contest.stages]
    shared = {
        key: value if all(each[key] == value for each in each_stages) else None
        for key, value in each_stages[0].items()
    }
    release = contest.last_run and contest.last_run.release
    return {
        "seed": None if contest.waits_for_a_remote_entrant else contest.terms.seed,
        **_scores(file, standings),
        "stages": stages,
        **shared,
        "release": release,
        "best": standings.best,
        "race": standings.race and _race(standings.race),
        "notes": phrases.on_boards_from_files(contest),
    }


def _race(race: Race) -> dict[str, object]:
    return {
        "games": race.games,
        "left": race.running,
        "beaten": [{"name": name, **each._asdict()} for name, each in race.defeats.items()],
        "reached_its_cap": race.was_cut_short,
        "final_game_numbers": race.final and race.final.stage.ends,
    }


def _terms(terms: Terms) -> dict[str, object]:
    board = ("width", "height", "mines", "first_click", "shape")
    return {
        "score": terms.score,
        "board": None if terms.from_files else {name: getattr(terms, name) for name in board},
        "clocks": {name: getattr(terms, name) for name in ("move_time", "game_time", "start_time")},
    }


def _scores(file: ResultsFile, standings: Standings) -> dict[str, object]:
    return {
        "bots": [bot_summary(file, bot) for bot in standings.bots],
        "pairs": [pair_summary(standings, pair) for pair in standings.pairs],
    }
