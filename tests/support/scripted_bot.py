"""A bot that misbehaves to order: `scripted_bot.py 3=crash 5-9=hang`. Other games it plays fairly.

It stands alone, so that tests can copy it anywhere.
"""

import json
import os
import signal
import socket
import sys
import time

server = socket.socket(type=socket.SOCK_DGRAM)
server.connect((os.environ["MAIFI_HOST"], int(os.environ["MAIFI_PORT"])))
last_id = 0


def ask(message, wait=True, **fields):
    global last_id
    last_id += 1
    server.send(json.dumps({"message": message, "id": last_id, **fields}).encode())
    return json.loads(server.recv(65536)) if wait else None


def reveal(x, y):
    return ask("ActionField", action="reveal", x=x, y=y)


def closed(info):
    return [(x, y) for y, row in enumerate(info["layout"]) for x, c in enumerate(row) if c == " "]


def order_for(game):
    for argument in sys.argv[1:]:
        games, _, order = argument.partition("=")
        first, _, last = games.partition("-")
        if int(first) <= game <= int(last or first):
            return order
    return None


def leave_descendants():
    import subprocess

    stubborn = "import signal, time; signal.signal(15, signal.SIG_IGN); time.sleep(100)"
    child = subprocess.Popen([sys.executable, "-c", stubborn])
    with open("pids", "a") as file:
        parent = [os.getppid()] if os.name == "posix" else []  # Wine cannot tell.
        print(os.getpid(), child.pid, *parent, file=file)


def compute(seconds):
    until = time.thread_time() + seconds
    while time.thread_time() < until:
        pass


def spin_in_threads(count):
    import hashlib
    import threading

    for _ in range(count):  # Hashing lets go of Python's lock, so they all want a core.
        arguments = ("sha256", b"", b"", 10**9)
        threading.Thread(target=hashlib.pbkdf2_hmac, args=arguments, daemon=True).start()
    time.sleep(100)


while (info := ask("NewGame"))["state"] != "none":
    order = order_for(info["game"])
    if order == "freeze":
        time.sleep(100)
    if order == "swap":
        while True:
            reveal(99, 0)
    info = reveal(0, 0)
    if order == "crash":
        sys.exit("a last word")
    if order == "segfault":
        os.kill(os.getpid(), signal.SIGSEGV)
    if order in ("breed", "breed-and-hang"):
        leave_descendants()
    if order in ("hang", "breed-and-hang"):
        time.sleep(100)
    while order == "spin":
        for _ in range(20):
            reveal(0, 0)
        ask("ActionField", action="flag", x=8, y=8)
        ask("ActionField", action="unflag", x=8, y=8)
    if order == "shout":
        sys.stdout.buffer.write(b"\x1b[31m\xff" + b"a" * 20_000_000 + b"\n")
    if order == "snoop":
        print(sys.argv, os.getcwd(), os.environ, info)
    if order == "dawdle":
        time.sleep(0.03)
    if order == "think":
        compute(0.1)
    if order == "nap":
        open("napping", "w").close()
        while not os.path.exists("awake"):
            time.sleep(0.01)
    if order == "burn":
        compute(100)
    if order == "swarm":
        spin_in_threads(32)
    if order == "hoard":
        hoard = b"x" * 100_000_000
        compute(0.2)
    if order == "hoard-in-a-daemon":
        if not os.fork():
            os.setsid()
            if not os.fork():
                with open("pids", "a") as file:
                    print(os.getpid(), file=file)
                hoard = b"x" * 100_000_000
                time.sleep(100)
            os._exit(0)
        time.sleep(100)
    if order == "share":
        hoard = b"x" * 30_000_000
        for _ in range(4):
            if not os.fork():
                time.sleep(0.3)
                os._exit(0)
        time.sleep(0.3)
        del hoard
    if order == "multiply":
        for _ in range(60):
            if not os.fork():
                time.sleep(100)
        time.sleep(100)
    if order == "scribble":
        with open("scribbles", "wb") as file:
            file.write(bytes(3_000_000))
    if order == "resign":
        continue
    if order == "fire-and-exit":
        actions = [{"action": "reveal", "x": x, "y": y} for x, y in closed(info)]
        ask("ActionFieldBatch", wait=False, actions=actions)
        os._exit(0)
    while info["state"] == "inprogress":
        info = reveal(*closed(info)[0])
    if order == "exit":
        sys.exit(7)
    if order == "die":
        os.kill(os.getpid(), signal.SIGKILL)
    if order == "linger":
        time.sleep(100)
