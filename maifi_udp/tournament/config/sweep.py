"""`vary`: each value of a board setting or a clock makes a stage, and any other makes a bot."""

import re
from collections.abc import Collection, Iterable, Iterator, Mapping
from contextlib import suppress
from functools import partial
from inspect import Parameter, signature
from itertools import product
from math import prod
from numbers import Integral, Real
from pathlib import Path
from typing import Any

from maifi_udp.protocol.diagnosis import suggest
from maifi_udp.settings import Given, given_in
from maifi_udp.tournament.config.bots import BotConfig, Policy, words_of
from maifi_udp.tournament.config.checking import MAX_NAME, checked
from maifi_udp.tournament.errors import SettingError
from maifi_udp.tournament.messages import Message
from maifi_udp.tournament.model.variants import Variant

MAX_GRID = 256
PATH_SETTINGS = ("board", "boards")
_COUNTS = ("width", "height", "mines")
_OF_DRAWN_BOARDS = ("preset", *_COUNTS, "first_click", "board")
_OF_STAGES = (*_OF_DRAWN_BOARDS, "boards", "move_time", "game_time", "start_time")
_PLACEHOLDER = re.compile(r"\{(\w[\w.-]*)\}")
_FILLED_AT_LAUNCH = ("host", "port")


class Sweep:
    def __init__(self, vary: object) -> None:
        if not isinstance(vary, Mapping):
            raise _refusal("vary must be a table of lists, such as {{ mines = [10, 20] }}")
        for name, values in vary.items():
            _check(name, values)
        if (size := prod(map(len, vary.values()))) > MAX_GRID:
            raise _refusal(
                "{vary} makes a grid of {}, and the most is {}; give fewer", size, MAX_GRID
            )
        #: Each name's values, by the text that stands for them.
        self._values = {_spelt(name): _by_label(_spelt(name), vary[name]) for name in vary}
        self._used: set[str] = set()
        self._usable = [*_OF_STAGES]

    def stages(self, name: str, keys: Given) -> Iterator[tuple[Variant | None, Given]]:
        """What becomes of the stage with these keys."""
        unfit = _OF_DRAWN_BOARDS if "boards" in keys else ()
        for variant, values in self._grid(name, set(_OF_STAGES).difference(unfit)):
            yield variant, {**keys, **values}

    def bots(self, name: str, bot: BotConfig) -> Iterator[tuple[Variant | None, BotConfig]]:
        env = bot.env or {}
        words = words_of(bot.command, name) if bot.command else []
        placeholders = set(_PLACEHOLDER.findall(" ".join([*words, *env.values()])))
        for setting in placeholders.intersection(_OF_STAGES, self._values):
            raise _refusal(
                "{vary} {} makes stages, so it cannot fill {{{}}}; "
                "read that from the board, or give the bot's setting another name",
                setting,
                setting,
            )
        keywords = _keywords_of(bot.policy, self._values) - {*_OF_STAGES}
        self._usable += sorted((placeholders | keywords) - {*_FILLED_AT_LAUNCH})
        for variant, values in self._grid(name, placeholders | keywords):
            if variant is None:
                yield None, bot
                continue
            fill = partial(_filled, variant.values)
            changes: dict[str, Any] = {"env": {key: fill(text) for key, text in env.items()}}
            if bot.policy is None:
                changes["command"] = list(map(fill, words)) or None
            else:
                changes["policy"] = partial(
                    bot.policy, **{k: values[k] for k in values if k in keywords}
                )
            yield variant, checked(BotConfig, given_in(bot) | changes)

    def check_that_all_is_used(self) -> None:
        """Call it once every bot and stage has been through."""
        for name in (name for name in self._values if name not in self._used):
            if name in _OF_STAGES:
                raise _refusal("boards from files are played as given; leave out {vary} {}", name)
            raise _refusal(
                "nothing uses {vary} {}. Write {{{}}} where its value belongs in a bot's "
                "command or env, or give its function that keyword; if not, {}",
                name,
                name,
                suggest(name, self._usable),
            )

    def _grid(self, base: str, names: Collection[str]) -> Iterator[tuple[Variant | None, Given]]:
        axes = {name: values for name, values in self._values.items() if name in names}
        self._used |= axes.keys()
        for labels in product(*axes.values()):
            variant = Variant(base, dict(zip(axes, labels, strict=True)))
            if axes and len(variant.name) > MAX_NAME:
                raise _refusal(
                    "{vary} makes the name {!r}, which has over {} characters; shorten its parts",
                    variant.name[:200],
                    MAX_NAME,
                )
            values = {name: axes[name][label] for name, label in variant.values.items()}
            yield variant if axes else None, values


def _check(name: object, values: object) -> None:
    if not (isinstance(name, str) and _PLACEHOLDER.fullmatch(f"{{{name}}}")):
        raise _refusal("{vary} cannot take the name {!a:.60}; use letters, digits and _", name)
    if name in _FILLED_AT_LAUNCH:
        raise _refusal("{{{}}} is where a bot finds its seat; give {vary} another name", name)
    if isinstance(values, str | bytes | Mapping | set) or not isinstance(values, Collection):
        raise _refusal(
            "{} in vary must be a list of values, such as [1, 2]; "
            "in TOML, other keys belong above [vary]",
            name,
        )
    if not len(values):
        raise _refusal("{vary} {} has no values; give it some", name)


def _spelt(name: str) -> str:
    """A setting may be spelt as its flag is."""
    return setting if (setting := name.replace("-", "_")) in _OF_STAGES else name


def _by_label(name: str, values: Iterable[Any]) -> dict[str, Any]:
    by_label = {}
    for place, value in enumerate(values, 1):
        if name in _COUNTS and isinstance(value, str):
            with suppress(ValueError):
                value = int(value)
        label = Path(str(value)).name if name in PATH_SETTINGS else _label(value)
        if label.startswith("<") and not isinstance(value, str):  # A lambda, or a mere address.
            label = f"#{place}"
        if not label:
            raise _refusal("{vary} {} has an empty value; take it out", name)
        if label in by_label:
            raise _refusal("{vary} {} has {!r:.60} twice; keep one", name, label)
        by_label[label] = value
    return by_label


def _label(value: object) -> str:
    match value:
        case bool():
            return str(value).lower()
        case Real() if not isinstance(value, Integral):
            return str(float(f"{float(value):.15g}"))  # So that 3 * 0.1 is 0.3.
    return str(getattr(value, "__name__", value))


def _filled(values: Mapping[str, str], text: str) -> str:
    return _PLACEHOLDER.sub(lambda found: values.get(found[1], found[0]), text)


def _keywords_of(policy: Policy | None, varied: Collection[str]) -> set[str]:
    if policy is None or not varied:
        return set()
    try:
        _, *parameters = signature(policy).parameters.values()  # The first is the board.
    except (TypeError, ValueError):
        return set()
    if any(each.kind is Parameter.VAR_KEYWORD for each in parameters):
        return set(varied)
    by_name = (Parameter.POSITIONAL_OR_KEYWORD, Parameter.KEYWORD_ONLY)
    return {each.name for each in parameters if each.kind in by_name}


def _refusal(template: str, *values: object) -> SettingError:
    return SettingError(Message(template, *values), setting="vary")
