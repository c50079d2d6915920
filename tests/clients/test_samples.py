import os
import re
import subprocess
import sys
import time
from concurrent.futures import ThreadPoolExecutor
from functools import cache

import pytest

from maifi_udp import Client
from tests.support.processes import DATA, ROOT, cli, need_address, program
from tests.support.proxy import Proxy, bad_link, narrow, once
from tests.tournament.cups import outcomes
from tests.tournament.match.matches import match

UDP_SAMPLES = ["udp_client.py", "udp_client.js", "udp_client.c", "UdpClient.java", "udp_client.rs"]

pytestmark = pytest.mark.xdist_group("samples")  # So that each is compiled once.


@pytest.fixture(scope="module")
def run(tmp_path_factory):
    folder = tmp_path_factory.mktemp("built")

    @cache
    def command(sample):
        source = ROOT / ("examples" if sample == "fast_bot.c" else "clients") / sample
        if sample.endswith(".c"):
            subprocess.run(
                [program("cc"), "-Wall", "-Werror", "-o", folder / source.stem, source], check=True
            )
            return [folder / source.stem]
        if sample.endswith(".rs"):
            options = ["--edition=2021", "-Dwarnings", "-o", folder / "rust"]
            subprocess.run([program("rustc"), *options, source], check=True)
            return [folder / "rust"]
        if sample.endswith(".java"):
            subprocess.run([program("javac"), "-d", folder, source], check=True)
            return [program("java"), "-cp", folder, "UdpClient"]
        # -I -S: a sample may import nothing but the standard library.
        return (
            [program("node"), source] if sample.endswith(".js") else [sys.executable, "-IS", source]
        )

    def run(sample, env, *arguments):
        words = [*command(sample), *map(str, arguments)]
        return subprocess.run(
            words, env=os.environ | env, capture_output=True, text=True, timeout=100
        )

    return run


@pytest.mark.parametrize("sample", [*UDP_SAMPLES, "http_client.py"])
def test_a_sample_wins_some_games(server, sample, run):
    won = re.fullmatch(r"won (\d+) of 30 games\n", run(sample, server.env, "--games", 30).stdout)
    assert 4 < int(won[1]) <= 30


@pytest.mark.parametrize("sample", UDP_SAMPLES)
def test_a_udp_sample_plays_the_same_as_a_stranger_on_a_bad_link(serve, sample, run):
    need_address("127.0.0.2")
    server = serve("--seed", "loss", "--trust", "127.0.0.1", "--verbose")
    clean = run(sample, server.env, "--games", 4)
    with Proxy(server.port, bad_link(2), source="127.0.0.2") as proxy:
        lossy = run(sample, {"MAIFI_PORT": str(proxy.port)}, "--games", 4)
    assert (lossy.stdout, lossy.stderr) == (clean.stdout, "")
    results = re.findall(r"(?:won|lost) game \d", server.log())
    assert results == results[:4] * 2
    assert proxy.fates["drop"] > 3


@pytest.mark.parametrize("sample", UDP_SAMPLES)
def test_a_udp_sample_reports_a_refusal(server, sample, run):
    done = run(sample, server.env | {"MAIFI_SESSION": "not a name"}, "--games", 1)
    assert (done.returncode, done.stderr.partition(":")[0]) == (1, "malformed")


@pytest.mark.parametrize("sample", UDP_SAMPLES)
def test_a_udp_sample_stops_at_swapped_axes_and_at_a_lost_game(serve, sample, run):
    swapped = run(sample, serve("--x-axis", "row", "--seed", 1, "--no-http").env, "--games", 50)
    assert (swapped.returncode, "--x-axis column" in swapped.stderr) == (1, True)
    forgetful = run(sample, serve("--idle-timeout", 1e-6, "--no-http").env, "--games", 1)
    assert forgetful.stderr.startswith("session_lost: ")


@pytest.mark.parametrize("sample", [*UDP_SAMPLES, "http_client.py", "sudoku_client.py"])
@pytest.mark.parametrize("port", ["eighty", "99999"])
def test_a_bad_port_is_one_line(sample, port, run):
    (line,) = run(sample, {"MAIFI_PORT": port}).stderr.splitlines()
    assert "MAIFI_PORT" in line


def test_every_bot_enters_a_match_by_three_variables_and_outlasts_a_long_lobby(run, in_tmp):
    need_address("::1")
    samples = [*UDP_SAMPLES, "fast_bot.c"]
    for sample in samples:
        run(sample, {"MAIFI_PORT": "none"})  # So that it is built.
    flags = ("--host", "::1", "--trust", "192.0.2.0/24", "--games", 2, "--move-time", 60)
    with match(*samples, "late", *flags) as held, ThreadPoolExecutor(len(samples)) as threads:
        runs = [threads.submit(run, name, held.env(name, host="[::1]")) for name in samples]
        time.sleep(13)
        cli("play", env=held.env("late", host="[::1]"))
        assert [(each.result().returncode, each.result().stderr) for each in runs] == [(0, "")] * 6
    assert [outcomes(name) for name in samples] == [["played"] * 2] * 6


@pytest.mark.parametrize("sample", [*UDP_SAMPLES, "fast_bot.c"])
def test_a_udp_bot_picks_up_its_game_and_keeps_its_requests_short(serve, sample, run):
    server = serve(
        "--games", 6, "--width", 30, "--height", 30, "--mines", 80, "--seed", 1, "--verbose"
    )
    with Client(port=server.port, session="again") as before:
        before.new_game(first_click="opening")
        assert before.reveal(15, 15).state == "inprogress"
    with Proxy(server.port, narrow) as proxy:
        done = run(sample, server.env | {"MAIFI_PORT": str(proxy.port), "MAIFI_SESSION": "again"})
    assert (done.returncode, proxy.fates["drop"]) == (0, 0)
    assert re.findall(r"(?:won|lost) game (\d)", server.log()) == list("123456")


@pytest.mark.parametrize("sample", ["udp_client.c", "fast_bot.c"])
def test_a_c_bot_sends_spares_once_the_link_has_shown_loss(serve, sample, run):
    """With spares, a lost request is sent again after 1 ms, and else after 50."""
    server = serve("--games", 3, "--preset", "intermediate", "--seed", 1)
    times = {}

    def lose_each_first_copy(direction, data):
        if direction == "reply":
            return "pass"
        times.setdefault(data, []).append(time.monotonic())
        return "drop" if len(times[data]) == 1 else "pass"

    with Proxy(server.port, lose_each_first_copy) as proxy:
        assert run(sample, server.env | {"MAIFI_PORT": str(proxy.port)}).returncode == 0
    gaps = [second - first for first, second, *_ in times.values()]
    assert min(gaps[3:]) < 0.025 < gaps[1]


def test_the_sudoku_sample_pivots_and_backtracks(serve, run):
    server = serve("--game", "sudoku", "--trust", "127.0.0.2")
    puzzle, solution = (DATA / "hard_sudoku.txt").read_text().split()[-2:]
    with Proxy(server.port, once("drop", "reply", b"SudokuBoards")) as proxy:
        done = run("sudoku_client.py", {"MAIFI_PORT": str(proxy.port)}, "--puzzle", puzzle)
    *rows, summary = done.stdout.splitlines()
    assert "".join(rows) == solution
    assert re.search(r"[1-9]\d* pivots and [1-9]\d* dead ends", summary)
    assert "no solution" in run("sudoku_client.py", server.env, "--puzzle", "11" + "." * 14).stderr
    assert "solved" in run("sudoku_client.py", server.env, "--degree", 4, "--seed", 1).stdout
