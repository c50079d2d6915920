"""Makes command-line flags of declared settings."""

import inspect
from collections.abc import Callable
from dataclasses import replace
from enum import EnumType
from functools import wraps
from types import GenericAlias
from typing import Annotated, Any, get_args, get_origin

import typer

from maifi_udp.settings import Setting, bare_type, declared, is_a_duration

Command = Callable[..., None]


def with_flags(*groups: type[Any]) -> Callable[[Command], Command]:
    """Give a command a flag for each setting. Its first parameter gets those given."""
    settings = declared(*groups)

    def decorate(command: Command) -> Command:
        @wraps(command)
        def gather(**arguments: Any) -> None:
            values = {name: arguments.pop(name) for name in settings}
            command(
                {name: value for name, value in values.items() if value is not None}, **arguments
            )

        _, *own = inspect.signature(command).parameters.values()
        parameters = [*own, *(_parameter(name, setting) for name, setting in settings.items())]
        # Typer reads both of these.
        gather.__signature__ = inspect.Signature(parameters)  # type: ignore[attr-defined]
        gather.__annotations__ = {parameter.name: parameter.annotation for parameter in parameters}
        return gather

    return decorate


def _parameter(name: str, setting: Setting) -> inspect.Parameter:
    kind, flag = bare_type(setting.type), setting.flag
    if get_origin(kind) is list:
        kind = GenericAlias(list, bare_type(get_args(kind)[0]))
    if is_a_duration(setting.type):  # It may have a unit.
        kind, flag = str, replace(flag, metavar="TIME")
    default = f" Default: {setting.default}." if setting.default else ""
    word = name.replace("_", "-")
    option = typer.Option(
        f"--{word}/--no-{word}" if flag.can_be_negated else f"--{word}",
        help=flag.help + default,
        metavar=flag.metavar,
        rich_help_panel=flag.panel,
        case_sensitive=not isinstance(kind, EnumType),
    )
    annotation = Annotated[kind | None, option]  # type: ignore[valid-type]
    return inspect.Parameter(
        name, inspect.Parameter.KEYWORD_ONLY, default=None, annotation=annotation
    )
