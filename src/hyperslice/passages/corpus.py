"""A page's passages as the records of a retrieval corpus."""

from collections import Counter
from collections.abc import Iterator
from hashlib import sha256
from typing import Any

from hyperslice.core.urls import identity
from hyperslice.page.model import Page
from hyperslice.passages.passage import Part, Passage, cut_passages
from hyperslice.passages.quoting import Quoter


def chunk_records(page: Page, most_words: int | None) -> list[dict[str, Any]]:
    quoter, seen, records = Quoter(page), Counter[str](), []
    for passages in _groups(cut_passages(page), most_words or 0):
        first, parts = passages[0], _whole(page, passages)
        text = "\n".join(part.text for part in parts)
        seen[key := "\n".join([identity(page.url), *first.headings, text])] += 1
        records.append(
            {
                "id": sha256(f"{seen[key]}\n{key}".encode(errors="replace")).hexdigest()[:20],
                "url": quoter.url(first, [*first.lead, *first.parts], aside=False),
                "page": page.url,
                "title": page.title,
                "headings": list(first.headings),
                "text": text,
                "markdown": quoter.markdown(parts),
                "words": sum(part.words for part in parts),
            }
        )
    return records


def _groups(passages: list[Passage], most_words: int) -> Iterator[list[Passage]]:
    """Neighbours under one heading, as many as fit."""
    group: list[Passage] = []
    words = 0
    for passage in passages:
        lead = sum(part.words for part in passage.lead)
        more = passage.words + (lead if not group or passage.lead != group[-1].lead else 0)
        if group and (words + more > most_words or passage.headings != group[0].headings):
            yield group
            group, words, more = [], 0, passage.words + lead
        group.append(passage)
        words += more
    if group:
        yield group


def _whole(page: Page, passages: list[Passage]) -> list[Part]:
    """Each lead once, and the pieces of a block together again. A cut is not marked: the next chunk has the rest."""
    parts: list[Part] = []
    for part in dict.fromkeys(part for passage in passages for part in (*passage.lead, *passage.parts)):
        if parts and (last := parts[-1]).block == part.block:
            text = page.blocks[part.block].text[last.start : part.start + len(part.text)]
            part = parts.pop()._replace(text=text, words=last.words + part.words)
        parts.append(part)
    return [part._replace(start=0, rest=0) for part in parts]
