"""Games that go on after a fatal guess have no bias. The truth comes from listing every layout."""

import random
from collections import Counter, defaultdict
from itertools import combinations
from math import sqrt
from statistics import fmean, pstdev

import pytest

from maifi_udp.bots import ExactBot, SimpleBot
from maifi_udp.game.board import Board, State
from maifi_udp.game.minefield import protected_cells
from maifi_udp.game.rules import Rules, resolve
from maifi_udp.luck import odds_board, sparing
from maifi_udp.luck.odds_board import LateOddsBoard, OddsBoard
from maifi_udp.solver import TooComplex, counting, mine_probabilities
from tests.bots.offline import info_of

GAMES = 2000
KINDS = (OddsBoard, LateOddsBoard)
BOARDS = {
    "safe": resolve(width=4, height=3, mines=3),
    "none": resolve(width=3, height=3, mines=2, first_click="none"),
    "opening": resolve(width=5, height=3, mines=3, first_click="opening"),
    "shape": resolve(shape=["..N..", ".....", "N...N"], mines=3),
}


def reveals(cells):
    return [("reveal", cell) for cell in cells]


def exact(info):
    return reveals(ExactBot(info).moves(info))


def simple(info):
    return reveals(SimpleBot(info).moves(info))


def in_blind_batches(info):
    """It also opens certain mines."""
    cells = info.cells(" ")
    return reveals([cells[0], cells[-1]])


def with_flags(info):
    """A flag keeps its cell out of a flood."""
    if not info.cells("012345678"):
        return [("flag", (1, 1)), ("reveal", (0, 0))]
    chances = mine_probabilities(info)
    cell = min(chances, key=chances.get)
    return [("unflag", cell), ("reveal", cell)]


def played(board, policy):
    while not board.finished:
        for action, cell in policy(info_of(board)):
            board.move(action, board.outline.cell(*cell))
    return board


def every_board(rules, first=(0, 0)):
    outline = rules.outline
    free = set(outline.playable_cells()) - protected_cells(rules, outline.cell(*first))
    for mines in combinations(sorted(free), rules.mines):
        marks = bytes(cell in mines for cell in range(len(outline.blank)))
        yield Board(Rules(outline, rules.mines, rules.first_click, marks), "")


def remembering(policy):
    known = {}

    def choose(info):
        if (key := tuple(info.layout)) not in known:
            known[key] = policy(info)
        return known[key]

    return choose


def assert_no_bias(rules, policy, kind=OddsBoard):
    policy = remembering(policy)
    truth = fmean(played(board, policy).state is State.WON for board in every_board(rules))
    boards = [played(kind(rules, str(seed)), policy) for seed in range(GAMES)]
    scores = [board.score for board in boards]
    assert truth > 0
    assert any(board.spared for board in boards)
    assert fmean(scores) == pytest.approx(truth, abs=3.5 * pstdev(scores) / sqrt(GAMES))
    return scores


@pytest.mark.parametrize(
    ("board", "policy"),
    [
        *((board, policy) for board in BOARDS for policy in (exact, in_blind_batches)),
        ("safe", simple),
        ("opening", with_flags),
    ],
)
def test_the_mean_score_is_the_win_rate(board, policy):
    scores = assert_no_bias(BOARDS[board], policy)
    assert pstdev(scores) ** 2 < 0.9 * fmean(scores) * (1 - fmean(scores))


@pytest.mark.parametrize("kind", [OddsBoard, LateOddsBoard])
def test_guesses_that_are_played_for_real_add_no_bias(monkeypatch, kind):
    class SometimesTooComplex(counting.Risks):
        def at(self, info, x, y):
            if len(info.cells(" ")) % 3 == 0:
                raise TooComplex
            return super().at(info, x, y)

    monkeypatch.setattr(odds_board, "Risks", SometimesTooComplex)
    monkeypatch.setattr(odds_board, "LEAST_ODDS", 0.6)
    monkeypatch.setattr(odds_board, "MOST_SPARED", 1)
    assert_no_bias(BOARDS["safe"], exact, kind)


@pytest.mark.parametrize("board", BOARDS)
@pytest.mark.parametrize("policy", [exact, in_blind_batches, with_flags])
def test_counting_late_gives_the_same_game_and_the_same_odds(board, policy):
    for seed in map(str, range(100)):
        early, late = (played(kind(BOARDS[board], seed), policy) for kind in KINDS)
        if early.odds >= odds_board.LEAST_ODDS:
            assert (late.score, late.solution()) == (early.score, early.solution())


