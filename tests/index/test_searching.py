"""`find` with an index."""

import json
import os
import random
import time

import pytest
from index.harbour import DOGS, FEE, FOOTER, texts

from hyperslice import FetchOptions, SourceError, UsageError, crawl, find


def test_a_kept_site_answers_without_a_request_and_says_so(harbour, add, run):
    add(harbour.url)
    harbour.forget_requests()
    for sources in (harbour.url, harbour.url.rstrip("/"), harbour.url + "shed1", ()):
        result = find("mooring fee", sources)
        assert (texts(result), result.match, result.fragments[0].url) == ([FEE], "strong", harbour.url + "fees#night")
    assert [(source.source, source.pages) for source in result.indexed] == [(harbour.url, 9)]
    assert result.fragments[0].indexed.startswith(time.strftime("%Y-%m-", time.gmtime()))
    assert "from the index of 9 pages, under a minute old" in run("find", "mooring fee").stdout
    assert harbour.site.paths == []


def test_it_gives_what_a_live_search_gives(serve, add):
    chance, words = random.Random(3), ["tide", "rope", "keel", "mast", "sail", "anchor", "buoy", "hull", "deck", "oar"]

    def sentence():
        return " ".join(chance.choices(words, k=chance.randint(4, 30))) + "."

    shapes = (
        lambda: f"<p><em>{sentence()}</em> {sentence()}</p>",
        lambda: f"<p>So:</p><pre class=language-c>{sentence()}</pre>",
        lambda: f"<table><tr><th>A<th>B{''.join(f'<tr><td>{sentence()}<td>{n}' for n in range(7))}</table>",
        lambda: f"<ol>{''.join(f'<li>{sentence()}' for _ in range(3))}</ol>",
    )
    body = "".join(f'<h2 id="s{n}">{chance.choice(words)} {n}</h2>{chance.choice(shapes)()}' for n in range(12))
    site = serve({"/": f"<html lang=en><title>Boats</title>{body}"})
    add(site.url)
    for query in (*words[:4], "keel AND mast NOT oar", '"tide rope"'):
        live, kept = (find(query, site.url, index=index, max_words=5000).fragments for index in (False, True))
        described = [
            {(one.url, one.text, one.markdown, tuple(one.headings)) for one in some[:3]} for some in (live, kept)
        ]
        assert described[0] == described[1] != set()


@pytest.mark.parametrize(
    ("query", "language", "text"),
    [
        ("colour", "en", "Choose a color for the hull."),
        ("dictonary", "en", "Look it up in the dictionary."),
        ("using size", "en", "Use getSize here."),
        ("zzz ==", "en", "Write a == b to compare."),
        ("cafe", "es", "El café abre los lunes."),
        ("baca", "id", "Dia membaca surat."),
        ("서버 설정", "ko", "서버가 설정을 읽습니다."),
        ("渡轮时间", "zh", "最后一班渡轮的时间是九点。"),
    ],
)
def test_words_are_found_in_all_their_forms(tmp_path, add, query, language, text):
    (tmp_path / "a.html").write_text(f"<html lang={language}><h2>1</h2><p>{text}</p><h2>2</h2><p>0 0</p>", "utf-8")
    add(tmp_path)
    result = find(query)
    assert (texts(result), bool(result.fragments[0].indexed)) == ([text], True)


def test_and_looks_at_the_whole_page_and_the_footer_is_found_once(harbour, add):
    harbour.bodies["fees"] += "<h2>Otherwise</h2><p>Rope is sold here.</p>"
    add(harbour.url)
    assert {one.page for one in find("mooring AND rope").fragments} == {harbour.url + "fees"}
    assert texts(find("Wexcombe")) == [FOOTER]


def test_vectors_find_what_no_word_does(harbour, add, model):
    add(harbour.url, semantic=model)
    result = find("puppy boat", semantic=True)
    assert (texts(result)[0], result.ranked_by) == (DOGS, "meaning")
    assert texts(find("puppy boat")) == []


def test_the_vectors_of_another_model_are_not_mixed_in(harbour, add, update, model, monkeypatch):
    import tiny_models

    add(harbour.url, semantic=model)
    monkeypatch.setattr(tiny_models, "TABLE", tiny_models.TABLE[:, ::-1].copy())
    os.rename(model, other := model + "2")
    with open(f"{other}/model.onnx", "wb") as file:
        file.write(tiny_models.onnx_files()["model.onnx"])
    assert texts(find("puppy boat", semantic=other)) == []
    assert texts(find("puppy ferry", semantic=other)) == [DOGS]
    result = update(semantic=other)
    assert result.changes[harbour.url] == {"embedded": result.sources[0].passages}
    assert texts(find("puppy boat", semantic=True))[0] == DOGS


def test_the_searchs_own_limits_apply(harbour, add):
    add(harbour.url)
    assert texts(find("mooring fee", harbour.url, exclude="fees", offline=True)) == []
    assert {one.page for one in find("nets", harbour.url + "shed3", max_pages=1).fragments} == {harbour.url + "shed3"}


def test_no_answer_falls_back_on_the_site_unless_offline(harbour, add):
    add(harbour.url)
    harbour.forget_requests()
    assert (texts(find("lighthouse", harbour.url, offline=True)), harbour.site.paths) == ([], [])
    result = find("lighthouse", harbour.url)
    assert (texts(result), result.fragments[0].indexed) == (["The lighthouse is closed."], None)


