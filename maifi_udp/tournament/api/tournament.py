import asyncio
import sys
from collections.abc import Callable
from contextlib import ExitStack, suppress
from dataclasses import replace
from inspect import iscoroutine, iscoroutinefunction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from maifi_udp.settings import Given, PathName
from maifi_udp.tournament.api.background import Background
from maifi_udp.tournament.api.results import Results
from maifi_udp.tournament.config.checking import checked, typed_as
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.config.imports import own_file
from maifi_udp.tournament.engine.plan import resolve
from maifi_udp.tournament.errors import ResultsFileError, SettingError
from maifi_udp.tournament.events import Event
from maifi_udp.tournament.storage.reader import open_results, stored_contest


class Tournament:
    """Plays bots on the same boards, and says which is better.

    Its keywords are the keys of a contest file, and making it raises `SettingError` if one is
    wrong. A path may be a `Path`, and a time a `timedelta`. These differ from a file's:

    - `bots` is a dict from each name to a command, a function or a `Bot`.
    - `stages` is a list, in which each is a `Stage` or a dict of its keys.
    - `redo`, `unchanged` and `remove` are lists of names, as for their flags.
    - Without `db`, the games are played in a temporary folder that is then deleted.

    It runs in any thread, inside a running event loop, and in a script with no `__main__` guard.
    It prints nothing and handles no signal.
    """

    @typed_as(Config)
    def __init__(self, **keywords: Any) -> None:
        self._hold(checked(Config, keywords), keywords)

    @classmethod
    def from_file(cls, path: PathName, **overrides: Any) -> Self:
        """Read a contest file. Keywords override it, as flags do on the command line."""
        given = {name: value for name, value in overrides.items() if value is not None}
        tournament = cls.__new__(cls)
        tournament._hold(read_contest(Path(path), given), given)
        return tournament

    def run(self, on_event: Callable[[Event], object] | None = None) -> Results:
        """Play whatever is missing, and return the `Results`.

        `on_event` is called in this thread while the games go on in another, so a slow one delays
        no bot.

        It raises a `TournamentError` if the run cannot start or go on. Then, as after Ctrl-C or
        an exception in `on_event`, the games are saved and every process has ended.
        """
        if iscoroutinefunction(on_event):
            raise SettingError("an async on_event needs run_async", setting="on_event")
        engine = Background(self._play)
        try:
            engine.start()
            while event := engine.next_event():
                if on_event is not None:
                    on_event(event)
        finally:
            engine.cancel()
            engine.wait()
        return engine.outcome.result()

    async def run_async(self, on_event: Callable[[Event], object] | None = None) -> Results:
        """As `run`, without blocking the event loop. Cancelling it is as Ctrl-C is there.

        `on_event` may be an `async` function.
        """
        engine = Background(self._play)
        engine.start()
        try:
            while event := await asyncio.to_thread(engine.next_event):
                if on_event is not None and iscoroutine(handling := on_event(event)):
                    await handling
        finally:
            engine.cancel()
            while not engine.outcome.done():
                # A second cancellation must not cut the saving short.
                with suppress(asyncio.CancelledError):
                    await asyncio.to_thread(engine.wait)
        return engine.outcome.result()

    def _hold(self, config: Config, keywords: Given) -> None:
        script = own_file(getattr(sys.modules.get("__main__"), "__file__", None))
        self.config = config = replace(config, script=script)
        config.check()
        if keywords.get("bots") is not None and not (config.bots or config.submissions):
            raise SettingError("bots is empty; add one, or leave it out", setting="bots")
        path = None if config.db is None else Path(config.db)
        # A file that is damaged or does not fit is for the run to report.
        with suppress(ResultsFileError):
            plan = resolve(config, path, stored_contest(path) if path else None)
            for bot in plan.sources:
                if not config.keep_going and (mistake := bot.mistake()):
                    raise SettingError(f"bot {bot.name!r}: {mistake}", setting="bots")

    async def _play(self, send: Callable[[Event], None]) -> Results:
        from maifi_udp.tournament.api.running import run_tournament

        config = self.config
        with ExitStack() as stack:
            if config.db:
                path = Path(config.db)
            else:
                path = Path(stack.enter_context(TemporaryDirectory(prefix="maifi-")), "cup.db")
            played = await run_tournament(config, path, send)
            file = stack.enter_context(open_results(path))
            results = Results(file, required=config.require, keeps_its_file=config.db is not None)
        results.warnings = played.warnings
        return results
