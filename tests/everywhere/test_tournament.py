"""What a tournament must do on every system."""

import io
import json
import os
import shutil
import sys
import threading
import zipfile
from http.server import BaseHTTPRequestHandler, HTTPServer
from pathlib import Path
from types import SimpleNamespace

import pytest

from maifi_udp.system import portable
from maifi_udp.tournament import Bot, Tournament
from maifi_udp.tournament.events import Invited
from tests.support.processes import background, cli, program, refused, wait_for
from tests.tournament.cups import (
    SUPPORT,
    assert_all_gone,
    cup,
    noted_pids,
    outcomes,
    rows,
    started_cup,
    stored,
)
from tests.tournament.entries.handing_in import BOT, save, zipped

# It presses Ctrl-C itself, since a test has no console through which Windows would send one.
INTERRUPTED = """
import os, signal, threading, time
from maifi_udp.cli import main
def press():
    while not os.path.exists("napping"):
        time.sleep(0.05)
    signal.raise_signal(signal.SIGINT)
threading.Thread(target=press, daemon=True).start()
main()
"""


def scripted(orders=""):
    """With this system's own separators in its path."""
    return ("--bot", f'a={{python}} -S "{SUPPORT / "scripted_bot.py"}" {orders}')


def test_faults_and_limits_cost_one_game_each():
    cup("--games", 5, "--move-time", 2, "--memory", "80MB", *scripted("2=crash 3=hang 4=hoard"))
    assert [row["note"] for row in rows()] == [
        *("", "it exited with status 1", "no cell opened for 2 s"),
        *("it passed its memory limit of 80 MB", ""),
    ]
    assert "a last word" in Path("cup.db.logs/1-a.log").read_text()
    assert "all 5 games match" in cli("verify", "cup.db").stdout


def test_a_bot_and_its_children_die_with_the_runner_which_has_its_file_to_itself():
    flags = ("--games", 2, "--move-time", 100, *scripted("1=breed-and-hang"))
    with started_cup(*flags) as runner:
        pids = wait_for(noted_pids)
        assert "another runner is using" in refused("tournament", "--db", "cup.db", *flags)
        runner.kill()
    assert_all_gone(pids)


def test_ctrl_c_saves_the_games_and_the_same_command_resumes():
    flags = ("--games", 4, "--move-time", 100, *scripted("3=nap"))
    with background(
        [sys.executable, "-c", INTERRUPTED, "tournament", "--db", "cup.db", *flags]
    ) as runner:
        assert "To resume" in runner.communicate(timeout=60)[0]
    assert (runner.returncode, stored()) == (130, 2)
    Path("awake").touch()
    assert "kept 2 games" in cup(*flags)
    assert outcomes("a") == ["played"] * 4


def test_any_name_survives_an_old_code_page_and_the_file_system():
    names = ["日本:語?", "con", "dot."]
    env = {"PYTHONIOENCODING": "cp437"}
    cup(
        "--games",
        3,
        *(word for name in names for word in ("--bot", f"{name}=builtin:simple")),
        env=env,
    )
    marks = cli("results", "cup.db", "--format", "marks", "--feedback", "out", env=env).stdout
    assert sorted(line.partition(",")[0] for line in marks.splitlines()[1:]) == sorted(names)
    assert len(list(Path("out").glob("*/report.html"))) == 3
    assert "needless_guess" in cli("analyze", "cup.db", "--save-boards", "boards", env=env).stdout
    assert "game 1" in cli("replay", "cup.db", "--bot", "con", "--game", 1, env=env).stdout


def test_functions_and_remote_seats_from_python():
    bots = {"first": lambda info: info.cells(" ")[0], "far": Bot(remote=True)}

    def on_event(event):
        if isinstance(event, Invited):
            port = int(event.address.rpartition(":")[2])
            env = {"MAIFI_PORT": str(port), "MAIFI_SESSION": event.secret}
            cli("play", "--bot", "exact", env=env)

    results = Tournament(bots=bots, games=3).run(on_event)
    assert {game["outcome"] for game in results.games()} <= {"won", "mine"}
    assert len(results.games()) == 6