def test_a_partial_index_and_another_site_are_joined_by_a_live_search(harbour, add, serve):
    assert not add(harbour.url, max_pages=2).sources[0].complete
    assert DOGS in texts(find("dogs ferry", harbour.url))
    add(harbour.url)
    other = serve({"/": "<html lang=en><p>Our mooring fee is nine pounds.</p>"})
    harbour.forget_requests()
    result = find("mooring fee", [harbour.url, other.url])
    assert {one.text: bool(one.indexed) for one in result.fragments} == {
        FEE: True,
        "Our mooring fee is nine pounds.": False,
    }
    assert harbour.site.paths == []


def test_no_index_ignores_it(harbour, add, run):
    add(harbour.url)
    result = json.loads(run("find", "mooring fee", harbour.url, "--no-index", "--format", "json").stdout)
    assert (result["indexed"], result["fragments"][0]["indexed"], len(result["pages"])) == ([], None, 10)


def test_offline_makes_no_request_for_a_site_or_a_model(harbour, run, serve, tmp_path):
    with pytest.raises(SourceError, match="not in the index"):
        find("mooring", harbour.url, offline=True)
    (tmp_path / "list.txt").write_text(harbour.url)
    (tmp_path / "a.html").write_text(f'<p>Mooring is <a href="{harbour.url}">here</a>, as we said.</p>')
    hub = serve({})
    environment = os.environ | {"HF_ENDPOINT": hub.url, "HF_HOME": str(tmp_path / "hf")}
    sources = tmp_path / "a.html", f"@{tmp_path / 'list.txt'}"
    done = run("find", "mooring", *sources, "--offline", "--scope", "any", "--semantic", env=environment)
    assert ("Mooring is" in done.stdout, "--offline makes no request" in done.stderr) == (True, True)
    assert harbour.site.paths == hub.paths == []
    with pytest.raises(UsageError, match="name a site"):
        find("mooring")


class TestStale:
    @pytest.fixture(autouse=True)
    def kept(self, harbour, add):
        harbour.headers = {"Cache_Control": "max-age=0"}
        add(harbour.url)
        harbour.forget_requests()

    def test_only_the_quoted_page_is_asked_after(self, harbour):
        assert texts(find("mooring fee", harbour.url)) == texts(find("mooring fee", offline=True)) == [FEE]
        assert (harbour.site.paths, harbour.statuses) == (["/robots.txt", "/docs/fees"], [304])

    def test_a_changed_page_is_quoted_as_it_is_now(self, harbour, run):
        harbour.bodies["fees"] = f"<p>{FEE.replace('twelve', 'twenty')}</p>"
        result = find("mooring fee")
        assert (texts(result), result.fragments[0].indexed) == ([FEE.replace("twelve", "twenty")], None)
        assert "index update" in run("find", "mooring fee").stderr

    def test_a_page_that_is_gone_is_not_quoted(self, harbour):
        del harbour.bodies["fees"]
        assert texts(find("mooring fee")) == []

    @pytest.mark.parametrize(
        "down",
        [
            lambda request: request.reply(status=503),
            lambda request: request.reply(status=302, Location="/outside"),
            lambda request: request.reply("<title>Maintenance</title><p>Soon.</p>"),
            lambda request: time.sleep(5),
        ],
    )
    def test_an_outage_leaves_the_copy(self, harbour, down):
        harbour.down = down
        assert texts(find("mooring fee", harbour.url, time=1.5)) == [FEE]


def test_a_folder_is_always_answered_as_it_is_now(tmp_path, add):
    (inner := tmp_path / "notes" / "inner").mkdir(parents=True)
    for name in ("kept", "changed", "gone", "inner/deep"):
        (inner.parent / f"{name}.md").write_text(f"The {name[-4:]} mooring lies by the {name[:3]} wall.")
    add(inner.parent)
    (inner.parent / "changed.md").write_text("Another mooring.")
    (inner.parent / "gone.md").unlink()
    (inner.parent / "new.md").write_text("A fresh mooring was laid.")
    for sources in (inner.parent, ()):
        found = {one.page.rpartition("/")[2]: bool(one.indexed) for one in find("mooring", sources).fragments}
        assert found == {"kept.md": True, "deep.md": True, "changed.md": False, "new.md": False}
    assert [(one.page[-7:], bool(one.indexed)) for one in find("mooring", inner).fragments] == [("deep.md", True)]
    inner.parent.rename(tmp_path / "unplugged")
    assert len(find("mooring").fragments) == 4


def test_a_crawls_folder_and_a_warc_file_can_be_kept(harbour, add, tmp_path):
    pytest.importorskip("fastwarc")
    crawl(harbour.url, out=tmp_path / "out", warc=True, fetch=FetchOptions(delay=0))
    for source in (tmp_path / "out", tmp_path / "out" / "pages.warc.gz"):
        assert add(source).sources[0].pages == 10
        result = find("mooring fee", source)
        assert (texts(result), len(result.indexed)) == ([FEE], 1)
    assert texts(find("mooring fee")) == [FEE]


def test_the_index_is_suggested_once_for_a_site_asked_before(harbour, run):
    said = [run("find", "rope", harbour.url, "--max-pages", pages).stderr for pages in (3, 50, 3, 3)]
    assert [f"hyperslice index add {harbour.url}" in text for text in said] == [False, False, True, False]
