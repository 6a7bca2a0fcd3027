import json
import math
import signal
import stat
import subprocess
import sys
import threading
import time
from concurrent.futures import ThreadPoolExecutor
from pathlib import Path

import pytest
from spoiling import spoiled
from subjects import SUBJECTS, page, subject_of, write_pages

from hyperslice.api.profile import profile_forget, profile_merge, profile_show
from hyperslice.api.profile_build import profile_add, profile_build
from hyperslice.core.errors import StorageError, UsageError
from hyperslice.core.resource import Resource
from hyperslice.learn.profile import EARLIER, Profile, SeenPage
from hyperslice.measure.term_counts import count_terms, count_text
from hyperslice.page.parse import parse
from hyperslice.reports.profile import profile_report
from hyperslice.store.profiles import load_profile, profile_path

SAMPLE = Path(__file__).parents[1] / "samples" / "profile-v1.json"
DAY = 86400


def pages(subject, count=4, site=None, **options):
    site = site or f"{subject}.example"
    return [Resource(f"https://{site}/{subject}{n}", page(subject, n, **options).encode()) for n in range(count)]


def updated(profile, day, site="a.org", **texts):
    counted = {key: count_text(text, "en") for key, text in texts.items()}
    seen = [SeenPage(key, site, day * DAY, "en", terms.counts) for key, terms in counted.items()]
    words = {term: word for terms in counted.values() for term, word in terms.words.items()}
    return profile.update(seen, words, now=day * DAY, days=14)


def subjects_shown(**options):
    return {subject_of(term["term"]) for term in profile_show(count=500, **options)["terms"]} - {None}


def test_a_terms_weight_is_its_mean_tf_idf():
    profile = updated(Profile(), 1, a="otter otter otter seal", b="the seal", c="seal whale")
    assert profile.weights == pytest.approx({"otter": math.log(3) + 1, "seal": 1, "whale": (math.log(3) + 1) / 3})


def test_strong_old_terms_are_kept_at_the_mean_weight_of_the_new():
    old = updated(Profile(), 1, a="otter otter otter otter otter seal")
    assert updated(old, 10, b="whale").weights["otter"] == pytest.approx(2.5 * (math.log(2) + 1))
    new = updated(old, 20, b="whale whale whale seal")
    assert new.weights == {"whale": 3, "seal": 1, "otter": 2}
    assert new.match_all([count_text("an otter", "en")])[0].interests == [EARLIER]
    assert updated(new, 21, c="whale").kept == {"otter": ["a.org"]}
    assert updated(new, 21, c="otter").kept == {}
    assert new.forget(sites=["a.org"]).words == {}


def test_only_the_strongest_old_terms_are_kept():
    strong, weak = (" ".join(f"{name}{number}" for number in range(size)) for name, size in (("s", 100), ("w", 30)))
    new = updated(updated(Profile(), 1, a=f"{weak} {strong} {strong}"), 30, b="whale")
    assert set(new.kept) == set(strong.split())


def test_pages_are_grouped_into_named_interests():
    profile_build([*pages("football", 6), *pages("phones", 3)])
    interests = profile_show()["interests"]
    assert [(interest["pages"], interest["sites"]) for interest in interests] == [
        (6, ["football.example"]),
        (3, ["phones.example"]),
    ]
    assert [set(map(subject_of, interest["name"].split(", "))) for interest in interests] == [{"football"}, {"phones"}]


def test_a_page_matches_its_nearest_interest():
    profile_build([*pages("football", 12), *pages("phones", 3)])
    profile = load_profile()
    unseen = {s: parse(Resource("https://new.example/", page(s, 80).encode())) for s in SUBJECTS}
    matches = {s: profile.match_all([count_terms(unseen[s])])[0] for s in SUBJECTS}
    for subject in ("football", "phones"):
        assert matches[subject].score > 0.8
        assert [subject_of(name.partition(",")[0]) for name in matches[subject].interests] == [subject]
        assert set(map(subject_of, matches[subject].terms)) == {subject}
    assert matches["baking"].score < 0.3
    assert matches["baking"].interests == []
    assert profile.likeness("a new striker", "en") > 0.5 > profile.likeness("a new oven", "en")
    assert profile.likeness("", None) == 0


def test_candidates_on_the_readers_subject_do_not_cancel_each_other():
    profile_build(pages("football"))
    texts = [SUBJECTS["football"]] * 6 + [SUBJECTS["baking"] + " stadium"]
    *football, baking = load_profile().match_all([count_text(text, "en") for text in texts])
    assert all(match.score > baking.score for match in football)


def test_related_words_match_with_expand():
    profile, candidate = updated(Profile(), 1, a="dog dog dog kennel"), [count_text("terriers and spaniels", "en")]
    assert profile.match_all(candidate)[0].score == 0
    match = profile.match_all(candidate, expand="hyponyms")[0]
    assert match.score > 0.5
    assert set(match.terms) == {"terriers", "spaniels"}


