"""Packs a Python function to play in another process.

A function of a module that can be imported travels by its name. Any other travels whole, with the
values that it refers to.
"""

import io
import marshal
import os
import pickle
import random
import sys
from collections.abc import Callable
from contextlib import ExitStack
from functools import lru_cache
from operator import attrgetter
from types import CodeType
from typing import Any

import cloudpickle

from maifi_udp.settings import PathName
from maifi_udp.system.shell import relative
from maifi_udp.tournament.config.function_content import CACHED, Content, ContentUpTo15
from maifi_udp.tournament.config.imports import is_importable
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import PackedFunction


def pack(function: Callable[..., object], cwd: PathName | None) -> PackedFunction:
    content = Content()
    packed = io.BytesIO()
    try:
        digests = content.hash_of(function), ContentUpTo15().hash_of(function)
        pickle.dump((list(map(os.path.abspath, sys.path)), content.cells), packed)
        by_value = {"__main__", *cloudpickle.list_registry_pickle_by_value()}
        with ExitStack() as stack:
            for name in content.unimportable - by_value:
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            _Pickler(packed).dump(function)
    except Exception as error:  # Pickling runs the user's own code.
        raise SettingError(
            f"its function cannot be sent to another process ({error}); "
            "make that object inside the function, or in a module that it imports",
            setting="policy",
        ) from error
    files = sorted(relative(file, cwd) for file in content.files)
    return PackedFunction(packed.getvalue(), *digests, files)


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if value is vars(random)["_inst"]:  # Else each launch would draw the same numbers.
            return attrgetter("_inst"), (random,)
        # Cloudpickle drops the file's name, which a traceback needs.
        if isinstance(value, CodeType):
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, CACHED) and not is_importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)
