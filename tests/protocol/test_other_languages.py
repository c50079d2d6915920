"""What the JSON libraries of Go, Unity and Lua send."""

import pytest

from tests.support.core import Core
from tests.support.wire import GET, new_game, reveal


@pytest.mark.parametrize(
    ("written", "meant"),
    [
        (GET | {"session": ""}, GET),
        ({"message": "ActionFieldBatch", "actions": None}, GET),
        (b'{"message":"ActionFieldBatch","actions":{ }}', GET),
        (new_game(width="7", action=None, actions=None, session=""), new_game(width=7)),
        (new_game(seed="null", width=None), new_game(seed="null")),
    ],
)
def test_their_ways_to_write_nothing(written, meant):
    assert Core().ask(written) == Core().ask(meant)
    assert Core().ask(written)["state"] == "inprogress"


@pytest.mark.parametrize(
    ("written", "says"),
    [
        ({"Message": "GetGameInfo"}, "'Message' is not a field; the letter case matters"),
        ({"message": "ActionField", "action": "flag", "X": 1, "Y": 1}, 'so write "x"'),
        ({"message": "ActionFieldBatch", "actions": [{"Action": "flag"}]}, "actions[0].'Action'"),
        (new_game(Width=3), "the letter case matters"),
        (new_game(width="null"), "width must be a whole number"),
        (new_game(mines="NULL"), "mines must be a whole number"),
        (reveal(0, 0, id="null"), "id must be a whole number"),
        (new_game(widht=3), 'did you mean "width"'),
        ({"message": "ActionFieldBatch", "actions": {"x": 1}}, "actions must be a list"),
    ],
)
def test_what_is_refused_names_the_cure(written, says):
    reply = Core().ask(written)
    assert (reply["code"], says in reply["detail"]) == ("malformed", True), reply


@pytest.mark.parametrize(
    ("written", "is_hinted"), [(b"1.7982e+15", True), (b"1798200000000", False)]
)
def test_an_id_that_was_rounded_earns_a_hint(written, is_hinted):
    core = Core()
    core.ask(b'{"message":"NewGame","id":%b}' % written)
    reply = core.ask(b'{"message":"GetGameInfo","id":%b}' % written)
    assert reply["code"] == "stale_id"
    assert reply["detail"].endswith("start from a smaller id") == is_hinted
