"""Makes command-line flags of declared settings."""

import inspect
from collections.abc import Callable, Collection, Mapping
from dataclasses import replace
from enum import EnumType
from functools import wraps
from types import GenericAlias
from typing import Annotated, Any, get_args, get_origin

import typer

from maifi_udp.settings import Setting, bare_type, declared, is_a_duration

Command = Callable[..., None]


def with_flags(
    *groups: type[Any],
    common: Collection[str] = (),
    only: Collection[str] | None = None,
    helps: Mapping[str, str] = {},
    defaults: Mapping[str, str] = {},
) -> Callable[[Command], Command]:
    """Give a command a flag for each setting. Its first parameter gets those given.

    The `common` ones leave their panels for the top of its help. With `only`, it has no flags but
    those and the common ones. `helps` has this command's own words for a flag, and `defaults` says
    what it does without one, where that is not the usual.
    """
    every = declared(*groups)
    settings = {name: every[name] for name in (*common, *(every if only is None else only))}
    for name, text in helps.items():
        settings[name] = settings[name]._replace(flag=replace(settings[name].flag, help=text))

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in settings}
            command(
                {name: value for name, value in values.items() if value is not None}, **arguments
            )

        _, *own = inspect.signature(command).parameters.values()
        parameters = [
            *own,
            *(
                _parameter(name, setting, name in common, defaults.get(name))
                for name, setting in settings.items()
            ),
        ]
        # Typer reads both of these.
        gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return gather

    return decorate


def _parameter(
    name: str, setting: Setting, is_common: bool, default: str | None
) -> inspect.Parameter:
    kind = bare_type(setting.type)
    flag = setting.flag
    if get_origin(kind) is list:
        kind = GenericAlias(list, bare_type(get_args(kind)[0]))
    if is_a_duration(setting.type):  # It may have a unit.
        kind = str
        flag = replace(flag, metavar="TIME")
    default = default or flag.default or str(setting.default or "").removesuffix(".0")
    word = name.replace("_", "-")
    option = typer.Option(
        f"--{word}/--no-{word}" if flag.can_be_negated else f"--{word}",
        help=f"{flag.help} Default: {default}." if default else flag.help,
        metavar=flag.metavar,
        rich_help_panel=None if is_common else flag.panel,
        case_sensitive=not isinstance(kind, EnumType),
    )
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
