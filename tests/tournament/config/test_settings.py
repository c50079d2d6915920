from pathlib import Path

import pytest

from maifi_udp.tournament.config.bots import parse_bot_flag
from tests.support.processes import cli, refused
from tests.tournament.cups import cup, summary


@pytest.mark.parametrize(
    ("text", "says"),
    [
        ("gmaes = 3", "unknown key 'gmaes'; did you mean \"games\"?"),
        ('games = "10"', "games must be a whole number"),
        ("# nothing", "empty"),
        ("games = 0", "games must be"),
        ("move_time = nan", "move_time must be"),
        ("seed = 2020-01-01", "seed must be"),
        ('preset = "hard"', "preset must be one of"),
        ("games = = 1", "line 1 is 'games = = 1'; Invalid value"),
        ("\npreset = “expert”", "line 2 is 'preset = “expert”'; “ is a curly or smart quote"),
        ('seed = "a”\ngames = 1', "U+201D RIGHT DOUBLE QUOTATION MARK"),
        ('seed = "a”', "U+201D RIGHT DOUBLE QUOTATION MARK"),
        ("games =\u00a03", "column 8 holds U+00A0 NO-BREAK SPACE"),
        ("\u200bgames = 3", "invisible U+200B ZERO WIDTH SPACE"),
        ("move–time = 3", "U+2013 EN DASH"),
        ("```toml\ngames = 3\n```", "line 1 is '```toml'; that is a Markdown fence"),
        ("games = 3\n```", "line 2 is '```'; that is a Markdown fence"),
        ('[[bot]]\ncommand = "true"\nfiles = "a"', "files must be a list of paths"),
        ('[bot]\nname = "a"', "[[bot]]"),
        ('[[bots]]\nname = "a"', 'did you mean "bot"?'),
        ('[[bot]]\nname = "a"', "number 1: command is missing"),
        ('[[bot]]\nname = 1\ncommand = "true"', "name must be a string"),
        ('[[bot]]\nname = "a\\u001b"\ncommand = "true"', "printable"),
        ('[[bot]]\ncommand = "tr\\u0000ue"', "NUL"),
        ('[[bot]]\ncommand = "true"\ngames = 3', "move it above"),
        ('[[bot]]\ncommand = "true"\nenv = { A = 1 }', "env must be"),
        ('[[bot]]\nname = "a"\ncommand = "true"\nremote = true', "remote entrant"),
        ('[[bot]]\nname = "a"\ncommand = "true"\n' * 2, "duplicate name 'a'"),
    ],
)
def test_a_mistake_in_the_toml_names_the_key_and_the_file(text, says):
    Path("my.toml").write_text(text, encoding="utf-8")
    line = refused("tournament", "my.toml")
    assert "my.toml: " in line
    assert says in line


@pytest.mark.parametrize(
    ("flags", "says"),
    [
        ("--games 0", "--games must be"),
        ("--move-time -1", "--move-time must be"),
        ("--mines 500", "0 to 80"),
        ("--bot builtin:exact --bot builtin:exact", "duplicate name"),
        ("--board field", "fixed minefield"),
        ("--seed=", "--seed is empty"),
        ("--bot exact", "builtin:exact"),
        ("cup.db", "--db"),
        ("--redo nobody", "nobody"),
        ("--deadline 5", "--remote"),
        ("--remote a --seed 1", "--seed"),
        ("--db no/such/folder.db", "cannot write"),
    ],
)
def test_a_bad_flag_is_one_line(flags, says):
    Path("field").write_text("*.")
    assert says in refused("tournament", *flags.split())


@pytest.mark.parametrize(
    ("flag", "name", "command"),
    [
        ("edge=0.01=python bot.py", "edge=0.01", ["python", "bot.py"]),
        ("a=1,b=2=./bot --depth=3", "a=1,b=2", ["./bot", "--depth=3"]),
        ("a=1=./runs/rate=0.1/bot", "a=1", ["./runs/rate=0.1/bot"]),
        ("a=./runs/rate=0.1/bot", "a", ["./runs/rate=0.1/bot"]),
        ("a=python bot.py x=1", "a", ["python", "bot.py", "x=1"]),
    ],
)
def test_a_bots_name_may_hold_a_value(flag, name, command):
    found, bot = parse_bot_flag(flag)
    assert (found, bot.config.command) == (name, command)


def test_a_name_that_reads_as_a_variable_gets_both_cures():
    line = refused("tournament", "--bot", "mode=fast=python bot.py")
    assert "put env before it" in line
    assert "If the bot's name is 'mode=fast'" in line


def test_a_choice_may_have_capitals():
    Path("cup.toml").write_text('preset = "Expert"\n[[bot]]\ncommand = "false"\nx_axis = "Row"')
    output = cup("cup.toml", "--first-click", "OPENING", "--games", 1)
    assert "30x16 with 99 mines, first click opening" in output


def test_a_backslash_is_no_nul():
    cup("--seed", r"a\x00b", "--games", 1, "--bot", "builtin:random")
    assert summary()["seed"] == r"a\x00b"


def test_a_control_character_never_reaches_the_terminal_raw():
    seed, db = "a\x1b[2Jb", "x\x1b]0;.db"
    said = cup("--seed", seed, "--games", 1, "--bot", "builtin:random", db=db)
    assert r"seed: a\x1b[2Jb" in said
    said += cli("boards", "made", "--count", 1, "--seed", seed).stdout
    said += cli("analyze", db).stdout + refused("results", db + "x")
    assert "\x1b" not in said
    assert summary(db)["seed"] == seed
