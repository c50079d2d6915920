import random
import resource
import shutil
import stat
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from contextlib import contextmanager
from pathlib import Path

import lmdb
import pytest

from maifi_udp import Client
from maifi_udp.protocol.codec import MAIFI_DECODER
from maifi_udp.server.state.file import StateError
from maifi_udp.server.state.service import DurableService
from maifi_udp.service.server import Settings
from maifi_udp.service.table import Limits
from maifi_udp.transport.trust import Trust
from tests.support.core import Core, Wire
from tests.support.processes import DATA, free_port, need_address, refused, running_server
from tests.support.wire import GET, Http, Udp, act, batch, new_game, reveal

pytestmark = pytest.mark.usefixtures("in_tmp")

STATE = ("--state", "state.db")


@contextmanager
def durable(now=1000.0, **limits):
    settings = Settings(series="s", limits=Limits(**limits))
    service = DurableService(settings, Trust().untrusted_source, Path("state.db"), now)
    wire = Wire(MAIFI_DECODER, service.handle)
    wire.now, wire.service = now, service
    try:
        yield wire
    finally:
        service.shut_down()


def some_requests(dice, count):
    """Of every kind, with repeats, for sessions with names and without."""
    boards = [{}, {"shape": ["..N", "...", "N.."], "mines": 2}, {"minefield": ["*..", "..o"]}]
    for number in range(count):
        x, y = dice.randrange(3), dice.randrange(3)
        moves = [
            reveal(x, y),
            reveal(x, y),
            act("flag", x, y),
            batch(("reveal", y, x), ("flag", 1, 1)),
        ]
        request = dice.choice([GET, GET, new_game(**dice.choice(boards)), *moves])
        if request["message"] == "NewGame" and dice.random() < 0.5:
            request = GET
        request = request | {
            "session": dice.choice([None, "a", "b"]),
            "id": dice.choice([None, number]),
        }
        yield from [(request, ("127.0.0.1", dice.randrange(2)))] * dice.choice([1, 1, 2])


@pytest.mark.parametrize("seed", range(3))
def test_a_restart_before_every_request_changes_no_reply(seed):
    undisturbed = Core({"series": "s"})
    for request, client in some_requests(random.Random(seed), 50):
        with durable() as restarted:
            assert restarted.ask_raw(request, client) == undisturbed.ask_raw(request, client)


def test_bots_play_through_kills_as_if_undisturbed():
    port, dice, is_over = free_port(), random.Random(1), threading.Event()

    def play(name, games=None):
        seen = []
        with Client(port=port, session=name, timeout=60) as client:
            while len(seen) != games and (games or not is_over.is_set()):
                info = client.new_game()
                moves = [(info.game, info.layout)]
                while info.state == "inprogress":
                    info = client.reveal(*info.cells(" ")[len(moves) * 7 % len(info.cells(" "))])
                    moves.append((info.game, info.layout))
                seen.append(moves)
        return seen

    flags, names = ("--port", port, "--seed", "s", "--no-http"), [None, "a", "b"]
    with ThreadPoolExecutor() as bots:
        playing = [bots.submit(play, name) for name in names]
        for _ in range(6):
            with running_server(*flags, *STATE):  # It ends by SIGKILL.
                time.sleep(dice.uniform(0.1, 0.6))
        with running_server(*flags, *STATE):
            is_over.set()
            disturbed = [each.result() for each in playing]
    with running_server(*flags):
        longest = play("c", max(map(len, disturbed)))
    assert len(longest) > 20
    assert all(games == longest[: len(games)] for games in disturbed)


def test_the_api_its_series_and_the_cookie_key_survive():
    need_address("127.0.0.2")
    flags = ("--port", free_port(), "--seed", "s", "--trust", "127.0.0.1", *STATE)

    def new_board(web):
        game = "/" + web.call("PUT", "/")["id"]
        web.call("POST", game, {"x": 0, "y": 0})
        return game, web.call("GET", game)

    with running_server(*flags[:4]) as server, Http(server.port) as web:
        expected = [new_board(web)[1] for _ in range(3)]
    with Udp(flags[1], source="127.0.0.2") as stranger:
        with running_server(*flags) as server, Http(server.port) as web:
            (first, _), (second, _) = new_board(web), new_board(web)
            web.call_raw("DELETE", second)
            cookie = stranger.ask(GET)["cookie"]
            assert "another server is using" in refused("serve", "--port", 0, *STATE)
            assert {stat.S_IMODE(file.stat().st_mode) for file in Path().iterdir()} == {0o600}
        with running_server(*flags) as server, Http(server.port) as web:
            assert (web.call("GET", first), new_board(web)[1]) == (expected[0], expected[2])
            assert web.call("GET", second)["code"] == "not_found"
            assert stranger.ask(GET | {"cookie": cookie})["message"] == "GameInfo"


def test_time_spent_down_expires_nothing_and_idle_time_still_counts():
    with durable(now=1000) as wire:
        wire.ask(new_game(session="old", id=1))
        wire.now += 1000
        wire.ask(new_game(session="new", id=1))
    with durable(now=9e6) as wire:
        assert wire.service.expire(wire.now + 799, 10) == 0
        assert wire.service.expire(wire.now + 801, 10) == 1
    with durable(now=5) as wire:
        assert set(wire.service.table.by_key) == {"new"}


