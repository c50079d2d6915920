import hashlib
import json
import os
import resource
import shutil
import signal
import socket
from contextlib import ExitStack, suppress
from pathlib import Path

import psutil
import pytest

from maifi_udp.league.config import LeagueConfig
from tests.league.leagues import bot_zip, invite, serving, with_constants, write_league
from tests.support.processes import DATA, cli, free_port, refused, wait_for
from tests.tournament.cups import SUPPORT, assert_all_gone, query, summary
from tests.tournament.entries.handing_in import BOT, save, zipped
from tests.tournament.test_pinned import with_the_keys_of

REFERENCE_BOT = ("[[bot]]", "name = 'exact'", "command = 'builtin:exact'")


def submit(path, league, token, **options):
    return cli("submit", path, "--to", league.address, env={"MAIFI_TOKEN": token}, **options)


def seeds():
    files = Path("cup.league").glob("versions/*/results.db")
    return [summary(file)["seed"] for file in files]


def test_from_an_invitation_to_the_marks():
    save("roster.csv", "id,name\nada,Ada L\nbob,Bob M\ncy,Cy N")
    stages = ("[[stage]]", "name = 'a'", "[[stage]]", "name = 'b'", "points = 2")
    write_league("games = 4", "roster = 'roster.csv'", *stages, *REFERENCE_BOT)
    with serving() as league:
        ada, bob, _ = tokens = invite()
        assert invite() == []
        folder = save(
            "ada", {"bot.py": BOT, ".venv/pyvenv.cfg": "", ".venv/big": os.urandom(21 << 20)}
        )
        assert "accepted and scored: points" in submit(folder, league, ada).stdout
        submit(save("bob.py", BOT), league, bob)

        save("ada/bot.py", "print('a private word'); raise KeyError('oops')")
        failed = submit(folder, league, ada, status=1)
        assert "| a private word" in failed.stdout
        assert "KeyError: 'oops'; mend what it says. Version 1 stays active" in failed.stderr

        wait_for(lambda: len(league.standings()["bots"]) == 3)
        public = league.call("GET", "/api/standings")
        assert [bot["games"] for bot in public.json["bots"]] == [8] * 3
        points = [bot["points"] for bot in public.json["bots"]]
        assert points == sorted(points, reverse=True)
        assert len(set(seeds())) == 3
        unchanged = league.call(
            "GET", "/api/standings", **{"If-None-Match": public.headers["ETag"]}
        )
        assert unchanged.status == 304

        final = cli("league", "final", "cup.toml").stdout
        seen = "".join(
            league.call("GET", path, bob).text
            for path in ("/api/team", "/api/versions/1/log", "/api/versions/1/report")
        )
        secrets = [*seeds(), summary()["seed"], *tokens, "private word", "oops", "Ada L"]
        assert [each for each in secrets if each in public.text + seen] == []
        assert league.call("POST", "/api/versions", ada, bot_zip()).status == 403
        assert league.activate(ada, 1).status == 403
        outcome = league.standings()

    assert hashlib.sha256(outcome["seed"].encode()).hexdigest() == public.json["seed_sha256"]
    assert (outcome["seed"], outcome["digest"] in final) == (summary()["seed"], True)
    for ours, theirs in zip(outcome["bots"], summary()["bots"], strict=True):
        assert {key: ours[key] for key in ours.keys() & theirs.keys()}.items() <= theirs.items()
    assert "all 32 games match" in cli("verify", "cup.db", "--digest", outcome["digest"]).stdout
    marks = cli("results", "cup.db", "--format", "marks", "--feedback", "out").stdout
    assert "cy,cy,Cy N,0,0,0,every stage: nothing was handed in" in marks
    stored = b"".join(path.read_bytes() for path in Path().rglob("*") if path.is_file())
    assert not any(token.encode() in stored for token in tokens)


def test_the_same_content_plays_once_and_a_team_can_go_back():
    write_league()
    (token,) = invite("a")
    with serving() as league:
        for archive in (bot_zip(1), bot_zip(2, "2-4=resign"), bot_zip(1, **{".DS_Store": ""})):
            league.upload(token, archive)
            states = league.settled(token)
        assert (states, len(seeds())) == (["scored", "scored", "duplicate"], 2)
        for number in (2, 1):
            shown = league.activate(token, number).json["versions"][number - 1]
            (row,) = league.standings()["bots"]
            assert (shown["active"], row["outcomes"]) == (True, shown["result"]["outcomes"])
            assert row["history"][-1][1] == round(row["score"], 4)
        assert len(row["history"]) == 2
        assert [league.activate(token, each).status for each in (3, 9, "x")] == [409, 404, 400]


