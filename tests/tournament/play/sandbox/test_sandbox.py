import json
import os
import shutil
import signal
import socket
import subprocess
from contextlib import suppress
from pathlib import Path

import psutil
import pytest

from tests.support.processes import DATA, ROOT, cli, program, refused, wait_for
from tests.tournament.cups import (
    SUPPORT,
    assert_all_gone,
    causes,
    cup,
    hand_in,
    outcomes,
    query,
    rows,
    scripted,
    started_cup,
    summary,
    write_class,
)


@pytest.fixture
def port_outside():
    with socket.create_server(("127.0.0.1", 0)) as listener:
        yield listener.getsockname()[1]


def findings(log):
    lines = Path("cup.db.logs", log).read_text().splitlines()
    return [json.loads(line[6:]) for line in lines if line.startswith("found ")]


def add_snoop(folder):
    for script in ("snooping_bot.py", "scripted_bot.py"):
        shutil.copy(SUPPORT / script, folder)


def test_the_example_class_plays_in_python_node_java_and_c():
    for tool in ("node", "javac", "cc"):
        program(tool)
    shutil.copytree(
        ROOT / "examples" / "class", ".", dirs_exist_ok=True, ignore=shutil.ignore_patterns("*.db*")
    )
    handed_in = sorted(Path("teams").rglob("*"))
    output = cli("tournament", "class.toml", "--games", 5).stdout
    for bot in summary("class.db")["bots"]:
        played = bot["outcomes"]["won"] + bot["outcomes"]["mine"]
        assert (played, bot["relaunches"]) == (0 if bot["name"] == "elm" else 8, 0), output
    assert sorted(Path("teams").rglob("*")) == handed_in


def test_a_submission_sees_nothing_of_the_contest_even_in_a_folder_that_is_mounted(port_outside):
    here = Path.cwd()
    shutil.copytree(DATA / "boards", "worlds")
    Path("home").mkdir()
    Path("notes.txt").touch()
    hand_in("rival")
    hidden = ["cup.db", "cup.db-wal", "cup.db.logs", "cup.toml", "worlds", "teams/rival", "home"]
    paths = [*(str(here / name) for name in hidden), "link", "/etc/shadow", str(ROOT / "tests")]
    command = ["python", "snooping_bot.py", str(port_outside), *paths, str(here / "notes.txt")]
    folder = hand_in(
        "spy", f"command = {json.dumps(command)}\nenv = {{ OWN = '1', MAIFI_PORT = '1' }}"
    )
    add_snoop(folder)
    (folder / "link").symlink_to(here / "cup.db")
    before = sorted(folder.iterdir())
    write_class(
        "mounts = ['.', 'worlds']",
        "disk = '8MB'",
        "shard_games = 2",
        "boards = 'worlds'",
        sandbox=True,
    )
    cup("cup.toml", env={"HOME": str(here / "home"), "TEACHERS_TOKEN": "x"})

    first, *later = findings("2-spy.log")
    assert later  # Each of them writes files that must not be there yet.
    for found in (first, *later):
        assert found["sees"] == [str(here / "notes.txt")]
        assert (found["writes"], found["fills"], found["connects"]) == ([".", "/tmp"], False, False)
        assert (len(found["processes"]), int(found["capabilities"], 16)) == (2, 0)
    assert (first["env"]["OWN"], first["env"]["MAIFI_PORT"]) == ("1", "8080")
    assert "TEACHERS_TOKEN" not in first["env"]
    assert set(outcomes("spy")) == {"played"}
    assert sorted(folder.iterdir()) == before


def test_a_bot_in_the_contests_own_folder_sees_neither_results_nor_rivals(port_outside):
    add_snoop(".")
    hand_in("rival")
    Path("large.bin").write_bytes(bytes(3 << 20))  # Too large to copy.
    spy = f"spy=python snooping_bot.py {port_outside} cup.db cup.db.logs teams/rival large.bin"
    rival, outside = "rival=python teams/rival/bot.py", "outside=" + scripted()
    cup("--sandbox", "--disk", "8MB", "--games", 1, "--bot", spy, "--bot", rival, "--bot", outside)
    assert findings("1-spy.log")[0]["sees"] == ["large.bin"]
    assert outcomes("spy") == outcomes("rival") == outcomes("outside") == ["played"]
    assert "--sandbox was True" in refused("tournament", "--db", "cup.db", toml("sandbox = false"))


