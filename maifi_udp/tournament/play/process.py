"""A bot's process, which never blocks on its output and never outlives its shard."""

import asyncio
import os
import signal
import subprocess
from collections.abc import AsyncIterator, Callable, Mapping, Sequence
from contextlib import ExitStack, asynccontextmanager, suppress

# The guardian leads the bot's process group, and kills it when its input closes: that is, when the
# shard is done or dead, even by SIGKILL. PDEATHSIG would spare grandchildren. It is also told the
# bot's pid, in case the bot starts a group of its own, as `timeout` does.
_GUARDIAN = """
trap '' HUP INT QUIT TERM
read bot
read _
[ -n "$bot" ] && kill -s KILL -- "-$bot"
kill -s KILL 0
"""
_READ_BYTES = 1 << 16


@asynccontextmanager
async def guarded(
    command: Sequence[str],
    cwd: str | None,
    env: Mapping[str, str],
    on_output: Callable[[bytes], None],
) -> AsyncIterator[asyncio.subprocess.Process]:
    """Run a command for the length of the block. Raises `OSError` if it cannot start."""
    loop = asyncio.get_running_loop()
    with ExitStack() as stack:
        guardian = stack.enter_context(
            subprocess.Popen(
                ["/bin/sh", "-c", _GUARDIAN],
                stdin=subprocess.PIPE,
                stdout=subprocess.DEVNULL,
                stderr=subprocess.DEVNULL,
                bufsize=0,
                process_group=0,
            )
        )
        # A pipe of our own: with asyncio's, `wait` would also wait for the bot's children.
        output, bot_output = os.pipe()
        os.set_blocking(output, False)
        stack.callback(os.close, output)
        stack.callback(os.close, bot_output)

        def read_output() -> None:
            with suppress(BlockingIOError):
                on_output(os.read(output, _READ_BYTES))

        bot = await asyncio.create_subprocess_exec(
            *command,
            cwd=cwd,
            env=env,
            stdin=subprocess.DEVNULL,
            stdout=bot_output,
            stderr=bot_output,
            process_group=guardian.pid,
        )
        loop.add_reader(output, read_output)
        try:
            with suppress(BrokenPipeError):  # The bot has already killed its own group.
                assert guardian.stdin is not None
                guardian.stdin.write(b"%d\n" % bot.pid)
            yield bot
        finally:
            loop.remove_reader(output)
            for group in (bot.pid, guardian.pid):
                with suppress(ProcessLookupError, PermissionError):
                    os.killpg(group, signal.SIGKILL)
            await bot.wait()
            read_output()


def describe_exit(status: int) -> str:
    if status >= 0:
        return f"it exited with status {status}"
    return f"it was killed by signal {-status} ({signal.strsignal(-status)})"