def test_a_fix_to_a_package_alone_is_a_new_version():
    write_league()
    (token,) = invite("a")
    with serving() as league:
        for text in ("broken", "mended"):
            league.upload(token, bot_zip(**{"node_modules/solver/index.js": text}))
            league.settled(token)
        assert (league.states(token), league.active(token)) == (["scored", "scored"], 2)


def test_each_refusal_has_its_status():
    write_league(league=["uploads_per_day = 1", "upload_size = '10KB'"])
    old, _ = invite("a", "b")
    (token,) = invite("a")
    with serving() as league:

        def post(body, who=token):
            return league.call("POST", "/api/versions", who, body)

        too_large = bytes(10_241)
        assert [post(each).status for each in (too_large, iter([too_large]), b"")] == [
            413,
            413,
            400,
        ]
        assert post(b"no archive").status == 202
        spent = post(bot_zip())
        assert (spent.status, 86_000 < int(spent.headers["Retry-After"]) <= 86_400) == (429, True)
        assert [post(b"x", each).status for each in [None, *[old] * 10]] == [401] * 10 + [429]
        assert league.settled(token) == ["rejected"]
        assert (
            "try again in 24 h 0 min" in submit(save("a.py", BOT), league, token, status=1).stderr
        )
        assert len(list(Path("cup.league/versions").iterdir())) == 1
        assert "being served already" in refused("league", "serve", "cup.toml", "--port", 0)
        assert "use one of a, b" in refused("league", "remove", "cup.toml", "aa")
        cli("league", "remove", "cup.toml", "a")
        assert league.call("GET", "/api/team", token).status in (401, 429)
        assert league.states(*invite("a")) == ["rejected"]


def test_slow_uploads_are_few_and_brief():
    write_league()
    token, other = invite("a", "b")
    head = f"POST /api/versions HTTP/1.1\r\nHost: x\r\nAuthorization: Bearer {token}\r\n"
    with serving(command=with_constants(routes__SILENT_SECONDS=2)) as league, ExitStack() as stack:
        address = ("127.0.0.1", league.port)
        stalled = [stack.enter_context(socket.create_connection(address, 30)) for _ in range(2)]
        for each in stalled:
            each.sendall(f"{head}Content-Length: 99\r\n\r\nPK".encode())
        wait_for(lambda: len(list(Path("cup.league").glob("versions/*"))) == 2)
        assert league.call("POST", "/api/versions", token, b"x").json["code"] == "busy"
        league.upload(other, b"x")
        assert [each.recv(12) for each in stalled] == [b"HTTP/1.1 408"] * 2
        assert league.call("GET", "/api/team", token).json["uploads_left"] == 10


def test_nobody_waits_behind_a_long_evaluation_and_a_newer_upload_replaces_a_waiting_one():
    write_league("games = 100", "jobs = 1")
    slow, quick = invite("slow", "quick")
    sleepy = bot_zip(orders="4-100=think")
    with serving(command=with_constants(scheduler__TURN_SECONDS=0.5)) as league:
        league.upload(slow, sleepy)
        wait_for(lambda: league.states(slow) == ["playing"])
        league.upload(quick, bot_zip(1, **{"bot.toml": "build = 'sleep 1; false'"}))
        wait_for(lambda: league.states(quick) == ["trying"])
        assert [league.upload(quick, bot_zip(mark))["place"] for mark in (2, 3)] == [1, 1]
        assert league.settled(quick) == ["rejected", "replaced", "scored"]
        assert [bot["name"] for bot in league.standings()["bots"]] == ["quick"]
        assert league.standings()["being_scored"] == ["slow"]


def test_it_carries_on_after_being_killed():
    write_league("games = 30")
    playing, waiting = invite("playing", "waiting")
    with serving() as league:
        league.upload(playing, bot_zip(orders="4-30=think"))
        wait_for(lambda: (league.versions(playing)[0]["progress"] or {}).get("played", 0) > 3)
        league.upload(waiting, bot_zip())
        children = psutil.Process(league.process.pid).children(recursive=True)
        league.process.send_signal(signal.SIGKILL)
    assert_all_gone([child.pid for child in children])
    (first_seed,) = seeds()
    with serving() as league:
        assert league.settled(playing) == league.settled(waiting) == ["scored"]
        assert [bot["games"] for bot in league.standings()["bots"]] == [30, 30]
    assert first_seed in seeds()
    assert not list(Path("cup.league").rglob("*.builds"))


def small_disk():
    resource.setrlimit(resource.RLIMIT_FSIZE, (300_000, 300_000))


