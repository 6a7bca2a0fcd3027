"""Filling in the vectors that an index lacks, on all cores or on a cluster."""

import asyncio
from collections import defaultdict
from collections.abc import AsyncGenerator, Awaitable, Callable, Iterator
from contextlib import AsyncExitStack
from functools import partial
from itertools import islice

from hyperslice.core.running import cancel_all
from hyperslice.core.threads import start_thread
from hyperslice.fetch.models import ModelError, model_name, ready_encoder
from hyperslice.indexing.writing import Writing
from hyperslice.passages.quantising import PROBE, is_same_model, quantised
from hyperslice.store.index_writer import IndexWriter
from hyperslice.workers.cluster import connect, cores

_BATCH = 48
_OTHER_LANGUAGES = 0.2  # of the words; with more, a source needs the multilingual model


def choose_model(index: IndexWriter, choice: bool | str | None) -> str:
    """The one that the user named, else the one in use, else the one for the source's languages."""
    if isinstance(choice, str):
        return model_name(choice)
    words = dict(index.languages())
    other = sum(count for language, count in words.items() if language not in ("en", None))
    return index.fact("model") or ("multilingual" if other > _OTHER_LANGUAGES * sum(words.values()) else "english")


def embed(model: str, texts: list[str], probe: list[float] | None = None) -> tuple[list[float], list[bytes]]:
    """The model's vector for the probe, and the texts' vectors. It may run on any machine."""
    encoder = ready_encoder(model, asked=True)
    try:
        own = [round(float(value), 4) for value in encoder.encode([PROBE])[0].vector]
        vectors = [quantised(one.vector) for one in encoder.encode(texts)]
    except Exception as error:  # whatever is wrong with a model, the words can be searched
        raise ModelError(f"the model '{model}' cannot be used: {getattr(error, 'strerror', None) or error}") from None
    if probe and not is_same_model(probe, own):
        raise ModelError(f"a worker has another model under the name '{model}'")
    return own, vectors


async def _here(model: str, texts: list[str], probe: list[float] | None = None) -> tuple[list[float], list[bytes]]:
    return await asyncio.wrap_future(start_thread(embed, model, texts, probe, finish=bool(texts)))


async def fill_vectors(writing: Writing, model: str, cluster: str | None) -> AsyncGenerator[int, None]:
    """Yield how many passages each step has embedded. Whatever ends it, only the steps under way are lost."""
    index = writing.index
    probe, _ = await _here(model, [])
    same = is_same_model(await writing.call(index.fact, "probe"), probe)
    await writing.call(partial(index.use_model, model, probe, same=same))
    yield 0
    async with AsyncExitStack() as stack:
        run: Callable[..., Awaitable[tuple[list[float], list[bytes]]]] = _here
        width = cores()
        if cluster and (await writing.call(index.totals))[3]:
            workers = await stack.enter_async_context(connect(cluster))
            run, width = partial(workers.run, embed), 2 * sum((await workers.workers()).values())

        async def step(batch: list[tuple[int, int, str]]) -> int:
            _, vectors = await run(model, [text for *_, text in batch], probe)
            await writing.call(_store, index, batch, vectors)
            return len(batch)

        waiting, steps = _unembedded(index), set[asyncio.Task[int]]()
        stack.push_async_callback(cancel_all, steps)
        while True:
            while len(steps) < width and (batch := await writing.call(lambda: list(islice(waiting, _BATCH)))):
                steps.add(asyncio.create_task(step(batch)))
            if not steps:
                return
            done, _ = await asyncio.wait(steps, return_when=asyncio.FIRST_COMPLETED)
            count = sum(task.result() for task in done)
            steps -= done
            yield count


def _unembedded(index: IndexWriter) -> Iterator[tuple[int, int, str]]:
    """Each passage's page, its id less the page's, and its text."""
    number = 0
    while found := index.unembedded_after(number):
        number, texts = found
        yield from ((number, i, text) for i, text in texts.items())


def _store(index: IndexWriter, batch: list[tuple[int, int, str]], vectors: list[bytes]) -> None:
    by_page = defaultdict[int, dict[int, bytes]](dict)
    for (number, i, _), vector in zip(batch, vectors, strict=True):
        by_page[number][i] = vector
    for number, new in by_page.items():
        index.put_vectors(number, new)
