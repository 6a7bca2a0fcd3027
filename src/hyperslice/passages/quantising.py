"""Vectors as the index keeps them: a byte for each dimension."""

from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

PROBE = "Which harbour has a ferry? Cada barco sale a las 9, if f(x) == 0."
"""Two models are the same if their vectors for this are."""
_SAME = 0.995  # one model's vectors differ a little from one kind of processor to another
_SPREAD = 6  # standard deviations of a unit vector's components that a byte spans


def scale_of(width: int) -> float:
    return 127 / min(1, _SPREAD / width**0.5)


def quantised(vector: NDArray[np.floating]) -> bytes:
    scaled = np.rint(vector.astype(np.float32) * scale_of(len(vector)))
    return bytes(np.clip(scaled, -127, 127).astype(np.int8))


def restored(data: bytes) -> NDArray[np.float16]:
    vector = np.frombuffer(data, np.int8).astype(np.float32)
    return (vector / (np.linalg.norm(vector) or 1)).astype(np.float16)


def is_same_model(probe: Sequence[float] | None, other: Sequence[float]) -> bool:
    return probe is not None and len(probe) == len(other) and float(np.dot(probe, other)) > _SAME
