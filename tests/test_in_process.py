import numpy as np
import pytest

from maifi_udp import Action, Client, Game, MaifiError, ServerError
from maifi_udp.bots import ExactBot, play_game


def outcome(call, player):
    try:
        info = call(player)
    except ServerError as error:
        return error.code, error.detail
    return info.state, info.game, info.mines, info.layout


def test_it_gives_what_a_client_gives(server):
    calls = [
        lambda p: p.new_game("expert", seed=7, first_click="opening"),
        lambda p: p.reveal(np.int64(3), 4),
        lambda p: p.flag(29, 15),
        lambda p: p.reveal(29, 15),
        lambda p: p.unflag(29, 15),
        lambda p: p.reveal(30, 0),
        lambda p: p.reveal(1.5, 0),
        lambda p: p.reveal(True, 0),
        lambda p: p.reveal(2**40, 0),
        lambda p: p.batch([Action("reveal", 0, 0), Action("dig", 1, 1)]),
        lambda p: p.new_game(mines=1000),
        lambda p: p.new_game(width=251),
        lambda p: p.game_info(),
        lambda p: play_game(p, ExactBot, p.new_game("intermediate", seed="whole")),
        lambda p: p.new_game(minefield="*.N o.."),
        lambda p: p.reveal(2, 0),
        lambda p: p.batch(Action("reveal", x, 0) for x in (1, 0)),
    ]
    with Game() as game, Client(port=server.port) as client:
        assert [outcome(call, game) for call in calls] == [outcome(call, client) for call in calls]
    with pytest.raises(MaifiError, match="closed"):
        game.game_info()
