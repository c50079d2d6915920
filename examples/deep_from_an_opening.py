"""The deep bot, for a tournament whose first click is sure to open an area."""

from maifi_udp import Client
from maifi_udp.bots import DeepBot, play_game

with Client() as client:
    while (info := client.new_game()).state != "none":
        start = min(3, info.width // 2), min(3, info.height // 2)
        play_game(client, DeepBot, client.reveal(*start))
