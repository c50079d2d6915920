import re

from tests.support.processes import ROOT, cli, free_port, refused
from tests.support.terminal import on_a_terminal


def test_a_seeded_run_repeats(server):
    flags = ("play", "--games", 200, "--seed", "cup", "--preset", "intermediate")
    first, again = (cli(*flags, env=server.env).stdout.partition(" in ")[0] for _ in range(2))
    assert first == again
    assert 135 < int(re.fullmatch(r"exact won (\d+) of 200 games \(.*%\)", first)[1]) < 175


def test_show_in_a_pipe_prints_each_last_board(server):
    ring = ROOT / "examples" / "ring.txt"
    flags = ("--bot", "simple", "--games", 1, "--show", "--board", ring, "--mines", 0)
    lines = cli("play", "--port", server.port, *flags).stdout.splitlines()
    assert [line.rstrip() for line in lines[:2]] == ["game 1: won", "     . . . . ."]


def test_show_on_a_terminal_draws_in_colour_over_a_progress_bar(server):
    screen = on_a_terminal("play", "--games", 1, "--show", "--seed", 1, env=server.env)
    assert "\x1b[94m1" in screen
    assert "0/1" in screen
    assert "of 1 game" in screen


def test_failures_are_one_line(server, serve):
    assert "maifi-udp serve" in refused("play", "--port", free_port(), "--timeout", 0.3)
    assert "0 to 80" in refused("play", "--mines", 99, env=server.env)
    assert "UTF-8" in refused("play", "--seed", "\udcff", env=server.env)
    assert "--x-axis" in refused("play", env=serve("--x-axis", "row").env)
