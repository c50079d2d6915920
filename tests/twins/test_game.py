import random

from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.game.minefield import lay_many, lay_mines
from maifi_udp.game.rules import FirstClick, resolve
from maifi_udp.protocol.rendering import encode_game_info
from tests.support.processes import compiled_twin

# SHAKE-256 takes in 136 bytes at a time.
SEEDS = st.text(max_size=9) | st.sampled_from([135, 136, 137, 272, 300]).map("s".__mul__)


@st.composite
def shapes(draw):
    sides = st.integers(1, 12) | st.sampled_from([30, 250])
    width, height, dice = draw(sides), draw(sides), random.Random(draw(st.integers()))
    holes = draw(st.sampled_from([0, 1, 10]))
    rows = ["".join(dice.choices(".N", [10, holes], k=width)) for _ in range(height)]
    return ["." + rows[0][1:], *rows[1:]]


@given(shapes(), st.sampled_from(FirstClick), st.floats(0, 1), SEEDS, st.data())
def test_mines_are_laid_alike(shape, first_click, density, seed, data):
    outline = resolve(shape=shape, mines=0).outline
    mines = round(density * (outline.playable - outline.largest_opening()))
    rules = resolve(shape=shape, mines=mines, first_click=first_click)
    cells = outline.playable_cells()
    first = data.draw(st.none() | st.integers(0, len(cells) - 1).map(cells.__getitem__))
    plain, compiled = (lay(rules, seed, first) for lay in (lay_mines, compiled_twin(lay_mines)))
    assert len(plain) == len(compiled)
    assert [plain[cell] for cell in cells] == [compiled[cell] for cell in cells]


@st.composite
def orders(draw):
    shape = draw(shapes().filter(lambda rows: len(rows) * len(rows[0]) < 1000))
    outline = resolve(shape=shape, mines=0).outline
    mines = draw(st.integers(0, outline.playable - outline.largest_opening()))
    rules = resolve(shape=shape, mines=mines, first_click=draw(st.sampled_from(FirstClick)))
    return rules, draw(SEEDS), draw(st.sampled_from(outline.playable_cells()))


@given(st.lists(orders(), max_size=9))
def test_many_are_laid_as_each_would_be(many):
    assert compiled_twin(lay_many)(many) == [compiled_twin(lay_mines)(*order) for order in many]


def test_expert_boards_are_laid_as_each_would_be():
    rules = resolve(preset="expert")
    many = [(rules, "s" * (n % 150) + str(n), rules.outline.cell(n % 30, 3)) for n in range(999)]
    assert compiled_twin(lay_many)(many) == [compiled_twin(lay_mines)(*order) for order in many]


@given(shapes(), st.none() | st.integers(0, 2**53 - 1), st.integers(0, 2**53 - 1))
def test_a_reply_is_rendered_alike(shape, request_id, game):
    run = bytearray(resolve(shape=shape, mines=0).outline.blank)
    arguments = (b'{"layout":["', run, request_id, game)
    assert compiled_twin(encode_game_info)(*arguments) == encode_game_info(*arguments)