def test_an_upload_past_the_limit_is_rejected_before_it_can_fill_the_disk():
    write_league(league=["upload_size = '1MB'"])
    (token,) = invite("a")
    with serving(preexec_fn=small_disk) as league:
        league.upload(token, bot_zip(zeros=bytes(17 << 20)))
        assert league.settled(token) == ["rejected"]
        assert "16 MB once unpacked" in league.versions(token)[0]["cause"]


def test_a_full_disk_costs_neither_an_upload_nor_quota():
    write_league()
    (token,) = invite("a")
    with serving(preexec_fn=small_disk) as league:
        assert league.call("POST", "/api/versions", token, bytes(400_000)).status == 503
        league.upload(token, bot_zip(weights="0" * 400_000))
        wait_for(lambda: "will be tried again" in Path("league.log").read_text())
        assert league.call("GET", "/api/team", token).json["uploads_left"] == 9
        assert league.versions(token)[0]["delayed"]
    with serving() as league:
        assert league.settled(token) == ["scored"]


def test_a_trial_that_keeps_dying_is_our_failure():
    write_league()
    (token,) = invite("a")
    with serving() as league:
        league.upload(token, bot_zip(**{"bot.toml": "build = 'sleep 60'"}))

        def has_failed():
            for job in psutil.Process(league.process.pid).children():
                with suppress(psutil.NoSuchProcess):  # The last round's may just be going.
                    job.kill()
            return league.states(token) == ["failed"]

        wait_for(has_failed)
        assert league.call("GET", "/api/team", token).json["uploads_left"] == 10


def test_a_bot_sees_nothing_of_the_league_even_in_a_mount():
    write_league("games = 1", "mounts = ['.']")
    (token,) = invite("spy")
    paths = [str(save("notes.txt", "").absolute())]
    paths += (os.path.abspath(name) for name in ("cup.toml", "cup.league", "cup.league/league.db"))
    command = ["python", "snooping_bot.py", str(free_port()), *paths]
    files = {name: (SUPPORT / name).read_text() for name in ("snooping_bot.py", "scripted_bot.py")}
    with serving() as league:
        league.upload(token, zipped(files | {"bot.toml": f"command = {json.dumps(command)}"}))
        league.settled(token)
        log = league.call("GET", "/api/versions/1/log", token).text
    found = [json.loads(line[6:]) for line in log.splitlines() if line.startswith("found ")]
    assert [each["sees"] for each in found] == [paths[:1]] * 2


def test_providing_the_leagues_own_folder_leaks_nothing_and_litter_keeps_the_table():
    save("roster.csv", "id\nspy")
    save("model/bot.py", BOT)
    model = "[[bot]]", "name = 'model'", "command = 'python model/bot.py'"
    write_league("games = 1", "provide = '.'", "roster = 'roster.csv'", *model)
    (token,) = invite()
    save("tokens.csv", f"spy,{token}\n")
    spy = f"import os; print('found', sorted(os.listdir()))\n{BOT}"
    with serving() as league:
        league.upload(token, zipped({"bot.py": spy}))
        assert league.settled(token) == ["scored"]
        log = league.call("GET", "/api/versions/1/log", token).text
    cli("league", "final", "cup.toml")
    log += next(Path("cup.db.logs").glob("*-spy.log")).read_text()
    found = [line for line in log.splitlines() if line.startswith("found")]
    assert found == ["found ['bot.py', 'league.log']"] * 3


def test_litter_in_provide_changes_no_rule_and_the_table_of_1_5_stays():
    save("kit", {"helper.py": "", ".DS_Store": ""})
    write_league("games = 1", "provide = 'kit'")
    (token,) = invite("a")
    with serving() as league:
        league.upload(token, bot_zip())
        league.settled(token)
        before = league.standings()
    earlier_key = LeagueConfig(Path("cup.toml")).rules_key_of_1_5()
    query(f"UPDATE scores SET rules = '{earlier_key}'", "cup.league/league.db")
    for _ in range(2):
        with serving() as league:
            assert league.standings() == before
        save("kit/__pycache__/helper.pyc", "")


@pytest.mark.parametrize("same_boards", [False, True])
def test_board_files_are_kept_for_the_final(same_boards):
    minefield = "\n".join(["*" * 9] + ["." * 9] * 8)
    save("world.txt", minefield)
    save("cup.toml", f"boards = 'world.txt'\nsame_boards = {json.dumps(same_boards)}")
    (token,) = invite("a")
    with serving() as league:
        league.upload(token, bot_zip())
        assert league.settled(token) == ["scored"]
    cli("league", "final", "cup.toml")
    (results,) = Path("cup.league").glob("versions/*/results.db")
    ((practised,),) = query("SELECT minefield FROM boards", results)
    assert (practised == minefield, practised.count("*")) == (same_boards, 9)
    assert query("SELECT minefield FROM boards") == [(minefield,)]


