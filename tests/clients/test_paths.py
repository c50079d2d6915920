"""`play` on a path that drops long datagrams."""

from maifi_udp.protocol.codec import encode
from maifi_udp.protocol.messages import (
    MAX_ID,
    SAFE_BATCH,
    SAFE_DATAGRAM,
    Action,
    ActionFieldBatch,
    GameInfo,
    encode_request,
)
from tests.support.processes import cli, refused
from tests.support.proxy import Proxy, narrow


def test_the_longest_safe_batch_is_a_safe_datagram():
    actions = [Action("reveal", 249, 249)] * SAFE_BATCH
    request = ActionFieldBatch(actions, id=MAX_ID, after=MAX_ID, session="s" * 64, cookie="c" * 64)
    assert len(encode_request(request)) <= SAFE_DATAGRAM


def test_the_reply_for_30_by_30_is_a_safe_datagram():
    clocks = dict.fromkeys(("move_time", "game_time", "min_turn"), 1234.5678)
    reply = GameInfo("inprogress", 30, 30, 899, [" " * 30] * 30, game=10**9, id=MAX_ID, **clocks)
    assert len(encode(reply)) <= SAFE_DATAGRAM


def test_play_keeps_its_requests_short(serve):
    with Proxy(serve("--seed", 1).port, narrow) as proxy:
        cli(
            "play",
            "--port",
            proxy.port,
            "--games",
            20,
            "--width",
            30,
            "--height",
            30,
            "--mines",
            120,
        )
    assert not proxy.fates["drop"]


def test_play_blames_the_size_only_if_small_replies_come(serve):
    server = serve("--width", 50, "--height", 50)
    with Proxy(server.port, narrow) as proxy:
        assert "size" in refused("play", "--port", proxy.port, "--timeout", 1)
    with Proxy(server.port, lambda *_: "drop") as proxy:
        assert "size" not in refused("play", "--port", proxy.port, "--timeout", 1)
