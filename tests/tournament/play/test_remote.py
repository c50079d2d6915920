import signal
import sys

from maifi_udp import Client
from maifi_udp.bots import SimpleBot, play_game
from tests.support.processes import ROOT, background, cli, need_address, refused, wait_for
from tests.support.proxy import Proxy, bad_link
from tests.support.wire import GET, Udp, new_game, reveal
from tests.tournament.cups import contest, cup, games, outcomes, rows, stored, summary


def test_entrants_on_bad_links_play_the_same_games_as_a_local_bot():
    need_address("127.0.0.2")
    flags = ("--games", 4, "--bot", "builtin:simple", "--remote", "far", "--remote", "sample")
    with contest(*flags, "--trust", "127.0.0.1", "--move-time", 30) as (runner, invitations):
        for name in ("far", "sample"):
            port, secret = invitations[name]
            with Proxy(port, bad_link(3), source="127.0.0.2", longest_delay=0.025) as proxy:
                env = {"MAIFI_PORT": str(proxy.port), "MAIFI_SESSION": secret}
                if name == "far":
                    assert "of 4 games" in cli("play", "--bot", "simple", env=env).stdout
                else:
                    with background(
                        [sys.executable, ROOT / "clients" / "udp_client.py"], env
                    ) as bot:
                        assert "of 4 games" in bot.communicate(timeout=60)[0]
        assert runner.wait(30) == 0
    assert [game[1:] for game in games()[:4]] == [game[1:] for game in games()[8:]]
    assert outcomes("sample") == ["played"] * 4
    networks = {bot["name"]: bot["network"] for bot in summary()["bots"]}
    assert networks["simple"] is None
    assert min(networks["far"].values()) > 0


def test_without_the_secret_nothing_is_learnt_and_with_it_the_port_may_change():
    with contest("--games", 1, "--mines", 30, "--remote", "a", "--remote", "b") as (_, invitations):
        (port, secret), (_, rivals_secret) = invitations.values()
        with Udp(port) as one, Udp(port) as other:
            before_any_game = other.ask(GET)
            opened = one.ask(reveal(0, 0, session=secret, id=5))
            for request in (
                GET,
                new_game(),
                new_game(session=rivals_secret),
                reveal(99, 0, session="x"),
            ):
                assert other.ask(request) == before_any_game
            assert "last_id" not in other.ask(GET | {"id": 1})
            assert other.ask(reveal(0, 0, session=secret, id=5)) == opened


def test_the_deadline_forfeits_one_who_never_comes_and_one_who_stops_while_ahead():
    flags = (
        "--games",
        5,
        "--mines",
        0,
        "--deadline",
        3,
        "--remote",
        "absent",
        "--remote",
        "quitter",
    )
    with contest(*flags, "--bot", "builtin:simple") as (runner, invitations):
        port, secret = invitations["quitter"]
        with Client(port=port, session=secret) as client:
            for _ in range(2):
                play_game(client, SimpleBot, client.new_game())
            client.new_game()
        table = runner.communicate(timeout=30)[0]
    assert outcomes("absent") == ["forfeit"] * 5
    assert outcomes("quitter") == ["played"] * 2 + ["forfeit"] * 3
    assert table.index(" simple ") < table.index(" quitter ") < table.index(" absent ")
    cli("verify", "cup.db")


def test_a_timeout_shows_lost_and_deals_nothing():
    with contest("--games", 3, "--move-time", 0.3, "--remote", "a") as (_, invitations):
        port, secret = invitations["a"]
        with Client(port=port, session=secret) as client:
            client.new_game()
            wait_for(stored)
            assert (client.reveal(0, 0).state, client.reveal(0, 0).game) == ("lost", 1)
            assert outcomes("a") == ["timeout"]
            assert client.new_game().game == 2


def test_a_runner_killed_in_the_first_game_shows_a_client_that_game_as_lost():
    flags = ("--games", 2, "--mines", 30, "--remote", "a")
    with contest(*flags) as (_, invitations):
        client = Client(port=invitations["a"][0], session=invitations["a"][1])
        client.new_game()
        client.reveal(0, 0)
    with contest(*flags), client:
        assert client.reveal(5, 5).state == "lost"
        assert client.new_game().game == 2


def test_after_a_sigkill_the_invitation_holds_and_no_board_is_shown_twice():
    flags = ("--games", 3, "--mines", 30, "--independent-boards", "--remote", "a")
    with contest(*flags) as (runner, first):
        client = Client(port=first["a"][0], session=first["a"][1])
        play_game(client, SimpleBot, client.new_game())
        assert client.new_game().game == 2
        client.reveal(0, 0)
        runner.send_signal(signal.SIGKILL)
    assert "--seed" in refused("tournament", "--db", "cup.db", "--seed", "guessable")
    with contest(*flags) as (runner, second), client:
        assert second == first
        late = client.reveal(5, 5)
        assert (late.state, late.layout) == ("lost", [" " * 9] * 9)
        assert play_game(client, SimpleBot, client.new_game()).game == 3
        assert client.new_game().state == "none"
        assert runner.wait(30) == 0
    assert outcomes("a") == ["played", "forfeit", "played"]
    assert "never shown twice" in rows()[1]["note"]
    cli("verify", "cup.db")


def test_an_entrant_who_signs_up_late_gets_boards_that_no_report_has_shown():
    cup("--games", 2, "--bot", "builtin:exact")
    assert "late played fresh boards" in cup("--remote", "late", "--deadline", 0.1)
    assert [bool(bot["own_seed"]) for bot in summary()["bots"] if bot["name"] == "late"] == [True]
