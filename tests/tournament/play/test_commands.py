"""Commands that cannot run are refused before any game, with the cause."""

import os
from pathlib import Path

import pytest

from tests.support.processes import cli, refused
from tests.tournament.cups import cup, outcomes, scripted, summary


def script(name, content):
    Path(name).parent.mkdir(exist_ok=True)
    Path(name).write_bytes(content)
    Path(name).chmod(0o755)


@pytest.mark.parametrize(
    ("flag", "says"),
    [
        ("b=no-such-program", "PATH"),
        ("b=./missing", "does not exist"),
        ("b=builtin:best", "builtin:exact"),
        ("b=a 'b", "the command of 'b', \"a 'b\": No closing quotation"),
        ("b=sh\u00a0bot", "holds NO-BREAK SPACE"),
        ("b=DEPTH=2 sh bot", "put env before it"),
        ("DEPTH=2 sh bot", "If 'DEPTH=2' is meant to set a variable, put env before it"),
        ("b=cd x && sh bot", "set its cwd, or use sh -c"),
        ("b=source env/bin/activate; sh bot", "sh -c"),
    ],
)
def test_a_command_that_cannot_run(flag, says):
    assert says in refused("tournament", "--bot", "builtin:exact", "--bot", flag)
    assert list(Path().iterdir()) == []


@pytest.mark.parametrize("command", ["./bin/bot", "bot"])
@pytest.mark.parametrize(
    ("content", "says"),
    [
        (b"#!/bin/sh\r\necho\r\n", "CRLF"),
        (b"#!/usr/bin/env sh\r\n", "CRLF"),
        (b"echo hello\n", "has no #! line"),
        (b"", "has no #! line"),
        (b"\xef\xbb\xbf#!/bin/sh\n", "byte order mark"),
        (b"#!/no/such/python\n", "names '/no/such/python', which is not installed"),
        (b"#!/usr/bin/env python9\n", "names 'python9', which is not installed"),
    ],
)
def test_a_script_that_cannot_start(command, content, says):
    script("bin/bot", content)
    env = {"PATH": "bin" + os.pathsep + os.environ["PATH"]}
    assert says in refused("tournament", "--bot", command, env=env)


def test_every_bot_that_cannot_run_is_listed_and_keep_going_plays_the_rest():
    script("crlf", b"#!/bin/sh\r\n")
    flags = ("--games", 3, "--bot", "a=nothing", "--bot", "builtin:simple", "--bot", "b=./crlf")
    first, second = cli("tournament", *flags, status=1).stderr.splitlines()
    assert first.startswith("maifi-udp: bot 'a' cannot run: 'nothing' is not on PATH")
    assert second.startswith("maifi-udp: bot 'b' cannot run: the #! line")
    assert "--keep-going" in second

    assert "kept" not in cup(*flags, "--keep-going")
    assert outcomes("a") == outcomes("b") == ["forfeit"] * 3
    assert outcomes("simple") == ["played"] * 3
    assert "CRLF" in summary()["bots"][-1]["withdrawal_cause"]
    cli("verify", "cup.db")


def test_keep_going_keeps_the_games_of_a_bot_that_has_gone_missing():
    script("bot", f"#!/usr/bin/env sh\nexec {scripted()}".encode())
    cup("--games", 2, "--bot", "./bot")
    Path("bot").unlink()
    cup("--bot", "./bot", "--keep-going")
    assert summary()["bots"][0]["withdrawn_at"] is None
    cup("--games", 3, "--bot", "./bot", "--keep-going")
    assert outcomes("bot") == ["played", "played", "forfeit"]


def test_a_tilde_is_the_home_folder():
    script("home/bot", f'#!/bin/sh\ntest -f "$1" && test -f bot && exec {scripted()}'.encode())
    Path("cup.toml").write_text('db = "~/x.db"\n[[bot]]\ncommand = "~/bot ~/bot"\ncwd = "~"')
    cli("tournament", "cup.toml", "--games", 1, env={"HOME": str(Path("home").absolute())})
    assert outcomes("bot", "home/x.db") == ["played"]


def test_a_word_for_a_shell_or_a_missing_script_earns_a_warning():
    output = cup("--games", 1, "--bot", "b=true && ./bot", "--bot", "c=true -u bot.py")
    assert "b gets '&&' as an argument" in output
    assert "the command of c names 'bot.py', which is not in" in output