def test_the_file_does_not_grow_with_sessions_that_come_and_go():
    sizes = []
    for run in range(2):
        with durable(max_sessions=20) as wire:
            for number in range(500):
                wire.ask(new_game(preset="expert", session=f"s{run}-{number}"))
        sizes.append(Path("state.db").stat().st_size)
    assert sizes[1] == sizes[0] < 600_000


def test_with_a_full_disk_requests_are_refused_and_nothing_changes():
    large = {"width": 250, "height": 250, "mines": 62_000, "first_click": "none", "seed": 1}
    with running_server(*STATE, "--max-sessions", 2) as server, Http(server.port) as web:
        web.ask(new_game(**large, session="a", id=1))
        web.ask(new_game(**large, session="b"))

        def everything():
            metrics = web.call_raw("GET", "/metrics").split(b"\n")
            totals = [
                line for line in metrics if line.startswith((b"maifi_games_t", b"maifi_cells"))
            ]
            return [web.call("GET", f"/maifi/{name}") for name in "abc"], totals

        def limit_files_to(size):
            resource.prlimit(
                server.process.pid, resource.RLIMIT_FSIZE, (size, resource.RLIM_INFINITY)
            )

        before, fatal = everything(), reveal(0, 0, session="a", id=2, after=1)
        limit_files_to(Path("state.db").stat().st_size)
        field = {"minefield": ["o" + "*." * 124] * 250}
        for request in (fatal, new_game(**field, session="b"), new_game(**field, session="c")):
            assert "disk is full" in web.ask(request).get("detail", "")
        assert everything() == before
        limit_files_to(resource.RLIM_INFINITY)
        assert web.ask(fatal)["state"] == "lost"
    with durable() as wire:
        assert (wire.ask(fatal)["state"], set(wire.service.table.by_key)) == ("lost", {"a", "b"})


def test_a_file_of_format_1_opens_whole():
    shutil.copy(DATA / "state-1.db", "state.db")
    with durable() as wire:
        assert set(wire.service.table.by_key) == {"playing", "untouched", ("127.0.0.1", 5000)}
        repeated = wire.ask(reveal(1, 0, session="playing", id=2, after=1))
        assert (repeated["layout"], repeated["game"]) == ([" 2 ", "  N"], 1)
        assert wire.ask(reveal(0, 0, session="playing"))["layout"] == ["X2X", "  N"]
        fresh = Core()
        fresh.ask(new_game(preset="expert", seed="kept"))
        assert wire.ask(reveal(5, 5, session="untouched")) == fresh.ask(reveal(5, 5))
        assert [wire.ask(GET)["state"] for _ in range(2)] == ["lost", "inprogress"]


def edit(key, record):
    with lmdb.open("state.db", subdir=False, lock=False) as env, env.begin(write=True) as change:
        change.delete(key) if record is None else change.put(key, record)


def overwrite(old, new):
    content = Path("state.db").read_bytes()
    assert old in content
    Path("state.db").write_bytes(content.replace(old, new))


@pytest.mark.parametrize(
    ("spoil", "says"),
    [
        (lambda: Path("state.db").write_text("my thesis"), "is no state file"),
        (lambda: shutil.copy(DATA / "format-2.db", "state.db"), "is no state file"),
        (lambda: edit(b"maifi-udp state", b"2"), "the newer format 2"),
        (lambda: edit(bytes(7) + b"\2p", None), "is damaged (a record is missing)"),
        (lambda: overwrite(b"untouched", b"untouchet"), "does not match its checksum"),
        (lambda: Path("state.db").write_bytes(Path("state.db").read_bytes()[:9000]), "is damaged"),
    ],
)
def test_a_file_that_is_not_sound_is_refused_and_left_alone(spoil, says):
    shutil.copy(DATA / "state-1.db", "state.db")
    spoil()
    before = Path("state.db").read_bytes()
    assert says in refused("serve", "--port", 0, *STATE)
    assert (Path("state.db").read_bytes(), list(Path().iterdir())) == (before, [Path("state.db")])


@pytest.mark.parametrize("seed", range(4))
def test_damage_anywhere_is_refused_or_harmless_and_never_a_crash(seed):
    dice, sound = random.Random(seed), (DATA / "state-1.db").read_bytes()
    for _ in range(10):
        spoilt, start = (
            bytearray(sound),
            dice.randrange(len(sound) // 4096) * 4096 + dice.choice([8, 12, 40, 3000]),
        )
        spoilt[start : start + 200] = dice.randbytes(200)
        Path("state.db").write_bytes(spoilt)
        try:
            with durable() as wire:
                assert wire.ask(reveal(1, 0, session="playing", id=2))["layout"] == [" 2 ", "  N"]
        except StateError:
            assert Path("state.db").read_bytes() == spoilt


def test_a_stale_move_is_refused_after_a_restart_too():
    with running_server("--state", "state") as server, Udp(server.port) as udp:
        for number in (1, 2):
            udp.ask(new_game(session="s", id=number))
    with running_server("--state", "state") as server, Udp(server.port) as udp:
        assert udp.ask(reveal(0, 0, session="s", id=3, after=1))["code"] == "taken_over"
        assert udp.ask(reveal(0, 0, session="s", id=3, after=2))["game"] == 2
