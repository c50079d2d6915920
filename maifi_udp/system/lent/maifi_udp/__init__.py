"""Stands in for `maifi_udp` in a bot's own Python, which may not have it installed.

It acts only when a bot imports the package. The bot's own copy wins, and so does any other package
of its own, since ours go to the end of its path. Any Python 3 may run this.
"""

import importlib.util
import os
import sys


def _hand_over() -> None:
    here = os.path.dirname(os.path.dirname(__file__))
    sys.path[:] = [each for each in sys.path if os.path.abspath(each) != here]
    python, *homes = os.environ["MAIFI_LENDER"].split(os.pathsep)
    del sys.modules[__name__]
    if importlib.util.find_spec(__name__) is None:
        sys.path += homes
        if not _can_borrow():
            import subprocess

            print(
                f"this Python cannot load maifi_udp, so the bot starts again in {python}",
                flush=True,
            )
            os._exit(subprocess.call([python, *getattr(sys, "orig_argv", ["", *sys.argv])[1:]]))
    importlib.import_module(__name__)


def _can_borrow() -> bool:
    """Our msgspec was compiled for one version of Python."""
    try:
        importlib.import_module("msgspec")
    except Exception:
        return False
    return sys.hexversion >= 0x030B0000


_hand_over()
