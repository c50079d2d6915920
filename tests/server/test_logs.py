import logging

from maifi_udp.server.logs import RateLimit


def test_a_flood_of_lines_is_cut_and_counted():
    now = 0.0
    limit = RateLimit(logging.WARNING, burst=3, per_second=0.1, clock=lambda: now)

    def line(level=logging.WARNING):
        record = logging.makeLogRecord({"levelno": level, "msg": "hint %d", "args": (1,)})
        return record.getMessage() if limit.filter(record) else None

    assert [line() for _ in range(100)].count("hint 1") == 3
    assert line(logging.ERROR) == "hint 1"
    now = 10.0
    assert [line(), line()] == ["hint 1 (97 earlier lines left out)", None]
