"""A bot's process, which never blocks on its output and never outlives its shard."""

import sys

from maifi_udp.system.exits import describe_exit

if sys.platform == "win32":
    from maifi_udp.system.windows_process import BotProcess, adopt_orphans
else:
    from maifi_udp.system.posix_process import BotProcess, adopt_orphans

__all__ = ["BotProcess", "adopt_orphans", "describe_exit"]
