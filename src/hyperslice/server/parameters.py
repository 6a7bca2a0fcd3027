"""The parameters of a route, declared once: they are read from the query string and described in OpenAPI."""

import math
from collections.abc import Sequence
from dataclasses import dataclass
from difflib import get_close_matches
from typing import Any, Literal

from starlette.datastructures import QueryParams

from hyperslice.core.errors import UsageError
from hyperslice.core.options import check_choice, check_range

_TRUTH = dict.fromkeys(("1", "true", "yes", "on"), True) | dict.fromkeys(("0", "false", "no", "off"), False)
_LARGEST = 10**9


@dataclass(frozen=True)
class Parameter:
    name: str
    description: str
    type: Literal["string", "integer", "number", "boolean"] = "string"
    required: bool = False
    many: bool = False
    choices: tuple[str, ...] = ()
    minimum: int | None = None
    unlimited: bool = False
    """It also takes `none`, which is read as None."""
    example: str | None = None
    default: Any = None
    """For the description only: a parameter that is not given is left to the job."""

    def convert(self, text: str) -> Any:
        if self.choices:
            check_choice(self.name, text, self.choices)
        if self.type == "string":
            return text
        if self.unlimited and text.lower() == "none":
            return None
        if self.type == "boolean":
            if text.lower() not in _TRUTH:
                raise UsageError(f"{self.name} must be true or false, not {text!r}")
            return _TRUTH[text.lower()]
        try:
            number = int(text) if self.type == "integer" else float(text)
        except ValueError:
            number = math.nan
        if not abs(number) <= _LARGEST:
            wanted = "a whole number" if self.type == "integer" else "a number"
            raise UsageError(f"{self.name} must be {wanted} up to {_LARGEST:,}, not {text[:40]!r}")
        if self.minimum is not None:
            check_range(self.name, number, self.minimum)
        return number

    def to_openapi(self) -> dict[str, Any]:
        schema: dict[str, Any] = {"type": self.type}
        if self.choices:
            schema["enum"] = list(self.choices)
        if self.minimum is not None:
            schema["minimum"] = self.minimum
        if self.unlimited:
            schema = {"oneOf": [schema, {"const": "none"}]}
        if self.many:
            schema = {"type": "array", "items": schema}
        if self.default is not None:
            schema["default"] = self.default
        described = {"name": self.name, "in": "query", "description": self.description, "required": self.required}
        if self.example:
            described["example"] = [self.example] if self.many else self.example
        return described | {"schema": schema}


def read_parameters(given: QueryParams, parameters: Sequence[Parameter]) -> dict[str, Any]:
    """The values that were given. An empty value counts as none, and hyphens in a name as underscores."""
    known = {parameter.name: parameter for parameter in parameters}
    values: dict[str, Any] = {}
    for name, text in given.multi_items():
        parameter = known.get(name.replace("-", "_"))
        if parameter is None:
            close = get_close_matches(name, known, 1, 0.5)
            hint = f"did you mean {close[0]}?" if close else f"this route takes {', '.join(known) or 'none'}"
            raise UsageError(f"there is no parameter {name[:40]!r}; {hint}")
        if not text.strip():
            continue
        value = parameter.convert(text.strip())
        if parameter.many:
            values.setdefault(parameter.name, []).append(value)
        elif parameter.name in values:
            raise UsageError(f"{parameter.name} is given twice")
        else:
            values[parameter.name] = value
    for parameter in parameters:
        if parameter.required and parameter.name not in values:
            raise UsageError(f"the parameter {parameter.name} is missing")
    return values
