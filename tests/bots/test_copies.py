import copy

import pytest

from maifi_udp import Game
from maifi_udp.bots import DeepBot, ExactBot, SimpleBot
from tests.support.copying import pickled, played_out
from tests.support.processes import need_compiled_core


@pytest.mark.parametrize("copier", [copy.deepcopy, pickled])
@pytest.mark.parametrize("kind", [ExactBot, DeepBot, SimpleBot])
def test_a_copy_of_a_bot_learns_nothing_for_its_original(copier, kind):
    if kind is DeepBot:
        need_compiled_core()

    def begun():
        game = Game()
        bot = kind(game.new_game("intermediate", seed=3, first_click="opening"))
        *_, info = (game.reveal(*cell) for cell in bot.moves(game.reveal(8, 8)))
        return game, bot, info

    game, bot, info = begun()
    ahead, never_copied = played_out(copy.copy(game), copier(bot), info), played_out(*begun())
    assert len(ahead) > 5
    assert ahead[-1] == never_copied[-1]  # It may open the same cells in another order.
    assert played_out(game, bot, info) == never_copied
