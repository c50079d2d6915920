"""The command that runs something in a bot's sandbox, and the check that it can be run."""

import asyncio
import json
import os
import re
import resource
import shutil
import socket
import subprocess
import sys
from collections.abc import Mapping, Sequence
from contextlib import ExitStack, closing
from functools import cache
from pathlib import Path

from maifi_udp.system.usage import ResourceLimits
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.model.entrants import LocalBot
from maifi_udp.tournament.sandbox import system
from maifi_udp.tournament.sandbox.mounts import Layout

#: The default address of every client, so that a bot which knows no other plays unchanged.
SEAT_HOST, SEAT_PORT = "127.0.0.1", 8080

_ISOLATION = (
    *("--unshare-all", "--unshare-user", "--hostname", "sandbox", "--uid", "1000", "--gid", "1000"),
    # In a user namespace of its own, a bot could mount as much memory as it liked.
    *("--disable-userns", "--cap-drop", "ALL", "--new-session", "--die-with-parent", "--clearenv"),
)
_NEVER_SHOWN = ("/proc", "/dev", "/sys", "/run", "/tmp")
_MADE_UP_FILES = {
    "/etc/hosts": f"{SEAT_HOST} localhost sandbox\n",
    "/etc/passwd": "bot:x:1000:1000::/tmp:/bin/sh\n",
    "/etc/group": "bot:x:1000:\n",
}
_ORIGINAL_FOLDER = "/run/bot"
_MOST_BYTES_COPIED = 32 << 20
_CHECK_SECONDS = 60
_ENTRANCE = os.path.realpath(Path(__file__).with_name("entrance.py"))


class Sandbox:
    """Start `command` with `descriptors` passed on, call `wait_until_ready`, and then `close`."""

    def __init__(
        self,
        bot: LocalBot,
        limits: ResourceLimits,
        command: Sequence[str],
        env: Mapping[str, str],
        *,
        seat: socket.SocketKind | None = None,
        keeps_changes: bool = False,
    ) -> None:
        """With `keeps_changes` it writes to `bot.folder` itself, as a build must."""
        self.descriptors: list[int] = []
        layout = Layout([*bot.hidden, *_NEVER_SHOWN, os.path.expanduser("~")])
        for path in (*system.paths(), *bot.shown):
            layout.show(path)
        layout.put("/proc", "--proc")
        layout.put("/dev", "--dev")
        scratch = ("--size", str(limits.disk), "--tmpfs")
        for place in ("/tmp", "/dev/shm"):
            layout.put(place, *scratch)

        cwd, mirror = "/tmp", None
        if bot.folder and bot.cwd and os.path.realpath(bot.cwd) != "/":
            cwd, folder = os.path.realpath(bot.cwd), os.path.realpath(bot.folder)
            layout.put(cwd, *(("--bind", folder) if keeps_changes else scratch))
            if not keeps_changes and layout.show_at(Path(folder), Path(_ORIGINAL_FOLDER)):
                mirror = _ORIGINAL_FOLDER, cwd, min(_MOST_BYTES_COPIED, limits.disk // 4)
        orders = {
            "command": command,
            "env": env,
            "mirror": mirror,
            "seat": seat and (seat, SEAT_HOST, SEAT_PORT),
            "rlimits": _rlimits(limits),
        }
        with ExitStack() as stack:
            for place, text in _MADE_UP_FILES.items():
                layout.put(place, "--ro-bind-data", self._pass_on(stack, _file_of(text)))
            self._door, inner = socket.socketpair(type=socket.SOCK_SEQPACKET)
            stack.callback(self._door.close)
            self._inner_door = stack.enter_context(inner)
            self.descriptors.append(inner.fileno())
            self.command = [
                shutil.which("bwrap") or "bwrap",
                *_ISOLATION,
                *layout.arguments(),
                *("--remount-ro", "/dev", "--remount-ro", "/", "--chdir", cwd, "--"),
                *(os.path.realpath(sys.executable), "-I", "-S", _ENTRANCE),
                *(self._pass_on(stack, _file_of(json.dumps(orders))), str(inner.fileno())),
            ]
            self.close = stack.pop_all().close

    async def wait_until_ready(self) -> tuple[bool, socket.socket | None]:
        """Whether it came up, and its seat. Raises `OSError` if the command cannot start."""
        self._inner_door.close()
        ready, descriptors = await self._receive()
        seat = socket.socket(fileno=descriptors[0]) if descriptors else None
        with ExitStack() as on_failure:
            if seat is not None:
                seat.set_inheritable(False)
                on_failure.callback(seat.close)
            if number := (await self._receive())[0]:
                raise OSError(int(number), os.strerror(int(number)))
            on_failure.pop_all()
        return bool(ready), seat

    async def _receive(self) -> tuple[bytes, list[int]]:
        loop, is_readable = asyncio.get_running_loop(), asyncio.Event()
        loop.add_reader(self._door, is_readable.set)
        try:
            await is_readable.wait()
        finally:
            loop.remove_reader(self._door)
        return socket.recv_fds(self._door, 16, 1)[:2]

    def _pass_on(self, stack: ExitStack, descriptor: int) -> str:
        stack.callback(os.close, descriptor)
        self.descriptors.append(descriptor)
        return str(descriptor)


def failure(said: str) -> MachineError:
    """For a sandbox that did not come up, from what bubblewrap or Python printed."""
    last = said.strip().rpartition("\n")[2] or "it said nothing"
    if "Unknown option" in last:
        cure = "install bubblewrap 0.8 or later"
    elif re.search("namespace|not permitted|Permission denied|uid map", last):
        cure = (
            "let this user make user namespaces (see user.max_user_namespaces and "
            "kernel.apparmor_restrict_unprivileged_userns in sysctl), or run outside the container"
        )
    else:
        cure = "check that bwrap works for this user, and the paths in mounts"
    return MachineError(f"the sandbox cannot be set up ({last}); {cure}")


@cache
def check() -> None:
    """Raise `MachineError`, unless a bot can run here in a sandbox."""
    if sys.platform != "linux":
        raise MachineError("the sandbox needs Linux; run the contest there, or in a Linux VM")
    if shutil.which("bwrap") is None:
        raise MachineError(
            "the sandbox needs bubblewrap; install it, as with `apt install bubblewrap`"
        )
    trial = [sys.executable, "-P", "-c", "import maifi_udp"]
    bot, limits = LocalBot(name="", command=trial), ResourceLimits(None, 1 << 20, 64)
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


def _file_of(text: str) -> int:
    descriptor = os.memfd_create("maifi")
    os.pwrite(descriptor, text.encode(), 0)
    return descriptor


def _rlimits(limits: ResourceLimits) -> list[tuple[int, int]]:
    rlimits = [(resource.RLIMIT_CORE, 0), (resource.RLIMIT_FSIZE, limits.disk)]
    # Before Linux 5.14 this counted all the user's processes, and not those of one namespace.
    if tuple(map(int, re.findall(r"\d+", os.uname().release)[:2])) >= (5, 14):
        # It holds back a fork bomb until the seat has counted, and can name the cause.
        rlimits.append((resource.RLIMIT_NPROC, 2 * limits.processes + 8))
    return rlimits
