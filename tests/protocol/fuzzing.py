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
    new_game(minefield=["*...o", ".....", "**o*."]),
]


def state_of(core):
    """All that a later request could notice."""
    sessions = [
        (s.key, s.game, s.seen, s.cells, s.game_info(), s.remembers_reply)
        for s in core.table.newest_first()
    ]
    return sessions, core.table.cells, dict(core.service.dealer.results)


def check(datagrams, spoil=lambda reply: reply):
    """`spoil` stands between the server and its judge, to show that a wrong reply is caught."""
    from tests.protocol.referee import Referee
    from tests.support.core import Core

    core = Core({"series": "fuzz"}, max_sessions=3, max_cells=70_000)
    referee = Referee("fuzz")
    for datagram in datagrams:
        core.now += 1
        core.table.expire(core.now, 3)  # Time changes things too, and is not on trial.
        referee.keep_only({key if isinstance(key, str) else None for key in core.table.by_key})
        before = state_of(core)
        raw = core.ask_raw(datagram)
        reply = raw and json.loads(raw)
        referee.judge(datagram, spoil(reply))
        if reply is None or reply["message"] == "Error":
            assert state_of(core) == before
            assert reply is None or len(reply["detail"]) <= 200
        else:
            assert len(raw) <= 65_507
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
