import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from maifi_udp.protocol.codec import MAIFI_DECODER
from tests.protocol.fuzzing import EXAMPLES, check
from tests.support.core import Wire
from tests.support.strategies import FIELDS, examples, values
from tests.support.wire import GET, as_bytes

near_misses = st.builds(
    lambda example, changes: as_bytes(example | changes),
    st.sampled_from(EXAMPLES),
    st.dictionaries(st.sampled_from(FIELDS), values, max_size=2),
)
spliced = st.builds(
    lambda data, at, skip, junk: data[:at] + junk + data[at + skip :],
    near_misses,
    st.integers(0, 100),
    st.integers(0, 3),
    st.binary(max_size=3),
)


@settings(max_examples=examples(500))
@given(st.lists(near_misses | spliced | st.binary(max_size=30), max_size=12))
def test_every_datagram_gets_the_right_reply_and_a_refusal_changes_nothing(datagrams):
    check(datagrams)


@pytest.mark.parametrize(
    "spoil",
    [
        lambda reply: None,
        lambda reply: {"message": "Error", "code": "malformed", "detail": ""},
        lambda reply: reply | {"state": "won"},
        lambda reply: reply | {"layout": [row.replace("1", "2") for row in reply["layout"]]},
    ],
    ids=["silent", "always refusing", "wrong state", "wrong number"],
)
def test_the_fuzz_target_fails_a_wrong_server(spoil):
    datagrams = [as_bytes(example) for example in EXAMPLES]
    check(datagrams)
    with pytest.raises((AssertionError, KeyError)):
        check(datagrams, spoil)


def test_our_own_bug_is_internal_and_is_logged(caplog):
    reply = Wire(MAIFI_DECODER, lambda *_: 1 / 0).ask(GET | {"id": 3})
    assert (reply["code"], reply["id"]) == ("internal", 3)
    assert "ZeroDivisionError" in caplog.text
