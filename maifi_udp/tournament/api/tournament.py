import asyncio
import os
import re
import sys
from collections.abc import Callable, Iterator
from contextlib import ExitStack, contextmanager, suppress
from inspect import iscoroutine, iscoroutinefunction
from pathlib import Path
from tempfile import TemporaryDirectory
from typing import Any, Self

from maifi_udp.settings import PathName
from maifi_udp.tournament.api.background import Background
from maifi_udp.tournament.api.results import Results
from maifi_udp.tournament.config.checking import keys_of
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.config.contest_file import read_contest
from maifi_udp.tournament.config.functions import own_file
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.errors import ResultsFileError, SettingError, TournamentError
from maifi_udp.tournament.events import Event
from maifi_udp.tournament.play.commands import mistake_in_a_builtin
from maifi_udp.tournament.storage.reader import open_if_any, open_results

_KEYWORDS = {name.replace("_", "-"): name for name in keys_of(Config)} | {
    "bot": "an entry in bots",
    "remote": "Bot(remote=True)",
    "stage": "stage",
    "no-sandbox": "sandbox=False",
}


class Tournament(Config):
    """Plays bots on the same boards, and says which is better.

    Its keywords are the keys of a contest file, and making it raises `SettingError` if one is
    wrong. A path may be a `Path`, and a time a `timedelta`. These differ from a file's:

    - `bots` is a dict from each name to a command, a function or a `Bot`.
    - `stages` is a list, in which each is a `Stage` or a dict of its keys.
    - `redo` and `remove` are lists of names, as for their flags.
    - Without `db`, the games are played in a temporary folder that is then deleted.

    It runs in any thread, inside a running event loop, and in a script with no `__main__` guard.
    It prints nothing and handles no signal.
    """

    def __post_init__(self) -> None:
        with _in_pythons_words():
            super().__post_init__()
            if "bots" in self.given and not (self.bots or self.submissions):
                raise SettingError("bots is empty; add one, or leave it out", setting="bots")
            path = None if self.db is None else Path(self.db)
            # A file that is damaged or does not fit is for the run to report.
            with suppress(ResultsFileError), ExitStack() as stack:
                file = path and stack.enter_context(open_if_any(path))
                plan = Plan(self, path, file.load(with_sheets=False) if file else None)
                for bot in () if self.keep_going else plan.local:
                    if mistake := mistake_in_a_builtin(bot):
                        raise SettingError(f"bot {bot.name!r}: {mistake}", setting="bots")

    @classmethod
    def from_file(cls, path: PathName, **overrides: Any) -> Self:
        """Read a contest file. Keywords override it, as flags do on the command line."""
        given = {name: value for name, value in overrides.items() if value is not None}
        return cls(**read_contest(Path(path), given))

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
                with suppress(
                    asyncio.CancelledError
                ):  # A second one must not cut the saving short.
                    await asyncio.to_thread(engine.wait)
        return engine.outcome.result()

    def organisers_files(self) -> list[Path]:
        """The script that runs it counts as a contest file, unless a bot's command names it."""
        script = own_file(sys.modules.get("__main__"))
        words = (word for bot in self.entrants for word in getattr(bot, "command", ()))
        is_ours = script and script.name not in map(os.path.basename, words)
        return [*super().organisers_files(), *([script] if script and is_ours else [])]

    async def _play(self, send: Callable[[Event], None]) -> Results:
        from maifi_udp.tournament.api.running import run_tournament

        with _in_pythons_words(), ExitStack() as stack:
            path = Path(
                self.db or Path(stack.enter_context(TemporaryDirectory(prefix="maifi-")), "cup.db")
            )
            played = await run_tournament(self, path, send)
            file = stack.enter_context(open_results(path))
            results = Results(file, required=self.require, keeps_its_file=self.db is not None)
        results.warnings = played.warnings
        return results


@contextmanager
def _in_pythons_words() -> Iterator[None]:
    try:
        yield
    except TournamentError as error:
        error.args = tuple(map(_reworded, error.args))
        raise


def _reworded(text: str) -> str:
    """Name keywords, where the engine names flags."""
    text = text.replace("in a TOML file", "in its Bot")
    text = re.sub(r"(?<!\S)--(redo|remove) (?:'([^']*)'|(?!that )([^\s,]+))", r'\1=["\2\3"]', text)
    return re.sub(r"(?<![^\s(])--([a-z-]+)", lambda flag: _KEYWORDS.get(flag[1], flag[0]), text)
