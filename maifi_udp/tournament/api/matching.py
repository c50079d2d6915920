"""Holds a live match for a front end."""

import socket
from collections.abc import AsyncIterator, Callable
from contextlib import AsyncExitStack, asynccontextmanager
from pathlib import Path

from maifi_udp.server.http.listener import listening
from maifi_udp.system.portable import own_addresses
from maifi_udp.text.wording import listed
from maifi_udp.tournament.api.running import FinishedRun
from maifi_udp.tournament.config.config import Config
from maifi_udp.tournament.engine.engine import start_run
from maifi_udp.tournament.engine.plan import Plan
from maifi_udp.tournament.errors import BotChangedError
from maifi_udp.tournament.events import Event, Watching
from maifi_udp.tournament.match.director import MatchDirector
from maifi_udp.tournament.match.page import MatchPage
from maifi_udp.tournament.messages import Message, Spelling
from maifi_udp.tournament.model.contest import Contest
from maifi_udp.tournament.model.updates import Advanced, Attendance, Note, Update
from maifi_udp.tournament.reports.run_events import as_event
from maifi_udp.transport.bind import url
from maifi_udp.transport.traffic import Traffic
from maifi_udp.transport.trust import parse_host


class Match:
    def __init__(
        self, config: Config, path: Path, on_event: Callable[[Event], None], spelling: Spelling
    ) -> None:
        """The config must have its `match`."""
        self._config = config
        self._path = path
        self._on_event = on_event
        self._spelling = spelling
        self._director: MatchDirector | None = None
        self._page: MatchPage | None = None
        self._told_awaited: tuple[str, ...] | None = None

    def start_anyway(self) -> None:
        """Stop waiting for the entrants who are not ready."""
        if self._page and self._director:
            self._director.start_anyway()

    @asynccontextmanager
    async def play(self) -> AsyncIterator[FinishedRun]:
        """Play the rounds that the file lacks. The page and the port stay open in the block."""
        async with AsyncExitStack() as stack:

            def direct(plan: Plan) -> MatchDirector:
                self._director = MatchDirector(plan, stack, self._tell)
                return self._director

            try:
                async with start_run(self._config, self._path, self._tell, direct=direct) as engine:
                    await self._serve_the_page(stack, engine.contest)
                    ended = await engine.play()
            except BotChangedError as error:
                raise _in_a_match(error) from None
            self._tell(ended)
            yield FinishedRun(ended.contest, [])

    async def _serve_the_page(self, stack: AsyncExitStack, contest: Contest) -> None:
        director = self._director
        assert director is not None
        host = self._config.host
        hosts = _ways_in(director.tcp_sockets[0])
        page = MatchPage(contest, self._path, port=director.port, hosts=hosts, pause=director.pause)
        await stack.enter_async_context(listening(director.tcp_sockets, page.routes(), Traffic()))
        self._page = page
        if hosts:
            self._tell(
                Note(f"in place of {host}, give out this machine's address: {listed(hosts)}")
            )
        address = url("http", hosts[0] if hosts else host, director.port)
        self._on_event(Watching(f"watch: {address}", address))

    def _tell(self, update: Update) -> None:
        if self._page:
            self._page.follow(update)
        if isinstance(update, Attendance):  # A terminal need not hear of every new lag.
            own = {bot.name for bot in self._config.named_bots if not bot.config.remote}
            needs_telling = not own.issuperset(update.awaited)  # Our own will soon be ready.
            if update.awaited == self._told_awaited or not needs_telling or update.is_over:
                return
            self._told_awaited = update.awaited
        if not isinstance(update, Advanced):  # The rounds' own lines tell the progress.
            self._on_event(as_event(update, self._spelling, self._path))


def _ways_in(sock: socket.socket) -> list[str]:
    """For a wildcard, the addresses at which other machines may reach it."""
    bound = parse_host(sock.getsockname()[0])
    if not bound.is_unspecified:
        return []
    addresses = sorted(map(parse_host, own_addresses()), key=lambda each: each.version)
    return [
        str(each) for each in addresses if each.version <= bound.version and not each.is_loopback
    ]


def _in_a_match(error: BotChangedError) -> BotChangedError:
    problem = (
        "{} may have changed since playing, and a match plays no round twice; undo the change, or "
        "give another {db}. If it is only another file in the folder, add {unchanged} NAME"
    )
    return BotChangedError(Message(problem, listed(error.bots)), bots=error.bots)
