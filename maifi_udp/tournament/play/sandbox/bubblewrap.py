"""The command that runs something in a bot's sandbox, and the check that it can be run."""

import asyncio
import json
import os
import re
import shutil
import socket
import subprocess
import sys
import tempfile
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path
from typing import NamedTuple

from maifi_udp.system.usage import Disk, ResourceLimits
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.entrants import Program
from maifi_udp.tournament.play.sandbox import seccomp, system
from maifi_udp.tournament.play.sandbox.mounts import Layout

#: The default address of every client, so that a bot which knows no other plays unchanged.
SEAT_HOST, SEAT_PORT = "127.0.0.1", 8080

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--hostname", "sandbox", "--uid", "1000", "--gid", "1000"),
    *("--cap-drop", "ALL", "--new-session", "--die-with-parent"),
)
_NEVER_SHOWN = ("/proc", "/dev", "/sys", "/run", "/tmp")
_MADE_UP_FILES = {
    "/etc/hosts": f"{SEAT_HOST} localhost sandbox\n",
    "/etc/passwd": "bot:x:1000:1000::/tmp:/bin/sh\n",
    "/etc/group": "bot:x:1000:\n",
    "/etc/protocols": "ip 0 IP\nicmp 1 ICMP\ntcp 6 TCP\nudp 17 UDP\nipv6 41 IPv6\n",
}
_ORIGINAL_FOLDER = "/run/bot"
_MOST_BYTES_COPIED = 32 << 20
_MOST_ENTRIES_COPIED = 2000
_ROOM_TO_BE_CAUGHT = (
    1 << 20
)  # A build that passes its limit is told so, and not just refused a write.
_CHECK_SECONDS = 60
_ENTRANCE = os.path.realpath(Path(__file__).with_name("entrance.py"))


class Inside(NamedTuple):
    """What a sandbox hands out when it has come up. Whoever gets them must close them."""

    seat: socket.socket | None
    #: Where it can write, starting with its own folder. They outlast it.
    disks: list[Disk]


class Sandbox:
    """Start `command` with `descriptors` passed on, call `wait_until_ready`, and then `close`."""

    def __init__(
        self,
        bot: Program,
        limits: ResourceLimits,
        command: Sequence[str],
        env: Mapping[str, str],
        *,
        seat: socket.SocketKind | None = None,
        size_to_build: int | None = None,
    ) -> None:
        """A build gives the size of `bot.folder`, and gets all of it with room to add to it."""
        self.descriptors: list[int] = []
        layout = Layout([*bot.hidden, *_NEVER_SHOWN, os.path.expanduser("~")])
        for path in (*system.paths(), *bot.shown):
            layout.show(path)
        layout.put("/proc", "--proc")
        layout.put("/dev", "--dev")

        cwd = "/tmp"
        mirror = None
        rooms = {"/tmp": limits.disk, "/dev/shm": limits.disk}
        if bot.folder and os.path.realpath(bot.folder) != "/":
            cwd = bot.mount_point or os.path.realpath(bot.folder)
            rooms = {cwd: limits.disk + (size_to_build or 0)} | rooms
            if layout.show_at(Path(os.path.realpath(bot.folder)), Path(_ORIGINAL_FOLDER)):
                share = min(_MOST_BYTES_COPIED, limits.disk // 4), _MOST_ENTRIES_COPIED
                mirror = _ORIGINAL_FOLDER, cwd, *([size_to_build] * 2 if size_to_build else share)
        for place, room in rooms.items():
            size = room + _ROOM_TO_BE_CAUGHT if size_to_build else room
            cap = ("--size", str(size)) if _is_recent() else ()
            layout.put(place, *cap, "--tmpfs")
        self._rooms = list(rooms.values())
        orders = {
            "command": command,
            "env": env,
            "mirror": mirror,
            "disks": list(rooms),
            "seat": seat and (seat, SEAT_HOST, SEAT_PORT),
            "rlimits": _rlimits(limits),
        }
        with ExitStack() as stack:
            for place, text in _MADE_UP_FILES.items():
                layout.put(place, "--ro-bind-data", self._pass_on(stack, text.encode()))
            self._door, inner = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.callback(self._door.close)
            self._inner_door = stack.enter_context(inner)
            self.descriptors.append(inner.fileno())
            self.command = [
                _program(),
                *_ISOLATION,
                *(["--disable-userns"] if _is_recent() else []),  # The filter forbids them too.
                *("--seccomp", self._pass_on(stack, seccomp.compiled_filter())),
                *layout.arguments(),
                *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd, "--"),
                *(os.path.realpath(sys.executable), "-I", "-S", _ENTRANCE),
                *(self._pass_on(stack, json.dumps(orders).encode()), str(inner.fileno())),
            ]
            self.close = stack.pop_all().close

    async def wait_until_ready(self) -> Inside | None:
        """None if it did not come up. Raises `OSError` if the command cannot start."""
        self._inner_door.close()
        ready, descriptors = await self._receive()
        with ExitStack() as on_failure:
            for descriptor in descriptors:
                os.set_inheritable(descriptor, False)
                on_failure.callback(os.close, descriptor)
            if number := (await self._receive())[0]:
                raise OSError(int(number), os.strerror(int(number)))
            if not ready or len(descriptors) < len(self._rooms):
                return None
            on_failure.pop_all()
        seats = (socket.socket(fileno=each) for each in descriptors[len(self._rooms) :])
        return Inside(next(seats, None), list(map(Disk, descriptors, self._rooms)))

    async def _receive(self) -> tuple[bytes, list[int]]:
        loop = asyncio.get_running_loop()
        is_readable = asyncio.Event()
        loop.add_reader(self._door, is_readable.set)
        try:
            await is_readable.wait()
        finally:
            loop.remove_reader(self._door)
        return socket.recv_fds(self._door, 16, len(self._rooms) + 1)[:2]

    def _pass_on(self, stack: ExitStack, content: bytes) -> str:
        file = stack.enter_context(tempfile.TemporaryFile())  # noqa: SIM115 (the stack closes it)
        os.pwrite(file.fileno(), content, 0)
        self.descriptors.append(file.fileno())
        return str(file.fileno())