def test_a_class_at_home_is_built_by_the_systems_shell():
    cli("init", "teams/starter")
    bot_toml = "build = 'echo import b> made.py && echo built'\ncommand = 'python3 made.py'"
    save("teams/built.zip", zipped({"x/b.py": BOT, "x/bot.toml": bot_toml}))
    save("teams/renamed.py", BOT)
    save(
        "cup.toml",
        "submissions = 'teams/*'\ncommand = 'python3 bot.py'\nsandbox = true\nmemory = '512MB'",
    )
    assert (
        "3 of 3 submissions played"
        in cli("tournament", "cup.toml", "--no-sandbox", "--games", 2).stdout
    )
    assert [each.name[0] for each in Path("cup.no-sandbox.db.builds").iterdir()].count(".") == 0
    assert "would play" in cli("check", "teams/starter", "--contest", "cup.toml").stdout


@pytest.mark.parametrize(("language", "compiler"), [("c", "gcc"), ("cpp", "g++")])
def test_the_compiled_starters_play(language, compiler):
    cli("init", "bot", "--language", language)
    if prebuilt := os.environ.get("MAIFI_PREBUILT"):  # Wine has no compiler.
        shutil.copy(Path(prebuilt, f"{language}.exe"), "bot/bot.exe")
        save("bot/bot.toml", "command = './bot'")
    else:
        program(compiler)
    assert "of 3 games" in cli("check", "bot", "--no-sandbox").stdout


def test_submit_packs_a_folder_with_forward_slashes():
    received = []

    class League(BaseHTTPRequestHandler):
        def do_GET(self):
            version = {"state": "duplicate", "cause": "the same", "delayed": False}
            quota = {"upload_bytes": 1 << 20, "uploads_left": 1}
            self.reply(quota | {"active": 1, "versions": [version]})

        def do_POST(self):
            body = self.rfile.read(int(self.headers["Content-Length"]))
            received.extend(zipfile.ZipFile(io.BytesIO(body)).namelist())
            self.reply({"number": 1})

        def reply(self, value):
            self.wfile.write(b"HTTP/1.0 200 OK\r\n\r\n" + json.dumps(value).encode())

    with HTTPServer(("127.0.0.1", 0), League) as league:
        threading.Thread(target=league.serve_forever, daemon=True).start()
        address = f"http://127.0.0.1:{league.server_port}"
        cli(
            "submit",
            save("bot", {"lib/a.py": "", ".git/HEAD": ""}),
            "--to",
            address,
            "--token",
            "a",
        )
        league.shutdown()
    assert received == ["lib/a.py"]


def test_a_bots_own_python_borrows_this_package_and_keeps_its_own():
    """As when maifi-udp is installed by pipx."""
    own = "import sys; sys.path.append('own'); import maifi_udp, rich; assert rich.is_mine\n"
    save("own/rich.py", "is_mine = True")
    save(
        "bot.py", own + "from maifi_udp.bots import ExactBot; from maifi_udp import Client\n" + BOT
    )
    # Its first start stands for a Python of another version, which cannot load our msgspec.
    alien = "import os, sys\nif not os.path.exists('tried'):\n"
    alien += "    open('tried', 'w').close(); sys.modules['msgspec'] = None\nimport maifi_udp\n"
    save("alien.py", alien + BOT)
    cup("--games", 1, "--bot", "a={python} -S bot.py", "--bot", "b={python} -S alien.py")
    assert outcomes("a") == outcomes("b") == ["played"]
    assert "so the bot starts again" in Path("cup.db.logs/2-b.log").read_text()


def test_psutil_weighs_a_process_where_there_is_no_proc():
    hoard = b"x" * (50 << 20)
    threads, size = portable.footprint([os.getpid()])
    assert (threads > 0, size > len(hoard)) == (True, True)


@pytest.mark.parametrize(
    ("kind", "options", "is_local"),
    [("apfs", "rw,local", True), ("smbfs", "rw", False), ("NTFS", "rw,remote", False)],
)
def test_a_write_ahead_log_is_only_for_a_local_disk(monkeypatch, kind, options, is_local):
    here = Path().resolve()
    top = SimpleNamespace(mountpoint=here.anchor, fstype="apfs", opts="")
    own = SimpleNamespace(mountpoint=str(here), fstype=kind, opts=options)
    monkeypatch.setattr("psutil.disk_partitions", lambda all: [own, top])
    assert portable.is_on_a_local_disk(Path("cup.db")) == is_local
