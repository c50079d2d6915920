"""The first program inside a sandbox. It gets the bot's place ready, and then becomes the bot.

It runs as a script with no site packages, to start quickly. Its arguments are two descriptors: a
file of orders in JSON, and a Unix socket. On that it sends one message when all is ready, with a
descriptor for each disk and then any seat's socket, and a second only if the command cannot start.
"""

import json
import os
import resource
import signal
import socket
import stat
import sys
from collections import deque
from contextlib import suppress

_BYTES_AT_ONCE = 1 << 20


def mirror(source: str, target: str, room: int, most_entries: int) -> None:
    """Copy a folder, nearest entries first. What does not fit is a link to the read-only one."""
    waiting = deque([(source, target)])
    entries = 0
    while waiting:
        folder, copy = waiting.popleft()
        for entry in _entries(folder):
            place = os.path.join(copy, entry.name)
            entries += 1
            with suppress(OSError):  # It cannot be read, or something is mounted in its place.
                status = entry.stat(follow_symlinks=False)
                is_wanted = entries < most_entries
                if entry.is_symlink():
                    os.symlink(os.readlink(entry), place)
                elif entry.is_dir() and (is_wanted or os.path.isdir(place)):
                    if not os.path.ismount(place):
                        os.makedirs(place, exist_ok=True)
                        waiting.append((entry.path, place))
                elif entry.is_file() and is_wanted and status.st_size <= room:
                    room -= status.st_size
                    _copy(entry.path, place, status)
                else:
                    os.symlink(entry.path, place)


def _entries(folder: str) -> list[os.DirEntry[str]]:
    with suppress(OSError):
        return sorted(os.scandir(folder), key=lambda entry: entry.name)
    return []


def _copy(source: str, target: str, status: os.stat_result) -> None:
    with open(source, "rb") as original, open(target, "xb") as copy:
        while part := original.read(_BYTES_AT_ONCE):
            copy.write(part)
    os.chmod(target, stat.S_IMODE(status.st_mode) & 0o777 | stat.S_IWUSR)
    os.utime(target, ns=(status.st_atime_ns, status.st_mtime_ns))


def main() -> None:
    with open(int(sys.argv[1]), "rb") as file:
        orders = json.load(file)
    door = socket.socket(fileno=int(sys.argv[2]))
    door.set_inheritable(False)
    if orders["mirror"]:
        mirror(*orders["mirror"])
    for kind, limit in orders["rlimits"]:
        _, ceiling = resource.getrlimit(kind)
        if ceiling == resource.RLIM_INFINITY or limit < ceiling:
            resource.setrlimit(kind, (limit, limit))
    handed_out = [os.open(place, os.O_RDONLY) for place in orders["disks"]]
    if orders["seat"]:
        kind, host, port = orders["seat"]
        seat = socket.socket(socket.AF_INET, kind)
        seat.bind((host, port))
        if kind == socket.SOCK_STREAM:
            seat.listen()
        handed_out.append(seat.detach())
    socket.send_fds(door, [b"ready"], handed_out)  # The bot inherits none of them.
    for ignored_by_python in (signal.SIGPIPE, signal.SIGXFSZ):
        signal.signal(ignored_by_python, signal.SIG_DFL)
    try:
        os.execvpe(orders["command"][0], orders["command"], orders["env"])
    except OSError as error:
        door.send(b"%d" % (error.errno or 0))
        sys.exit(127)


if __name__ == "__main__":
    main()
