import csv
import json
import re
from pathlib import Path

from tests.support.processes import cli
from tests.tournament.cups import cup, hand_in, rows, summary, write_class


def test_a_teams_folder_has_all_of_its_own_and_nothing_of_others():
    hand_in("otter", "build = 'echo otter was built'")
    hand_in("walrus", "command = 'python3 -S bot.py 2=crash'")
    hand_in("narwhal", "mistake")
    write_class(
        "seed = 'hush-hush'",
        "mines = 2",
        "games = 4",
        "[[stage]]",
        "name = 'a'",
        "[[stage]]",
        "name = 'b'",
    )
    cup("cup.toml", "--bot", "../up=builtin:exact")
    Path("precious").write_text("mine")
    Path("out/otter").mkdir(parents=True)
    Path("out/otter/games.csv").symlink_to(Path("precious").absolute())
    cli("results", "cup.db", "--feedback", "out")

    assert Path("precious").read_text() == "mine"
    folders = {"1-___up": "../up", "narwhal": "narwhal", "otter": "otter", "walrus": "walrus"}
    assert sorted(folder.name for folder in Path("out").iterdir()) == list(folders)
    ranks = {bot["name"]: bot["rank"] for bot in summary()["bots"]}
    for folder, name in folders.items():
        everything = "".join(file.read_text() for file in Path("out", folder).iterdir())
        assert [each for each in (*ranks, "hush-hush") if each in everything] == [name]
        with Path("out", folder, "games.csv").open() as file:
            assert list(csv.DictReader(file)) == [row for row in rows() if row["bot"] == name]
        page = Path("out", folder, "report.html").read_text()
        data = json.loads(re.search(r'id="data">(.*?)</script>', page)[1])
        assert [bot["rank"] for bot in data["tables"][0]["bots"]] == [ranks[name]]
    assert "otter was built" in Path("out/otter/build.log").read_text()
    assert "a last word" in Path("out/walrus/run.log").read_text()
    assert "a last word" in Path("out/walrus/report.html").read_text()
    marks = cli("results", "cup.db", "--format", "marks").stdout
    assert re.search('narwhal,0,0,0,"?every stage: it cannot run: bot.toml: not valid TOML', marks)
