"""JSON values that lie near the edges of what the protocol accepts."""

import os

from hypothesis import strategies as st

from tests.protocol.fuzzing import EXAMPLES

WORDS = ["reveal", "flag", "NewGame", "GameInfo", "ActionField", "opening", "expert", "a", "b", "c"]
scalars = (
    st.integers(-2, 12)
    | st.sampled_from([None, True, 250, 251, 2**53, 2**64, "nan", "1e999", "\ud800", *WORDS])
    | st.floats()
    | st.text(max_size=5)
    | st.text("*.No", max_size=3)
)
FIELDS = sorted({field for example in EXAMPLES for field in example})
values = st.recursive(
    scalars,
    lambda inner: st.lists(inner, max_size=3) | st.dictionaries(st.sampled_from(FIELDS), inner),
    max_leaves=6,
)


def examples(in_ci):
    """How many a property is tried on. `make test` tries a third of those that CI does."""
    return in_ci if os.environ.get("CI") else in_ci // 3