def test_old_files_are_pruned():
    write_league(league=["uploads_per_day = 99"])
    (token,) = invite("a")
    with serving() as league:
        league.upload(token, bot_zip())
        league.settled(token)
        for number in range(9):
            league.upload(token, b"no archive %d" % number)
            league.settled(token)
        wait_for(lambda: len(list(Path("cup.league/versions").iterdir())) == 6)
        statuses = [league.call("GET", f"/api/versions/{n}/log", token).status for n in (1, 2, 10)]
        assert statuses == [200, 410, 200]


def test_the_best_version_is_kept_however_many_follow_it():
    write_league("games = 12", league=["uploads_per_day = 99"])
    (token,) = invite("a")
    with serving() as league:
        for number in range(7):
            league.upload(token, bot_zip(number, "4-12=resign" if number else ""))
            league.settled(token)
        team = league.call("GET", "/api/team", token).json
        kept = {each["number"] for each in team["versions"] if each["has_files"]}
        assert kept == {team["best"], 3, 4, 5, 6, 7}
        assert league.activate(token, team["best"]).status == 200


def test_a_file_that_is_no_bot_is_called_by_its_own_name():
    write_league()
    (token,) = invite("a")
    with serving() as league:
        empty = league.call("POST", "/api/versions?name=bot.py", token, b"")
        assert empty.json["detail"].startswith("bot.py is empty")
        league.upload(token, b"my notes", "notes.txt")
        league.settled(token)
        (version,) = league.versions(token)
        assert version["file_name"] == "notes.txt"
        assert version["cause"].startswith("notes.txt is a text file")


def test_the_final_tries_the_last_uploads_itself_if_no_server_runs():
    write_league()
    token, _ = invite("a", "gone")
    assert "there is a team 'a'" in refused("league", "invite", "cup.toml", "A")
    assert "the league stays open" in refused("league", "final", "cup.toml")
    with serving() as league:
        league.upload(token, bot_zip(**{"bot.toml": "build = 'sleep 1'"}))
    assert "waiting for the trials of 1 upload" in cli("league", "final", "cup.toml").stdout
    assert [bot["name"] for bot in summary()["bots"]] == ["a", "gone"]
    assert "the final is published" in refused("league", "final", "cup.toml", "--db", "again.db")
    assert summary()["bots"][0]["outcomes"]["forfeit"] == 0


def test_a_name_that_is_spelt_another_way_makes_no_second_team_and_no_second_row():
    save("roster.csv", "id,name\n0042,Ann Lee")
    write_league("games = 4", "roster = 'roster.csv'")
    (token,) = invite()
    invite("Zoë", "sea lions")
    invite("Zoe\u0308", "sea  lions")
    save("roster.csv", "id,name\n42,Ann Lee")
    assert invite() == []
    cli("league", "remove", "cup.toml", "Zoe\u0308")
    with serving() as league:
        league.upload(token, bot_zip())
    cli("league", "final", "cup.toml")
    students = {bot["name"]: bot["submission"]["student"] for bot in summary()["bots"]}
    assert students == {"0042": {"id": "42", "name": "Ann Lee"}, "sea lions": {}}


def test_uploads_end_at_the_closing_time():
    write_league(league=["closes_at = 2020-01-01"])
    (token,) = invite("a")
    with serving() as league:
        assert "the league has closed" in submit(save("a.py", BOT), league, token, status=1).stderr
        assert (league.standings()["closed"], league.standings()["seed"]) == (True, None)


def test_submit_names_what_is_wrong_with_its_arguments(server):
    bot, nobody = save("a.py", BOT), f"http://127.0.0.1:{free_port()}"
    assert "set MAIFI_TOKEN" in refused("submit", bot, "--to", nobody, env={"MAIFI_TOKEN": ""})
    for to, says in (
        (nobody, "no answer"),
        ("league", "not an address"),
        (server.urls[1], "check --to"),
    ):
        assert says in refused("submit", bot, "--to", to, "--token", "abc")


def test_a_league_of_format_1_opens_whole_and_is_scored_again_under_new_rules():
    shutil.copytree(DATA / "league-1", ".", dirs_exist_ok=True)
    token = Path("token").read_text().strip()
    with serving() as league:
        assert league.states(token) == ["scored", "rejected"]
        expected = json.loads(Path("standings.json").read_text())
        assert with_the_keys_of(expected, league.standings()) == expected
    write_league("games = 6")
    with serving() as league:
        assert league.settled(token) == ["scored", "rejected"]
        assert [bot["games"] for bot in league.standings()["bots"]] == [6]
    query("PRAGMA user_version = 2", "cup.league/league.db")
    assert "upgrade maifi-udp" in refused("league", "invite", "cup.toml", "b")
