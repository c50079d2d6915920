"""An error names a setting, and each front end spells it."""

import pytest

from maifi_udp.cli.options import as_flag
from maifi_udp.tournament.messages import Message, Option, as_keyword


@pytest.mark.parametrize(
    ("spelling", "expected"),
    [
        (as_keyword, 'add keep_going, redo=["a"] or sandbox=False'),
        (as_flag, "add --keep-going, --redo a or --no-sandbox"),
    ],
)
def test_each_front_end_spells_a_setting_in_its_own_way(spelling, expected):
    message = Message("add {keep_going}, {} or {}", Option("redo", "a"), Option("sandbox", False))
    assert message.spelt(spelling) == expected


@pytest.mark.parametrize("spelling", [as_keyword, as_flag])
def test_a_bots_own_text_stays_as_it_is(spelling):
    said = "usage: bad.py --seed N {games} {0}"
    assert Message("{}", Message("it said: {}", said)).spelt(spelling) == f"it said: {said}"
