"""The deep bot, for games whose first click is sure to open an area."""

from maifi_udp import Client
from maifi_udp.bots import DeepBot, play_game

with Client() as client:
    while client.new_game().state != "none":
        play_game(client, DeepBot, client.reveal(3, 3))
