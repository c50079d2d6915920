"""Packs a Python function to play in another process, and takes the hash of its content.

A function of a module that can be imported travels by its name, and is known by that module's
file. Any other travels whole, with the values that it refers to. Its pickle cannot serve as its
hash, since that differs from one run of a script to the next.
"""

import dis
import io
import linecache
import marshal
import os
import pickle
import random
import re
import sys
import sysconfig
from collections.abc import Callable, Iterable, Iterator
from contextlib import ExitStack, suppress
from functools import lru_cache
from hashlib import sha256
from operator import attrgetter
from pathlib import Path
from types import CodeType, FunctionType, MethodType, ModuleType
from typing import Any

import cloudpickle

from maifi_udp.core import PACKAGE
from maifi_udp.settings import PathName
from maifi_udp.system.shell import relative
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.model.entrants import PackedFunction

_INSTALLED = (PACKAGE, sysconfig.get_path("stdlib"), sysconfig.get_path("scripts"))
_CACHED = type(lru_cache(len))
# A dataclass's own docstring holds addresses, and the others come and go.
_NO_PART_OF_A_CLASS = re.compile(
    r"__(doc|dict|weakref|firstlineno|slotnames|static_attributes|annotate_func|annotations_cache)__"
    r"|_abc_impl"
)


def pack(function: Callable[..., object], cwd: PathName | None) -> PackedFunction:
    content = _Content()
    packed = io.BytesIO()
    try:
        digest = sha256(content.digest(function)).hexdigest()
        pickle.dump((list(map(os.path.abspath, sys.path)), content.cells), packed)
        with ExitStack() as stack:
            for name in content.unimportable - {
                "__main__",
                *cloudpickle.list_registry_pickle_by_value(),
            }:
                cloudpickle.register_pickle_by_value(sys.modules[name])
                stack.callback(cloudpickle.unregister_pickle_by_value, sys.modules[name])
            _Pickler(packed).dump(function)
    except Exception as error:  # Pickling runs the user's own code.
        raise SettingError(
            f"its function cannot be sent to another process ({error}); "
            "make that object inside the function, or in a module that it imports",
            setting="policy",
        ) from error
    return PackedFunction(
        packed.getvalue(), digest, sorted(relative(file, cwd) for file in content.files)
    )


def own_file(module: ModuleType | None) -> Path | None:
    """The module's source, if it is the user's own and not an installed one."""
    file = Path(getattr(module, "__file__", None) or "").absolute()
    is_installed = any(map(file.is_relative_to, _INSTALLED))
    in_a_package = not {"site-packages", "dist-packages"}.isdisjoint(file.parts)
    return None if is_installed or in_a_package or not file.is_file() else file


class _Pickler(cloudpickle.Pickler):  # type: ignore[misc]
    def reducer_override(self, value: Any) -> Any:
        if value is vars(random)["_inst"]:  # Else each launch would draw the same numbers.
            return attrgetter("_inst"), (random,)
        if isinstance(
            value, CodeType
        ):  # Cloudpickle drops the file's name, which a traceback needs.
            return marshal.loads, (marshal.dumps(value),)
        if isinstance(value, _CACHED) and not _is_importable(value.__module__):
            return _cached, (value.__wrapped__, value.cache_parameters())
        return super().reducer_override(value)


class _Content:
    def __init__(self) -> None:
        #: The files of the user's own modules that the function imports.
        self.files: set[Path] = set()
        self.unimportable: set[str] = set()
        #: The lines of its code that are in no file, as in a notebook.
        self.cells: dict[str, list[str]] = {}
        self._noted: set[str] = set()
        # By id. The value is kept, so that no other gets its id.
        self._digests: dict[int, tuple[object, bytes]] = {}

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
        if isinstance(value, FunctionType | type | _CACHED) and self._goes_by_name(value):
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
                return value.co_code, value.co_consts, value.co_names
            case FunctionType():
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
                return [value.fget]
            case _ if isinstance(value, _CACHED | staticmethod | classmethod):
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
            parts = value.__reduce_ex__(4)
            return [list(part) if isinstance(part, Iterator) else part for part in parts]
        return []

    def _goes_by_name(self, value: Any) -> bool:
        with suppress(AttributeError, KeyError):
            found = attrgetter(value.__qualname__)(sys.modules[value.__module__])
            return self._note(value.__module__) and found is value
        return False

    def _note(self, name: str) -> bool:
        """Note a module and those of the user's that it draws on. Say if it can be imported."""
        if name not in self._noted and (module := sys.modules.get(name)):
            self._noted.add(name)
            if not _is_importable(name):
                self.unimportable.add(name)
            elif file := own_file(module):
                self.files.add(file)
                for each in list(vars(module).values()):
                    self._note(
                        each.__name__
                        if isinstance(each, ModuleType)
                        else str(getattr(each, "__module__", ""))
                    )
        return name not in self.unimportable


def _cached(function: Callable[..., object], parameters: dict[str, Any]) -> object:
    return lru_cache(**parameters)(function)


def _is_importable(name: str) -> bool:
    """Whether a bot's process can import the module.

    One that is still being imported would start this tournament again.
    """
    spec = getattr(sys.modules.get(name), "__spec__", None)
    if name == "__main__" or getattr(spec, "_initializing", False):
        return False
    return any(finder.find_spec(name.partition(".")[0], None) for finder in sys.meta_path)


def _globals_of(code: CodeType) -> list[str]:
    steps = dis.get_instructions(code)
    inner = (
        name for each in code.co_consts if isinstance(each, CodeType) for name in _globals_of(each)
    )
    return [*(step.argval for step in steps if step.opname in ("LOAD_GLOBAL", "LOAD_NAME")), *inner]
