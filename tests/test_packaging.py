import os
import subprocess
import sys
import zipfile

import pytest

from tests.support.processes import MAIFI, ROOT, background, program
from tests.support.wire import Http, Udp, reveal


def unpacked_wheel(folder, **env):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", folder]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True, env=os.environ | env)
    (wheel,) = folder.glob("*.whl")
    with zipfile.ZipFile(wheel) as contents:
        assert "maifi_udp/py.typed" in contents.namelist()
        contents.extractall(folder)
    return wheel


def core_in(folder):
    version = subprocess.check_output([*MAIFI, "--version"], cwd=folder, text=True)
    return version.splitlines()[1]


def assert_serves_from(folder):
    where = "import maifi_udp.cli as cli; print(cli.__file__, flush=True); cli.main()"
    with background([sys.executable, "-c", where, "serve", "-p", 0], cwd=folder) as server:
        assert server.stdout.readline().startswith(str(folder.resolve()))
        port = int(server.stdout.readline().rpartition(":")[2])
        with Http(port) as web, Udp(port) as peer:
            assert b"main.js" in web.call_raw("GET", "/")
            assert b"class BoardView" in web.call_raw("GET", "/static/board.js")
            assert peer.ask(reveal(0, 0))["layout"][0][0].isdigit()


def test_the_wheel_holds_the_compiled_core_which_never_hides_an_edit(tmp_path):
    program("cc")
    assert "none-any" not in unpacked_wheel(tmp_path).name
    assert core_in(tmp_path) == "core: compiled"
    assert_serves_from(tmp_path)
    with (tmp_path / "maifi_udp" / "game" / "board.py").open("a") as source:
        source.write("# An edit.")
    assert "plain Python, because its sources have changed" in core_in(tmp_path)


def test_with_no_compiler_the_wheel_is_plain_and_serves(tmp_path):
    assert unpacked_wheel(tmp_path, CC="no-such-compiler").name.endswith("py3-none-any.whl")
    assert "install again with a C compiler" in core_in(tmp_path)
    assert_serves_from(tmp_path)
    subprocess.run([*MAIFI, "init", "bot", "--language", "rust"], cwd=tmp_path, check=True)
    assert "fn choose" in (tmp_path / "bot" / "bot.rs").read_text()


@pytest.mark.parametrize(
    ("module", "too_heavy"),
    [
        ("maifi_udp; maifi_udp.Game()", {"numpy", "gymnasium", "asyncio"}),
        ("maifi_udp.bots", {"asyncio", "typer", "rich", "aiohttp", "sqlite3"}),
        ("maifi_udp.server.host, maifi_udp.server.minesweeper", {"typer", "rich", "aiohttp"}),
        (
            "maifi_udp.tournament.engine.workers.shard_process",
            {"typer", "rich", "aiohttp", "sqlite3"},
        ),
        (
            "maifi_udp.cli; maifi_udp.cli.make_app()",
            {"aiohttp", "distributed", "sqlite3", "maifi_udp.sudoku"},
        ),
        ("maifi_udp.league.job_process", {"aiohttp", "typer", "rich"}),
        ("maifi_udp.cli.replay, maifi_udp.tournament.summary.grading", {"asyncio", "rich"}),
    ],
)
def test_heavy_imports_wait_until_they_are_needed(module, too_heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not too_heavy.intersection(loaded)
