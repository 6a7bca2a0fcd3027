"""Taking values out of JSON that is wrapped in a script, is cut off, or has parts that are not worth decoding."""

import json
import re
from collections.abc import Iterator
from typing import Any

_DECODER = json.JSONDecoder(strict=False)
_BETWEEN = re.compile(r'[\s,]*(?:"\d+"\s*:\s*)?')


def items_after(opening: str, text: str) -> Iterator[Any]:
    """The items of the list, or of the numbered object, that the pattern `opening` begins. It stops at a cut."""
    found = re.search(opening, text)
    if found is None:
        raise ValueError("it is not in the expected form")
    position = found.end()
    while True:
        try:
            item, position = _DECODER.raw_decode(text, _BETWEEN.match(text, position).end())  # type: ignore[union-attr]
        except ValueError:
            return
        yield item
