"""Runs the command in a real process that is forked with the package already imported.

Importing takes ten times as long as most of these commands, and the tests run hundreds.
"""

import multiprocessing
import os
import subprocess
import sys
import tempfile
from pathlib import Path

_FORKS = multiprocessing.get_context("forkserver")
_FORKS.set_forkserver_preload(
    [
        __name__,
        "maifi_udp.cli.tournament_run",
        "maifi_udp.tournament.reports.report",
        "maifi_udp.tournament.setup.contest_file",
        "typer.rich_utils",
    ]
)


def run(arguments, env):
    with tempfile.TemporaryDirectory() as folder:
        outputs = Path(folder, "out"), Path(folder, "err")
        process = _FORKS.Process(target=_become_the_command, args=(arguments, dict(env), outputs))
        process.start()
        try:
            process.join(120)
        finally:
            process.kill()
        texts = (output.read_text(encoding="utf-8") for output in outputs)
        return subprocess.CompletedProcess(arguments, process.exitcode, *texts)


def _become_the_command(arguments, env, outputs):
    from maifi_udp.cli import main

    os.environ.clear()
    os.environ.update(env)
    for descriptor, output in enumerate(outputs, 1):
        os.dup2(os.open(output, os.O_WRONLY | os.O_CREAT), descriptor)
    sys.argv = ["maifi-udp", *arguments]
    main()
