"""Both clients, through real sockets, on good links and bad."""

import asyncio
import inspect

import numpy as np
import pytest

from maifi_udp import (
    Action,
    AsyncClient,
    Client,
    MaifiError,
    NoReplyError,
    ServerError,
    SessionLostError,
)
from maifi_udp.bots import SimpleBot
from tests.support.processes import free_port, need_address
from tests.support.proxy import Proxy, bad_link, once

FIELD = ["*.*.*."]


@pytest.fixture(params=[Client, AsyncClient])
def connect(request, stack):
    def connect(port=None, **options):
        client = request.param(None, port, **options)
        stack.callback(client.close)
        return client

    return connect


async def done(answer):
    return await answer if inspect.isawaitable(answer) else answer


async def play(client, games):
    """Every board that the client sees."""
    seen = []
    for _ in range(games):
        info = await done(client.new_game())
        bot = SimpleBot(info)
        while info.state == "inprogress":
            info = await done(client.batch(Action("reveal", x, y) for x, y in bot.moves(info)))
            seen.append((info.game, info.state, info.layout))
    return seen


async def test_each_request(connect, server, monkeypatch):
    monkeypatch.setenv("MAIFI_PORT", str(server.port))
    client = connect()
    assert (await done(client.game_info())).width == 9
    assert (await done(client.new_game("expert", mines=5))).mines == 5
    await done(client.new_game(minefield=FIELD))
    assert (await done(client.flag(0, 0))).cells("F") == [(0, 0)]
    assert (await done(client.unflag(0, 0))).layout == ["      "]
    with pytest.raises(ServerError, match="swapping") as refusal:
        await done(client.reveal(0, 1))
    assert refusal.value.code == "out_of_bounds"
    with pytest.raises(ServerError, match="datagram"):
        await done(client.batch([Action("flag", 0, 0)] * 4000))
    assert (await done(client.reveal(1, 0))).layout == [" 2    "]


async def test_the_promised_batch_fits_a_datagram(connect, server):
    client = connect(server.port, session="s" * 64)
    await done(client.new_game(width=250, height=250))
    assert (await done(client.batch([Action("unflag", 249, 249)] * 1700))).width == 250


async def test_no_server(connect):
    with pytest.raises(NoReplyError, match="maifi-udp serve"):
        await done(connect(free_port(), timeout=0.3).new_game())


def test_a_bad_port(connect, monkeypatch):
    monkeypatch.setenv("MAIFI_PORT", "eighty")
    with pytest.raises(MaifiError, match="MAIFI_PORT"):
        connect()


async def test_tasks_that_share_a_client_take_turns(server):
    async with AsyncClient(port=server.port) as client:
        replies = await asyncio.gather(*(client.new_game() for _ in range(20)))
    assert [reply.game for reply in replies] == list(range(1, 21))


async def test_a_bad_link_to_a_wary_server_changes_no_game(connect, serve):
    need_address("127.0.0.2")
    server = serve("--seed", "loss", "--trust", "127.0.0.1")
    with Proxy(server.port, bad_link(1), source="127.0.0.2", longest_delay=0.025) as proxy:
        lossy = await play(connect(proxy.port, timeout=30), 10)
    assert lossy == await play(connect(server.port), 10)
    assert {"won", "lost"} <= {state for _, state, _ in lossy}
    assert min(proxy.fates[fate] for fate in ("drop", "duplicate", "delay")) >= 5


@pytest.mark.parametrize(
    "mishap",
    [
        ("drop", "request", b"ActionField"),
        ("drop", "reply", b'"lost"'),
        ("duplicate", "request", b"NewGame"),
        ("drop", "reply", b'"game":1'),
        ("delay", "request", b"NewGame"),
        ("duplicate", "reply", b'"lost"'),
    ],
    ids=str,
)
async def test_one_mishap(connect, server, mishap):
    with Proxy(server.port, once(*mishap)) as proxy:
        client = connect(proxy.port)
        requests = [
            lambda: client.new_game(minefield=FIELD),
            lambda: client.reveal(1, 0),
            lambda: client.reveal(0, 0),
            lambda: client.new_game(minefield=FIELD),
        ]
        seen = [await done(request()) for request in requests]
    assert [(info.game, info.layout[0]) for info in seen] == [
        (1, "      "),
        (1, " 2    "),
        (1, "X2X X "),
        (2, "      "),
    ]
    assert proxy.fates[mishap[0]] == 1


async def test_a_restarted_client_goes_on_with_its_named_game(connect, serve):
    server = serve()
    first = connect(server.port, session="mine")
    await done(first.new_game(minefield=FIELD))
    await done(first.reveal(1, 0))
    second = connect(server.port, session="mine")
    assert (await done(second.reveal(3, 0))).layout == [" 2 2  "]
    assert (await done(second.reveal(5, 0))).state == "won"


async def test_a_restarted_server_is_noticed(connect, serve):
    flags = ("--trust", "127.0.0.2", "--mines", 40)  # The client's cookie goes stale too.
    server = serve(*flags)
    client = connect(server.port)
    await done(client.new_game())
    await done(client.reveal(0, 0))
    server.process.kill()
    server.process.wait()
    serve(*flags, "--port", server.port)
    with pytest.raises(SessionLostError):
        await done(client.flag(8, 8))
    assert (await done(client.new_game())).state == "inprogress"


async def test_numpy_integers_and_a_drawn_minefield(connect, server):
    client = connect(server.port)
    await done(client.new_game(minefield="*..\n..."))
    assert (await done(client.reveal(*np.array([1, 0])))).layout == [" 1 ", "   "]


async def test_misuse_is_told_at_once(connect, server):
    with pytest.raises(MaifiError, match="MAIFI_SESSION"):
        connect(server.port, session="my.bot")
    client = connect(server.port)
    client.close()
    with pytest.raises(MaifiError, match="closed"):
        await done(client.new_game())
