from hypothesis import given
from hypothesis import strategies as st

from maifi_udp.game.outline import rectangle
from maifi_udp.game.showing import PLANES, layout_of, observations_of, one_hot_of
from tests.support.processes import compiled_twin


@given(st.integers(1, 40), st.integers(1, 5), st.data())
def test_both_show_the_same(width, height, data):
    rows = st.lists(
        st.text("012345678 FXN", min_size=width, max_size=width), min_size=height, max_size=height
    )
    layouts = data.draw(st.lists(rows, min_size=1, max_size=3))
    runs = [
        bytearray(rectangle(width, height).frame(map(str.encode, layout))) for layout in layouts
    ]
    assert compiled_twin(observations_of)(runs, width, height) == observations_of(
        runs, width, height
    )
    values = observations_of(runs, width, height)[0]
    plain, compiled = (bytearray(b"?" * PLANES * len(values)) for _ in range(2))
    one_hot_of(values, width * height, plain)
    compiled_twin(one_hot_of)(values, width * height, compiled)
    assert plain == compiled
    for function in (layout_of, compiled_twin(layout_of)):
        assert [function(run, width, height) for run in runs] == layouts
