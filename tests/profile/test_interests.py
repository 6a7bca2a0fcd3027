"""Interests by meaning, and their names."""

import json
import random
from pathlib import Path

import pytest
import tiny_models

from hyperslice.api.profile import profile_forget, profile_show
from hyperslice.api.profile_build import profile_build
from hyperslice.api.rank import rank
from hyperslice.core.resource import Resource
from hyperslice.store.profiles import load_profile, profile_path

SAMPLES = Path(__file__).parents[1] / "samples"
SHARED = "object return bytes value function argument type string default method error example"
MANUALS = {
    "database": "PostgreSQL vacuum tablespace transaction rollback planner tuple checkpoint",
    "loop": "asyncio coroutine await scheduler callback semaphore cancellation subprocess",
    "web": "serializer viewset router throttling pagination renderer endpoint queryset",
}


def text_page(name, text):
    return Resource(f"https://{name}.example/", f"<html lang=en><title>Page</title><p>{text}</p>".encode())


def manuals():
    chance = random.Random(3)
    return [
        text_page(f"{name}{n}", " ".join(chance.choices(SHARED.split(), k=150) + chance.choices(own.split(), k=50)))
        for name, own in MANUALS.items()
        for n in range(6)
    ]


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny").mkdir()
    return str(tiny_models.write(tmp_path / "tiny", tiny_models.onnx_files()))


@pytest.mark.parametrize("by_meaning", [False, True])
def test_three_manuals_are_three_interests_named_by_their_own_words(by_meaning, request):
    profile_build(manuals(), semantic=by_meaning and request.getfixturevalue("real_model"))
    shown = profile_show()
    owners = [
        [name for name, own in MANUALS.items() if set(interest["name"].split(", ")) <= set(own.split())]
        for interest in shown["interests"]
    ]
    assert sorted(owners) == [["database"], ["loop"], ["web"]]
    assert {term["term"] for term in shown["key_terms"][:15]}.isdisjoint(SHARED.split())


def test_pages_without_a_word_in_common_are_grouped_and_matched_by_meaning(tiny):
    profile_build([text_page(word, f"{word} " * 30) for word in ("puppy", "dogs", "boat", "ferry")], semantic=tiny)
    names = sorted(sorted(interest["name"].split(", ")) for interest in profile_show()["interests"])
    assert names == [["boat", "ferry"], ["dogs", "puppy"]]
    candidates = [text_page(word, f"{word} " * 30) for word in ("fish", "perros")]
    first, second = rank(candidates, by="profile", semantic=True)
    assert first["url"] == "https://perros.example/" and first["profile"]["score"] > 3 * second["profile"]["score"]


def test_a_forgotten_word_leaves_the_meaning_too(tiny):
    profile_build([text_page("a", "puppy ferry " * 30)], semantic=tiny)
    profile_forget(terms=["puppy"])
    profile_build([text_page("b", "boat " * 30)], semantic=True)
    one, other = load_profile(profile_path(None)).pages
    assert one.meaning and one.meaning == other.meaning


def test_a_stored_profile_gains_meanings_and_keeps_its_pages(tiny, tmp_path):
    (path := tmp_path / "old.json").write_bytes((SAMPLES / "profile-v1.json").read_bytes())
    before = load_profile(path).pages
    profile_build([text_page("a", "puppy " * 30)], profile=path, semantic=tiny, days=None)
    after = {page.key: page for page in load_profile(path).pages}
    assert all(after[page.key].counts == page.counts and after[page.key].meaning for page in before)
    assert json.loads(path.read_bytes())["version"] == 1


def test_a_profile_with_meanings_opens_and_matches_without_its_model():
    path = SAMPLES / "profile-v1-meanings.json"
    assert [len(page.meaning) for page in load_profile(path).pages] == [384, 384]
    candidates = [text_page("a", "bread flour " * 30), text_page("b", "otter river " * 30)]
    assert rank(candidates, by="profile", profile=path)[0]["url"] == "https://b.example/"


def test_a_released_profile_keeps_its_names_until_it_is_changed(tmp_path):
    def shared_words():
        interests = profile_show(profile=path)["interests"]
        return {term["term"] for interest in interests for term in interest["terms"][:8]} & {"queue"}

    pages = [text_page(f"{name}{n}", "queue " * 60 + f"{own} " * 3) for name, own in MANUALS.items() for n in range(3)]
    profile_build(pages, profile=(path := tmp_path / "old.json"))
    stored = json.loads(path.read_bytes())
    del stored["contrasted"]
    path.write_text(json.dumps(stored))
    assert shared_words() == {"queue"}
    profile_forget(terms=["zebra"], profile=path)
    assert shared_words() == set()
