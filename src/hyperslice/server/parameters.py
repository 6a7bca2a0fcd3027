"""A route's parameters: read from the query string, and described in OpenAPI."""

import math
from collections.abc import Sequence
from typing import Any

from starlette.datastructures import QueryParams

from hyperslice.core.errors import UsageError
from hyperslice.core.options import TRUTH
from hyperslice.options.fields import Option
from hyperslice.server.json_schema import schema_of
from hyperslice.server.replies import nearest

_LARGEST = 10**9


def parameter(name: str, description: str, kind: type = str, **details: Any) -> Option:
    """One that only a route has, beside its command's options."""
    return Option(description, name=name, kind=kind, **details)


def to_openapi(option: Option) -> dict[str, Any]:
    limits = {"enum": list(option.choices) or None, "minimum": option.least, "exclusiveMinimum": option.above}
    schema = schema_of(option.kind) | {name: limit for name, limit in limits.items() if limit is not None}
    if option.unlimited:
        schema = {"oneOf": [schema, {"const": "none"}]}
    if option.many:
        schema = {"type": "array", "items": schema}
    if option.shown_default and (option.kind is not bool or option.shown_default is True):
        schema["default"] = option.shown_default
    described = {"name": option.name, "in": "query", "description": option.help, "required": option.required}
    if option.example:
        described["example"] = [option.example] if option.many else option.example
    return described | {"schema": schema}


def _convert(option: Option, text: str) -> Any:
    if option.unlimited and text.lower() == "none":
        return None
    if option.kind is bool:
        if text.lower() not in TRUTH:
            raise UsageError(f"{option.name} must be true or false, not {text!r}")
        return TRUTH[text.lower()]
    value = text if option.kind is str else _number(option, text)
    option.check(value)
    return value


def _number(option: Option, text: str) -> float:
    try:
        number = int(text) if option.kind is int else float(text)
    except ValueError:
        number = math.nan
    if not abs(number) <= _LARGEST:
        wanted = "a whole number" if option.kind is int else "a number"
        raise UsageError(f"{option.name} must be {wanted} up to {_LARGEST:,}, not {text[:40]!r}")
    return number


def read_parameters(given: QueryParams, parameters: Sequence[Option]) -> dict[str, Any]:
    """The values that were given. An empty value counts as none, and hyphens in a name as underscores."""
    known = {option.name: option for option in parameters}
    values: dict[str, Any] = {}
    for name, text in given.multi_items():
        option = known.get(name.replace("-", "_"))
        if option is None:
            raise UsageError(f"there is no parameter {name[:40]!r}; {nearest(name, list(known))}")
        if not text.strip():
            continue
        value = _convert(option, text.strip())
        if option.many:
            values.setdefault(option.name, []).append(value)
        elif option.name in values:
            raise UsageError(f"{option.name} is given twice")
        else:
            values[option.name] = value
    for option in parameters:
        if option.required and option.name not in values:
            raise UsageError(f"the parameter {option.name} is missing")
    return values
