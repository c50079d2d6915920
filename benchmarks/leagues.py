"""A real league's server, and a team's way of talking to it."""

import json
import time
from collections.abc import Iterator
from contextlib import contextmanager
from itertools import count
from pathlib import Path
from urllib.request import ProxyHandler, Request, build_opener

import psutil

from benchmarks.harness import MAIFI, Server, running

BOT = (Path(__file__).parents[1] / "clients" / "udp_client.py").read_text()
_marks = count()


@contextmanager
def serving(file: Path) -> Iterator[Server]:
    with running(*MAIFI, "league", "serve", file, "--port", 0, core=None) as server:
        yield server
        jobs = psutil.Process(server.pid).children(recursive=True)
    psutil.wait_procs(jobs, timeout=10)


def ask(server: Server, path: str, token: str = "", body: bytes | None = None) -> dict:
    address = f"http://127.0.0.1:{server.port}{path}"
    request = Request(address, body, {"Authorization": f"Bearer {token}"})
    with build_opener(ProxyHandler({})).open(request) as reply:
        return json.load(reply)


def upload(server: Server, token: str) -> int:
    code = f"{BOT}# {next(_marks)}".encode()
    return ask(server, "/api/versions?name=bot.py", token, code)["number"]


def wait_for(server: Server, token: str, number: int, *states: str) -> None:
    while (version := ask(server, "/api/team", token)["versions"][number - 1])[
        "state"
    ] not in states:
        if version["cause"]:
            raise RuntimeError(version["cause"])
        time.sleep(0.02)
