import json
import stat
import threading
from pathlib import Path

import pytest

from hyperslice import StorageError, UsageError
from hyperslice.api.rank import rank
from hyperslice.api.stats import stats

SAMPLE_LOG = Path(__file__).parent.parent / "samples" / "searches-v1.jsonl"


@pytest.fixture
def urls(serve, lessons):
    site = serve(lessons)
    return [site.url + path[1:] for path in lessons]


def names(records):
    return " ".join(record["url"].rpartition("/")[2] for record in records)


@pytest.mark.parametrize(
    ("options", "expected"),
    [
        ({}, "easy middle hard"),
        *(
            ({"by": by}, "easy middle hard")
            for by in ("flesch", "Flesch-Kincaid", "ari", "smog", "fog", "coleman_liau")
        ),
        ({"reverse": True}, "hard middle easy"),
        ({"level": 8}, "middle easy hard"),
        ({"by": "original"}, "middle easy hard"),
        ({"by": "media_count", "reverse": True}, "middle easy hard"),
        ({"by": "difficulty:1, original:5"}, "middle easy hard"),
        ({"by": {"difficulty": 5, "original": 1}}, "easy middle hard"),
        ({"by": "difficulty:-1"}, "hard middle easy"),
        ({"min_words": 14}, "middle hard"),
    ],
)
def test_orders(urls, options, expected, recwarn):
    records = rank(urls, **options)
    assert names(records) == expected
    assert [record["rank"] for record in records] == list(range(1, len(records) + 1))
    assert [urls[record["original_rank"] - 1] for record in records] == [record["url"] for record in records]


@pytest.mark.parametrize("reverse", [False, True])
def test_what_cannot_be_ranked_comes_last_with_the_reason(serve, lessons, reverse):
    site = serve(lessons | {"/code": "<pre>x = 1</pre>", "/ko": "<html lang=ko><p>우물이 말랐다."})
    records = rank([site.url + name for name in ("gone", "code", "easy", "ko")], reverse=reverse)
    assert names(records) == "easy gone code ko"
    assert [record.get("unranked") for record in records] == [
        None,
        "HTTP 404 Not Found",
        "the page has no prose",
        "difficulty does not apply to this page's language (ko) or script",
    ]


def test_language_filter_keeps_failures_and_says_what_it_left_out(serve, lessons):
    site = serve(lessons | {"/es": "<html lang=es-MX><p>El mar sube."})
    with pytest.warns(UserWarning, match="left out 1 of 3"):
        assert names(rank([site.url + name for name in ("gone", "easy", "es")], language="ES,fr")) == "es gone"


def test_pages_are_fetched_together(serve):
    together = threading.Barrier(4, timeout=10)
    site = serve({"/robots.txt": "", "*": lambda request: (together.wait(), request.reply("<p>The sea comes in."))})
    assert not any("error" in record for record in rank([site.url + name for name in "abcd"]))


@pytest.mark.parametrize(
    ("options", "message"),
    [
        ({"by": "flesh"}, "no index 'flesh'; choose from .*flesch, flesch_kincaid"),
        ({"by": "fog:much"}, "weight of fog"),
        ({"by": "fog:0"}, "weight of fog"),
        ({"by": ","}, "name of an index"),
        ({"level": float("nan")}, "level"),
        ({"language": "Spanish"}, "two letters"),
        ({"search": " "}, "needs a query"),
        ({"search": "tides", "count": 0}, "count"),
        ({"search": "tides"}, "no search engine to ask: give --site"),
        ({"search": "tides", "engine": "bing"}, "searxng, brave, mediawiki"),
    ],
)
def test_wrong_usage_is_named_before_anything_is_fetched(serve, options, message):
    site = serve({})
    with pytest.raises(UsageError, match=message):
        rank(site.url, **options)
    assert site.paths == []


def test_exit_status(run, urls, settings, serve, as_json):
    gone = urls[0] + "-gone"
    assert run("rank", *urls, gone).returncode == 3
    assert run("rank").returncode == run("rank", *urls, "--site", urls[0]).returncode == 2
    engine = serve({"/search": as_json({"results": [{"url": gone}, {"url": urls[0]}]})})
    settings(f'[engines.searxng]\nurl = "{engine.url}"')
    done = run("rank", "--search", "tides", "--format", "jsonl")
    assert (done.returncode, names(map(json.loads, done.stdout.splitlines()))) == (0, "middle middle-gone")
    engine.routes["/search"] = as_json({"results": []})
    done = run("rank", "--search", "tides", "--format", "json")
    assert (done.returncode, json.loads(done.stdout), done.stderr) == (1, [], "hyperslice: the search found nothing\n")


