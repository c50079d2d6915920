"""Runs the manual.

A `console` block is run and its output compared, with `...` for anything. A `python` block is run,
and also saved if it starts with a file name. In an `sh` block only the flags are checked.
"""

import os
import re
import shlex
import shutil
import subprocess
import sys
from pathlib import Path

import pytest

from maifi_udp.cli import make_command
from maifi_udp.tournament.config.contest_file import read_contest
from tests.support.processes import ON_THE_PATH, ROOT, program

PAGES = sorted([*ROOT.glob("*.md"), *(ROOT / "docs").rglob("*.md")])
COMMANDS = make_command().commands
SEPARATOR = "-=-=-"


def blocks(page, *languages):
    found = re.findall(
        r"^```(\w*)\n(.*?)^```", page.read_text(encoding="utf-8"), re.MULTILINE | re.DOTALL
    )
    return [(language, code) for language, code in found if language in languages]


def name_of(page):
    return page.relative_to(ROOT).as_posix()


def pages_with(*languages):
    pages = [page for page in PAGES if blocks(page, *languages)]
    return pytest.mark.parametrize("page", pages, ids=name_of)


def run_console(code, env):
    steps = re.findall(r"^\$ (.*)\n((?:[^$].*\n)*)", code, re.MULTILINE)
    for tool in re.findall(r"\b(nc|curl|cc) ", code):
        program(tool)
    script = f"\necho {SEPARATOR}\n".join(command for command, _ in steps)
    script = script.replace("8080", env["MAIFI_PORT"])
    done = subprocess.run(["bash", "-ec", script], env=env, capture_output=True, text=True)
    warning = re.compile(r"^maifi-udp: .*\n", re.MULTILINE)
    asides = ["" if "2>&1" in step else "".join(warning.findall(said)) for step, said in steps]
    assert (done.returncode, done.stderr) == (0, "".join(asides))
    outputs = done.stdout.split(SEPARATOR)
    for (_, expected), aside, output in zip(steps, asides, outputs, strict=True):
        expected = expected.replace(aside, "")
        parts = re.split(r"\s*\.\.\.\s*", expected.strip())
        printed = re.sub(r" +\n", "\n", output).strip()
        assert re.fullmatch(".*".join(map(re.escape, parts)), printed, re.DOTALL), output


@pages_with("console", "python")
def test_the_examples_run(page, serve, in_tmp):
    server = serve("--game", "sudoku" if page.stem == "sudoku" else "minesweeper")
    for folder in ("clients", "examples"):
        shutil.copytree(ROOT / folder, folder, ignore=shutil.ignore_patterns("*.db*", "*.league"))
    for tool in ("bwrap", "javac") if page.stem in ("class", "hand-in") else ():
        program(tool)
    env = os.environ | server.env | ON_THE_PATH
    for language, code in blocks(page, "console", "python"):
        if language == "console":
            run_console(code, env)
        else:
            name = re.match(r"# (\w+\.py)\n", code)
            file = Path(name[1] if name else "example.py")
            file.write_text(code, encoding="utf-8")
            subprocess.run([sys.executable, file], env=env, check=True, stdout=subprocess.DEVNULL)


@pages_with("toml")
def test_the_toml_reads(page, tmp_path):
    for _, code in blocks(page, "toml"):
        (tmp_path / "cup.toml").write_text(code)
        assert len(read_contest(tmp_path / "cup.toml", {}).bots) == code.count("[[bot]]")


def test_the_commands_that_are_not_run_parse():
    scripts = [code for page in PAGES for _, code in blocks(page, "sh", "ini")]
    scripts.append((ROOT / "benchmarks/strength.sh").read_text(encoding="utf-8"))
    lines = [line for code in scripts for line in code.replace("\\\n", "").splitlines()]
    calls = [call[1] for line in lines if (call := re.search(r"maifi-udp (\w+ [^|>]*)", line))]
    assert len(calls) > 5
    for name, *arguments in map(shlex.split, calls):
        command = COMMANDS[name]
        if hasattr(command, "commands"):
            command = command.commands[arguments.pop(0)]
        command.make_context(name, arguments)


def test_the_generated_pages_are_fresh():
    subprocess.run([sys.executable, "-m", "manual", "--check"], cwd=ROOT, check=True)


def test_every_flag_that_a_page_names_exists():
    known = (ROOT / "docs/reference/commands.md").read_text(encoding="utf-8")
    known += "--help"
    for page in PAGES:
        for flag in re.findall(r"`(--[a-z-]+)", page.read_text(encoding="utf-8")):
            assert re.search(rf"{flag}\b(?!-)", known), (page, flag)


@pytest.mark.parametrize("listing", ["docs/README.md", "mkdocs.yml"])
def test_the_contents_and_the_sites_menu_list_every_page(listing):
    listed = re.findall(r"[\w/-]+\.md", (ROOT / listing).read_text(encoding="utf-8"))
    pages = {page.relative_to(ROOT / "docs").as_posix() for page in (ROOT / "docs").rglob("*.md")}
    assert {"README.md", *listed} == pages


@pytest.mark.parametrize("page", PAGES, ids=name_of)
def test_links_lead_somewhere(page):
    for path, anchor in re.findall(r"\]\(([^)#]*)#?([^)]*)\)", page.read_text(encoding="utf-8")):
        target = page.parent / path if path else page
        assert target.exists()
        if anchor:
            headings = re.findall(r"^#+ (.*)", target.read_text(encoding="utf-8"), re.MULTILINE)
            assert anchor in [heading.lower().replace(" ", "-") for heading in headings]
