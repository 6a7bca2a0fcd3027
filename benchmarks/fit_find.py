"""Fit the weights of `find`'s rankers and of its verdict to the searches that record_searches.py ran.

    python benchmarks/fit_find.py RECORDS                    # figures only
    python benchmarks/fit_find.py RECORDS --write            # also write the weights file

A softmax model learns to pick an answer among each search's passages, and an answering page among its waiting links.
A penalty draws the weights towards those in the file, since a few thousand questions cannot settle them all.
The sites are dealt into folds, and each figure comes from weights that were fitted without that site's fold.
New weights lead a search to other pages, so record and fit once more after a large change.
"""

import argparse
import json
import pickle
from collections import defaultdict
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path
from statistics import mean

import numpy as np
from answers import FIRST_WORDS, letters
from record_searches import ONE_PAGE, WORDS, Recorded, answering_pages, page_of

from hyperslice.passages.excerpts import choose_excerpts
from hyperslice.passages.query import parse_query
from hyperslice.passages.question import Question
from hyperslice.passages.ranker import WEIGHTS_FILE
from hyperslice.passages.scan import Coverage
from hyperslice.passages.verdict import verdict_features

FOLDS, SHOWN_AT_MOST = 4, 40
MEANING = ("meaning", "section's meaning", "page's meaning", "meaning word by word")
LITTLE = "little was read"
BY_MEANING = ("best meaning", "meaning of the first", "word by word")
# Labelled questions cannot teach these: a table of contents is never the answer, and the sites have one version each.
FIXED_FOR_PASSAGES = {
    "a scarce word": (6, 0),
    "phrase": (6, 8),
    "long": (-0.35, -0.35),  # a long passage holds the answer more often, but takes the room of two
    "room taken": (-0.5, -0.5),
    "often cited": (0.35, 0.35),  # only the index, which has read a whole site, knows that
    "another version": (-4, -5),
    "source listing": (-3, -3),
    "release notes": (-4, -4),
    "your interests": (9, 9),
}
FIXED_FOR_LINKS = {
    "contents or index": (10, 12),
    "index letter": (12, 12),
    "another version": (-6.6, -10.2),
    "unlikely": (-1.1, -1.7),
    "source listing": (-3, -3),
    "beside the start": (2, 2.5),
    "has sub-entries": (0.6, 0.3),
    "folder's front page": (1, 0.3),
    "only a stale guide names it": (-50, -50),
}
GUIDED = ("the site's index", "the site's search")  # site_search.py fits these
Weights = dict[str, list[float]]
PRESENT: dict[str, Weights] = json.loads(WEIGHTS_FILE.read_text("utf-8"))


@dataclass
class Case(Recorded):
    @cached_property
    def question(self) -> Question:
        return Question(parse_query(self.task["query"]), self.language)

    @cached_property
    def runs(self) -> list[str]:
        return [letters(run) for run in self.task.get("evidence", ())]

    def holds_answer(self, text: str) -> bool:
        squeezed = letters(text)
        return any(run in squeezed for run in self.runs)

    @cached_property
    def right(self) -> list[bool]:
        passages = [hit.passage for hit in self.hits]
        if not self.runs:
            return [page_of(passage.page) in answering_pages(self.task) for passage in passages]
        return [self.holds_answer(f"{passage.term} {passage.text}") for passage in passages]

    def shown(self, weights: Weights) -> list:
        """The excerpts that these weights give."""
        length = self.question.length
        blended = {name: short + (long - short) * length for name, (short, long) in weights.items()}
        for hit in self.hits:
            hit.score = sum([blended.get(name, 0) * value for name, value in hit.features.items()])
        ranked = sorted(self.hits, key=lambda hit: -hit.score)[:SHOWN_AT_MOST]
        return choose_excerpts(ranked, self.question, Coverage(self.shares[1], 1), WORDS)

    def outcome(self, excerpts: list) -> tuple[bool, bool]:
        """Whether it is answered, and answered first."""
        if not self.runs:
            right = [page_of(excerpt.best.passage.page) in answering_pages(self.task) for excerpt in excerpts]
            return any(right[:3]), any(right[:1])
        words = " ".join(excerpt.text for excerpt in excerpts).split()
        return self.holds_answer(" ".join(words[:WORDS])), self.holds_answer(" ".join(words[:FIRST_WORDS]))


