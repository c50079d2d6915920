import subprocess

import pytest

from maifi_udp.system.shell import as_a_command
from maifi_udp.text.wording import counted, in_runs, in_seconds


def test_counted():
    assert [counted(n, "game") for n in (0, 1, 10**8)] == ["0 games", "1 game", "100000000 games"]
    assert [counted(n, "point") for n in (1.0, 0.25)] == ["1 point", "0.25 points"]


@pytest.mark.parametrize(
    ("numbers", "text"),
    [
        ([4], "4"),
        ([1, 2, 4, 5, 6], "1, 2, 4 to 6"),
        ([1, 3, 5, 7, 8], "1, 3, 5 and 2 more"),
        (range(25, 10**8), "25 to 99999999"),
    ],
)
def test_in_runs(numbers, text):
    assert in_runs(numbers, 3) == text


def test_a_command_with_control_characters_is_printable_and_means_the_same():
    words = ["plain", "two words", "a\x1b[2J'\\\n"]
    line = as_a_command(["printf", "%s|", *words])
    assert line.isprintable()
    assert subprocess.check_output(["bash", "-c", line], text=True).split("|")[:-1] == words


def test_a_time_is_told_in_a_fitting_unit():
    measured = (4e-6, 262.4e-6, 999.7e-6, 0.01234, 0.9996, 12.34, 4321.2)
    assert [in_seconds(each, rounded=True) for each in measured] == (
        ["4 µs", "262 µs", "1 ms", "12.3 ms", "1 s", "12.3 s", "4321 s"]
    )
    assert list(map(in_seconds, (0.0005, 0.0025, 0.25, 60))) == [
        "500 µs",
        "2.5 ms",
        "0.25 s",
        "60 s",
    ]
