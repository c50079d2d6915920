"""A match, through real sockets and processes."""

import json
import select
import signal
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path
from urllib.error import HTTPError

import pytest

from maifi_udp.bots import ExactBot, play_game
from tests.support.processes import cli, need_address, refused, wait_for
from tests.support.proxy import Proxy, once
from tests.support.wire import GET, Udp, batch, new_game, reveal
from tests.tournament.cups import cup, games, outcomes, query, rows, scripted, summary
from tests.tournament.match.matches import match

HARD = ("--preset", "intermediate")


def play_all(client, rounds=None):
    """The first board of each round that it played."""
    dealt = []
    while len(dealt) != rounds and (info := client.new_game()).state != "none":
        dealt.append(info)
        play_game(client, ExactBot, info)
    return dealt


def together(held, names, rounds=None):
    def play(name):
        with held.client(name) as client:
            return play_all(client, rounds)

    with ThreadPoolExecutor() as threads:
        return list(threads.map(play, names))


def has_a_reply(raw, seconds=0.3):
    return bool(select.select([raw.socket], [], [], seconds)[0])


def test_all_play_the_same_boards_and_the_outcome_is_an_ordinary_file():
    slow = "slow=" + scripted("1-9=dawdle")
    with match("ada", "bo", "--bot", "builtin:exact", "--bot", slow, "--games", 9, *HARD) as held:
        ada, bo = together(held, ["ada", "bo"])
        held.read_until("the match is over")
        assert [info.layout for info in ada] == [info.layout for info in bo]
        assert [info.game for info in ada] == list(range(1, 10))
        assert (ada[0].move_time, ada[0].game_time, ada[0].min_turn) == (5, 60, 0)
        assert held.state()["played"] == 9
        headline = held.state()["result"][0]
        assert held.client("ada").new_game().state == "none"
        held.process.send_signal(signal.SIGINT)
        assert held.process.wait(30) == 0
    result = summary()
    bots = {bot["name"]: bot for bot in result["bots"]}
    assert (result["score"], result["no_guess"], result["provisional"]) == ("speed", True, False)
    assert [bots[name]["wins"] for name in ("ada", "bo", "exact")] == [9, 9, 9]
    assert (bots["slow"]["rank"], bots["exact"]["network"]) == (4, None)
    assert 0 < bots["ada"]["network"]["quickest_turn_us"] < bots["ada"]["time_us"]["p50"]
    assert {tuple(bot["timing"]) for bot in result["bots"]} == {("match",)}
    assert result["pairs"][0]["time_ratio_ci95"]
    for kind in ("table", "html"):
        assert headline in cli("results", "cup.db", "--format", kind).stdout
    assert "all 36 games match" in cli("verify", "cup.db").stdout
    cli("replay", "cup.db", "--bot", "ada", "--game", 9)


def test_the_lobby_holds_a_deal_answers_a_look_and_waits_for_enter():
    with match("a", "b", "--games", 2, *HARD, with_a_keyboard=True) as held, held.raw("a") as a:
        a.send(new_game(id=1))
        assert not has_a_reply(a)
        for number in (2, 3):
            look = a.ask(GET | {"id": number})
        assert (look["state"], look["id"], look["move_time"]) == ("none", 3, 5)
        assert a.ask(reveal(0, 0))["code"] == "no_game"
        here, absent = wait_for(lambda: (each := held.state()["lobby"])[0]["lag"] and each)
        assert (here["is_ready"], absent["is_ready"], absent["lag"]) == (True, False, None)
        held.press_enter()
        assert (a.receive()["id"], a.receive()["game"]) == (1, 1)  # It comes more than once.
        together(held, ["a"])
        held.read_until("the match is over")
    assert (outcomes("a"), outcomes("b")) == (["played"] * 2, ["forfeit"] * 2)


def test_a_long_wait_is_told_so_and_a_client_outlasts_its_patience():
    with (
        match("a", "b", "c", "--games", 1) as held,
        held.raw("a") as a,
        ThreadPoolExecutor() as pool,
    ):
        patient = pool.submit(play_all, held.client("b", timeout=9))
        started = time.monotonic()
        assert a.ask(new_game(id=1))["message"] == "Wait"
        assert time.monotonic() - started > 7.9
        time.sleep(2)
        assert held.state()["lobby"][1]["lag"]
        together(held, ["c"], rounds=1)
        assert len(patient.result()) == 1


