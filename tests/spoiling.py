"""Damaged copies of a JSON document."""

import json
import random

WRONG = [None, "x", -1, 0, 1e308, float("nan"), True, [], {}, [[]], {"x": None}]


def spoiled(text, count):
    """Copies in each of which one value, at any depth, is missing or replaced by a wrong one."""
    rng = random.Random(0)
    for _ in range(count):
        document = holder = json.loads(text)
        while True:
            key = rng.choice(list(holder) if isinstance(holder, dict) else range(len(holder)))
            if not isinstance(holder[key], dict | list) or not holder[key] or rng.random() < 0.2:
                break
            holder = holder[key]
        if rng.random() < 0.15:
            del holder[key]
        else:
            holder[key] = rng.choice(WRONG)
        yield json.dumps(document)
