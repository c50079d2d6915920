"""The process that tries or evaluates one version. `jobs.py` is the server's side of it."""

import asyncio
import os
import pickle
import sys
from contextlib import suppress
from pathlib import Path
from tempfile import TemporaryDirectory

import msgspec

from maifi_udp.league.jobs import JobProgress, JobResult, Order, RetryLater, Scored, Tried
from maifi_udp.league.scores import public_score
from maifi_udp.league.uploads import ARCHIVES_NAME
from maifi_udp.system import loop, tree
from maifi_udp.tournament import events
from maifi_udp.tournament.api.checking import check_entry, trial_log
from maifi_udp.tournament.api.publishing import own_report
from maifi_udp.tournament.api.running import run_tournament
from maifi_udp.tournament.errors import (
    BotChangedError,
    ConflictError,
    DamagedFileError,
    InternalError,
    TournamentError,
)

# Each team may have a version unpacked at any time, so this is what bounds the disk.
_MOST_EXPANSION = 10
_LEAST_ROOM = 16 << 20
_SECONDS_OF_GRADING = 10


async def _try(order: Order) -> Tried:
    name = order.version.team
    folder = order.folder
    known = order.known or {}
    tournament = order.config.version_config(name, folder.upload)
    room = max(_LEAST_ROOM, _MOST_EXPANSION * order.config.upload_bytes)
    lines: list[str] = []
    found = await check_entry(
        tournament,
        folder.upload,
        folder.results,
        lines.append,
        name=name,
        most_bytes=room,
        known=known,
    )
    if found.version in known:
        return Tried(found.version, same_as=known[found.version])
    file_name = order.version.file_name or "the upload"
    problem = found.problem and found.problem.replace(ARCHIVES_NAME, file_name)
    trial_log(folder.results).write("summary", "".join(f"{line}\n" for line in lines).encode())
    return Tried(found.version, problem)


async def _recheck(order: Order) -> Tried:
    """Try an accepted version again, away from its folder, where an evaluation may be under way."""
    name = order.version.team
    upload = order.folder.upload
    tournament = order.config.version_config(name, upload)
    with TemporaryDirectory() as scratch:
        found = await check_entry(
            tournament, upload, Path(scratch, "trial"), lambda line: None, name=name
        )
    return Tried(found.version, None if found.has_started else found.problem)


async def _evaluate(order: Order) -> Scored:
    version = order.version
    folder = order.folder
    upload = None if version.is_reference_bot else folder.upload
    tournament = order.config.version_config(version.team, upload, order.jobs)
    folder.upload.parent.mkdir(parents=True, exist_ok=True)
    rules = folder.rules
    if not (rules.exists() and rules.read_text("ascii") == order.config.rules_key):
        folder.forget_its_games()
        rules.write_text(order.config.rules_key, "ascii")

    def on_event(event: events.Event) -> None:
        if isinstance(event, events.Progress):
            _send(JobProgress(event.played, event.total or 0))

    try:
        played = await run_tournament(tournament, folder.results, on_event)
    except (BotChangedError, ConflictError, DamagedFileError):  # Its games can be had again.
        folder.forget_its_games()
        raise
    tree.remove(folder.builds)
    with played.summary(folder.results) as summary:
        (bot,) = summary.bots
        title = f"{version.team}, version {version.number}"
        page = own_report(summary, bot.name, title, _SECONDS_OF_GRADING)
        folder.report.write_text(page, encoding="utf-8")
        withdrawal = bot.entry.withdrawal if bot.only_forfeits else None
        return Scored(public_score(bot), withdrawal.cause if withdrawal else None)


def _send(message: JobProgress | JobResult) -> None:
    with suppress(BrokenPipeError):
        os.write(sys.stdout.fileno(), msgspec.json.encode(message) + b"\n")


async def _main(order: Order) -> None:
    job = _recheck if order.is_a_recheck else _evaluate if order.known is None else _try
    work: asyncio.Task[JobResult] = asyncio.create_task(job(order))
    loop.when_input_ends(work.cancel)
    try:
        _send(await work)
    except InternalError:
        raise
    except (TournamentError, OSError) as error:
        _send(RetryLater(str(error)))
    except asyncio.CancelledError:
        pass


if __name__ == "__main__":
    with suppress(EOFError, pickle.UnpicklingError):  # The server died as it gave the order.
        loop.run(_main(pickle.load(sys.stdin.buffer)))
