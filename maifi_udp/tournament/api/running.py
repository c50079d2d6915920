"""Runs the engine for a front end, and words what it tells."""

from collections.abc import Callable, Iterator
from contextlib import AsyncExitStack, contextmanager
from pathlib import Path
from tempfile import mkdtemp
from typing import NamedTuple

from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.engine import start_run
from maifi_udp.tournament.engine.workers.shard import Workers
from maifi_udp.tournament.events import Event, Watching
from maifi_udp.tournament.messages import Spelling, as_keyword
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.updates import Note, Update
from maifi_udp.tournament.reports.run_events import as_event, as_line
from maifi_udp.tournament.storage.botlog import saved_report
from maifi_udp.tournament.storage.reader import open_results
from maifi_udp.tournament.summary.summary import Summary


class FinishedRun(NamedTuple):
    contest: Contest
    warnings: list[str]

    @contextmanager
    def summary(self, path: Path) -> Iterator[Summary]:
        """The run's summary, made without reading its games back from the file at `path`."""
        with open_results(path) as file:
            yield Summary(self.contest, file)


async def run_tournament(
    config: Config,
    path: Path,
    on_event: Callable[[Event], None],
    workers: Workers | None = None,
    spelling: Spelling = as_keyword,
) -> FinishedRun:
    """Play what the results file at `path` lacks. Cancelling it saves the games so far."""
    notes: list[Note] = []

    def tell(update: Update) -> None:
        if isinstance(update, Note):
            notes.append(update)
        on_event(as_event(update, spelling, str(config.db) if config.db else None))

    async with start_run(config, path, tell, workers) as engine:
        async with AsyncExitStack() as stack:
            if config.watch:
                from maifi_udp.tournament.reports.watch import watching  # It needs aiohttp.

                report = watching(engine.contest, path, _report_for(config, path), tell)
                address = await stack.enter_async_context(report)
                on_event(Watching(f"watch: {address}", address))
            ended = await engine.play()
        tell(ended)
    warnings = [as_line(note, spelling) for note in (*notes, *ended.notes) if note.is_a_warning]
    return FinishedRun(ended.contest, warnings)


def _report_for(config: Config, path: Path) -> Path:
    """With no `db`, the results' folder is deleted after the run, so the report needs another."""
    if config.db:
        return saved_report(path.resolve())
    return Path(mkdtemp(prefix="maifi-"), "report.html")