def test_a_stranger_needs_a_cookie_and_a_secret_and_a_lost_deal_costs_no_retry():
    need_address("127.0.0.2")
    with match("a", "--games", 1, "--trust", "127.0.0.1", *HARD) as held:
        with Udp(held.port, source="127.0.0.2") as stranger, Udp(held.port) as local:
            assert stranger.ask(new_game(session=held.secrets["a"]))["message"] == "Cookie"
            assert local.ask(new_game(session="guess"))["code"] == "no_game"
        with Proxy(held.port, once("drop", "reply", b"GameInfo"), source="127.0.0.2") as proxy:
            with Udp(proxy.port) as far:
                request = new_game(session=held.secrets["a"], id=1)
                cookie = far.ask(request)["cookie"]
                assert far.ask(request | {"cookie": cookie})["state"] == "inprogress"
            assert proxy.fates["drop"] == 1


def test_each_turn_costs_the_floor_and_a_repeat_is_counted():
    with match("a", "--bot", "builtin:exact", "--games", 3, "--min-turn", "2s", *HARD) as held:
        with held.raw("a") as a:
            a.ask(new_game())
            for _ in range(3):
                a.ask(GET | {"id": 1})
        together(held, ["a"])
        held.read_until("the match is over")
    times = query("SELECT think_us FROM games ORDER BY game, bot")
    assert times[::2] == times[1::2]
    assert all(micros % 2_000_000 == 0 for (micros,) in times)
    (network,) = (bot["network"] for bot in summary()["bots"] if bot["name"] == "a")
    assert network["repeated_requests"] >= 2
    assert network["quickest_turn_us"] < 1_000_000


def test_nothing_of_a_round_is_shown_until_it_is_over_and_a_loser_sees_one_mine():
    with match("a", "b", "--games", 2, *HARD) as held, held.raw("a") as a, held.raw("b") as b:
        b.send(new_game())
        info = a.ask(new_game())
        while info["state"] == "inprogress":
            y, row = next((y, row) for y, row in enumerate(info["layout"]) if " " in row)
            info = a.ask(reveal(row.index(" "), y))
        assert "".join(info["layout"]).count("X") == 1
        with pytest.raises(HTTPError, match="404"):
            held.get("/rounds/1")
        assert (held.state()["played"], games()) == (0, [])
        held.read_until("round 1 of 2")  # b has run out of time.
        shown = held.get("/rounds/1").read()
        assert [run["outcome"] for run in json.loads(shown)["runs"]] == ["mine", "timeout"]
        seed = json.loads(query("SELECT value FROM settings WHERE name = 'seed'")[0][0])
        public = shown.decode() + held.get("/").read().decode() + json.dumps(held.state())
        assert not any(secret in public for secret in (seed, *held.secrets.values()))


def test_one_that_has_gone_holds_up_one_round_alone_and_can_come_back():
    with match("a", "b", "--games", 4, "--move-time", 2, *HARD) as held, held.raw("b") as b:
        b.send(new_game())
        together(held, ["a"], rounds=3)
        held.read_until("round 3 of 4")
        with ThreadPoolExecutor() as pool:
            back = pool.submit(together, held, ["b"])
            time.sleep(0.5)
            together(held, ["a"])
        assert len(back.result()[0]) == 1
        held.read_until("the match is over")
    assert outcomes("b") == ["timeout", "forfeit", "forfeit", "played"]


def test_after_a_sigkill_it_goes_on_and_the_round_in_play_gets_a_new_board():
    flags = ("a", "--bot", "builtin:exact", "--games", 3, "--preset", "expert", "--move-time", 60)
    with match(*flags) as first:
        client = first.client("a")
        play_all(client, rounds=1)
        seen = client.new_game()
        first.process.send_signal(signal.SIGKILL)
    with match(*flags) as second, client:
        assert (second.port, second.secrets) == (first.port, first.secrets)
        assert client.reveal(*seen.cells()[0]).state == "lost"
        again, last = play_all(client)
        second.read_until("the match is over")
    assert (seen.game, again.game, last.game) == (2, 2, 3)
    assert again.layout != seen.layout
    assert [row["outcome"] for row in rows()] == ["won"] * 6
    cli("verify", "cup.db")


def test_a_round_in_which_the_machine_stood_still_is_played_again():
    with match("a", "--games", 1, "--move-time", 1, "--preset", "expert") as held:
        with held.client("a") as client:
            seen = client.new_game()
            held.process.send_signal(signal.SIGSTOP)
            time.sleep(2.2)
            held.process.send_signal(signal.SIGCONT)
            held.read_until("is played again")
            (again,) = play_all(client)
        held.read_until("the match is over")
    assert (again.layout != seen.layout, outcomes("a")) == (True, ["played"])
    cli("verify", "cup.db")