def test_a_sites_template_is_dropped_before_counting(tmp_path):
    sources = pages("football", 6, template=True)
    profile_build(sources, profile=tmp_path / "with.json", template=False)
    assert "Zorbex" in (tmp_path / "with.json").read_text()
    profile_build(sources)
    assert "Zorbex" not in profile_path().read_text()


def test_building_again_adds_pages_and_counts_each_once():
    profile_build(pages("football"))
    assert profile_build([*pages("football"), *pages("baking")])["pages"] == 8
    assert subjects_shown() == {"football", "baking"}


def test_named_pages_stay_and_only_history_ages_out(monkeypatch):
    profile_build(pages("football"))
    profile_add("https://example.org/", page("baking"))
    named, now = profile_show()["pages"] - 1, time.time
    monkeypatch.setattr(time, "time", lambda: now() + 20 * DAY)
    result = profile_add("https://example.org/later", page("baking"))
    assert (result["expired"], result["pages"]) == (1, named + 1)


def test_a_named_page_that_is_visited_again_is_still_named():
    named = SeenPage("a", "a.org", DAY, "en", {"otter": 1}, named=True)
    profile = updated(Profile().update([named], {"otter": "otter"}, now=DAY, days=14), 2, a="otter")
    assert [page.key for page in updated(profile, 40, b="whale").pages] == ["a", "b"]


def test_a_file_that_does_not_say_which_pages_were_named_keeps_those_added_together(tmp_path):
    times = {"a": 1.5, "b": 1.5, "visit": 2.5, "last": 3.5}
    stored = [
        {"key": key, "site": "a.org", "seen": seen, "language": "en", "interest": None, "counts": {"otter": 1}}
        for key, seen in times.items()
    ]
    data = {"updated": 3.5, "days": 14, "forgotten": [], "kept": {}, "words": {"otter": "otter"}, "pages": stored}
    (tmp_path / "p.json").write_text(json.dumps({"format": "hyperslice profile", "version": 1} | data))
    assert [page.key for page in load_profile(tmp_path / "p.json").pages if page.named] == ["a", "b", "last"]


def test_the_span_of_days_is_remembered():
    profile_build(pages("football"), days=60)
    profile_add("https://example.org/", page("baking"))
    assert profile_show()["days"] == 60
    with pytest.raises(UsageError, match="days"):
        profile_build(pages("football"), days=0)


def test_the_file_is_private_and_names_no_page(home):
    profile_build(pages("football"))
    assert {stat.S_IMODE(path.stat().st_mode) for path in home.iterdir() if path.is_file()} == {0o600}
    assert "football0" not in profile_path().read_text()
    assert "Story" not in profile_path().read_text()


def test_a_forgotten_word_leaves_the_file_and_stays_out():
    profile_build(pages("football"))
    assert profile_forget(terms=["Strikers"])["terms"] == 1
    profile_build(pages("football", 6))
    assert "striker" not in profile_path().read_text()
    profile_forget(terms="striker", undo=True)
    profile_build(pages("football", 6))
    assert "striker" in profile_path().read_text()


@pytest.mark.parametrize("name", ["sport.example", "https://www.SPORT.example/a?b", "news.sport.example:8080"])
def test_a_forgotten_site_leaves_the_file_and_stays_out(name):
    football = pages("football", site="news.sport.example:8080")
    profile_build([*football, *pages("baking", site="transport.example")])
    assert profile_forget(sites=[name])["pages"] == 4
    assert profile_build(football)["skipped"] == {"forgotten site": 4}
    assert subjects_shown() == {"baking"}
    assert "news.sport" not in profile_path().read_text()
    assert "striker" not in profile_path().read_text()


def test_forgetting_everything_deletes_a_profile_and_nothing_else(tmp_path):
    profile_build(pages("football"))
    with pytest.raises(UsageError):
        profile_forget()
    assert profile_forget(everything=True)["pages"] == 4
    assert not profile_path().exists()
    (tmp_path / "thesis.json").write_text("{}")
    with pytest.raises(StorageError):
        profile_forget(everything=True, profile=tmp_path / "thesis.json")
    assert (tmp_path / "thesis.json").exists()


def test_merging_counts_a_shared_page_once_and_honours_forgetting(tmp_path):
    laptop = tmp_path / "laptop.json"
    profile_build([*pages("football"), *pages("phones")], profile=laptop)
    profile_forget(terms=["yeast"], profile=laptop)
    before = laptop.read_bytes()
    profile_build([*pages("football"), *pages("baking")])
    for _ in range(2):
        assert profile_merge([laptop]) == {"path": str(profile_path()), "pages": 12, "interests": 3}
    assert "yeast" not in profile_path().read_text()
    assert laptop.read_bytes() == before
    with pytest.raises(StorageError, match="no profile at"):
        profile_merge([tmp_path / "gone.json"])


