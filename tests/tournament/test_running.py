import hashlib
import json
import re
from pathlib import Path

from tests.support.processes import ROOT, cli, program
from tests.support.terminal import on_a_terminal
from tests.tournament.cups import (
    SUPPORT,
    cup,
    games,
    outcomes,
    python,
    query,
    rows,
    scripted,
    summary,
)


def test_with_no_arguments_the_built_in_bots_play():
    output = cli("tournament").stdout
    (db,) = Path().glob("*.db")
    assert f"results: {db}" in output
    assert re.search(r"exact beats simple by [\d.]+ points \(.*\), p < 0.001", output)
    promised, seed = re.search(r"SHA-256: (\w+).*\nseed: (\w+)", output, re.DOTALL).groups()
    assert hashlib.sha256(seed.encode()).hexdigest() == promised
    assert "\x1b" not in output
    assert {path.name for path in Path().iterdir()} == {db.name, f"{db.name}.logs"}


def test_a_built_in_bot_plays_the_same_in_joined_shards_and_any_other_gets_a_launch_for_each():
    flags = ("--seed", 1, "--games", 40, "--bot", "builtin:random")
    cup(*flags, db="whole.db")
    cup(*flags, "--shard-games", 4, "--jobs", 1, "--bot", "z=" + scripted())
    assert games()[:40] == games("whole.db")
    (joined,), (apart,) = query("SELECT count(*) FROM launches GROUP BY bot ORDER BY bot")
    assert joined < apart == 10


def test_the_example_cup_with_flags_over_it():
    cup(ROOT / "examples" / "cup.toml", "--games", 30, "--bot", "simple=builtin:random")
    results = summary()
    assert [(bot["name"], bot["games"]) for bot in results["bots"]] == (
        [("exact", 30), ("sample", 30), ("simple", 30)]
    )
    assert results["seed"] == "example"


def test_the_samples_play_unchanged():
    clients = ROOT / "clients"
    node = f"node={program('node')} '{clients / 'udp_client.js'}'"
    flags = ("--games", 12, "--shard-games", 5, "--jobs", 2)
    cup(*flags, "--bot", "py=" + python(clients / "udp_client.py"), "--bot", node)
    assert outcomes("py") == outcomes("node") == ["played"] * 12
    assert "of 5 games" in Path("cup.db.logs/2-node.log").read_text()


def test_bots_that_know_only_maifi_get_the_same_boards_whatever_their_habits():
    command = python(SUPPORT / "plain_bot.py") + " {host} {port}"
    Path("cup.toml").write_text(
        f"""
        width = 7
        height = 4
        mines = 2
        games = 25
        seed = 1
        [[bot]]
        name = "plain"
        command = {json.dumps(command)}
        [[bot]]
        name = "deaf"
        command = {json.dumps(command + " deaf")}
        action_replies = false
        [[bot]]
        name = "swapped"
        command = {json.dumps(command + " swapped")}
        x_axis = "row"
        """
    )
    cup("cup.toml")
    played = [game[1:] for game in games()]
    assert played == played[:25] * 3
    assert {outcome for _, outcome, _ in played} == {"won", "mine"}


def test_cwd_env_and_paths_of_a_toml_file():
    Path("class/ann").mkdir(parents=True)
    Path("class/ring.txt").write_text("N..\n...\n")
    Path("class/cup.toml").write_text(
        f"""\ufeffboard = "ring.txt"\r\nmines = 1\r\ngames = 1\r\nmove-time = 9\r\ndb = "marks.db"
        [[bot]]
        name = "ann"
        command = {json.dumps(scripted("1=snoop"))}
        cwd = "ann"
        env = {{ LEVEL = "expert-level" }}
        """
    )
    assert "3x2 (shaped) with 1 mine" in cli("tournament", "class/cup.toml").stdout
    log = Path("class/marks.db.logs/1-ann.log").read_text()
    assert "expert-level" in log
    assert "class/ann" in log
    assert b"expert-level" not in Path("class/marks.db").read_bytes()


def test_a_name_stays_text():
    names = ["[red]a[/red]:smile:", "../../up", "@SUM(1,2)", "+x'); DROP TABLE games;--", 'é "q"']
    flags = [word for name in names for word in ("--bot", f"{name}={scripted('1=snoop')}")]
    screen = on_a_terminal("tournament", "--db", "cup.db", "--games", 1, *flags)
    assert screen.count(names[0]) > 2
    assert re.search(r"5 of 5 games played, about [\d:]+ left", screen)
    assert [row["bot"] for row in rows()] == [
        names[0],
        names[1],
        "'" + names[2],
        "'" + names[3],
        names[4],
    ]
    assert sorted(bot["name"] for bot in summary()["bots"]) == sorted(names)
    assert len(list(Path("cup.db.logs").glob("*.log"))) == 5


def test_a_name_that_the_terminal_cannot_encode():
    name = "Zoë 👩\u200d🔧"
    output = cup("--games", 1, "--bot", f"{name}=builtin:simple", env={"PYTHONIOENCODING": "ascii"})
    assert "Zo\\xeb" in output
    assert summary()["bots"][0]["name"] == name
