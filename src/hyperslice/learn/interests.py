"""Grouping a reader's pages into interests, without being told how many there are, and naming them."""

from collections import Counter
from collections.abc import Iterator, Mapping, Sequence
from itertools import chain

import numpy as np
from numpy.typing import NDArray

from hyperslice.learn.meanings import Meanings
from hyperslice.text.vectors import Vector, VectorIndex, heaviest, total, unit

Matrix = NDArray[np.float64]
MOST_INTERESTS = 20
_SAMPLE = 200  # the pages that find the groups; the others only join them
_MANY_PAGES = 30  # among so many, one page alone is no interest
_PAGE_TERMS = 40
# Unrelated pages have a cosine of about 0.01 by words and 0.08 by meaning. Both ways, pages on one subject pass this.
_LEAST_LIKENESS = 0.21
_WORDS_ALONE, _WORDS_BESIDE_MEANING = 7, 2
_RESOLUTION, _LEAST_GAIN = 0.7, 0.02  # of modularity; the higher the resolution, the smaller the groups
_INTEREST_TERMS = 30


def group_pages(vectors: Sequence[Vector], meanings: Meanings) -> list[int | None]:
    """Each page's group, numbered from the largest, or None for a page that fits none."""
    if not vectors:
        return []
    size = min(len(vectors), _SAMPLE)
    sample = [step * len(vectors) // size for step in range(size)]
    index, chosen = VectorIndex(vectors[number] for number in sample), set(sample)
    shortened = (one if at in chosen else unit(heaviest(one, _PAGE_TERMS)) for at, one in enumerate(vectors))
    by_words = np.array([index.products(vector) for vector in shortened])
    by_meaning = meanings.cosines(meanings.among(sample))
    likeness = np.where(np.isnan(by_meaning), _WORDS_ALONE * by_words, by_meaning + _WORDS_BESIDE_MEANING * by_words)

    found = sorted(_best_groups(likeness[sample]), key=len, reverse=True)[:MOST_INTERESTS]
    groups = [[sample[at] for at in group] for group in found]
    to_groups = np.array([likeness[:, group].mean(axis=1) for group in found]).T
    for number in sorted(set(range(len(vectors))).difference(*groups)):
        if to_groups[number].max() >= _LEAST_LIKENESS:
            groups[int(to_groups[number].argmax())].append(number)
    if len(vectors) >= _MANY_PAGES:
        groups = [group for group in groups if len(group) > 1]
    group_of = {number: rank for rank, group in enumerate(sorted(groups, key=len, reverse=True)) for number in group}
    return [group_of.get(number) for number in range(len(vectors))]


def _best_groups(likeness: Matrix) -> list[list[int]]:
    """The fewest groups of alike pages, unless more are clearly apart: three manuals are all about programming."""
    ties = np.maximum(likeness, 0)
    np.fill_diagonal(ties, 0)
    strengths, whole = ties.sum(axis=1), ties.sum() or 1
    surplus = (ties - _RESOLUTION * np.outer(strengths, strengths) / whole) / whole
    steps = list(_average_link(likeness))
    modularity = [float(surplus[labels[:, None] == labels].sum()) for labels in steps]
    best = steps[int(np.argmax(modularity))] if max(modularity) > modularity[-1] + _LEAST_GAIN else steps[-1]
    return [np.flatnonzero(best == label).tolist() for label in sorted(set(best))]


def _average_link(likeness: Matrix) -> Iterator[NDArray[np.int64]]:
    """Each page's group, as the two that are most alike on average are joined, until none are alike."""
    between, labels = likeness.copy(), np.arange(len(likeness))
    np.fill_diagonal(between, -np.inf)
    yield labels
    while between.max() >= _LEAST_LIKENESS:
        first, second = divmod(int(between.argmax()), len(between))
        share = (labels == first).sum() / np.isin(labels, (first, second)).sum()
        between[first] = between[:, first] = share * between[first] + (1 - share) * between[second]
        between[second] = between[:, second] = -np.inf
        yield (labels := np.where(labels == second, first, labels))


def leading_terms(groups: Mapping[int, Sequence[Vector]]) -> dict[int, Vector]:
    """Each group's heaviest terms, whatever the others have."""
    return {number: unit(heaviest(total(pages), _INTEREST_TERMS)) for number, pages in groups.items()}


def telling_terms(groups: Mapping[int, Sequence[Vector]], rarity: Mapping[str, float]) -> dict[int, Vector]:
    """What sets each group apart, the most telling first: rare words that many of its pages have and others lack."""
    holding = {number: Counter(chain.from_iterable(pages)) for number, pages in groups.items()}
    telling = {}
    for number, pages in groups.items():
        others = [(holding[other], len(groups[other])) for other in groups if other != number]
        weights = {}
        for term, weight in heaviest(total(pages), 10 * _INTEREST_TERMS).items():
            inside = holding[number][term] / len(pages)
            outside = max((counts[term] / (size + 1) for counts, size in others), default=0)
            weights[term] = weight * rarity[term] * inside**0.5 * (inside / (inside + 2 * outside)) ** 2
        telling[number] = unit(heaviest(weights, _INTEREST_TERMS))
    return telling