def test_threads_and_a_command_lose_no_page(tmp_path, run):
    write_pages(tmp_path, "baking", 3)
    with ThreadPoolExecutor(5) as pool:
        command = pool.submit(run, "profile", "build", tmp_path)
        count = 0
        while not command.done() or not count:
            urls = [f"https://example.org/{count + n}" for n in range(4)]
            assert all(result["added"] for result in pool.map(profile_add, urls, [page("phones")] * 4))
            count += 4
    assert command.result().returncode == 0
    assert profile_show()["pages"] == count + 3


@pytest.mark.parametrize(
    ("url", "html", "reason"),
    [
        ("http://intranet/a", page("phones"), "private host"),
        ("https://example.org/a?token=1", page("phones"), "may carry a token"),
        ("nonsense", page("phones"), "not a web page"),
        ("https://example.org/a", "<title>Log in</title><input type=password>", "the page asks for a login"),
    ],
)
def test_a_fed_page_is_left_out_with_its_reason(url, html, reason):
    assert profile_add(url, html) == {"added": False, "reason": reason, "pages": 0}
    assert not profile_path().exists()


def test_the_commands(tmp_path, run, serve):
    site = serve({f"/{n}": page("football", n) for n in range(3)})
    assert run("profile", "show").returncode == 1
    assert run("profile", "build").returncode == 2
    done = run("profile", "build", *(site.url + str(n) for n in range(4)))
    assert (done.returncode, done.stderr.count("\n")) == (3, 1)
    assert "Added 3 pages" in done.stdout
    assert "goalkeeper" in run("profile", "show").stdout
    assert run("profile", "merge", SAMPLE).returncode == 0
    assert "and 3 pages" in run("profile", "forget", "--site", site.url).stdout


def test_a_profiles_words_stay_text():
    summary = profile_show(profile=SAMPLE)
    hostile = "<script>\x1b[2J"
    summary["interests"][0] |= {"name": hostile, "sites": [hostile], "terms": [{"term": hostile, "weight": 1}] * 5}
    summary["key_terms"][0]["term"] = summary["sites"][0]["site"] = hostile
    summary["kept"] = [hostile]
    for output in ("html", "markdown", "text"):
        shown = profile_report(summary, output)
        assert "script" in shown
        assert "\x1b" not in shown
        assert output == "text" or "<script>" not in shown.replace("\\<", "")


def test_a_profile_of_version_1_opens():
    summary = profile_show(profile=SAMPLE)
    assert (summary["pages"], len(summary["interests"]), summary["kept"]) == (4, 2, ["otter"])


@pytest.mark.parametrize(
    ("change", "message"),
    [(lambda text: text[:99], "damaged"), (lambda text: text.replace('"version":1', '"version":2'), "newer")],
)
def test_a_damaged_or_newer_profile_is_refused_and_kept(tmp_path, change, message):
    path, text = tmp_path / "profile.json", change(SAMPLE.read_text())
    path.write_text(text)
    for job in (
        lambda: profile_build(pages("baking"), profile=path),
        lambda: profile_add("https://example.org/", page("baking"), profile=path),
        lambda: profile_merge([SAMPLE], profile=path),
        lambda: profile_merge([path]),
        lambda: profile_forget(terms=["bread"], profile=path),
        lambda: profile_show(profile=path),
    ):
        with pytest.raises(StorageError, match=message):
            job()
    assert path.read_text() == text


def test_a_profile_with_any_value_spoiled_is_refused_or_works(tmp_path):
    path, refused = tmp_path / "profile.json", 0
    for text in spoiled(SAMPLE.read_text(), 200):
        path.write_text(text)
        try:
            json.dumps(profile_show(profile=path), allow_nan=False)
            assert 0 <= updated(load_profile(path), 1, a="bread").likeness("bread", "en") <= 1
        except StorageError:
            refused += 1
    assert refused > 100


@pytest.mark.parametrize("command", ["profile", "classify"])
def test_an_interrupted_build_keeps_its_pages_and_an_interrupted_training_writes_nothing(command, tmp_path, serve):
    stalled, over = threading.Event(), threading.Event()
    site = serve({"/slow": lambda _: (stalled.set(), over.wait(60))})
    paths = [*write_pages(tmp_path, "baking", 2), *write_pages(tmp_path, "phones", 2), site.url + "slow"]
    (tmp_path / "t.csv").write_text("".join(f"{path},{'ab'[at // 2 % 2]}\n" for at, path in enumerate(paths)))
    arguments = ["build", *paths] if command == "profile" else ["train", "t.csv", "--out", "model"]
    with subprocess.Popen([sys.executable, "-m", "hyperslice", command, *arguments], cwd=tmp_path) as process:
        assert stalled.wait(60)
        time.sleep(0.5)
        process.send_signal(signal.SIGINT)
        assert process.wait(30) == 130
    over.set()
    assert profile_show()["pages"] == (4 if command == "profile" else 0)
    assert not (tmp_path / "model").exists()
