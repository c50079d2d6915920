"""Python functions as bots."""

import linecache
import subprocess
import sys
import threading
from pathlib import Path

import pytest

from maifi_udp.tournament import Bot, BotChangedError, SettingError, Tournament
from tests.support.processes import program
from tests.tournament.cups import query

NOTEBOOK = """
import functools, random, numpy
from dataclasses import dataclass
from random import choice

ORDER, dice = {"a", "b", "c"}, random.Random()

@functools.cache
def place(depth):
    return place(depth - 1) if depth else PLACE

@dataclass
class Picker:
    weights: object
    order: frozenset = frozenset("abcdef")
    def __call__(self, info):
        return self.weights * info.cells(" ")[place(2) if ORDER and dice else 0]

def closure(place):
    return lambda info: info.cells(" ")[place]

def fails(info):
    return 1 / 0  # The line at fault.

bots = {"object": Picker(numpy.ones(2, int)), "closure": closure(PLACE)}
bots["dice"] = lambda info: choice(info.cells(" "))
"""


def notebook(place=0):
    """Its names, after running code that is in no file."""
    linecache.cache["<cell>"] = (0, None, NOTEBOOK.splitlines(keepends=True), "<cell>")
    exec(compile(NOTEBOOK, "<cell>", "exec"), names := {"__name__": "__main__", "PLACE": place})
    return names


def moves(results, bot):
    return [game["moves"] for game in results.games() if game["bot"] == bot]


def test_whatever_is_callable_plays():
    results = Tournament(bots=notebook()["bots"], games=8, seed=1).run()
    assert {game["outcome"] for game in results.games()} == {"mine"}
    assert moves(results, "object") == moves(results, "closure") != moves(results, "dice")


def test_each_launch_draws_its_own_random_numbers():
    cup = Tournament(bots={"dice": notebook()["bots"]["dice"]}, games=20, seed=1)
    assert moves(cup.run(), "dice") != moves(cup.run(), "dice")


def test_its_faults_are_those_of_any_bot():
    bots = {
        "fails": Bot(policy=notebook()["fails"]),
        "off": lambda info: (9, 0),
        "nothing": lambda info: None,
        "stuck": lambda info: (0, 0),
    }
    results = Tournament(bots=bots, games=1, mines=30, move_time=0.5).run()
    notes = {game["bot"]: f"{game['outcome']}: {game['note']}" for game in results.games()}
    assert notes["fails"] == "crash: its function raised ZeroDivisionError: division by zero"
    assert notes["off"].endswith("x=9 y=0, off the 9x9 board")
    assert notes["nothing"].endswith("its function returned None, and must return a cell (x, y)")
    assert notes["stuck"] == "timeout: no cell opened for 0.5 s"
    assert "# The line at fault." in results.log("fails")
    assert "x=0 y=0 was chosen, and is not a closed cell" in results.log("stuck")


def test_it_plays_in_the_sandbox():
    program("bwrap")
    results = Tournament(bots={"a": notebook()["bots"]["closure"]}, games=2, sandbox=True).run()
    assert all(moves(results, "a"))


def test_one_that_cannot_be_sent_is_refused_at_once():
    lock = threading.Lock()
    with pytest.raises(SettingError, match="bot 'a': its function cannot be sent"):
        Tournament(bots={"a": lambda info: lock})


def test_a_version_changes_with_the_values_that_a_function_uses():
    def digests(place):
        return [
            bot.function.digest
            for bot in Tournament(bots=notebook(place)["bots"]).config.named_bots
        ]

    assert digests(0) == digests(0)
    assert [a == b for a, b in zip(digests(0), digests(-1), strict=True)] == [False, False, True]


def test_a_script_with_no_guard_resumes_and_notices_an_edit_to_a_module():
    def run(games):
        Path("script.py").write_text(
            f"PLACE = 0\n{NOTEBOOK}\nimport mine\nfrom maifi_udp.tournament import Tournament\n"
            "del bots['dice']\nbots['module'] = mine.policy\n"
            f"results = Tournament(bots=bots, games={games}, db='cup.db').run()\n"
            "print(results, len(results.games()))"
        )
        done = subprocess.run([sys.executable, "-B", "script.py"], capture_output=True, text=True)
        return done.stdout + done.stderr

    Path("mine.py").write_text("import helper\ndef policy(info): return helper.first(info)")
    Path("helper.py").write_text("def first(info): return info.cells(' ')[0]")
    assert run(1).endswith(" 3\n")
    assert (output := run(2)).endswith(" 6\n")
    assert "may mix" not in output
    Path("helper.py").write_text("def first(info): return info.cells(' ')[1]")
    assert "bot 'module' has changed since it played (file helper.py)" in run(2)


