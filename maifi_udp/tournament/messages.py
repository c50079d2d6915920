"""A line for the user that names settings, which each front end spells in its own way."""

import json
from collections.abc import Callable, Sequence
from string import Formatter
from typing import Any, NamedTuple, TypeAlias


class Option(NamedTuple):
    """A setting by its keyword, perhaps with a value for it."""

    name: str
    value: str | bool | None = None


Spelling: TypeAlias = Callable[[Option], str]

# These flags have no keyword of the same name.
_IN_PYTHON = {"bot": "an entry in bots", "remote": "Bot(remote=True)"}
_LISTS = ("redo", "unchanged", "remove", "require")


def as_keyword(option: Option) -> str:
    """How a program gives the setting."""
    name, value = option
    if value is None:
        return _IN_PYTHON.get(name, name)
    text = json.dumps(value, ensure_ascii=False) if isinstance(value, str) else str(value)
    return f"{name}=[{text}]" if name in _LISTS else f"{name}={text}"


class Message:
    """A template for `str.format`, in which a named field is a setting, as in `give {games}`.

    The values fill the fields that have no name. Each is plain data, an `Option` or a `Message`.
    They are never searched, so a bot's own text stays as it is.
    """

    def __init__(self, template: str, *values: object) -> None:
        self._template = template
        self._values = values

    def __str__(self) -> str:
        return self.spelt(as_keyword)

    def spelt(self, spelling: Spelling) -> str:
        values = [spelt(value, spelling) for value in self._values]
        fields = (field for _, field, _, _ in Formatter().parse(self._template))
        return self._template.format(*values, **{f: spelling(Option(f)) for f in fields if f})


def spelt(value: Any, spelling: Spelling) -> Any:
    """The text of a `Message` or an `Option`. Any other value is returned as it is."""
    if isinstance(value, Option):
        return spelling(value)
    return value.spelt(spelling) if isinstance(value, Message) else value


def joined(separator: str, parts: Sequence[object]) -> Message:
    return Message(separator.join("{}" for _ in parts), *parts)