def toml(text):
    Path("other.toml").write_text(text)
    return "other.toml"


@pytest.mark.parametrize("is_shut_in", [True, False])
@pytest.mark.parametrize("way", ["variable", "build"])
def test_an_entrants_variables_and_build_reach_outside_only_without_it(way, is_shut_in):
    mark = Path("escaped").absolute()
    if way == "build":
        hand_in("a", f"""build = 'touch "{mark}"; cp bot.py made'\ncommand = 'python3 -S made'""")
    else:
        source = f'__attribute__((constructor)) void f() {{ creat("{mark}", 0600); }}'
        env = f"env = {{ LD_PRELOAD = 'x.so', LD_LIBRARY_PATH = '{mark.parent}/teams/a' }}"
        folder = hand_in("a", env, **{"x.c": "#include <fcntl.h>\n" + source})
        subprocess.run([program("cc"), "-shared", "-o", "x.so", "x.c"], cwd=folder, check=True)
    write_class("games = 1", sandbox=is_shut_in)
    cup("cup.toml")
    assert (mark.exists(), outcomes("a")) == (not is_shut_in, ["played"])


def test_a_build_may_write_only_so_much():
    hand_in("a", "build = 'for n in 1 2 3; do head -c 1000000 /dev/zero > $n; done'")
    write_class("games = 1", "disk = '2MB'", sandbox=True)
    cup("cup.toml")
    assert causes() == {"a": "its build failed: it wrote more than 2 MB"}


def test_faults_keep_their_causes_and_sigterm_its_grace():
    saver = (
        "import signal, runpy, sys, time\n"
        "signal.signal(15, lambda *_: (time.sleep(0.1), sys.exit('it has ' + 'saved')))\n"
        "runpy.run_path('bot.py')"
    )
    hand_in("a", "command = 'python -S saver.py 1=segfault 2=crash 3=hang'", **{"saver.py": saver})
    write_class("games = 4", "move_time = 0.3", sandbox=True)
    cup("cup.toml")
    assert [row["note"] for row in rows()] == [
        "it was killed by signal 11 (Segmentation fault)",
        "it exited with status 1; it said: a last word",
        "no cell opened for 0.3 s",
        "",
    ]
    assert "it has saved" in Path("cup.db.logs/1-a.log").read_text()


def test_nothing_outlives_a_killed_runner():
    hand_in("a", "command = 'python -S bot.py 1=hoard-in-a-daemon'")
    write_class(sandbox=True)
    with started_cup("cup.toml", "--games", 1) as runner:

        def daemons():
            tree = psutil.Process(runner.pid).children(recursive=True)
            with suppress(psutil.NoSuchProcess):  # Some live only while the bot starts.
                return any(each.memory_info().rss > 90e6 for each in tree) and tree

        tree = wait_for(daemons)
        runner.send_signal(signal.SIGKILL)
    assert_all_gone([process.pid for process in tree])


def test_without_a_working_sandbox_nothing_runs():
    hand_in("a", "build = 'touch ran'")
    write_class(sandbox=True)
    Path("bin").mkdir()
    path = {"PATH": os.path.abspath("bin")}
    assert "apt install bubblewrap" in refused("tournament", "cup.toml", env=path)
    Path("bin/bwrap").write_text(
        "#!/bin/sh\necho 'bwrap: No permissions to create new namespace' >&2; exit 1"
    )
    Path("bin/bwrap").chmod(0o755)
    assert "bwrap-userns-restrict" in refused("tournament", "cup.toml", env=path)
    assert not list(Path().glob("*.db*"))


def test_a_sandbox_that_fails_later_stops_the_run_and_costs_no_game():
    Path("bin").mkdir()
    mark = Path("checked").absolute()
    Path("bin/bwrap").write_text(
        f"#!/bin/sh\n[ $1 = --disable-userns ] && exit\n"
        f"[ -e '{mark}' ] && echo 'bwrap: no room' && exit 1\n"
        f": > '{mark}'\nexec {program('bwrap')} \"$@\""
    )
    Path("bin/bwrap").chmod(0o755)
    line = refused(
        "tournament", "--db", "cup.db", "--sandbox", env={"PATH": os.path.abspath("bin")}
    )
    assert "the sandbox cannot be set up (bwrap: no room)" in line
    assert query("SELECT count(*) FROM games") == [(0,)]
