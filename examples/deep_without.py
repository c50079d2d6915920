"""The deep bot with one technique left out, for a sweep that shows what each is worth."""

import sys
from functools import partial

from maifi_udp import Client
from maifi_udp.bots import DeepBot, play_game
from maifi_udp.bots.deep import Effort

WITHOUT = {
    "nothing": Effort(),
    "closer-looks": Effort(rounds=(), late_rounds=()),
    "endgame": Effort(endgame_layouts=0),
    "forced-guesses": Effort(forced_steps=0),
    "pockets": Effort(pocket_layouts=0),
}

bot = partial(DeepBot, effort=WITHOUT[sys.argv[1]])
with Client() as client:
    while (info := client.new_game()).state != "none":
        play_game(client, bot, info)
