"""A command's options as click's flags."""

import functools
from collections.abc import Callable
from typing import Any

import click
from click.core import ParameterSource

from hyperslice.cli.shared import Decorator, Limit, fetch_options
from hyperslice.options.fields import Option, options_of


def flags(arguments: type) -> Decorator:
    """Add the options of a TypedDict. The command gets those that were typed or set; the job has the defaults."""
    options = options_of(arguments, "cli")

    def decorate(function: Callable[..., Any]) -> Callable[..., Any]:
        @functools.wraps(function)
        def without_defaults(*args: Any, **values: Any) -> Any:
            for option in options:
                if click.get_current_context().get_parameter_source(option.name) is ParameterSource.DEFAULT:
                    del values[option.name]
            return function(*args, **values)

        command = fetch_options(without_defaults) if "fetch" in arguments.__annotations__ else without_defaults
        return functools.reduce(lambda decorated, option: _flag(option)(decorated), reversed(options), command)

    return decorate


def typed(name: str) -> bool:
    """Whether an option is on the command line itself, and not from the settings."""
    return click.get_current_context().get_parameter_source(name) is ParameterSource.COMMANDLINE


semantic_model_option = click.option(
    "--semantic-model", metavar="NAME|FOLDER", help="The model for meaning: english, multilingual, or your own."
)


def choose_model(options: dict[str, Any], model: str | None) -> dict[str, Any]:
    """The options, with --semantic-model as `semantic`, unless --no-semantic outranks it."""
    wins = options.get("semantic") is not False or (typed("semantic_model") and not typed("semantic"))
    return options | {"semantic": model} if model and wins else options


def _flag(option: Option) -> Decorator:
    word = option.name.replace("_", "-")
    if option.kind is bool:
        if option.default is True:
            return click.option(f"--no-{word}", option.name, is_flag=True, callback=_negate, help=option.help)
        flag = option.flag or (f"--{word}/--no-{word}" if option.default is None else f"--{word}")
        return click.option(flag, option.name, is_flag=True, help=_help(option))
    kind, metavar = _type(option)
    alone: dict[str, Any] = {"is_flag": False, "flag_value": option.alone} if option.alone else {}
    return click.option(
        option.flag or f"--{word}",
        option.name,
        type=kind,
        metavar=option.metavar or metavar,
        multiple=option.many,
        required=option.required,
        help=_help(option),
        **alone,
    )


def _negate(_context: click.Context, _parameter: click.Parameter, given: bool) -> bool:
    return not given


def _type(option: Option) -> tuple[Any, str | None]:
    """Click's type for the value, and the usual word for it in the help."""
    if option.choices:
        return click.Choice(option.choices), None
    if option.path:
        return click.Path(), "FILE"
    if option.unlimited:
        return Limit(float if option.kind is float else int), None
    return option.kind, "N" if option.kind in (int, float) else None


def _help(option: Option) -> str:
    default = option.shown_default
    if option.alone:
        return f"{option.help}  [alone: {option.alone}]"
    if not default:
        return f"{option.help}  [default: none]" if option.unlimited else option.help
    return f"{option.help}  [default: {format(default, 'g' if isinstance(default, float) else '')}]"