class Choices:
    """Lists of candidates, of which some are right, as one matrix. Each feature has a column for every query, and one
    in proportion to the query's length."""

    def __init__(self, lists: list[tuple[Case, list[dict], list[bool], float]], fixed: dict, without=()) -> None:
        lists = [one for one in lists if any(one[2])]
        self.names = [name for name in lists[0][1][0] if name not in fixed and name not in without]
        self.fixed, self.without = fixed, without
        self.cases, self.worth = [one[0] for one in lists], np.array([one[3] for one in lists])
        sizes = [len(one[1]) for one in lists]
        self.starts, self.owner = np.cumsum([0, *sizes[:-1]]), np.repeat(np.arange(len(lists)), sizes)
        rows = [row for one in lists for row in one[1]]
        values = np.array([[row[name] for name in self.names] for row in rows], np.float32)
        length = np.array([case.question.length for case in self.cases], np.float32)[self.owner]
        self.matrix = np.hstack([values, values * (length[:, None] - 0.5)])
        self.offset = sum(
            np.array([row.get(name, 0) for row in rows]) * (short + (long - short) * length)
            for name, (short, long) in fixed.items()
        )
        self.right = np.concatenate([one[2] for one in lists])

    def fit(self, use, penalty: float, towards: Weights) -> Weights:
        """By Newton's method, on the lists whose case `use` accepts. The penalty draws the weights `towards` others."""
        worth = self.worth * np.array([use(case) for case in self.cases])
        worth = (worth / worth.sum())[self.owner]
        pairs = np.array([towards.get(name, (0, 0)) for name in self.names], float)
        prior = np.concatenate([pairs.mean(1), pairs[:, 1] - pairs[:, 0]])
        spread = self.matrix.std(0)[: len(self.names)] + 0.02
        ridge, weights = penalty * np.concatenate([spread**2, 4 * spread**2]), prior.copy()
        for _ in range(8):
            scores = self.matrix @ weights.astype(np.float32) + self.offset
            odds = np.exp(scores - np.maximum.reduceat(scores, self.starts)[self.owner]) + 1e-30
            shares = odds / np.add.reduceat(odds, self.starts)[self.owner]
            wanted = odds * self.right / np.add.reduceat(odds * self.right, self.starts)[self.owner]
            gradient = ((shares - wanted) * worth).astype(np.float32) @ self.matrix + ridge * (weights - prior)
            means = np.add.reduceat(self.matrix * shares[:, None].astype(np.float32), self.starts)
            scaled = (self.matrix - means[self.owner]) * np.sqrt(shares * worth)[:, None].astype(np.float32)
            step = np.linalg.solve(scaled.T @ scaled + np.diag(ridge), gradient)
            weights -= step / max(1, np.abs(step * np.tile(spread, 2)).max() / 0.4)
        fitted = zip(self.names, *weights.reshape(2, -1), strict=True)
        pairs = {name: [round(base - slope / 2, 2), round(base + slope / 2, 2)] for name, base, slope in fitted}
        return pairs | {name: list(pair) for name, pair in self.fixed.items()}


def passage_choices(cases: list[Case], without=()) -> Choices:
    """A question written from a random paragraph, or with only pages as labels, says less of what people ask."""
    lists = []
    for case in cases:
        content = [i for i, hit in enumerate(case.hits) if not hit.aside]
        worth = 1 if "everyday" in case.task["set"] else 0.5
        lists.append((case, [case.hits[i].features for i in content], [case.right[i] for i in content], worth))
    return Choices(lists, FIXED_FOR_PASSAGES, without)


class PassageFitter:
    def __init__(self, cases: list[Case]) -> None:
        self._words = passage_choices(cases, MEANING)
        self._by_model = {
            model: passage_choices([case for case in cases if case.model == model])
            for model in ("english", "multilingual")
        }

    def fit(self, use) -> dict[str, Weights]:
        """Few questions are in other languages, so their weights are held tighter."""
        return {
            model: choices.fit(use, 1 if model == "multilingual" else 0.3, PRESENT[f"passages by {model}"])
            for model, choices in ({"words": self._words} | self._by_model).items()
        }


