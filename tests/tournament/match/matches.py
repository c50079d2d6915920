"""Holds matches in the current folder."""

import json
import subprocess
import urllib.request
from contextlib import contextmanager
from dataclasses import dataclass

from maifi_udp import Client
from tests.support.processes import MAIFI, background
from tests.support.wire import Udp


@dataclass
class Held:
    process: object
    port: int
    secrets: dict

    def env(self, name, host="127.0.0.1"):
        return {
            "MAIFI_HOST": host,
            "MAIFI_PORT": str(self.port),
            "MAIFI_SESSION": self.secrets[name],
        }

    def client(self, name, **options):
        return Client(port=self.port, session=self.secrets[name], **options)

    def raw(self, name):
        return Raw(self.port, self.secrets[name])

    def read_until(self, text):
        lines = []
        while not lines or text not in lines[-1]:
            lines.append(self.process.stdout.readline())
            assert lines[-1], lines
        return "".join(lines)

    def press_enter(self):
        self.process.stdin.write("\n")
        self.process.stdin.flush()

    def get(self, path):
        return urllib.request.urlopen(f"http://127.0.0.1:{self.port}{path}", timeout=10)

    def state(self):
        with self.get("/events") as stream:
            return next(json.loads(line[6:]) for line in stream if line.startswith(b"data: "))


class Raw(Udp):
    """It sends each request once, and with its secret."""

    def __init__(self, port, secret):
        super().__init__(port)
        self._secret = secret

    def send(self, request):
        super().send(request | {"session": self._secret})

    def receive(self):
        return json.loads(self.socket.recv(65536))


@contextmanager
def match(*words, pause=0, with_a_keyboard=False):
    command = [*MAIFI, "match", "--db", "cup.db", "--pause", pause, *words]
    with background(command, **({"stdin": subprocess.PIPE} if with_a_keyboard else {})) as process:
        held = Held(process, 0, {})
        *lines, watch = held.read_until("watch: ").splitlines()
        held.port = int(watch.rpartition(":")[2])
        held.secrets = {line.split()[0]: line.split()[2] for line in lines if " udp://" in line}
        yield held
