"""`compare` on the Python starter, and what keeping a bot's prints costs.

The edit makes the starter's first guesses keep away from the numbers, which gains it 4.0 points on
beginner boards (3.4 to 4.6). That is a little harder to tell than the target's 5. The talker is
the starter with one move in each request, and a print for each move.
"""

import os
import subprocess
import sys
import tempfile
from functools import partial
from pathlib import Path
from unittest.mock import patch

from benchmarks.cups import cup_command, scratch_db, seconds_to_run
from benchmarks.harness import MAIFI, Figures, paired, report, target

_GIT = ("git", "-c", "user.name=Bench", "-c", "user.email=bench@example.org")
_EDITED_GUESS = (
    "min((len(clues) < 3 and closed.difference(*(a for _, a in clues))) or closed - mines)"
)
_TALKERS_PACE = "Games a second of a bot that prints for each move, over those in release 1.5"
_CHOICE = "    return sorted(safe - mines)[:27]"
_TALKING = "    print(len(safe), 'safe')\n    return sorted(safe - mines)[:1]"


def run() -> None:
    with tempfile.TemporaryDirectory() as scratch, patch.dict(os.environ, XDG_CACHE_HOME=scratch):
        bot, builds = Path(scratch, "bot"), Path(scratch, "built")
        subprocess.run([*MAIFI, "init", bot], check=True, capture_output=True)
        (bot / "bot.toml").write_text(
            f'build = "echo >> {builds}"\ncommand = "{{python}} bot.py"\n'
        )
        for words in (["init"], ["add", "."], ["commit", "-m", "Start"]):
            subprocess.run([*_GIT, *words], cwd=bot, check=True, capture_output=True)
        code = (bot / "bot.py").read_text()
        (bot / "bot.py").write_text(code.replace("min(closed - mines)", _EDITED_GUESS))
        _time_to_a_verdict(bot, builds)
        _talking(bot, code)


def _time_to_a_verdict(bot: Path, builds: Path) -> None:
    def ten_games() -> Figures:
        bots = (f"--bot={name}={sys.executable} {bot}/bot.py" for name in "ab")
        with scratch_db() as db:
            return {"seconds": seconds_to_run(cup_command(db, "--games", 10, *bots))}

    pairs = paired(5, lambda: {"seconds": seconds_to_run([*MAIFI, "compare", str(bot)])}, ten_games)
    report(
        "`compare` to its verdict, and `tournament --games 10`",
        "{:.1f} and {:.2f} s".format(*pairs.medians("seconds")),
    )
    target(
        "The time of `compare`, over that of `tournament --games 10`",
        pairs.ratio("seconds"),
        "×",
        at_most=10,
    )
    target("Builds in later runs of `compare`", builds.read_text().count("\n") - 2, "", at_most=0)


def _talking(bot: Path, code: str) -> None:
    """The baseline is the released build, in the folder that MAIFI_RELEASED names."""
    if not (released := os.environ.get("MAIFI_RELEASED")):
        report(_TALKERS_PACE, "not measured; set MAIFI_RELEASED")
        return
    (bot / "talker.py").write_text(code.replace(_CHOICE, _TALKING))

    def pace(**env: str) -> Figures:
        with scratch_db() as db, patch.dict(os.environ, env):
            flags = ("--games", 3000, "--seed", 1, "--bot", f"t={sys.executable} {bot}/talker.py")
            python, *rest = cup_command(db, *flags)
            return {"per_second": 3000 / seconds_to_run([python, "-P", *rest])}

    pairs = paired(5, pace, partial(pace, PYTHONPATH=released))
    target(_TALKERS_PACE, pairs.ratio("per_second"), "×", at_least=0.9)