def link_weights(cases: list[Case]) -> dict[str, Weights]:
    lists = [(case, *map(list, zip(*links, strict=True)), 1) for case in cases for links in case.links if links]
    # The links still waiting are those that the present weights passed over, which speaks unfairly against these.
    fixed = {m: FIXED_FOR_LINKS | {n: PRESENT[f"links by {m}"][n] for n in GUIDED} for m in ("words", "meaning")}
    by_words = Choices(lists, fixed["words"], ["meaning"]).fit(lambda _: True, 2, PRESENT["links by words"])
    by_meaning = Choices(lists, fixed["meaning"]).fit(lambda _: True, 2, PRESENT["links by meaning"])
    return {"words": by_words | {"meaning": [0, 0]}, "meaning": by_meaning}


def logistic(rows: list[dict], labels: list[bool], worth: list[float], lengths: list[float]) -> Weights:
    """Only the intercept depends on the query's length."""
    names = list(rows[0])
    matrix = np.array([[*row.values(), length - 0.5] for row, length in zip(rows, lengths, strict=True)], float)
    weights, share = np.zeros(matrix.shape[1]), np.array(worth) / sum(worth)
    ridge = 0.015 * matrix.std(0) ** 2 + 1e-6
    for _ in range(30):
        chance = 1 / (1 + np.exp(-matrix @ weights))
        gradient = (chance - labels) * share @ matrix + ridge * weights
        weights -= np.linalg.solve(matrix.T * (chance * (1 - chance) * share) @ matrix + np.diag(ridge), gradient)
    slopes = {"start": weights[-1] / 2}
    return {n: [w - slopes.get(n, 0), w + slopes.get(n, 0)] for n, w in zip(names, weights[:-1], strict=True)}


def log_odds(weights: Weights, row: dict, length: float) -> float:
    return sum((short + (long - short) * length) * row[name] for name, (short, long) in weights.items())


@dataclass
class Judged:
    case: Case
    features: dict
    answered: bool
    first: bool

    @property
    def kind(self) -> str:
        return "answerable" if answering_pages(self.case.task) else self.case.task["style"]


def verdict_weights(judged: list[Judged], refused: float, near_strong: float) -> dict[str, Weights]:
    """The intercepts are set so that these shares of the answerable are refused, and of the near are called strong."""

    def fitted(some: list[Judged], label, worth, bound_kind: str, quantile: float) -> Weights:
        lengths = [one.case.question.length for one in some]
        rows = [{name: value for name, value in one.features.items() if name != LITTLE} for one in some]
        weights = {LITTLE: [0.0, 0.0]} | logistic(rows, list(map(label, some)), list(map(worth, some)), lengths)
        odds = [log_odds(weights, one.features, one.case.question.length) for one in some if one.kind == bound_kind]
        weights["start"] = [value - np.quantile(odds, quantile) for value in weights["start"]]
        return {name: [round(value, 2) for value in pair] for name, pair in weights.items()}

    far = [one for one in judged if one.kind != "near"]
    belongs = fitted(
        far, lambda j: j.kind == "answerable", lambda j: 1 + 5 * (j.kind != "answerable"), "answerable", refused
    )
    # A small site seldom has a second way of saying a thing, so by meaning it gets the benefit of the doubt.
    if "word by word" in belongs:
        belongs[LITTLE] = [1.5, 1.5]
    # A search of one page starts at its answer, which would teach that any small site answers.
    near = [
        one for one in judged if (one.case.runs or one.kind != "answerable") and ONE_PAGE not in one.case.task["set"]
    ]
    answered = fitted(near, lambda j: j.answered, lambda j: 1 + 2 * (j.kind == "near"), "near", 1 - near_strong)
    return {"belongs": belongs, "answered": answered}


