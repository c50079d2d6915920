import subprocess
import sys
import zipfile

import pytest

from tests.support.processes import ROOT, background
from tests.support.wire import Http


def test_the_wheel_holds_everything_and_serves_from_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "-t", "wheel", "-d", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        assert "maifi_udp/py.typed" in wheel.namelist()
        wheel.extractall(tmp_path)
    where = "import maifi_udp.cli as cli; print(cli.__file__, flush=True); cli.main()"
    with background([sys.executable, "-c", where, "serve", "-p", 0], cwd=tmp_path) as server:
        assert server.stdout.readline().startswith(str(tmp_path.resolve()))
        with Http(int(server.stdout.readline().rpartition(":")[2])) as web:
            assert b"main.js" in web.call_raw("GET", "/")
            assert b"class BoardView" in web.call_raw("GET", "/static/board.js")


@pytest.mark.parametrize(
    ("module", "too_heavy"),
    [
        ("maifi_udp.bots", {"asyncio", "typer", "rich", "aiohttp", "sqlite3"}),
        ("maifi_udp.server.host, maifi_udp.server.minesweeper", {"typer", "rich", "aiohttp"}),
        ("maifi_udp.tournament.workers.shard_process", {"typer", "rich", "aiohttp", "sqlite3"}),
        ("maifi_udp.cli", {"aiohttp", "distributed", "sqlite3", "maifi_udp.sudoku"}),
    ],
)
def test_heavy_imports_wait_until_they_are_needed(module, too_heavy):
    code = f"import sys, {module}; print(*sys.modules)"
    loaded = subprocess.check_output([sys.executable, "-c", code], text=True).split()
    assert not too_heavy.intersection(loaded)