def test_a_late_board_counts_only_where_a_guess_meets_a_mine(monkeypatch):
    counted = []
    monkeypatch.setattr(odds_board, "Risks", counting.Risks)
    monkeypatch.setattr(counting.Risks, "at", lambda *at: counted.append(at) or 0.5)
    boards = [played(LateOddsBoard(BOARDS["safe"], str(n)), exact) for n in range(50)]
    assert len(counted) == sum(len(board.spared) for board in boards) > 0


def test_a_part_that_passes_the_counters_bound_is_counted_all_the_same(monkeypatch):
    def solutions():
        return [played(OddsBoard(BOARDS["safe"], str(n)), simple).solution() for n in range(50)]

    def refuse(*position):
        raise TooComplex

    def count_with_a_refusal(supposition):
        with monkeypatch.context() as patch:
            patch.setattr(counting, "Position", refuse)
            return count(supposition)

    expected = solutions()
    count = counting.Supposition._count
    monkeypatch.setattr(sparing, "Supposition", counting.Supposition)
    monkeypatch.setattr(counting.Supposition, "_count", count_with_a_refusal)
    assert solutions() == expected


@pytest.mark.parametrize("clicks", [[(1, 1), (2, 1)], [(1, 1), (0, 2), (2, 0)]], ids=len)
def test_the_mines_are_laid_again_uniformly(clicks):
    """It looks at just the games in which every guess was spared."""
    rules = resolve(width=4, height=3, mines=4)
    fitting, seen = defaultdict(set), defaultdict(Counter)

    def clicked(board):
        for cell in clicks:
            board.reveal(board.outline.cell(*cell))
        return board

    for board in map(clicked, every_board(rules, clicks[0])):
        fitting[bytes(board.visible)].add(tuple(board.solution()))
    for seed in range(3 * GAMES):
        board = clicked(OddsBoard(rules, str(seed)))
        if len(board.spared) == len(clicks) - 1:
            seen[bytes(board.visible)][tuple(board.solution())] += 1
    chi_square = freedom = 0
    for visible, counts in seen.items():
        layouts = fitting[visible]
        assert counts.keys() <= layouts
        expected = counts.total() / len(layouts)
        chi_square += sum((counts[layout] - expected) ** 2 / expected for layout in layouts)
        freedom += len(layouts) - 1
    assert freedom > 20
    assert chi_square < freedom + 3.5 * sqrt(2 * freedom)


@pytest.mark.parametrize("first_click", ["safe", "opening", "none"])
def test_up_to_its_first_fatal_guess_a_game_is_the_real_one(first_click):
    rules = resolve(mines=16, first_click=first_click)
    for seed in map(str, range(40)):
        real, board = played(Board(rules, seed), simple), played(OddsBoard(rules, seed), simple)
        assert real.hit == [*board.spared, board.hit][0]
        assert board.spared or board.visible == real.visible


def test_what_the_player_has_seen_never_changes():
    rules, dice = resolve(mines=20), random.Random(1)
    for seed in range(40):
        board = OddsBoard(rules, str(seed))
        while not board.finished:
            board.reveal(board.outline.cell(*dice.choice(info_of(board).cells(" "))))
            shown, hidden = "".join(board.view().layout), "".join(board.solution())
            assert all(a in (" ", b) for a, b in zip(shown, hidden, strict=True))
            assert hidden.count("X") == rules.mines


def test_few_mines_move():
    rules, moved = resolve(preset="expert"), []
    for seed in map(str, range(20)):
        board = played(OddsBoard(rules, seed), exact)
        real = Board(rules, seed)
        real.reveal(rules.outline.origin)
        cells = zip("".join(real.solution()), "".join(board.solution()), strict=True)
        if board.spared:
            moved.append(sum(a == "X" != b for a, b in cells) / len(board.spared))
    assert 1 <= fmean(moved) < 3


def test_a_certain_mine_scores_nothing_and_a_coin_toss_a_half():
    strip = resolve(width=3, height=1, mines=1)
    for seed in map(str, range(8)):
        board = OddsBoard(strip, seed)
        for x in (1, 0):
            board.reveal(board.outline.cell(x, 0))
        assert (board.state, board.score) == (State.WON, 0.5)
    boards = [
        played(OddsBoard(strip, str(n)), lambda i: reveals(i.cells(" ")[:1])) for n in range(8)
    ]
    assert {(board.state, board.score) for board in boards} == {(State.WON, 1), (State.LOST, 0)}
