"""Turns a contest into the rows of the small tables, and back. Games and launches are not here."""

import json
import os
import re
import sqlite3
from collections import defaultdict
from typing import Any, TypeAlias

import msgspec
from msgspec.structs import asdict, replace

from maifi_udp.tournament.model.contest import (
    Contest,
    Decision,
    EarlierVersion,
    Entry,
    Run,
    version_of,
)
from maifi_udp.tournament.model.deck import StoredBoard
from maifi_udp.tournament.model.entrants import RosterHeader, Submission
from maifi_udp.tournament.model.faults import Fault, FaultKind
from maifi_udp.tournament.model.judging import Judging, StopRule
from maifi_udp.tournament.model.records import KnownFiles, Withdrawal
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.model.stages import PlannedStage, only_stage
from maifi_udp.tournament.storage import schema

Row: TypeAlias = tuple[Any, ...]

_JSON_COLUMNS = (
    "command",
    "fingerprint",
    "files",
    "provisional",
    "changed_files",
    "variant",
    "submission",
    "faults",
)
# The table `bots` has room for one stage, so a file with stages has these among its settings.
_BY_STAGE = {
    "withdrawals": tuple[str, int, int, str],
    "stops": tuple[str, int, int],
    "protected": tuple[str, int, int],
}
_OF_AN_OLD_FAULT = {"kind": FaultKind.UNKNOWN}
# Before format 3, only its cause tells that a withdrawal was for failing to start.
_NEVER_STARTED = re.compile(
    r"it cannot run|its build|after its build|its folder cannot"
    r"|3 launches .*(it could not start|nothing arrived on MAIFI_PORT)"
)


def read_contest(db: sqlite3.Connection) -> Contest:
    """Raises `ValueError` and the like if the rows are damaged."""
    settings = {name: json.loads(value) for name, value in db.execute("SELECT * FROM settings")}
    plain = only_stage(
        StageSettings.from_settings(settings), msgspec.convert(settings["games"], int)
    )
    stages = [_stage(db, *row) for row in db.execute("SELECT * FROM stages ORDER BY id")]
    bots = db.execute("SELECT * FROM bots ORDER BY id")
    names = [name for name, *_ in bots.description]
    by_stage = {
        key: _by_bot(settings[key], kind) for key, kind in _BY_STAGE.items() if key in settings
    }
    entries = [_entry(dict(zip(names, row, strict=True)), settings, by_stage) for row in bots]
    boards = db.execute("SELECT game, CAST(name AS TEXT), CAST(minefield AS TEXT) FROM boards")
    return Contest(
        stages=[replace(stage, stop_rule=_stop_rule(settings)) for stage in stages or [plain]],
        boards={game: StoredBoard(*board) for game, *board in boards},
        judging=msgspec.convert(settings, Judging),
        seed_was_drawn=settings["seed_was_drawn"],
        seed_was_shown=bool(settings["seed_was_shown"]),
        is_published=settings["seed_was_shown"] == schema.PUBLISHED,
        was_extended=msgspec.convert(settings.get("was_extended", False), bool),
        redeals=msgspec.convert(settings.get("redeals", {}), dict[int, int], str_keys=True),
        roster=msgspec.convert(settings.get("roster"), RosterHeader | None),
        bots={entry.name: entry for entry in entries},
        decisions=[
            Decision(*row)
            for row in db.execute(
                "SELECT a, b, verdict, decided_at, coalesce(stage, 0) FROM decisions"
            )
        ],
        runs=read_runs(db),
        earlier_versions=[
            EarlierVersion(*row[1:])
            for row in db.execute("SELECT * FROM earlier_versions ORDER BY id")
        ],
    )


def read_runs(db: sqlite3.Connection) -> dict[int, Run]:
    rows = db.execute("SELECT * FROM runs ORDER BY id")
    return {number: msgspec.convert(run, Run, strict=False) for number, *run in rows}


def _stop_rule(settings: dict[str, Any]) -> StopRule | None:
    return next(
        (rule for rule in StopRule if msgspec.convert(settings.get(rule, False), bool)), None
    )


def _stage(db: sqlite3.Connection, number: int, name: str, text: str) -> PlannedStage:
    query = "SELECT first_game, last_game FROM stage_games WHERE stage = ? ORDER BY 1"
    settings = json.loads(text)
    first, *later = db.execute(query, (number,))
    fields = {"id": number, "name": name, "points": settings["points"], "ends": [first, *later]}
    fields |= {
        "settings": StageSettings.from_settings(settings),
        "variant": settings.get("variant"),
        "marking": settings.get("marking"),
    }
    return msgspec.convert(fields, PlannedStage)


def _stage_row(stage: PlannedStage) -> Row:
    settings = stage.settings.as_settings() | {"points": stage.points}
    if stage.variant:
        settings["variant"] = asdict(stage.variant)
    if stage.marking:
        settings["marking"] = asdict(stage.marking)
    return stage.id, stage.name, json.dumps(settings)


def _by_bot(rows: list[object], kind: Any) -> dict[str, list[Row]]:
    """Rows that each start with a bot's name, by that name and without it."""
    grouped = defaultdict(list)
    for row in rows:
        name, *rest = msgspec.convert(row, kind)
        grouped[name].append(tuple(rest))
    return grouped


