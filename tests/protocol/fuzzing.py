"""What must hold for any bytes at all. Hypothesis drives it in the tests, and atheris at length:

pip install atheris && python -m tests.protocol.fuzzing -max_total_time=600
"""

import json
import sys
import tempfile
from pathlib import Path

from tests.support.wire import GET, as_bytes, batch, new_game, reveal

EXAMPLES = [
    GET | {"id": 1, "session": "a", "cookie": "c"},
    reveal(1, 2, id=2),
    batch(("flag", 0, 0), ("unflag", 0, 0), ("reveal", 1, 1)),
    new_game(preset="expert", width=5, height=5, mines=3, first_click="opening", seed="s"),
    new_game(shape=["..N", "..."], mines=1, seed=4),
    new_game(minefield=["*.", ".N"]),
]


def state_of(core):
    """All that a later request could notice."""
    sessions = [
        (s.key, s.game, s.seen, s.cells, s.game_info(), s.remembers_reply)
        for s in core.table.newest_first()
    ]
    return sessions, core.table.cells, dict(core.service.dealer.results)


def check(datagrams):
    from tests.support.core import Core

    core = Core({"series": "fuzz"}, max_sessions=3, max_cells=70_000)
    for datagram in datagrams:
        core.now += 1
        core.table.expire(core.now, 3)  # Time changes things too, and is not on trial.
        before = state_of(core)
        raw = core.ask_raw(datagram)
        reply = {"message": "Error", "code": "", "detail": ""} if raw is None else json.loads(raw)
        if reply["message"] == "Error":
            assert reply["code"] != "internal"
            assert len(reply["detail"]) <= 200
            assert state_of(core) == before
        else:
            assert len(raw) <= 65_507
            assert [len(row) for row in reply["layout"]] == [reply["width"]] * reply["height"]
        assert len(core.table) <= 3


if __name__ == "__main__":
    import atheris

    with atheris.instrument_imports(include=["maifi_udp"]):
        import tests.support.core  # noqa: F401

    with tempfile.TemporaryDirectory() as corpus:
        for number, first in enumerate(EXAMPLES):
            Path(corpus, str(number)).write_bytes(b"\n".join(map(as_bytes, [first, *EXAMPLES[:3]])))
        atheris.Setup([*sys.argv, corpus], lambda data: check(data.split(b"\n")))
        atheris.Fuzz()
