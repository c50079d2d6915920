import re

import pytest

from maifi_udp import Game, GameInfo
from maifi_udp.bots import BOTS, DeepBot, deep, mine_probabilities, play_game
from maifi_udp.cli.play import BotName
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from tests.bots.offline import positions
from tests.support.processes import cli, need_compiled_core, refused
from tests.tournament.cups import cup, games

PLAIN = {"MAIFI_PURE_PYTHON": "1"}


@pytest.fixture(autouse=True)
def _compiled():
    need_compiled_core()


def test_it_starts_in_a_corner_and_guesses_only_when_it_must():
    guesses = 0
    for seed in range(12):
        first, *later = positions(DeepBot, resolve(preset="expert"), seed)
        assert DeepBot(first).moves(first) == [(0, 0)]
        for info in later:
            chances, moves = mine_probabilities(info), DeepBot(info).moves(info)
            if 0 in chances.values():
                assert {chances[move] for move in moves} == {0}
            else:
                guesses += 1
                assert [chances[move] < 1 for move in moves] == [True]
    assert guesses > 20


def test_on_a_shape_it_starts_where_a_zero_is_likeliest():
    info = GameInfo("inprogress", 3, 6, 3, ["    NN", "      ", "    NN"])
    assert DeepBot(info).moves(info) == [(5, 1)]


def test_a_game_is_the_same_whatever_was_played_before():
    def games(seeds):
        deep._early_guess.cache_clear()
        return {seed: list(positions(DeepBot, resolve(preset="expert"), seed)) for seed in seeds}

    assert games(range(15)) == games(reversed(range(15)))
    assert deep._early_guess.cache_info().hits


def test_it_refuses_a_second_game_and_a_finished_one():
    game = Game()
    bot = DeepBot(game.new_game(minefield=["*...", "....", "...*"]))
    bot.moves(game.reveal(3, 0))
    with pytest.raises(ValueError, match="state is 'lost'"):
        bot.moves(game.reveal(0, 0))
    for other in ({"width": 4, "height": 3, "mines": 2}, {"preset": "expert"}):
        with pytest.raises(ValueError, match="make a new one"):
            bot.moves(game.new_game(**other))
    nothing = GameInfo("none", 0, 0, 0, [])
    assert play_game(game, DeepBot, nothing) == nothing


def test_it_wins_the_largest_board():
    rules = resolve(width=250, height=250, mines=7000, first_click="opening")
    board = Board(rules, "1")
    list(positions(DeepBot, rules, None, board))
    assert board.state == "won"


def test_it_falls_back_on_a_frontier_too_large_to_count():
    layout = [" 2" * 20 + " " if y % 2 else " " * 41 for y in range(41)]
    info = GameInfo("inprogress", 41, 41, 400, layout)
    ((x, y),) = DeepBot(info).moves(info)
    assert layout[y][x] == " "


def test_it_wins_every_board_that_needs_no_guess(in_tmp):
    cli("boards", "easy", "--preset", "expert", "--no-guess", "--count", 8, "--seed", 1)
    cli("tournament", "--bot", "builtin:deep", "--boards", "easy", "--require", "all-wins")


def test_play_offers_every_bot(server):
    assert list(BotName) == list(BOTS)
    summary = cli("play", "--bot", "deep", "--games", 100, "--seed", 1, env=server.env).stdout
    assert 82 < int(re.match(r"deep won (\d+) of 100", summary)[1]) < 100


def test_without_the_compiled_core_it_says_so(server, in_tmp):
    for command in (("play", "--bot", "deep"), ("tournament", "--bot", "builtin:deep")):
        line = refused(*command, env=server.env | PLAIN)
        assert "needs the compiled core" in line
        assert "MAIFI_PURE_PYTHON" in line
    assert not list(in_tmp.iterdir())


def test_more_effort_changes_some_guess_and_reaches_the_bot_that_a_tournament_launches(in_tmp):
    sweep = ("--bot", "builtin:deep --effort={e}", "--vary", "e=0.1,3", "--games", 8, "--seed", 1)
    cup(*sweep, "--preset", "expert")
    trails = [trail for *_, trail in games()]
    assert trails[:8] != trails[8:]


@pytest.mark.parametrize(
    ("command", "says"),
    [
        ("builtin:deep --depth 2", "its one option is --effort N"),
        ("builtin:deep --effort nan", "a number from 0.1 to 100"),
        ("builtin:exact --effort 2", "exact takes no options"),
    ],
)
def test_a_wrong_option_is_refused(in_tmp, command, says):
    assert says in refused("tournament", "--bot", command)
