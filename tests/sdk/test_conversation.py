"""The retransmission core, on an injected clock."""

import json

import pytest

from maifi_udp import NoReplyError, ServerError, SessionLostError
from maifi_udp.protocol.messages import ActionField, GetGameInfo, NewGame
from maifi_udp.sdk.conversation import Conversation
from maifi_udp.transport.cookies import ROTATION_SECONDS
from tests.support.core import Core
from tests.support.wire import as_bytes


@pytest.fixture
def talk():
    talk = Conversation("there", None, timeout=5, first_id=100)
    talk.begin(GetGameInfo(), 0.0)
    return talk


def test_it_backs_off_and_then_gives_up(talk):
    sent = []
    while talk.wake_at < 5:
        sent.append((round(talk.wake_at, 1), talk.due(talk.wake_at)))
        assert talk.due(talk.wake_at - 0.01) is None
    assert [at for at, _ in sent] == [0, 0.2, 0.6, 1.1, 1.6, 2.1, 2.6, 3.1, 3.6, 4.1, 4.6]
    assert len({datagram for _, datagram in sent[:-1]}) == 1  # The last is a probe.
    with pytest.raises(NoReplyError, match="no reply from there in 5 s"):
        talk.due(5.0)


def test_time_in_which_the_client_was_stopped_does_not_count(talk):
    request = talk.due(0.0)
    assert talk.due(60.0) == request
    while talk.wake_at < 64.7:
        talk.due(talk.wake_at)
    with pytest.raises(NoReplyError):
        talk.due(talk.wake_at)


def test_a_run_of_losses_does_not_slow_the_next_request(talk):
    core = Core()
    talk.receive(core.ask_raw(talk.due(0.0)), 0.001)
    talk.begin(GetGameInfo(), 1.0)
    for _ in range(8):
        request = talk.due(talk.wake_at)
    talk.receive(core.ask_raw(request), 4.0)
    talk.begin(GetGameInfo(), 5.0)
    talk.due(5.0)
    assert talk.wake_at == pytest.approx(5.01)


def test_it_drops_what_it_does_not_await(talk):
    core = Core()
    request = talk.due(0.0)
    for stray in (b"junk", b"[" * 5000, core.ask_raw({"message": "GetGameInfo", "id": 99})):
        assert talk.receive(stray, 0.0) is None
    assert talk.receive(core.ask_raw(request), 0.0).id == 100


def test_it_renumbers_only_a_request_that_cannot_have_run(talk):
    stale = {"message": "Error", "code": "stale_id", "detail": "", "last_id": 500}
    talk.begin(ActionField("reveal", 0, 0), 0.0)
    talk.due(0.0)
    assert talk.receive(as_bytes(stale | {"id": 101}), 0.0) is None
    assert json.loads(talk.due(0.0))["id"] == 501
    talk.due(talk.wake_at)
    with pytest.raises(ServerError, match="stale_id: another client"):
        talk.receive(as_bytes(stale | {"id": 501}), 1.0)


def test_rotating_cookies_go_unnoticed(talk):
    core = Core()
    exchanges = 0
    for _ in range(6):
        core.now += ROTATION_SECONDS
        talk.begin(NewGame(), core.now)
        board = None
        while board is None:
            board = talk.receive(core.ask_raw(talk.due(core.now), ("203.0.113.9", 1)), core.now)
            exchanges += 1
        assert board.state == "inprogress"
    assert exchanges == 6 + 3


def exchange(talk, core, request):
    talk.begin(request, core.now)
    return talk.receive(core.ask_raw(talk.due(core.now)), core.now)


@pytest.mark.parametrize(
    ("before", "after", "settings"),
    [
        ([NewGame(mines=30)], ActionField("reveal", 4, 4), {}),
        ([NewGame(seed="untouched")], ActionField("reveal", 4, 4), {}),
        ([NewGame(), NewGame()], GetGameInfo(), {}),
        ([NewGame(), ActionField("reveal", 0, 0)], GetGameInfo(), {}),
        ([NewGame(preset="expert")], ActionField("reveal", 12, 12), {}),
        ([NewGame()], ActionField("reveal", 0, 0), {"auto_deal": False}),
        ([NewGame()], GetGameInfo(), {"auto_deal": False}),
    ],
)
def test_an_expired_session_is_noticed(talk, before, after, settings):
    core = Core(settings)
    for request in before:
        exchange(talk, core, request)
    core.now += 1800
    with pytest.raises(SessionLostError):
        exchange(talk, core, after)


def test_wait_starts_its_patience_afresh_and_is_answered_but_not_without_end(talk):
    wait = b'{"message":"Wait","id":100}'
    request = talk.due(0.0)
    assert (talk.receive(wait, 4.0), talk.due(4.0)) == (None, request)
    assert (talk.receive(wait, 4.001), talk.due(4.001)) == (None, None)
    while talk.wake_at < 9:
        talk.due(talk.wake_at)
    with pytest.raises(NoReplyError):
        talk.due(talk.wake_at)


def test_a_deal_that_was_held_back_says_nothing_of_the_link(talk):
    core = Core()
    talk.receive(core.ask_raw(talk.due(0.0)), 0.001)
    talk.begin(NewGame(), 1.0)
    while talk.wake_at < 4:
        deal = core.ask_raw(talk.due(talk.wake_at))
    talk.receive(deal, 4.0)
    talk.begin(GetGameInfo(), 4.0)
    talk.due(4.0)
    talk.receive(deal, 4.002)
    talk.receive(core.ask_raw(talk.due(4.02)), 4.021)
    talk.begin(GetGameInfo(), 5.0)
    talk.due(5.0)
    assert talk.wake_at == pytest.approx(5.01)


def test_a_move_is_refused_on_any_game_but_its_own_until_the_client_has_looked():
    core = Core()
    first, second = (Conversation("there", "shared", 5, first_id) for first_id in (900, 1000))
    exchange(first, core, NewGame())
    dealt = exchange(second, core, NewGame(mines=30))
    exchange(first, core, ActionField("reveal", 4, 4))  # It is stale, and is renumbered.
    with pytest.raises(ServerError, match="taken_over"):
        first.receive(core.ask_raw(first.due(core.now)), core.now)
    assert exchange(first, core, GetGameInfo()).layout == dealt.layout
    assert exchange(first, core, ActionField("reveal", 4, 4)).layout != dealt.layout
