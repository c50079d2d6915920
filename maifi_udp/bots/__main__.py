"""A built-in bot as a tournament launches it: `python -m maifi_udp.bots exact`."""

import sys
from math import inf

from maifi_udp.bots import BOTS, play_game, why_unavailable, with_options
from maifi_udp.sdk.client import Client

if len(sys.argv) < 2 or sys.argv[1] not in BOTS:
    sys.exit("name one bot: " + ", ".join(BOTS))
if reason := why_unavailable(sys.argv[1]):
    sys.exit(reason)
try:
    bot = with_options(sys.argv[1], sys.argv[2:])
except ValueError as error:
    sys.exit(str(error))

# Its seat stops it if need be, so it waits out any pause.
with Client(timeout=inf) as client:
    while (info := client.new_game()).state != "none":
        play_game(client, bot, info)
