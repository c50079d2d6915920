"""A bot with a setting to tune: `python edge_bot.py 0.05`.

It opens the safest cell, but takes a cell to be this much safer for each edge that it lies on.
"""

import sys

from maifi_udp import Action, Client
from maifi_udp.bots import mine_probabilities

BONUS = float(sys.argv[1])


def choose(info):
    chances = mine_probabilities(info)

    def risk(cell):
        edges = (cell[0] in (0, info.width - 1)) + (cell[1] in (0, info.height - 1))
        return 1 if chances[cell] == 1 else chances[cell] - BONUS * edges

    return [cell for cell, chance in chances.items() if not chance] or [min(chances, key=risk)]


with Client() as client:
    while (info := client.new_game()).state != "none":
        while info.state == "inprogress":
            info = client.batch([Action("reveal", x, y) for x, y in choose(info)])