def test_a_module_that_starts_a_tournament_as_it_is_imported_is_not_imported_again():
    Path("study.py").write_text(
        "from maifi_udp.tournament import Tournament\nopen('imports', 'a').write('x')\n"
        "assert open('imports').read() == 'x'\n"
        "def policy(info): return info.cells(' ')[0]\n"
        "assert Tournament(bots={'a': policy}, games=1).run().games()[0]['moves']"
    )
    subprocess.run([sys.executable, "-c", "import study"], check=True)


def digest_of(source):
    exec(compile(source, "<cell>", "exec"), names := {"__name__": "__main__"})
    (bot,) = Tournament(bots={"a": names["play"]}).config.named_bots
    return bot.function


@pytest.mark.parametrize(
    ("source", "before", "after"),
    [
        ("import re\nX = re.compile('{}')", "1 ", "2 "),
        ("import re\nX = re.compile('a', re.{})", "I", "M"),
        ("import numpy\nX = numpy.{}", "minimum", "maximum"),
        ("from {} import sqrt as X", "math", "cmath"),
        ("def X({}): return a", "a, b=0", "a, /, b=0"),
        ("def X({}): return a", "*a", "**a"),
        ("def X({}): return 1", "a", "b"),
        ("import types\nX = types.MappingProxyType(dict(a={}))", 1, 2),
        ("X = dict(a={}).values()", 1, 2),
        ("X = int | {}", "str", "None"),
        ("class X:\n x = property(len, lambda self, value: {})", 1, 2),
        ("from typing import *\nT = TypeVar('T')\nclass X(Generic[T]):\n x = {}", 1, 2),
    ],
)
def test_a_version_covers_all_that_a_pickle_would_send(source, before, after):
    first, again, edited = (
        digest_of(source.format(each) + "\ndef play(info): return X").digest
        for each in (before, before, after)
    )
    assert first == again != edited


@pytest.mark.parametrize(
    ("mine", "files"),
    [
        ("from helper import K", ["helper.py"]),
        ("def late():\n    import helper", ["helper.py"]),
        (
            "def late():\n    from kit import tool",
            ["helper.py", "kit/inner/deep.py", "kit/tool.py"],
        ),
        ("import importlib\nm = importlib.import_module('hel' + 'per')", ["helper.py"]),
        ("def late():\n    import json, absent\n    from . import nothing", []),
    ],
)
@pytest.mark.parametrize("script", ["from mine import play", "def play(info):\n    import mine"])
def test_a_version_covers_each_module_that_it_imports(script, mine, files):
    Path("kit/inner").mkdir(parents=True)
    Path("mine.py").write_text(f"{mine}\ndef play(info): pass")
    Path("helper.py").write_text("K = 1")
    Path("kit/tool.py").write_text("from .inner.deep import K")
    Path("kit/inner/deep.py").write_text("from helper import *")
    show = "print(*Tournament(bots={'a': play}).config.named_bots[0].function.files)"
    text = f"from maifi_udp.tournament import Tournament\n{script}\n{show}"
    found = subprocess.check_output([sys.executable, "-B", "-c", text], text=True).split()
    is_loaded_by_name = "importlib" in mine and "def play" in script  # Only running it would tell.
    assert found == sorted(["mine.py", *([] if is_loaded_by_name else files)])


def test_a_function_of_an_older_file_resumes_with_its_version_and_is_then_known_better():
    def run(pattern, **settings):
        source = f"import re\nX = re.compile('{pattern}')\nplay = lambda i: X and i.cells(' ')[0]"
        exec(compile(source, "<cell>", "exec"), names := {"__name__": "__main__"})
        cup = Tournament(bots={"a": names["play"]}, db="cup.db", **settings)
        return cup.config.named_bots[0].function, cup.run().to_dict()["bots"][0]

    function, first = run("a", games=1)
    older = f"json_set(fingerprint, '$.function', '{function.older_digest}')"
    query(f"UPDATE bots SET fingerprint = {older}")
    _, resumed = run("a", games=2)
    assert (resumed["version"], resumed["games"]) == (first["version"], 2)
    with pytest.raises(BotChangedError):
        run("b")


def test_only_the_data_in_a_functions_folder_is_a_question():
    def run(**settings):
        bots = {"a": notebook()["bots"]["closure"]}
        return Tournament(bots=bots, db="cup.db", games=1, **settings).run().to_dict()["bots"][0]

    Path("plots.py").write_text("1")
    Path("weights.npy").write_text("1")
    run()
    Path("plots.py").write_text("2")
    run()
    Path("weights.npy").write_text("2")
    with pytest.raises(BotChangedError, match=r'unchanged=\["a"\]'):
        run()
    assert run(unchanged=["a"])["unchanged_despite"] == ["weights.npy"]
