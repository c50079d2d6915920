from hypothesis import assume, given, settings
from hypothesis import strategies as st

from tests.support.core import Core
from tests.support.model import Model
from tests.support.strategies import examples
from tests.support.wire import act, batch, new_game


@st.composite
def shapes(draw):
    width = draw(st.integers(1, 7))
    row = st.lists(st.sampled_from("......N"), min_size=width, max_size=width).map("".join)
    return draw(st.lists(row, min_size=1, max_size=6))


@settings(max_examples=examples(400))
@given(shapes(), st.sampled_from(["safe", "opening", "none"]), st.integers(), st.data())
def test_random_games_match_the_naive_model(shape, first_click, seed, data):
    model = Model(shape, 0, first_click, seed)
    assume(model.cells)
    most = len(model.cells) - max(1, *(len(model.kept_free(cell)) for cell in model.cells))
    model.count = data.draw(st.integers(0, min(most, 4)) | st.integers(0, most))
    core = Core()
    deal = new_game(shape=shape, first_click=first_click, seed=seed)
    assert core.ask(deal | {"mines": most + 1})["code"] == "bad_rules"
    assert core.ask(deal | {"mines": model.count})["layout"] == model.layout()

    step = st.tuples(
        st.sampled_from(["reveal", "reveal", "flag", "unflag"]), st.sampled_from(model.cells)
    )
    for steps in data.draw(st.lists(st.lists(step, max_size=4), max_size=25)):
        for action, cell in steps:
            model.act(action, cell)
        flat = [(action, *cell) for action, cell in steps]
        reply = core.ask(act(*flat[0]) if len(flat) == 1 else batch(*flat))
        assert (reply["state"], reply["layout"]) == (model.state, model.layout())
        assert reply["mines"] == model.count
