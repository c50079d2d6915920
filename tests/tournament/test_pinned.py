"""What earlier releases printed and hashed, which no change inside may alter.

Release 1.5 wrote the hashes here, and the files beside each fixture of its formats. Those differ
from its own only in the figures that the changelog lists.
"""

import hashlib
import json
import shutil
from pathlib import Path

import pytest

from maifi_udp.league.config import LeagueConfig
from maifi_udp.tournament import Bot, Tournament, read_results
from tests.support.processes import DATA, cli
from tests.tournament.cups import cup, games, summary
from tests.tournament.entries.handing_in import save

FIXTURES = sorted(DATA.glob("format-*.db"))
each_fixture = pytest.mark.parametrize("fixture", FIXTURES, ids=lambda path: path.stem)


def rounded(text):
    """JSON, less the last digits, in which two machines' logarithms may differ."""
    return json.loads(text, parse_float=lambda number: pytest.approx(float(number), rel=1e-7))


def with_the_keys_of(expected, value):
    """A later release may add keys."""
    if isinstance(expected, dict) and isinstance(value, dict):
        return {key: with_the_keys_of(expected[key], value[key]) for key in expected}
    if isinstance(expected, list) and isinstance(value, list):
        return [with_the_keys_of(*pair) for pair in zip(expected, value, strict=True)]
    return value


@each_fixture
def test_the_exports_of_a_fixture(fixture):
    shutil.copy(fixture, "cup.db")
    expected = rounded(fixture.with_suffix(".json").read_text())
    printed = json.loads(cli("results", "cup.db", "--format", "json").stdout)
    assert printed == read_results("cup.db").to_dict()
    assert with_the_keys_of(expected, printed) == expected
    for kind, suffix in {"csv": ".csv", "marks": ".marks.csv"}.items():
        text = cli("results", "cup.db", "--format", kind).stdout
        assert text == fixture.with_suffix(suffix).read_text(encoding="utf-8")


@each_fixture
def test_the_table_of_a_fixture(fixture):
    lines = {" ".join(line.split()) for line in repr(read_results(fixture)).splitlines()}
    assert lines >= set(fixture.with_suffix(".table.txt").read_text(encoding="utf-8").splitlines())


def test_a_class_resumes_with_its_versions_and_its_digest():
    shutil.copytree(DATA / "class-4", ".", dirs_exist_ok=True)
    shutil.copy(DATA / "format-4-class.db", "cup.db")
    cup("cup.toml")
    cli("verify", "cup.db", "--digest", (DATA / "format-4-class.digest").read_text())
    expected = rounded((DATA / "format-4-class.json").read_text())
    assert with_the_keys_of(expected, summary())["bots"] == expected["bots"]
    cup("cup.toml", "--redo", "0042")
    (before,) = (bot["version"] for bot in expected["bots"] if bot["name"] == "0042")
    assert [bot["version"] for bot in summary()["bots"] if bot["name"] == "0042"] == [before]


def test_the_versions_of_bots_and_the_games_of_a_seed():
    shutil.copytree(DATA / "class-4/teams/ann_0042", "ann")
    listed = Bot(command="python3 -S bot", cwd="ann", env={"A": "1"}, files=["bot"])
    bots = {"exact": "builtin:exact", "own": "python3 -S ann/bot", "listed": listed}
    settings = {"seed": "pin", "games": 12, "preset": "intermediate", "score": "odds"}
    results = Tournament(bots=bots, db="cup.db", **settings).run()
    assert {bot["name"]: bot["version"] for bot in results.to_dict()["bots"]} == {
        "exact": "a58b728e51fb885c6df6a4603fa81cd6bc55ccaa58b26429bdbb78d49e20d253",
        "own": "333b8ac54d59bcc76ec8361d2cee0b8b9ce8c77a78678e62e1f977e4e50512fc",
        "listed": "e87343a7a4a41d10b82ee1c3118f1b398800decbf1146f268ef7265d0ccc4268",
    }
    played = [game for game in games() if game[0] != "listed"]
    digest = hashlib.sha256(repr(played).encode()).hexdigest()
    assert digest == "ffecf28f500f21bff45ff5dad26f94c09c728464642e9200829e284f4742f705"


def test_the_key_of_a_leagues_rules():
    save("kit/a.py", "x")
    top = "provide = 'kit'", "command = 'python a.py'", "memory = '1GB'", "x_axis = 'row'"
    first = "[[stage]]", "name = 'a'", "score = 'speed'", "points = 2"
    second = "[[stage]]", "name = 'b'", "preset = 'expert'"
    save("cup.toml", "\n".join([*top, *first, *second]))
    key = LeagueConfig(Path("cup.toml")).rules_key
    assert key == "e323e36399e3ac9aaf821fabf8cedcb8a962bcd29e41540666d7fb14bf14d029"