def judge(case: Case, weights: Weights) -> Judged | None:
    excerpts = case.shown(weights)
    features = excerpts and verdict_features(
        [e.best for e in excerpts],
        sorted(case.hits, key=lambda hit: -hit.score),
        Coverage(case.shares[0], 1),
        case.seen,
        case.words_read,
    )
    if features and "meaning" not in weights:
        features = {name: value for name, value in features.items() if name not in BY_MEANING}
    return Judged(case, features, *case.outcome(excerpts)) if features else None


def report(title: str, rows: list[tuple[Judged, str]]) -> None:
    print(f"\n{title}\n| questions | number | reached | answered | first | refused | strong | right if strong |")
    print("|---" * 8 + "|")
    groups = defaultdict(list)
    for one, match in rows:
        name = (
            one.case.task["set"]
            if one.kind == "answerable"
            else f"{ONE_PAGE} " * (ONE_PAGE in one.case.task["set"]) + one.kind
        )
        groups[name + " (not English)" * (one.case.model == "multilingual")].append((one, match))
    for name, some in sorted(groups.items()):
        reached = mean(
            one.answered or not answering_pages(one.case.task).isdisjoint(one.case.fetched) for one, _ in some
        )
        shares = [
            mean(getattr(one, figure) and match != "none" for one, match in some) for figure in ("answered", "first")
        ]
        shares += [mean(match == verdict for _, match in some) for verdict in ("none", "strong")]
        shares.append(mean([one.answered for one, match in some if match == "strong"] or [0]))
        print(f"| {name} | {len(some)} | {reached:.2f} | {' | '.join(f'{share:.2f}' for share in shares)} |")


def main() -> None:
    parser = argparse.ArgumentParser(description=__doc__, formatter_class=argparse.RawDescriptionHelpFormatter)
    parser.add_argument("records", type=Path)
    parser.add_argument("--write", action="store_true")
    parser.add_argument("--refused", type=float, default=0.011, help="share of answerable questions to refuse")
    parser.add_argument("--near-strong", type=float, default=0.06, help="share of near, unanswered ones to call strong")
    args = parser.parse_args()
    cases = load(args.records)
    by_size = sorted({case.task["site"] for case in cases}, key=lambda s: (-sum(c.task["site"] == s for c in cases), s))
    fold = {site: place % FOLDS for place, site in enumerate(by_size)}
    fitter = PassageFitter(crawled := [case for case in cases if ONE_PAGE not in case.task["set"]])
    folds = [fitter.fit(lambda case, left=left: fold[case.task["site"]] != left) for left in range(FOLDS)]
    weights = {f"passages by {model}": fitted for model, fitted in fitter.fit(lambda _: True).items()}
    for way in ("meaning", "words"):
        model_of = (lambda case: case.model) if way == "meaning" else (lambda _: "words")
        usable = (case for case in cases if case.hits and case.model != "words")
        judged = list(filter(None, (judge(case, folds[fold[case.task["site"]]][model_of(case)]) for case in usable)))
        rows = []
        for left in range(FOLDS):
            others = [one for one in judged if fold[one.case.task["site"]] != left]
            verdict = verdict_weights(others, args.refused, args.near_strong)
            for one in (one for one in judged if fold[one.case.task["site"]] == left):
                belongs, answered = (log_odds(w, one.features, one.case.question.length) > 0 for w in verdict.values())
                rows.append((one, "none" if not belongs else "strong" if answered else "weak"))
        report(f"By {way}, on sites left out of the fit", rows)
        weights |= {
            f"{kind} by {way}": w for kind, w in verdict_weights(judged, args.refused, args.near_strong).items()
        }
    if args.write:
        weights |= {f"links by {way}": fitted for way, fitted in link_weights(crawled).items()}
        write_weights(weights)


def write_weights(weights: dict[str, Weights]) -> None:
    models = (
        f' "{model}": {{\n' + ",\n".join(f"  {json.dumps(name)}: {json.dumps(pair)}" for name, pair in fitted.items())
        for model, fitted in weights.items()
    )
    WEIGHTS_FILE.write_text("{\n" + "\n },\n".join(models) + "\n }\n}\n")


def load(folder: Path) -> list[Case]:
    return [Case(**values) for file in sorted(folder.glob("*.pickle")) for values in pickle.loads(file.read_bytes())]


if __name__ == "__main__":
    main()