def test_our_own_bot_is_launched_again_after_a_fault():
    bot = "a=" + scripted("2=crash", "4=hang")
    with match("--bot", bot, "--games", 5, "--move-time", 1, "--guesses", "--mines", 30) as held:
        held.read_until("the match is over")
    assert "forfeit" not in outcomes("a")
    assert sum("crash" in row["outcome"] + row["note"] for row in rows()) == 1
    assert sum("no cell opened" in row["note"] for row in rows()) == 1
    assert summary()["luck_removed"]
    cli("verify", "cup.db")


def test_a_bot_that_cannot_start_stops_the_match_and_can_be_mended():
    Path("bot.sh").write_text("echo no such module; exit 1")
    flags = ("--bot", "a=sh bot.sh", "--games", 1)
    line = refused("match", "--db", "cup.db", "typo", *flags)
    assert ("bot 'a' cannot play" in line, "no such module" in line) == (True, True)
    Path("bot.sh").write_text(f"exec {scripted()}")
    with match(*flags) as held:
        held.read_until("the match is over")
    assert [(bot["name"], bot["earlier_versions"]) for bot in summary()["bots"]] == [("a", [])]


def test_a_file_goes_on_only_as_what_it_is():
    with match("--bot", "builtin:exact", "--games", 1) as held:
        held.read_until("the match is over")
    before = Path("cup.db").read_bytes()
    again = ("match", "--db", "cup.db", "--bot", "builtin:exact")
    assert "holds the match of exact" in refused(*again, "late")
    assert "is over" in refused(*again, "--games", 2)
    assert "--min-turn was 0.0" in refused(*again, "--min-turn", "1ms")
    assert "holds a match" in refused("tournament", "--db", "cup.db")
    assert Path("cup.db").read_bytes() == before
    cup("--games", 1, db="plain.db")
    assert "holds a tournament" in refused("match", "a", "--db", "plain.db")


@pytest.mark.parametrize(
    ("words", "says"),
    [
        ((), "needs entrants"),
        (("a", "a"), "'a'"),
        (("a", "--seed", 1), "could guess a chosen seed"),
        (("a", "--min-turn", "5s"), "must be below --move-time"),
        (("a", "--pause", "-1"), "--pause must be"),
        (("a", "--port", 70000), "--port must be"),
        (("a", "--guesses", "--no-guess"), "disagree"),
        (("a", "--host", "no.such.host.invalid"), "cannot resolve"),
        (("--bot", "./absent"), "absent"),
    ],
)
def test_bad_input_is_one_line(words, says):
    assert says in refused("match", *words)


def test_an_entrant_that_goes_on_past_its_held_request_is_no_longer_ready():
    with match("a", "b", "--games", 2, *HARD) as held, held.raw("a") as a, held.raw("b") as b:
        for raw in (a, b):
            raw.send(new_game())
        for raw in (a, b):
            assert raw.receive()["state"] == "inprogress"
        a.ask(batch(*(("reveal", x, y) for x in range(16) for y in range(16))))
        a.send(new_game(id=5, after=4))
        assert a.ask(reveal(0, 0) | {"id": 6})["state"] == "lost"
        b.ask(batch(*(("reveal", x, y) for x in range(16) for y in range(16))))
        b.send(new_game(id=1))
        assert not has_a_reply(b)
        assert (a.ask(new_game(id=7))["game"], b.receive()["game"]) == (2, 2)


def test_the_rules_can_change_in_the_lobby_and_the_secrets_stay():
    with match("a", "--games", 1) as first:
        pass
    with match("a", "--min-turn", "50ms", *HARD) as held:
        assert (held.port, held.secrets) == (first.port, first.secrets)
        [[dealt]] = together(held, ["a"])
        held.read_until("the match is over")
    assert (dealt.min_turn, dealt.width, summary()["match"]) == (0.05, 16, {"min_turn": 0.05})
    assert "--min-turn" in refused("match", "a", "--db", "cup.db", "--min-turn", "9ms")


@pytest.mark.parametrize("name", ["builtin:exact", "x=./bot", "two words"])
def test_what_cannot_be_an_entrants_name_is_refused(name):
    refused("match", "a", name)
    assert not Path("match.db").exists()


def test_the_lag_runs_to_the_first_answer_to_a_cookie_whatever_that_asks():
    with match("a", "b", "--trust", "192.0.2.0/24") as held, held.raw("a") as a:
        cookie = a.ask(GET | {"id": 1})["cookie"]
        a.ask(GET | {"id": 1, "cookie": cookie})
        time.sleep(1.2)
        a.send(new_game(id=2, cookie=cookie))
        here = wait_for(lambda: (each := held.state()["lobby"][0])["is_ready"] and each)
    assert here["lag"].split()[1] in ("µs", "ms")
