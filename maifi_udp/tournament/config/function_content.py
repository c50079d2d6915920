"""The hash of all that pickling a function would send, and the user's modules that it imports.

The pickle itself cannot serve as the hash, since it differs from one run of a script to the next.
So this walks the same values, by the same reducers, and leaves out what is no part of the bot.
"""

import dis
import linecache
import os
import pickle
import random
import re
import sys
from collections.abc import Iterable, Iterator
from contextlib import suppress
from functools import lru_cache
from hashlib import sha256
from inspect import getargs
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any, TypeVar

import cloudpickle

from maifi_udp.tournament.config.imports import (
    find_module,
    imports_in,
    imports_of,
    is_importable,
    own_file,
)

CACHED = type(lru_cache(len))
_PROTOCOL = 4
# A dataclass's own docstring holds addresses, and the others come and go.
_NO_PART_OF_A_CLASS = re.compile(
    r"__(doc|dict|weakref|firstlineno|slotnames|static_attributes|annotate_func|annotations_cache)__"
    r"|_abc_impl"
)


class Content:
    def __init__(self) -> None:
        #: The files of the user's own modules that the function imports.
        self.files: set[Path] = set()
        self.unimportable: set[str] = set()
        #: The lines of its code that are in no file, as in a notebook.
        self.cells: dict[str, list[str]] = {}
        self._noted: set[str] = set()
        # By id. The value is kept, so that no other gets its id.
        self._digests: dict[int, tuple[object, bytes]] = {}

    def hash_of(self, function: object) -> str:
        return sha256(self.digest(function)).hexdigest()

    def digest(self, value: object) -> bytes:
        if value is None or type(value) in (bool, int, float, str):
            return f"{value!a},".encode()
        if isinstance(value, bytes | bytearray):
            return sha256(value).digest()
        if id(value) not in self._digests:
            self._digests[id(value)] = value, b"itself"
            parts = b"".join(map(self.digest, self._parts(value)))
            self._digests[id(value)] = value, sha256(type(value).__name__.encode() + parts).digest()
        return self._digests[id(value)][1]

    def _parts(self, value: Any) -> Iterable[object]:
        if isinstance(value, FunctionType | type | CACHED) and self._goes_by_name(value):
            return value.__module__, value.__qualname__
        match value:
            case _ if type(value) in (tuple, list):
                return value  # type: ignore[no-any-return]
            case _ if type(value) is dict:
                return (*value, *value.values())
            case set() | frozenset():
                return sorted(map(self.digest, value))
            case ModuleType():
                self._note(value.__name__)
                return [value.__name__]
            case CodeType(co_filename=name):
                if not os.path.exists(name):
                    self.cells[name] = linecache.getlines(name)
                return value.co_code, value.co_consts, value.co_names, *self._details_of(value)
            case FunctionType():
                for name in imports_in(value.__code__, value.__globals__.get("__package__")):
                    self._note(name)
                used = {name: value.__globals__.get(name) for name in _globals_of(value.__code__)}
                cells = [cell.cell_contents for cell in value.__closure__ or ()]
                return (
                    value.__code__,
                    value.__defaults__,
                    value.__kwdefaults__,
                    cells,
                    used,
                    vars(value),
                )
            case type():
                own = vars(value).items()
                return value.__bases__, [
                    each for each in own if not _NO_PART_OF_A_CLASS.match(each[0])
                ]
            case MethodType():
                return value.__func__, value.__self__
            case property():
                return value.fget, *self._details_of(value)
            case _ if isinstance(value, CACHED | staticmethod | classmethod):
                return [value.__wrapped__]
            case _ if isinstance(value, random.Random) or type(value).__module__.startswith(
                "numpy.random"
            ):
                return []  # Its state differs in every run, and it is the same bot.
            case _ if type(value).__module__ in ("torch", "torch.nn.parameter") and hasattr(
                value, "detach"
            ):
                return [value.detach().cpu().double().numpy()]  # Its pickle holds its address.
        with suppress(TypeError):  # If that matters, pickling will say so.
            parts = self._reduced(value)
            return [list(part) if isinstance(part, Iterator) else part for part in parts]
        return []

    def _details_of(self, value: CodeType | property) -> Iterable[object]:
        if isinstance(value, property):
            return value.fset, value.fdel
        kinds = value.co_argcount, value.co_posonlyargcount
        return tuple(getargs(value)), kinds, value.co_exceptiontable

    def _reduced(self, value: Any) -> Iterable[object]:
        if isinstance(value, TypeVar):  # Cloudpickle gives it a random id.
            return [value.__name__]
        reducer = cloudpickle.Pickler.dispatch_table.get(type(value))
        parts = reducer(value) if reducer else value.__reduce_ex__(_PROTOCOL)
        if isinstance(parts, str):  # It goes by its name, as `math.sqrt` does.
            module = pickle.whichmodule(value, parts)  # type: ignore[attr-defined]
            self._note(module)
            return module, parts
        return parts  # type: ignore[no-any-return]

    def _goes_by_name(self, value: Any) -> bool:
        with suppress(AttributeError, KeyError):
            found = attrgetter(value.__qualname__)(sys.modules[value.__module__])
            return self._note(value.__module__) and found is value
        return False

    def _note(self, name: str) -> bool:
        """Note a module and those of the user's that it draws on. Say if it can be imported."""
        if name in self._noted:
            return name not in self.unimportable
        self._noted.add(name)
        module = sys.modules.get(name)
        if module and not is_importable(name):
            self.unimportable.add(name)
            return False
        if (spec := find_module(name)) and (file := own_file(spec.origin)):
            self.files.add(file)
            # What it has loaded shows any module that it found by a name that it worked out.
            loaded = map(_module_of, list(vars(module).values()) if module else ())
            for other in (*imports_of(spec, file), *filter(sys.modules.__contains__, loaded)):
                self._note(other)
        return True


class ContentUpTo15(Content):
    """The hash that results files up to release 1.5 hold, by which their bots are recognised."""

    def _details_of(self, value: CodeType | property) -> Iterable[object]:
        return ()

    def _reduced(self, value: Any) -> Iterable[object]:
        return value.__reduce_ex__(_PROTOCOL)  # type: ignore[no-any-return]


def _module_of(value: object) -> str:
    return (
        value.__name__ if isinstance(value, ModuleType) else str(getattr(value, "__module__", ""))
    )


def _globals_of(code: CodeType) -> list[str]:
    steps = dis.get_instructions(code)
    inner = (
        name for each in code.co_consts if isinstance(each, CodeType) for name in _globals_of(each)
    )
    return [*(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")), *inner]
