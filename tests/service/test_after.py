import pytest

from tests.support.core import Core
from tests.support.wire import GET, batch, new_game, reveal


@pytest.mark.parametrize("asking", [GET, reveal(0, 0), batch(("flag", 0, 0)), new_game()])
def test_a_session_that_is_gone_is_refused_and_nothing_is_dealt(asking):
    core = Core()
    core.ask(new_game(seed=1, id=5, session="a"))
    assert core.ask(asking | {"id": 6, "after": 5, "session": "a"})["message"] == "GameInfo"
    core.now += 1800
    reply = core.ask(asking | {"id": 7, "after": 6, "session": "a"})
    assert (reply["code"], reply["id"], len(core.table)) == ("session_lost", 7, 0)


@pytest.mark.parametrize(("after", "is_lost"), [(9, True), (10, False), (12, False), (13, True)])
def test_only_an_id_that_this_session_got_to_will_do(after, is_lost):
    core = Core()
    core.ask(new_game(id=10))
    core.ask(GET | {"id": 12})
    assert (core.ask(GET | {"id": 20, "after": after}).get("code") == "session_lost") == is_lost


def test_it_changes_no_reply_and_a_repeat_is_still_one():
    plain, careful = Core(), Core()
    for core in (plain, careful):
        core.ask(new_game(seed=1, id=1))
    expected = plain.ask_raw(reveal(0, 0, id=2))
    assert [careful.ask_raw(reveal(0, 0, id=2, after=1)) for _ in range(2)] == [expected] * 2
