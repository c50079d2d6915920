import os
import re
import subprocess
import sys

import pytest

from tests.support.processes import DATA, ROOT, need_address, program
from tests.support.proxy import Proxy, bad_link, once


def run(sample, env, *arguments):
    # -I -S: a sample may import nothing but the standard library.
    interpreter = [program("node")] if sample.endswith(".js") else [sys.executable, "-I", "-S"]
    command = [*interpreter, ROOT / "clients" / sample, *map(str, arguments)]
    return subprocess.run(
        command, env=os.environ | env, capture_output=True, text=True, timeout=100
    )


@pytest.mark.parametrize("sample", ["udp_client.py", "udp_client.js", "http_client.py"])
def test_a_sample_wins_some_games(server, sample):
    won = re.fullmatch(r"won (\d+) of 60 games\n", run(sample, server.env, "--games", 60).stdout)
    assert 15 < int(won[1]) < 60


@pytest.mark.parametrize("sample", ["udp_client.py", "udp_client.js"])
def test_a_udp_sample_plays_the_same_as_a_stranger_on_a_bad_link(serve, sample):
    need_address("127.0.0.2")
    server = serve("--seed", "loss", "--trust", "127.0.0.1", "--verbose")
    clean = run(sample, server.env, "--games", 4)
    with Proxy(server.port, bad_link(2), source="127.0.0.2") as proxy:
        lossy = run(sample, {"MAIFI_PORT": str(proxy.port)}, "--games", 4)
    assert (lossy.stdout, lossy.stderr) == (clean.stdout, "")
    results = re.findall(r"(?:won|lost) game \d", server.log())
    assert results == results[:4] * 2
    assert proxy.fates["drop"] > 3


@pytest.mark.parametrize("sample", ["udp_client.py", "udp_client.js"])
def test_a_udp_sample_reports_a_refusal(server, sample):
    done = run(sample, server.env | {"MAIFI_SESSION": "not a name"}, "--games", 1)
    assert (done.returncode, done.stderr.partition(":")[0]) == (1, "malformed")


def test_the_sudoku_sample_pivots_and_backtracks(serve):
    server = serve("--game", "sudoku", "--trust", "127.0.0.2")
    puzzle, solution = (DATA / "hard_sudoku.txt").read_text().split()[-2:]
    with Proxy(server.port, once("drop", "reply", b"SudokuBoards")) as proxy:
        done = run("sudoku_client.py", {"MAIFI_PORT": str(proxy.port)}, "--puzzle", puzzle)
    *rows, summary = done.stdout.splitlines()
    assert "".join(rows) == solution
    assert re.search(r"[1-9]\d* pivots and [1-9]\d* dead ends", summary)
    assert "no solution" in run("sudoku_client.py", server.env, "--puzzle", "11" + "." * 14).stderr
    assert "solved" in run("sudoku_client.py", server.env, "--degree", 4, "--seed", 1).stdout
