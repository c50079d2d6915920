import os
import re
import subprocess

import pytest

from maifi_udp import __version__, core
from maifi_udp.cli import COMMANDS
from tests.support.processes import ON_THE_PATH, cli


def test_the_version_says_which_core_runs():
    assert cli("--version").stdout == f"maifi-udp {__version__}\n{core.description()}\n"


def test_each_command_is_listed_in_its_group():
    panels = {each.split(" ─")[0]: each for each in cli().stdout.split("╭─ ")}
    for command, group in COMMANDS.items():
        assert f"│ {command} " in panels[group]


@pytest.mark.parametrize("command", COMMANDS)
def test_a_switch_is_shown_with_no_value(command):
    text = cli(command, "--help", env={"COLUMNS": "200"}).stdout
    assert re.search(r"--help +-h +Show this", text)
    assert "bool" not in text


def test_tournament_opens_with_three_examples_and_a_few_flags():
    top, _, common, *others = cli("tournament", "--help").stdout.split("╭─ ")
    assert top.count("maifi-udp tournament --") + top.count(" class.toml") == 3
    flags = ["bot", "games", "preset", "score", "until-decided", "db", "watch", "help"]
    assert re.findall(r"^│ --([\w-]+)", common, re.MULTILINE) == flags
    assert others[0].startswith("Board")


@pytest.mark.parametrize(
    ("line", "offered"),
    [("tour", "tournament"), ("tournament --until-d", "--until-decided"), ("play --bot d", "deep")],
)
def test_bash_completes_with_the_script_that_it_is_given(line, offered):
    script = f"""
        eval "$(maifi-udp --show-completion)"
        COMP_WORDS=(maifi-udp {line}); COMP_CWORD={len(line.split())}
        _maifi_udp_completion maifi-udp; echo "${{COMPREPLY[@]}}"
    """
    said = subprocess.check_output(["bash", "-c", script], env=os.environ | ON_THE_PATH)
    assert said.decode().split() == [offered]