def _entry(
    row: dict[str, Any], settings: dict[str, Any], by_stage: dict[str, dict[str, list[Row]]]
) -> Entry:
    row |= {column: json.loads(row[column]) for column in _JSON_COLUMNS if row[column]}
    name = row["name"]
    provisional = row["provisional"]
    faults = row["faults"] or {}

    def in_each_stage(key: str, *in_the_only_one: Any) -> list[Row]:
        if key in by_stage:
            return by_stage[key].get(name, [])
        return [(0, *in_the_only_one)] if in_the_only_one[0] else []

    row["withdrawals"] = {
        stage: Withdrawal(
            msgspec.convert(first, int),
            msgspec.convert({"note": cause} | faults.get(str(stage), _OF_AN_OLD_FAULT), Fault),
            bool(_NEVER_STARTED.match(cause)) if provisional is None else stage in provisional,
        )
        for stage, first, cause in in_each_stage("withdrawals", row["withdrawn_at"], row["cause"])
    }
    if student := (row["submission"] or {}).get("student"):  # Format 4 has no `students`.
        row["submission"].setdefault("students", [{"id": name, "row": student, "line": row["id"]}])
    row["stops"] = dict(in_each_stage("stops", row["stopped_at"]))
    row["protected"] = dict(in_each_stage("protected", settings.get("settled", {}).get(name)))
    row["late_fault"] = settings.get("late_faults", {}).get(name)
    row["unchanged_despite"] = settings.get("unchanged_despite", {}).get(name)
    row["network"] = settings.get("network", {}).get(name)
    entry = msgspec.convert({key: value for key, value in row.items() if value is not None}, Entry)
    if row["files"] is None:
        return _with_the_files_of_format_1(entry)
    return replace(entry, version=entry.version or version_of(entry.fingerprint, entry.files))


def _with_the_files_of_format_1(entry: Entry) -> Entry:
    """Format 1 has only the files that a bot's command names, as parts of its fingerprint."""
    parts = {key: value for key, value in entry.fingerprint.items() if key.startswith("file ")}
    own = {os.path.normpath(key.removeprefix("file ")): value for key, value in parts.items()}
    return replace(
        entry,
        files=KnownFiles(own=own, has_only_named_files=True),
        version=entry.version or version_of(entry.fingerprint, KnownFiles(own=parts)),
    )


def entry_row(entry: Entry) -> Row:
    first, cause = (each.first_forfeit, each.cause) if (each := entry.withdrawal) else (None, None)
    return (
        *(entry.id, entry.name, json.dumps(entry.command), json.dumps(entry.fingerprint)),
        *(first, cause, entry.port, entry.secret, entry.dealt),
        *(json.dumps(asdict(entry.files)), entry.series, entry.stops.get(0)),
        entry.version,
        json.dumps([stage for stage, each in entry.withdrawals.items() if each.is_provisional]),
        json.dumps(entry.changed_files) if entry.changed_files else None,
        entry.variant and json.dumps(asdict(entry.variant)),
        entry.submission and json.dumps(_plain(entry.submission)),
        json.dumps({stage: _but_its_note(each.fault) for stage, each in entry.withdrawals.items()}),
    )


def _plain(submission: Submission) -> dict[str, object]:
    first = {"student": submission.students[0].row} if submission.students else {}
    return {**msgspec.to_builtins(submission), **first}


def _but_its_note(fault: Fault) -> dict[str, object]:
    return {"kind": fault.kind, "game": fault.game}


def other_rows(contest: Contest) -> dict[str, list[Row]]:
    """By table, for all but `bots` and `boards`, which can be large."""
    stages = contest.stages if contest.has_stages else []
    return {
        "settings": [(name, json.dumps(value)) for name, value in _settings(contest).items()],
        "stages": list(map(_stage_row, stages)),
        "stage_games": [(*ends, stage.id) for stage in stages for ends in stage.ends],
        "decisions": [(stage or None, *rest) for *rest, stage in contest.decisions],
        "earlier_versions": [
            (number, *each) for number, each in enumerate(contest.earlier_versions, 1)
        ],
        "runs": [(number, *run) for number, run in contest.runs.items()],
    }


def _settings(contest: Contest) -> dict[str, object]:
    bots = contest.bots.values()
    withdrawals = [
        (entry.name, stage, withdrawal.first_forfeit, withdrawal.cause)
        for entry in bots
        for stage, withdrawal in sorted(entry.withdrawals.items())
    ]
    by_stage = {
        "withdrawals": withdrawals,
        "stops": [(entry.name, *each) for entry in bots for each in sorted(entry.stops.items())],
        "protected": [(bot.name, *each) for bot in bots for each in sorted(bot.protected.items())],
    }
    return {
        **contest.settings.as_settings(),
        **msgspec.to_builtins(contest.judging),
        **{rule.value: rule is contest.stop_rule for rule in StopRule},
        **(by_stage if contest.has_stages else {}),
        **({"roster": asdict(contest.roster)} if contest.roster else {}),
        "games": contest.highest_number,
        "seed_was_drawn": contest.seed_was_drawn,
        "seed_was_shown": contest.seed_was_shown,
        "was_extended": contest.was_extended,
        "redeals": contest.redeals,
        "network": {entry.name: asdict(entry.network) for entry in bots if entry.network},
        "settled": {entry.name: entry.protected[0] for entry in bots if 0 in entry.protected},
        "late_faults": {entry.name: entry.late_fault for entry in bots if entry.late_fault},
        "unchanged_despite": {
            entry.name: entry.unchanged_despite for entry in bots if entry.unchanged_despite
        },
    }
