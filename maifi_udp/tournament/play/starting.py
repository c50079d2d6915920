"""Starts a bot's command or its build, in a sandbox if the settings have one."""

import os
import re
import socket
import tempfile
from collections.abc import Callable, Iterator, Sequence
from contextlib import closing, contextmanager
from typing import IO

from maifi_udp.system.process import BotProcess
from maifi_udp.system.usage import can_be_measured
from maifi_udp.tournament.errors import MachineError
from maifi_udp.tournament.messages import Message, Option
from maifi_udp.tournament.model.entrants import Link, Program, expanded
from maifi_udp.tournament.model.settings import StageSettings
from maifi_udp.tournament.play import runtimes
from maifi_udp.tournament.play.sandbox import bubblewrap, maven, system
from maifi_udp.transport.bind import TCP, UDP, BindError, bind

_HOST = "127.0.0.1"

OnOutput = Callable[[bytes], None]


def check_the_machine(settings: StageSettings, *, may_do_without: bool = True) -> None:
    """Raise `MachineError`, unless it can hold a bot to these settings.

    The error names the way to play without the sandbox, if the user `may_do_without` one.
    """
    try:
        if settings.sandbox:
            bubblewrap.check()
    except MachineError as error:
        if may_do_without:
            raise MachineError(
                Message(
                    "{}. Or give the bots your own rights, with {}",
                    str(error),
                    Option("sandbox", False),
                )
            ) from None
        raise
    if settings.limits and not can_be_measured():
        raise MachineError(
            Message(
                "the limits need Linux's /proc, which tells a bot's memory; "
                "run where it is mounted, or leave out {memory} and {sandbox}"
            )
        )


async def start_bot(
    bot: Program, settings: StageSettings, on_output: OnOutput, *, may_poll: bool
) -> tuple[BotProcess, socket.socket]:
    """Returns it with its seat's socket.

    Raises `OSError` if it cannot start, and `MachineError` if its sandbox cannot.
    """
    env = environment_of(bot, settings)
    if not may_poll:  # No core is spare, so polling would take from other bots.
        env.setdefault("MAIFI_NO_POLL", "1")
    if settings.sandbox:
        line = addressed(bot, settings, env, bubblewrap.SEAT_PORT)
        process, seat = await _start_in_sandbox(bot, settings, *line, on_output, _kind_for(bot))
        assert seat is not None
        return process, seat
    seat = open_a_seat(bot)
    line = addressed(bot, settings, env, seat.getsockname()[1])
    try:
        return _start_unconfined(bot, settings, *line, on_output), seat
    except OSError:
        seat.close()
        raise


def open_a_seat(bot: Program) -> socket.socket:
    try:
        (seat,) = bind(_HOST, 0, (_kind_for(bot),))
    except BindError as error:
        raise MachineError(f"no seat can be opened: {error}") from None
    return seat


def addressed(
    bot: Program, settings: StageSettings, env: dict[str, str], port: int
) -> tuple[list[str], dict[str, str]]:
    """The bot's command and environment, with the seat's address and clocks in them."""
    env = env | {"MAIFI_HOST": _HOST, "MAIFI_PORT": str(port)}
    for name, seconds in (("MOVE", settings.move_time), ("GAME", settings.game_time)):
        env[f"MAIFI_{name}_TIME"] = f"{seconds:.9f}".rstrip("0").rstrip(".")
    words = expanded(bot.command)
    return [word.replace("{host}", _HOST).replace("{port}", str(port)) for word in words], env


def _kind_for(bot: Program) -> socket.SocketKind:
    return TCP if bot.link is Link.HTTP else UDP


async def start_build(
    bot: Program, command: list[str], settings: StageSettings, size: int, on_output: OnOutput
) -> BotProcess:
    """In `bot.folder`, which has this size. In a sandbox, it is in a copy on the first disk.

    It raises as `start_bot` does.
    """
    if settings.sandbox and re.search(r"\bmvn\b", " ".join(command)):
        bot = maven.with_the_repository(bot)
    env = environment_of(bot, settings)
    if settings.sandbox:
        return (await _start_in_sandbox(bot, settings, command, env, on_output, None, size))[0]
    return _start_unconfined(bot, settings, command, env, on_output)


def _start_unconfined(
    bot: Program,
    settings: StageSettings,
    command: Sequence[str],
    env: dict[str, str],
    on_output: OnOutput,
) -> BotProcess:
    with _input_of(bot) as stdin:
        process = BotProcess(command, bot.folder, env, on_output, stdin=stdin)
    if settings.limits:
        process.limit_file_size(settings.limits.disk)
    return process


async def _start_in_sandbox(
    bot: Program,
    settings: StageSettings,
    command: Sequence[str],
    env: dict[str, str],
    on_output: OnOutput,
    seat_kind: socket.SocketKind | None,
    size_to_build: int | None = None,
) -> tuple[BotProcess, socket.socket | None]:
    assert settings.limits is not None
    os.stat(bot.folder or os.sep)  # A folder that is gone is the bot's failure.
    box = bubblewrap.Sandbox(
        bot, settings.limits, command, env, seat=seat_kind, size_to_build=size_to_build
    )
    first_words = bytearray()

    def note_output(text: bytes) -> None:
        first_words.extend(text[: max(0, 4096 - len(first_words))])
        on_output(text)

    with closing(box), _input_of(bot) as stdin:
        try:
            process = BotProcess(box.command, os.sep, {}, note_output, box.descriptors, stdin)
        except OSError as error:
            raise bubblewrap.failure(str(error)) from None
        try:
            inside = await box.wait_until_ready()
        except BaseException:
            await process.close()
            raise
    if inside is None:
        await process.terminate(1)
        await process.close()
        raise bubblewrap.failure(first_words.decode(errors="replace"))
    process.note_sandbox(inside.disks)
    return process, inside.seat


@contextmanager
def _input_of(bot: Program) -> Iterator[IO[bytes] | None]:
    if bot.stdin is None:
        yield None
        return
    with tempfile.TemporaryFile() as file:
        file.write(bot.stdin)
        file.seek(0)
        yield file


def environment_of(bot: Program, settings: StageSettings) -> dict[str, str]:
    # Its output goes to a terminal, but ends in a log, where colours would be litter.
    env = (
        (system.environment() if settings.sandbox else dict(os.environ))
        | {"TERM": "dumb"}
        | bot.env
    )
    if not (settings.sandbox or bot.has_our_python):
        env = runtimes.with_this_package(env | {"PATH": runtimes.search_path(bot.env)})
    env.setdefault("PYTHONUNBUFFERED", "1")  # Else an unfinished line never reaches the log.
    return runtimes.within(settings.limits, env) if settings.limits else env
