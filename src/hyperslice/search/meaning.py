"""How near texts are to one question in meaning, as far as there has been time to find out."""

import asyncio
import time
from collections.abc import Callable, Iterable, Mapping
from enum import IntEnum
from threading import Lock
from typing import TYPE_CHECKING

from hyperslice.core.errors import HypersliceError
from hyperslice.core.events import Event, Notice, Remark
from hyperslice.core.settings import folder
from hyperslice.core.threads import start_thread
from hyperslice.fetch.model_hub import Download, ModelFiles, local_model
from hyperslice.fetch.models import has_runtime, load_encoder
from hyperslice.passages.asking import question_proper
from hyperslice.passages.question import Question
from hyperslice.search.results import ModelDownload

if TYPE_CHECKING:
    from numpy import float32
    from numpy.typing import NDArray

    from hyperslice.passages.embeddings import Vector
    from hyperslice.search.embedder import Embedder

_POLL_SECONDS = 0.002
_REPORT_SECONDS = 0.5


class Lane(IntEnum):
    """The order in which texts are embedded. The first two are also compared token by token."""

    QUERY = 0
    LEADERS = 1
    LINKS = 2
    PASSAGES = 3


class Meaning:
    """It starts to load the model at once. Until that is done, and if it fails, no text has a cosine.

    If meaning was not `asked` for, its absence is only remarked on, and a download that failed lately is not repeated.
    """

    def __init__(
        self,
        name: str,
        question: Question,
        say: Callable[[Event], None],
        *,
        asked: bool,
        cache: bool,
        offline: bool = False,
    ) -> None:
        self._name, self._question, self._say, self._asked, self._cache = name, question, say, asked, cache
        self._offline = offline
        self._embedder: Embedder | None = None
        self._download: Download | None = None
        self._wanted: dict[Lane, list[str]] = {}
        self._query: list[str] = []
        self._cosines: dict[str, float] = {}
        self._ended = False
        self._lock = Lock()  # the model arrives on another thread
        self._reported = 0.0
        self.multilingual = False
        self.respell(0)
        start_thread(self._find_model)

    def _find_model(self) -> None:
        try:
            if not has_runtime():
                raise HypersliceError("ONNX Runtime is not installed")
            if (files := local_model(self._name)) is None:
                if self._offline:
                    raise HypersliceError("it has not been downloaded, and --offline makes no request")
                download = Download(self._name)
                if download.failed_lately() and not self._asked:
                    raise HypersliceError("it could not be downloaded a short while ago; --semantic tries again")
                self._download = download
                files = download.run()
                self._download = None
            start_thread(self._load, files, finish=True).result()
        except Exception as error:  # whatever is wrong with a model, the search goes on
            self._give_up(f"cannot be used: {getattr(error, 'strerror', None) or error}")

    def _load(self, files: ModelFiles) -> None:
        from hyperslice.search.embedder import Embedder
        from hyperslice.store.cache import VectorCache

        encoder = load_encoder(files)
        if not encoder.multilingual and self._question.language != "en":
            raise HypersliceError("it knows only English; --semantic-model multilingual knows more")
        self.multilingual = encoder.multilingual
        embedder = Embedder(encoder, VectorCache(folder("cache"), encoder.identity) if self._cache else None)
        with self._lock:
            self._embedder = embedder
            for lane, texts in sorted(self._wanted.items()):
                embedder.want(lane, texts, tokens=lane <= Lane.LEADERS)

    def _give_up(self, why: str) -> None:
        if not self._ended:
            message = f"going on without --semantic, by words alone: the model '{self._name}' {why}"
            self._say((Notice if self._asked else Remark)(" ".join(message.split())[:300]))
        self.close()

    def close(self) -> None:
        """A download goes on for as long as the process does."""
        with self._lock:
            self._ended = True
            self._wanted.clear()
            if self._embedder:
                self._embedder.close()

    @property
    def possible(self) -> bool:
        return not self._ended

    @property
    def downloading(self) -> bool:
        return self._download is not None and not self._ended

    def respell(self, seen: int) -> None:
        """Take the query as it was probably meant, given the marks of all the pages so far."""
        text = self._question.corrected(seen)
        if (query := list(dict.fromkeys((text, question_proper(text))))) != self._query:
            self._query, self._cosines = query, {}
            self.want(Lane.QUERY, query)

    def want(self, lane: Lane, texts: list[str]) -> None:
        """Have these embedded in this order, in place of those that still wait in the lane."""
        with self._lock:
            if not self._ended:
                self._wanted[lane] = texts
                if self._embedder:
                    self._embedder.want(lane, texts, tokens=lane <= Lane.LEADERS)

    def cosines(self, texts: Iterable[str]) -> dict[str, float]:
        """Of those that have been embedded."""
        embedder, known, texts = self._embedder, self._cosines, list(texts)
        if embedder is None or embedder.error or embedder.missing(self._query):
            return {}
        new = [text for text in texts if text not in known and text in embedder.vectors]
        known.update(zip(new, embedder.cosines(self._query, new), strict=True))
        return {text: known[text] for text in texts if text in known}

    async def query_vector(
        self, probe: str, until: Callable[[], float]
    ) -> "tuple[NDArray[float32], list[float]] | None":
        """With the vector of a `probe`, by which the model is known. None if they cannot be had in time."""
        self.want(Lane.LINKS, [probe])
        await self.wait(Lane.LINKS, until)
        if (embedder := self._embedder) is None or embedder.missing([*self._query, probe]):
            return None
        return embedder.mean(self._query), embedder.vectors[probe].tolist()

    def adopt(self, vectors: "Mapping[str, Vector]") -> None:
        """Take vectors that the same model has made before."""
        if self._embedder:
            self._embedder.vectors |= vectors

    def token_matches(self, texts: list[str]) -> dict[str, float]:
        """Of those that have been embedded as leaders, and perhaps of others."""
        embedder = self._embedder
        return embedder.token_matches(self._query, texts) if embedder and not embedder.missing(self._query) else {}

    async def wait(self, lane: Lane, until: Callable[[], float]) -> None:
        """Until the lane's texts are embedded, or the monotonic clock passes `until()`."""
        missing = [*self._query, *self._wanted.get(lane, ())]
        while not self._ended and time.monotonic() < until():
            if self._embedder and self._embedder.error:
                self._give_up(f"cannot be used: {self._embedder.error}")
            elif self._embedder and not (missing := self._embedder.missing(missing)):
                return
            self.report()
            await asyncio.sleep(_POLL_SECONDS)

    def report(self) -> None:
        """Say how far a download is."""
        download = self._download
        if download and download.total and not self._ended and time.monotonic() > self._reported + _REPORT_SECONDS:
            if not self._reported:
                self._say(Remark(f"downloading the model {download.repository}; this is needed only once"))
            self._reported = time.monotonic()
            self._say(ModelDownload(download.done, download.total))

    def too_late(self) -> None:
        if self._download and self._download.answered:
            self._give_up("is still being downloaded; the next search goes on with that, and one without --time waits")
        else:
            self._give_up("was not ready in time")
