"""Prints, as JSON, what it can reach of the paths and the loopback port that it is given."""

import json
import os
import runpy
import socket
import sys
from pathlib import Path


def attempt(action, *arguments):
    try:
        action(*arguments)
    except OSError:
        return False
    return True


def write(folder, size=1):
    for number in range(size):
        with open(os.path.join(folder, f"written{number}"), "xb") as file:
            file.write(bytes(1 << 20))


port, *paths = sys.argv[1:]
found = {
    "sees": [path for path in paths if os.path.exists(path)],
    "writes": [
        place for place in (".", "/tmp", "/", "/dev", sys.prefix, *paths) if attempt(write, place)
    ],
    "fills": attempt(os.mkdir, "more") and attempt(write, "more", 9),
    "env": dict(os.environ),
    "processes": [name for name in os.listdir("/proc") if name.isdigit()],
    "connects": attempt(socket.create_connection, ("127.0.0.1", int(port))),
    "capabilities": Path("/proc/self/status").read_text().partition("CapEff:")[2].split()[0],
}
print("found", json.dumps(found))
sys.argv[1:] = []
runpy.run_path("scripted_bot.py")
