import signal
import socket

import pytest

from maifi_udp import core
from tests.support.processes import DATA, cli, refused
from tests.support.wire import GET, Http, Udp, new_game, reveal


@pytest.mark.parametrize("number", [signal.SIGINT, signal.SIGTERM])
def test_it_announces_itself_and_a_signal_exits_0(serve, number):
    server = serve("-i", "127.0.0.1", "--no-threading", "--busy-poll-us", 0)
    assert server.urls == [f"{scheme}://127.0.0.1:{server.port}" for scheme in ("udp", "http")]
    with Http(server.port) as viewer:
        viewer.connection.request("GET", "/watch/wall")
        assert viewer.connection.getresponse().status == 200
        server.process.send_signal(number)
        assert server.process.wait(10) == 0
    (line,) = server.log().splitlines()
    assert line.endswith(core.description())


@pytest.mark.parametrize(
    ("kind", "scheme"), [(socket.SOCK_DGRAM, "udp"), (socket.SOCK_STREAM, "http")]
)
def test_a_busy_port(kind, scheme):
    with socket.socket(type=kind) as squatter:
        squatter.bind(("127.0.0.1", 0))
        port = squatter.getsockname()[1]
        line = refused("serve", "--port", port)
    assert f"{scheme}://127.0.0.1:{port}" in line
    assert "another port" in line


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--mines 81", "0 to 80"),
        ("--width 251", "at most 250"),
        ("--preset expert --max-side 20", "at most 20"),
        ("--max-side 8", "the default board is 9x9"),
        ("--width 2 --height 2", "the default is 10"),
        ("--max-cells 80", "--max-cells"),
        ("--preset hard", "expert"),
        ("--port 70000", "--port"),
        ("--wdth 3", "--width"),
        ("--idle-timeout nan", "above 0"),
        ("--trust everyone", "--trust"),
        ("--no-http --http-port 1", "--no-http"),
        ("--board no-such-file", "no-such-file"),
        ("--seed " + "s" * 257, "256"),
        ("--game sudoku --mines 3", "NewSudoku"),
    ],
    ids=lambda value: value[:30],
)
def test_a_bad_flag_is_one_line(flags, says):
    assert says in refused("serve", "--port", 0, *flags.split())


@pytest.mark.parametrize(
    "content",
    [
        b"\xef\xbb\xbf\r\n*.N  \r\n\r\n...\t\r\n\r\n",
        b"*.N\r...",
        "*.N\r\n...\r\n".encode("utf-16"),
        "  *.N\u00a0\n  ...".encode(),
    ],
)
def test_a_board_file_as_people_save_it(serve, tmp_path, content):
    (tmp_path / "board").write_bytes(content)
    with Udp(serve("--board", tmp_path / "board", "--no-http").port) as peer:
        assert peer.ask(reveal(0, 0))["layout"] == ["X N", "   "]


def test_a_board_file_without_mines_is_a_shape(serve, tmp_path):
    (tmp_path / "board").write_text("..N\n...\n")
    with Udp(serve("--board", tmp_path / "board", "--mines", 2).port) as peer:
        assert (peer.ask(GET)["layout"], peer.ask(GET)["mines"]) == (["  N", "   "], 2)


@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"..\n.x", "row 2"),
        (b"..\n...", "row 2"),
        (b"\n", "empty"),
        (b"\xe9", "row 1"),
        (b"." * 2**21, "1 MiB"),
    ],
    ids=lambda value: str(value)[:12],
)
def test_a_bad_board_file_is_named(tmp_path, content, says):
    (tmp_path / "my board").write_bytes(content)
    line = refused("serve", "--port", 0, "--board", tmp_path / "my board")
    assert "my board" in line
    assert says in line


def test_games_ends_each_session_on_a_board_of_any_format(serve):
    server = serve("--games", 2, "--board", DATA / "boards" / "small.mine")
    assert "of 2 games" in cli("play", env=server.env).stdout
    with Udp(server.port) as peer:
        assert peer.ask(GET)["layout"] == [" 1000", " 3211", "     "]
        states = [peer.ask(request)["state"] for request in [reveal(0, 0), GET, GET] * 2]
        assert states == ["lost", "lost", "inprogress", "lost", "lost", "none"]
        assert peer.ask(new_game())["state"] == "none"
