import copy
import importlib
import pickle

import pytest

import hatch_build
from tests.support.processes import need_compiled_core

HEAP_TYPE = 1 << 9  # A class that Python's own `class` statement made.


def test_a_compiled_class_says_how_it_is_copied_or_refuses():
    """Python's own way would leave out the fields that only C can see."""
    need_compiled_core()
    refusers = set()
    for declarations in hatch_build.PACKAGE.rglob("*.pxd"):
        parts = declarations.relative_to(hatch_build.PACKAGE.parent).with_suffix("").parts
        if declarations.with_suffix(".py").exists():
            refusers |= {
                kind
                for kind in vars(importlib.import_module(".".join(parts))).values()
                if isinstance(kind, type)
                and kind.__module__ == ".".join(parts)
                and not kind.__flags__ & HEAP_TYPE
                and "__reduce__" not in vars(kind)
            }
    assert len(refusers) > 5
    for kind in refusers:
        for copier in (copy.copy, lambda thing: pickle.loads(pickle.dumps(thing))):
            with pytest.raises((TypeError, AttributeError)):
                copier(kind.__new__(kind))
