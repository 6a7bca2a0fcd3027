"""Embedding texts beside a search, the most wanted first, so that no request waits for it."""

import os
import sys
from contextlib import suppress
from itertools import islice
from threading import Lock

import numpy as np
from numpy.typing import NDArray

from hyperslice.core.threads import start_thread
from hyperslice.passages.embeddings import Encoder, Tokens, Vector, token_match
from hyperslice.store.cache import VectorCache

_MOST_THREADS = 4
_NICENESS = 8  # so that reading pages comes first
_MOST_TOKENS_KEPT, _LABEL_CHARACTERS = 800, 120  # the tokens of a passage take about 30 kB
_BATCH_CHARACTERS, _MOST_IN_BATCH = 2000, 64


class Embedder:
    """Its threads end whenever there is nothing to do."""

    def __init__(self, encoder: Encoder, cache: VectorCache | None) -> None:
        self._encoder, self._cache = encoder, cache
        self.vectors: dict[str, Vector] = {}
        self.tokens: dict[str, Tokens] = {}
        """Of the longer texts that were not in the cache, and of those that were wanted with them."""
        self._with_tokens: set[str] = set()
        self.error: Exception | None = None
        self._lanes: dict[int, dict[str, None]] = {}
        self._under_way: set[str] = set()
        self._threads = 0
        self._lock = Lock()

    def want(self, lane: int, texts: list[str], *, tokens: bool) -> None:
        """Replace what waits in a lane. Lower lanes are served first."""
        with self._lock:
            self._with_tokens.update(texts if tokens else ())
            waiting = dict.fromkeys(self.missing(texts))
            self._lanes[lane] = waiting
            while self._threads < min(_MOST_THREADS, os.cpu_count() or 1, len(waiting)) and not self.error:
                self._threads += 1
                start_thread(self._work, finish=True)

    def missing(self, texts: list[str]) -> list[str]:
        return [text for text in texts if text not in (self.tokens if text in self._with_tokens else self.vectors)]

    def close(self) -> None:
        with self._lock:
            self._lanes.clear()

    def _next_batch(self, done: list[str]) -> list[str]:
        with self._lock:
            self._under_way.difference_update(done)
            batch: list[str] = []
            for _, lane in sorted(self._lanes.items()):
                share = min(_MOST_IN_BATCH, -(-len(lane) // self._threads))  # so that a few texts keep all threads busy
                for text in list(islice((text for text in lane if text not in self._under_way), share)):
                    if sum(map(len, batch)) < _BATCH_CHARACTERS:
                        batch.append(text)
                        del lane[text]
                if batch:
                    break
            self._under_way.update(batch)
            self._threads -= not batch
            if self._cache and not self._threads and not self._lanes:
                self._cache.close()
            return batch

    def _work(self) -> None:
        if sys.platform == "linux":  # where each thread has a priority of its own
            with suppress(OSError):
                os.nice(_NICENESS)
        batch: list[str] = []
        while batch := self._next_batch(batch):
            try:
                self._embed(batch)
            except Exception as error:  # whatever is wrong with a model, the search goes on
                self.error = error
                self.close()

    def _embed(self, texts: list[str]) -> None:
        texts = self.missing(texts)
        stored = self._cache.get(texts) if self._cache and texts else {}
        self.vectors |= {text: np.frombuffer(vector, np.float16) for text, vector in stored.items()}
        if new := self.missing(texts):
            made = dict(zip(new, self._encoder.encode(new), strict=True))
            vectors = {text: one.vector for text, one in made.items() if text not in self.vectors}
            self.vectors |= vectors
            room = len(self.tokens) < _MOST_TOKENS_KEPT
            for text, one in made.items():
                if text in self._with_tokens or (room and len(text) > _LABEL_CHARACTERS):
                    self.tokens[text] = one.tokens
            if self._cache and vectors:
                self._cache.put({text: vector.tobytes() for text, vector in vectors.items()})

    def token_matches(self, query: list[str], texts: list[str]) -> dict[str, float]:
        """Of those texts whose tokens are at hand: the mean over the query's wordings."""
        return {
            text: sum(token_match(self.tokens[wording], self.tokens[text]) for wording in query) / len(query)
            for text in texts
            if text in self.tokens
        }

    def mean(self, wordings: list[str]) -> NDArray[np.float32]:
        total: NDArray[np.float32] = np.sum([self.vectors[wording] for wording in wordings], axis=0, dtype=np.float32)
        return total / np.linalg.norm(total)

    def cosines(self, query: list[str], texts: list[str]) -> list[float]:
        """Of embedded texts, to the mean of the query's embedded wordings."""
        matrix = np.array([self.vectors[text] for text in texts], np.float32)
        return list(map(float, np.einsum("ij,j", matrix, self.mean(query)))) if texts else []
