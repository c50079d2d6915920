"""What MSVC compiles, held against Python's own numbers and against what GCC compiles."""

import ctypes
import subprocess
from pathlib import Path

import pytest
from hypothesis import given
from hypothesis import strategies as st

import hatch_build
from tests.support.processes import ROOT, program

WORD = 1 << 64
words = st.integers(0, WORD - 1) | st.sampled_from([0, 1, (1 << 32) - 1, 1 << 32, WORD - 1])
EXPORTS = """
#include "core/portable.h"
void all(uint64_t *n) {
    n[4] = multiply_add(n[0], n[1], n[2], &n[3]);
    n[5] = add_product(&n[2], n[0], n[1]);
    n[6] = lowest_bit(n[6]);
}
"""


@pytest.fixture(scope="module", params=["-DMAIFI_PORTABLE", "-UMAIFI_PORTABLE"])
def library(request, tmp_path_factory):
    path = tmp_path_factory.mktemp("forms") / "forms.so"
    flags = ["-std=c99", "-O2", "-Wall", "-Werror", "-shared", "-fPIC", request.param]
    command = [program("cc"), *flags, "-I", ROOT / "maifi_udp", "-o", path, "-xc", "-"]
    subprocess.run(command, input=EXPORTS, text=True, check=True)
    return ctypes.CDLL(path)


@given(words, words, words, words, st.integers(0, 63))
def test_both_forms_are_exact(library, a, b, c, carry, place):
    library.all(numbers := (ctypes.c_uint64 * 7)(a, b, c, carry, 0, 0, ((a | 1) << place) % WORD))
    total = a * b + c
    assert numbers[2:] == [total % WORD, *divmod(total + carry, WORD), total >= WORD, place]


def test_a_module_that_cannot_be_built_costs_only_those_that_share_its_memory():
    names = ("game/board.py", "game/rules.py", "transport/_pump.pyx", "solver/search/_search.pyx")
    board, rules, pump, search = sources = [hatch_build.PACKAGE / name for name in names]
    built = dict.fromkeys(sources, Path())
    assert list(hatch_build.usable(built | {pump: None})) == [board, rules, search]
    assert list(hatch_build.usable(built | {board: None})) == [pump, search]