def test_a_site_is_searched_with_no_engine(serve):
    site = serve(
        {
            "/": "<p>Welcome.</p><a href=/hard>Estuaries</a> <a href=/bread>Bread</a> <a href=/easy>The beach</a>",
            "/hard": "<h1>Tides</h1><p>Estuarine bathymetry considerably modulates semidiurnal tides.</p>",
            "/easy": "<h1>Tides</h1><p>The tides come in. The tides go out.</p>",
            "/bread": "<p>The baker opens at six.</p>",
        }
    )
    records = rank(search="tides", site=site.url)
    assert (names(records), records[0]["engine"]) == ("easy hard", "crawl")


def test_by_profile_names_the_interest(run, serve, tmp_path):
    sailing = "Sailing boats need wind. The sailor trims the sail and steers the boat past the buoy."
    baking = "Baking bread needs flour. The baker kneads the dough and heats the oven."
    site = serve({f"/{name}": f"<html lang=en><p>{text}" for name, text in {"sail": sailing, "bake": baking}.items()})
    for number, extra in enumerate(["A regatta is held in May.", "The mast is tall.", "Check the anchor."]):
        (tmp_path / f"{number}.html").write_text(f"<html lang=en><p>{sailing} {extra}")
    profile = tmp_path / "profile.json"
    assert run("profile", "build", *tmp_path.glob("*.html"), "--profile", profile).returncode == 0
    pages = [site.url + "bake", site.url + "sail"]
    for expand in ("none", "auto"):
        best, other = rank(pages, profile=profile, expand=expand)
        assert best["url"] == pages[1]
        assert best["profile"]["score"] > other["profile"]["score"]
    shown = run("rank", *pages, "--by", "profile", "--profile", profile, "--expand").stdout
    assert f"Interests: {best['profile']['interests'][0]}" in shown
    with pytest.raises(StorageError):
        rank(pages, by="profile")


def test_nothing_is_logged_unless_asked(run, urls, home, settings):
    log = home / "searches.jsonl"
    rank(urls)
    done = run("stats")
    assert (log.exists(), done.returncode, "--log" in done.stderr) == (False, 1, True)
    settings("[rank]\nlog = true")
    run("rank", *urls)
    assert stat.S_IMODE(log.stat().st_mode) == 0o600
    summary = stats(days=1)
    assert (summary["searches"], summary["pages"], summary["best_pages"]) == (1, 3, [{"name": urls[1], "count": 1}])
    assert "| 1 | difficulty (mean" in run("stats").stdout
    assert (run("stats", "--clear").returncode, log.exists()) == (0, False)


def test_the_sample_log_and_a_line_cut_short(urls, home):
    (home / "searches.jsonl").write_bytes(SAMPLE_LOG.read_bytes() + b'{"version": 1, "ti')
    summary = stats()
    assert summary["queries"] == [{"name": "tide tables", "count": 2}]
    assert summary["indices"] == [{"name": "difficulty", "count": 2, "mean": 6.0}]
    assert (summary["unranked_pages"], summary["mean_places_moved"], summary["damaged_lines"]) == (1, 0.67, 1)
    rank(urls, log=True)
    assert (stats()["searches"], stats(days=1)["searches"]) == (3, 1)


def test_a_newer_log_is_refused(home):
    (home / "searches.jsonl").write_text('{"version": 2}\n')
    with pytest.raises(StorageError, match="newer hyperslice"):
        stats()


def test_a_value_that_is_not_a_number_makes_a_damaged_line(home):
    (home / "searches.jsonl").write_text(SAMPLE_LOG.read_text().replace("10.0", "NaN"))
    assert (stats()["damaged_lines"], stats()["indices"][0]["mean"]) == (1, 4.0)


def test_a_repeated_page_is_ranked_once(serve, lessons, tmp_path):
    site = serve({**lessons, "/old": lambda request: request.reply("", status=301, Location="/easy")})
    (file := tmp_path / "saved").write_text(lessons["/middle"])
    listed = [f"{site.url}{name}" for name in ("hard", "easy", "hard", "easy#top", "old")]
    with pytest.warns(UserWarning, match="3 pages came more than once"):
        records = rank([*listed, file, file])
    assert names(records) == "easy saved hard"
    assert [record["original_rank"] for record in records] == [2, 3, 1]
