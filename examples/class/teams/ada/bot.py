"""Opens the cell that is least likely to be a mine."""

from maifi_udp import Client
from maifi_udp.bots import mine_probabilities

with Client() as client:
    while (info := client.new_game()).state != "none":
        while info.state == "inprogress":
            chances = mine_probabilities(info)
            info = client.reveal(*min(chances, key=chances.get))