def failure(said: str) -> MachineError:
    """The error for a sandbox that did not come up, from what bubblewrap or Python printed."""
    last = said.strip().rpartition("\n")[2] or "it said nothing"
    if "Unknown option" in last:
        hint = "install bubblewrap 0.4 or later"
    elif re.search("namespace|not permitted|Permission denied|uid map", last):
        hint = (
            "let this user make user namespaces. On Ubuntu 24.04, install apparmor-profiles, copy "
            "the AppArmor profile /usr/share/apparmor/extra-profiles/bwrap-userns-restrict to "
            "/etc/apparmor.d, and reload apparmor. Elsewhere, see user.max_user_namespaces in "
            "sysctl, or run outside the container"
        )
    else:
        hint = "check that bwrap works for this user, and the paths in mounts"
    return MachineError(f"the sandbox cannot be set up ({last}); {hint}")


@cache
def check() -> None:
    """Raise `MachineError`, unless a bot can run here in a sandbox."""
    if sys.platform != "linux":
        raise MachineError("the sandbox needs Linux; run it there")
    if shutil.which("bwrap") is None:
        raise MachineError(
            "the sandbox needs bubblewrap; install it, as with `apt install bubblewrap`"
        )
    trial = [sys.executable, "-P", "-c", "import maifi_udp"]
    bot = Program(name="", command=trial)
    limits = ResourceLimits(None, 1 << 20, 64)
    with closing(Sandbox(bot, limits, trial, system.environment())) as box:
        try:
            done = subprocess.run(
                box.command,
                env={},
                pass_fds=box.descriptors,
                stdin=subprocess.DEVNULL,
                capture_output=True,
                timeout=_CHECK_SECONDS,
            )
        except (OSError, subprocess.TimeoutExpired) as error:
            raise failure(getattr(error, "strerror", "it took too long")) from None
    if done.returncode:
        raise failure(done.stderr.decode(errors="replace"))


def _program() -> str:
    return shutil.which("bwrap") or "bwrap"


@cache
def _is_recent() -> bool:
    """Before 0.8, as on Ubuntu 22.04, it cannot cap a disk. The seat then measures it instead."""
    probe = [_program(), "--disable-userns", "--size", "4096", "--tmpfs", "/tmp", "--version"]
    try:
        return not subprocess.run(probe, env={}, capture_output=True).returncode
    except OSError as error:
        raise failure(str(error)) from None


def _rlimits(limits: ResourceLimits) -> list[tuple[int, int]]:
    """None is on the size of a file: that would also hit the empty memory files of .NET."""
    import resource  # Windows has none, and must be able to load this module to be refused.

    rlimits = [(resource.RLIMIT_CORE, 0)]
    # Before Linux 5.14 this counted all the user's processes, and not those of one namespace.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        # It holds back a fork bomb until the seat has counted, and can name the cause.
        # It does not bind root, whose bot can start many processes before they are counted.
        rlimits.append((resource.RLIMIT_NPROC, 2 * limits.processes + 8))
    return rlimits
