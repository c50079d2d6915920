import hashlib
import json

import pytest

from maifi_udp import Action, Game, GameInfo
from maifi_udp.bots import BOTS, REVISIONS, ExactBot, mine_probabilities, play_game, why_unavailable
from maifi_udp.game.board import Board
from maifi_udp.game.rules import resolve
from maifi_udp.solver.regions import TooComplex
from tests.bots.offline import info_of, positions
from tests.support.processes import DATA

MOVES = json.loads((DATA / "moves.json").read_text())
AVAILABLE = [name for name in BOTS if not why_unavailable(name)]


def played(bot, rules, games):
    boards = [Board(rules, str(seed)) for seed in range(games)]
    for board in boards:
        list(positions(BOTS[bot], rules, None, board))
    return boards


def wins(bot, rules, games):
    return sum(board.state == "won" for board in played(bot, rules, games))


def test_the_bots_rank_as_their_names_say():
    by_chance, simple, exact = (wins(bot, resolve(), 500) for bot in ("random", "simple", "exact"))
    assert by_chance < 5
    assert 350 < simple < exact
    assert 440 < exact < 475  # 91.5% and three standard errors.


@pytest.mark.parametrize("bot", AVAILABLE)
@pytest.mark.parametrize(
    "settings",
    [
        {"width": 1, "height": 1, "mines": 0},
        {"width": 3, "height": 3, "mines": 8},
        {"width": 30, "height": 1, "mines": 6},
        {"shape": ["N..N.", ".NNN.", "..N.N"], "mines": 3},
    ],
)
def test_odd_boards_are_played_to_the_end_with_legal_moves(bot, settings):
    boards = played(bot, resolve(**settings), 100)
    assert {board.state for board in boards} <= {"won", "lost"}
    assert any(board.state == "won" for board in boards)


@pytest.mark.parametrize("bot", AVAILABLE)
def test_flags_that_were_left_on_the_board_change_nothing(bot):
    def last_board(flagged):
        game = Game()
        info = game.new_game("beginner", seed=1)
        info = game.batch([Action("flag", x, y) for x, y in flagged]) if flagged else info
        return play_game(game, BOTS[bot], info)

    plain, flagged = last_board([]), last_board([(0, 0)])
    assert flagged.state == plain.state
    assert flagged.cells("012345678") == plain.cells("012345678")
    assert last_board([(x, y) for x in range(9) for y in range(9)]).state != "inprogress"


def test_exact_starts_in_a_corner_and_guesses_only_when_it_must():
    rules = resolve(preset="intermediate")
    guesses = 0
    for seed in range(15):
        board = Board(rules, str(seed))
        bot = ExactBot(info_of(board))
        assert bot.moves(info_of(board)) == [(0, 0)]
        board.reveal(rules.outline.cell(0, 0))
        while not board.finished:
            chances = mine_probabilities(info := info_of(board))
            moves = bot.moves(info)
            if 0 in chances.values():
                assert {chances[move] for move in moves} == {0}
            else:
                guesses += 1
                assert len(moves) == 1
            for move in moves:
                board.reveal(rules.outline.cell(*move))
    assert guesses > 10


def test_exact_falls_back_on_a_huge_frontier():
    # A lattice of numbers links every closed cell into one region, and settles none.
    layout = [" 2" * 20 + " " if y % 2 else " " * 41 for y in range(41)]
    info = GameInfo("inprogress", 41, 41, 400, layout)
    with pytest.raises(TooComplex):
        mine_probabilities(info)
    ((x, y),) = ExactBot(info).moves(info)
    assert layout[y][x] == " "


@pytest.mark.parametrize(
    "case",
    [case for case in MOVES if case["bot"] in AVAILABLE],
    ids=lambda case: case["bot"],
)
def test_a_bot_makes_the_moves_of_its_revision(case):
    assert case["revision"] == REVISIONS[case["bot"]]
    """Else a stored tournament could not be extended. Each bot's first release made its rows."""
    digest = hashlib.sha256()

    class Noting(BOTS[case["bot"]]):
        def moves(self, info):
            moves = super().moves(info)
            digest.update(repr(moves).encode())
            return moves

    for seed in range(case["games"]):
        list(positions(Noting, resolve(**case["rules"]), seed))
    assert digest.hexdigest() == case["moves"]
