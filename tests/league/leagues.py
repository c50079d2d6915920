"""Real leagues in the current folder, and a team's way of talking to one."""

import json
import re
import signal
from contextlib import closing, contextmanager
from http.client import HTTPConnection
from pathlib import Path
from typing import NamedTuple

from tests.support.processes import MAIFI, background, cli, program, wait_for
from tests.tournament.entries.handing_in import BOT, zipped

UNSETTLED = ("waiting", "trying", "queued", "playing")


class Reply(NamedTuple):
    status: int
    headers: dict
    text: str

    @property
    def json(self):
        return json.loads(self.text)


def write_league(*lines, league=()):
    text = "\n".join(["mines = 2", *(lines or ["games = 4"]), "[league]", *league])
    Path("cup.toml").write_text(text, encoding="utf-8")


def invite(*names):
    """Their tokens, in order."""
    lines = cli("league", "invite", "cup.toml", *names).stdout.splitlines()
    return [line.rpartition(",")[2] for line in lines]


def bot_zip(mark="", orders="", *, marks_its_build=False, **files):
    """Another `mark` makes another version. One that marks its build prints that as it starts."""
    bot_toml = f"command = 'python -S bot.py {orders}'"
    if marks_its_build:
        bot_toml = f"""build = 'od -An -N8 -tx8 /dev/urandom > mark'
        command = ['sh', '-c', 'echo built $(cat mark); exec python -S bot.py {orders}']"""
    return zipped({"bot.py": f"{BOT}# {mark}", "bot.toml": bot_toml} | files)


def marks_in(folder):
    """The marks of all the builds that have played."""
    logs = folder.rglob("*.logs/*.log")
    return {mark for log in logs for mark in re.findall(r"^built (\w+)", log.read_text(), re.M)}


class League:
    def __init__(self, process, address):
        self.process, self.address = process, address
        self.port = int(address.rpartition(":")[2])

    def call(self, method, path, token=None, body=None, **headers):
        connection = HTTPConnection("127.0.0.1", self.port, timeout=30)
        try:
            headers |= {"Authorization": f"Bearer {token}"} if token else {}
            connection.request(method, path, body, headers)
            reply = connection.getresponse()
            return Reply(reply.status, reply.headers, reply.read().decode())
        finally:
            connection.close()

    def upload(self, token, archive, name=""):
        reply = self.call("POST", f"/api/versions?name={name}", token, archive)
        assert reply.status == 202, reply.text
        return reply.json

    def versions(self, token):
        return self.call("GET", "/api/team", token).json["versions"]

    def active(self, token):
        return self.call("GET", "/api/team", token).json["active"]

    def states(self, token):
        return [version["state"] for version in self.versions(token)]

    def settled(self, token):
        """The states, once nothing more is to happen."""
        wait_for(lambda: not set(self.states(token)) & set(UNSETTLED), seconds=90)
        return self.states(token)

    def activate(self, token, number):
        return self.call("PUT", "/api/active", token, json.dumps({"version": number}))

    def standings(self):
        return self.call("GET", "/api/standings").json


@contextmanager
def serving(*flags, port=0, command=MAIFI, **options):
    program("bwrap")
    with (
        Path("league.log").open("a") as log,
        background(
            [*command, "league", "serve", "cup.toml", "--port", port, *flags], stderr=log, **options
        ) as process,
    ):
        address = process.stdout.readline().strip()
        assert address.startswith("http://127.0.0.1:"), Path("league.log").read_text()
        try:
            yield League(process, address)
        finally:
            process.send_signal(signal.SIGTERM)
            process.wait()
    assert "Traceback" not in Path("league.log").read_text()


def with_constants(**values):
    """A command in which these of the league's constants are smaller."""
    lines = [f"{name.replace('__', '.')} = {value}" for name, value in values.items()]
    code = ["from maifi_udp.league import routes, rules, scheduler", *lines]
    return [MAIFI[0], "-c", "\n".join([*code, "from maifi_udp.cli import main", "main()"])]


def start_an_upload(league, token, archive):
    """It sends all but the last byte, and returns a function that sends that for the status."""
    connection = HTTPConnection("127.0.0.1", league.port, timeout=30)
    headers = {"Authorization": f"Bearer {token}", "Content-Length": len(archive)}
    connection.request("POST", "/api/versions", archive[:-1], headers)
    wait_for(lambda: list(Path("cup.league").glob("versions/*.pending")))

    def finish():
        with closing(connection):
            connection.send(archive[-1:])
            return connection.getresponse().status

    return finish


def league_with(**archives):
    """Each team uploads its archive, which is scored. Returns their tokens."""
    tokens = invite(*archives)
    with serving() as league:
        for token, archive in zip(tokens, archives.values(), strict=True):
            league.upload(token, archive)
        assert [league.settled(token) for token in tokens] == [["scored"]] * len(tokens)
    return tokens
