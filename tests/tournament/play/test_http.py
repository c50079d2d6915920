import http.client
import json
from contextlib import closing
from pathlib import Path

import pytest

from tests.support.processes import ROOT, program, wait_for
from tests.tournament.cups import cup, games, outcomes, python, rows, started_cup, summary

SAMPLE = python(ROOT / "clients" / "http_client.py")
FIXED_SIZE = """
import http.client, os
seat = http.client.HTTPConnection("127.0.0.1", int(os.environ["MAIFI_PORT"]))
seat.request("PUT", "/", '{"width": 20, "height": 20, "mine_count": 30}')
game = seat.getresponse().read().split(b'"')[3].decode()
for cell in (0, 19):
    seat.request("POST", "/" + game, '{"x": %d, "y": 0}' % cell)
    assert (reply := seat.getresponse()).read() and reply.status == 200
"""


@pytest.mark.parametrize("sandbox", [[], ["--sandbox"]], ids=["free", "in a sandbox"])
def test_the_sample_plays_unchanged_and_as_it_would_over_udp(sandbox):
    if sandbox:
        program("bwrap")
    flags = ("--seed", 1, "--games", 13, "--width", 7, "--link", "http", *sandbox)
    output = cup(*flags, "--bot", "web=" + SAMPLE, "--bot", "builtin:random")
    assert outcomes("web") == ["played"] * 13
    web = next(bot for bot in summary()["bots"] if bot["name"] == "web")
    assert (web["wins"] > 0, web["bad_exits"], web["relaunches"]) == (True, {}, 1), output
    assert "no games left" in Path("cup.db.logs/1-web.log").read_text()


def test_a_fault_says_that_another_size_was_asked_for():
    Path("bot.py").write_text(FIXED_SIZE)
    cup("--seed", 1, "--games", 1, "--link", "http", "--bot", "a=" + python("bot.py"))
    (row,) = rows()
    assert row["outcome"] == "crash"
    assert "it asked for 20x20 with 30 mines, but the board is 9x9 with 10 mines" in row["note"]


def test_a_remote_entrant_over_http():
    flags = ("--remote", "ann", "--link", "http", "--games", 4, "--mines", 40, "--move-time", 1.5)
    with started_cup(*flags) as runner:
        _, address, secret = next(line for line in runner.stdout if "http://" in line).split()
        with closing(http.client.HTTPConnection(address.removeprefix("http://"))) as seat:

            def call(method, path, **body):
                seat.request(method, path, json.dumps(body))
                reply = seat.getresponse()
                return reply.status, json.loads(reply.read() or "{}")

            def create():
                return f"/{secret}/" + call("PUT", f"/{secret}/")[1]["id"]

            for path in ("/", "/wrong/", "/%C3%A9"):
                assert call("PUT", path)[0] == 409
            assert call("POST", "/maifi", message="NewGame")[0] == 409

            first = create()
            assert call("GET", first.replace(secret, "wrong"))[0] == 409
            assert call("GET", first)[1]["state"] == "First Move"
            assert call("POST", first, x=0, y=0) == (200, {"new_state": "Playing"})
            second = create()
            assert (call("GET", first)[1]["state"], call("POST", first, x=1, y=1)[0]) == (
                "Lose",
                409,
            )
            call("POST", second, x=0, y=0)
            assert (call("DELETE", second)[0], call("GET", second)[0]) == (200, 404)

            assert call("POST", f"/maifi/{secret}", message="NewGame", id=1)[1]["game"] == 3
            everything = [{"action": "reveal", "x": x, "y": y} for x in range(9) for y in range(9)]
            call("POST", "/maifi", message="ActionFieldBatch", actions=everything, session=secret)
            last = create()
            wait_for(lambda: call("GET", last)[1]["state"] == "Lose")
            assert call("PUT", f"/{secret}")[0] == 409
        assert runner.wait(20) == 0
    assert [game[2] for game in games()] == ["resigned", "resigned", "mine", "timeout"]
