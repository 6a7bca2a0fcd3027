"""A floor under the answers, with the real model on a real manual. The slack allows for other processors."""

import json
from pathlib import Path

import pytest

from hyperslice import FetchOptions, find
from hyperslice.text.words import fold, words

ROOT = Path(__file__).parents[2]
MANUAL = ROOT / ".manuals/flask"
QUESTIONS = ROOT / "benchmarks/questions"


@pytest.fixture
def ask(real_model, serve):
    if not MANUAL.is_dir():
        pytest.skip("`scripts/manuals .manuals flask` has not been run")
    site = serve({f"/{file.relative_to(MANUAL)}": file.read_bytes() for file in MANUAL.rglob("*.html")})
    options = {
        "semantic": real_model,
        "max_pages": 12,
        "max_words": 600,
        "time": None,
        "fetch": FetchOptions(concurrency=1),
    }
    return lambda query: find(query, site.url + "index.html", **options)


def holds(result, question, first):
    shown = "".join(words(fold(" ".join(" ".join(fragment.text for fragment in result.fragments).split()[:first]))))
    return any("".join(words(fold(run))) in shown for run in question["evidence"])


def test_everyday_questions_are_answered(ask):
    questions = [json.loads(line) for line in (QUESTIONS / "everyday/flask.jsonl").read_text("utf-8").splitlines()]
    asked = [(ask(question["query"]), question) for question in questions if "evidence" in question]
    answered, first = (sum(holds(*pair, most) for pair in asked) for most in (600, 150))
    assert (len(asked), answered >= 36, first >= 28) == (46, True, True), (answered, first)


def test_unrelated_questions_are_refused(ask):
    queries = (QUESTIONS / "unrelated.txt").read_text("utf-8").splitlines()[:10]
    assert sum(ask(query).match == "none" for query in queries) >= 8


def test_the_example_site_answers_in_other_words(real_model):
    result = find("can my puppy come on the boat", ROOT / "examples/site", semantic=real_model)
    assert (result.fragments[0].text[:16], result.ranked_by) == ("Dogs travel free", "meaning")
