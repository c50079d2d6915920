"""`submit` through a real nginx, through the team's own proxy, and on a slow line."""

import os
import time
from http.client import HTTPConnection

from tests.league.leagues import bot_zip, invite, serving, with_constants, write_league
from tests.support.nginx import nginx_before
from tests.support.processes import MAIFI, background, cli, free_port, refused
from tests.tournament.entries.handing_in import BOT, save


def test_submit_names_each_cause_behind_nginx_and_outlasts_a_restart():
    write_league()
    (token,) = invite("a")
    bot = save("bot.py", BOT)
    with nginx_before(port := free_port(), most="100k") as address:
        submit = "submit", "--token", token, "--to"
        with background([*MAIFI, *submit, address, bot]) as early:
            assert "502 Bad Gateway); trying again" in early.stdout.readline()
            with serving(port=port) as league:
                assert early.wait(60) == 0
                large = save("large.zip", bot_zip(weights=os.urandom(3_000_000)))
                assert "raise the proxy's limit" in refused(*submit, address, large)
                moved = address.replace("/league", "/old")
                assert f"redirects to {address} " in refused(*submit, moved, bot)
                assert "same file as version 1" in cli(*submit, address, bot).stdout
                assert league.states(token) == ["scored"]


def test_submit_goes_through_the_proxy_of_the_usual_variables():
    write_league()
    (token,) = invite("a")
    save(".netrc", "default login somebody password secret")
    submit = "submit", save("bot.py", BOT), "--token", token, "--to"
    nobody = f"http://127.0.0.1:{free_port()}"
    with serving() as league:
        # A server takes a request that is meant for a proxy, so the league can stand in for one.
        cli(*submit, nobody, env={"http_proxy": league.address, "no_proxy": "", "NETRC": ".netrc"})
        env = {"http_proxy": nobody, "no_proxy": ""}
        assert f"your proxy {nobody}" in refused(*submit, league.address, env=env)
        cli(*submit, league.address, env=env | {"no_proxy": "127.0.0.1"})


def test_an_upload_may_take_long_but_not_trickle():
    def status_of(part):
        def slowly():
            for _ in range(6):
                time.sleep(0.25)
                yield part

        connection = HTTPConnection("127.0.0.1", league.port, timeout=30)
        connection.request("POST", "/api/versions", slowly(), {"Authorization": f"Bearer {token}"})
        return connection.getresponse().status

    write_league()
    (token,) = invite("a")
    with serving(command=with_constants(rules__GRACE_SECONDS=1)) as league:
        assert [status_of(bytes(size)) for size in (80_000, 1)] == [202, 408]
