"""Every name that the public packages export, from its signature and its docstring."""

import inspect
from collections.abc import Iterator
from enum import Enum
from importlib import import_module
from typing import Any

PACKAGES = ("maifi_udp", "maifi_udp.bots", "maifi_udp.tournament", "maifi_udp.gym")
_FIRST = ("Client", "Tournament", "Results", "MinesweeperEnv")
# These serve other modules of ours, and no user.
_INTERNAL_METHODS = ("request",)
_MADE_BY_US = ("Results", "Analysis")


def blocks() -> Iterator[str]:
    yield "# Python API"
    yield "These names keep working in every later release. All other modules are internal."
    told: set[str] = set()
    for package in map(import_module, PACKAGES):
        yield f"## {package.__name__}"
        yield _docstring(package)
        exported = {name: getattr(package, name) for name in package.__all__}
        errors = [each for each in exported.values() if _is_an_error(each)]
        for name in dict.fromkeys([*filter(exported.get, _FIRST), *exported]):
            thing = exported[name]
            if inspect.ismodule(thing):
                yield from _module(name, thing)
            elif callable(thing) and thing not in errors:
                yield from _callable(name, thing, told)
        if errors:
            yield f"### Errors of {package.__name__}"
            yield "\n".join(_family(errors, None))


def _callable(name: str, thing: Any, told: set[str]) -> Iterator[str]:
    """What several classes inherit is `told` only once."""
    yield f"### {name}"
    yield "" if name in _MADE_BY_US else f"`{name}{_parameters(thing)}`"
    yield _docstring(thing)
    if not inspect.isclass(thing):
        return
    for owner in (each for each in thing.__mro__ if each.__module__.startswith("maifi_udp")):
        for word, member in vars(owner).items():
            method = getattr(member, "__func__", member)
            is_public = word == "__init__" or not (word[0] == "_" or word in _INTERNAL_METHODS)
            text = _docstring(method) if inspect.isfunction(method) and is_public else ""
            if text and text not in told:
                told.add(text)
                call = f"{'await ' * inspect.iscoroutinefunction(method)}{word}"
                yield text if word == "__init__" else f"**`{call}{_parameters(method)}`** {text}"


def _module(name: str, module: Any) -> Iterator[str]:
    yield f"### {name}"
    yield _docstring(module)
    for word, each in vars(module).items():
        if inspect.isclass(each) and each.__module__ == module.__name__:
            yield f"**`{word}{_parameters(each)}`** {_docstring(each)}"


def _family(errors: list[Any], parent: Any, depth: int = 0) -> Iterator[str]:
    for error in errors:
        if next((base for base in error.__bases__ if base in errors), None) is parent:
            yield f"{'    ' * depth}- `{error.__name__}`: {_docstring(error)}"
            yield from _family(errors, error, depth + 1)


def _is_an_error(thing: Any) -> bool:
    return inspect.isclass(thing) and issubclass(thing, Exception)


def _docstring(thing: Any) -> str:
    has_its_own = callable(thing) or inspect.ismodule(thing)
    return inspect.cleandoc(thing.__doc__ or "") if has_its_own else ""


def _parameters(thing: Any) -> str:
    """Without their types, which each version of Python spells in its own way."""
    if hasattr(getattr(thing, "__init__", None), "__signature__"):  # Too many to list here.
        return "(**keywords)"
    parameters = [
        each.replace(annotation=each.empty, default=_plain(each.default))
        for each in inspect.signature(thing).parameters.values()
        if each.name not in ("self", "cls")
    ]
    return str(inspect.Signature(parameters))


def _plain(default: Any) -> Any:
    return default.value if isinstance(default, Enum) else default
