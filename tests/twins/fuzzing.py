"""Fuzzes the compiled core against the plain one: `python -m tests.twins.fuzzing SECONDS`.

Mutated datagrams go over real sockets to a server of each core, and knotty boards to both counters.
Boards of any characters go to the search, which has no twin.
`.ci/asan` runs it under AddressSanitizer.
"""

import random
import re
import sys
import time

from tests.protocol.fuzzing import EXAMPLES
from tests.solver.search.test_chances import exercise
from tests.support.wire import as_bytes
from tests.twins.test_counting import assert_counted_alike, scattered
from tests.twins.test_servers import replies, server_of_each_core

NUMBERS = [
    b"-1",
    b"0",
    b"1",
    b"2",
    b"3",
    b"8",
    b"29",
    b"60",
    b"249",
    b"250",
    b"256",
    b"4294967296",
    b"9" * 30,
]


def mutated(dice):
    data = as_bytes(dice.choice(EXAMPLES))
    data = re.sub(rb"\d+", lambda old: dice.choice([old[0], dice.choice(NUMBERS)]), data)
    if dice.random() < 0.3:
        at = dice.randrange(len(data))
        data = data[:at] + dice.randbytes(dice.randrange(3)) + data[at + dice.randrange(3) :]
    return data


def main(seconds):
    dice, bursts = random.Random(1), 0
    with server_of_each_core() as servers:
        give_up_at = time.monotonic() + seconds
        while time.monotonic() < give_up_at:
            burst = [mutated(dice) for _ in range(20)]
            host = dice.choice(["127.0.0.1", "::1"])
            compiled, plain = (replies(server, host, burst) for server in servers)
            assert compiled == plain, burst
            assert b'"internal"' not in b"".join(compiled), burst
            assert_counted_alike(
                scattered(bursts, dice.randint(2, 10), dice.uniform(0, 0.6), dice.random())
            )
            exercise(dice)
            bursts += 1
    print(f"{20 * bursts} datagrams and {bursts} boards, with no difference")


if __name__ == "__main__":
    main(float(sys.argv[1]))
