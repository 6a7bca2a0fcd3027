"""Topics by meaning, and in the site's own sense."""

import pickle
import re

import pytest
import tiny_models
from crawl_sites import page, pages_asked, prose

from hyperslice.api.crawl import crawl
from hyperslice.collect.best import BestFirst
from hyperslice.collect.meaning import Embeddings
from hyperslice.collect.orders import Origin
from hyperslice.collect.topic import Topic, TopicTerms
from hyperslice.core.resource import Resource
from hyperslice.lexicon.expand import expand_topic
from hyperslice.page.parse import parse
from hyperslice.store.crawl_folder import CrawlFolder

MANUAL = {
    "Templates": "The template engine renders variables and filters into HTML. Blocks are inherited from a base.",
    "Translation": "Mark strings for translation, then compile the message files for each locale and language.",
    "Pagination": "The paginator splits a long list into numbered pages, with links to the previous and the next.",
    "Fixtures": "A fixture is a file of sample rows, which the test runner loads before each test case.",
    "Cross Site Request Forgery protection": "The middleware protects against attacks in which a malicious site "
    "submits a form with the credentials of a logged-in user. It checks a secret token against the cookie.",
    "Password hashing and encryption": "Passwords are hashed with a salt, so that an attacker who steals the "
    "database cannot read them. This security measure protects accounts against brute-force attacks.",
}
WELCOME = (
    "This web framework takes security seriously, and guards your server against attackers. "
    "Report security vulnerabilities in the software to our team. Security updates fix flaws in the code."
)


@pytest.fixture
def tiny(tmp_path):
    (tmp_path / "tiny").mkdir()
    return str(tiny_models.write(tmp_path / "tiny", tiny_models.onnx_files()))


def manual():
    paths = {f"/p{letter}": title for letter, title in zip("abcdef", MANUAL, strict=True)}
    routes = {path: page(MANUAL[title], title=title) for path, title in paths.items()}
    return routes | {"/": page(WELCOME, *paths.items(), title="Manual")}


def kennel():
    links = ("/a", "boat"), ("/b", "fish"), ("/c", "perros")
    return {"/": page(prose(0), *links)} | {path: page(f"{name} {prose(name)}", title=name) for path, name in links}


def test_links_and_pages_count_by_meaning_where_no_term_occurs(serve, collect, records, tiny, tmp_path):
    site, plain = serve(kennel()), serve(kennel())
    collect(site.url, topic="puppy", semantic=tiny, max_pages=2)
    assert pages_asked(site) == ["/", "/c"]
    assert [record["hot"] for record in records().values()] == [False, True]
    assert collect(plain.url, topic="puppy", semantic=False, out=tmp_path / "plain").hot == 0


def test_a_given_threshold_or_expansion_counts_terms_as_published(serve, collect, tiny, tmp_path):
    for name, options in {"counted": {"hot_above": 10, "semantic": tiny}, "plain": {"expand": "synonyms"}}.items():
        assert collect(serve(kennel()).url, topic="puppy", out=tmp_path / name, **options).hot == 0


def test_a_crawl_resumes_with_its_model_and_without_it_once_that_is_gone(serve, collect, tiny, tmp_path, out):
    site = serve(kennel())
    collect(site.url, topic="puppy", semantic=tiny, max_pages=1)
    assert collect(site.url, topic="puppy", semantic=True, max_pages=2).hot == 1
    (tmp_path / "tiny" / "model.onnx").unlink()
    with pytest.warns(UserWarning, match="going on by words alone"):
        assert crawl(site.url, topic="puppy", semantic=True, out=out).pages == 4


def test_a_worker_gets_the_same_clues(tiny):
    topic = Topic(TopicTerms("en", {"puppy": 1}, model=tiny, wordings=["puppy"]), embeddings=Embeddings(tiny))
    order, routes = BestFirst(topic), kennel()
    home, dogs = (parse(Resource(f"http://h.example{path}", routes[path].encode())) for path in ("/", "/c"))
    order.weigh(topic.judge(dogs))
    clues = order.clues(home, home.links)
    assert pickle.loads(pickle.dumps(order)).clues(home, home.links) == clues
    assert clues[2].learned > 0.9 > 0.1 > clues[0].learned


def test_the_evidence_of_a_released_crawl_still_counts():
    order, origin = BestFirst(Topic(TopicTerms("en", {"otter": 1})), ({}, 0)), Origin("http://h.example/", 1, None, 0)
    clue = order.address_clue("http://h.example/otter")._replace(name=0)
    named, unnamed = (order.rank("", clue, origin, [1, 0.5, name, 0, 0, 0, 1])[0] for name in (1, 0))
    assert named > 5 * unnamed


def test_security_on_a_manual_is_not_finance(serve, collect, records, real_model, out):
    site = serve(manual())
    collect(site.url, topic="security", semantic=real_model)
    assert sorted(pages_asked(site)[1:3]) == ["/pe", "/pf"]
    assert sorted(path for path, record in records().items() if record["hot"] and path != "/") == ["/pe", "/pf"]
    with CrawlFolder(out) as folder:
        assert {"short sale", "leveraged buyout", "bond"}.isdisjoint(folder.fact("terms")["terms"])


def test_the_site_chooses_the_sense(serve, collect, real_model, tmp_path):
    texts = {
        "muskrat": "The mouse is a small rodent with whiskers and a long tail. A mouse gnaws seeds in its burrow.",
        "electronic device": "Click the left mouse button to move the cursor. Drag the window with the mouse pointer. "
        "Plug the mouse and the keyboard into a USB port. The mouse wheel scrolls the computer screen.",
    }
    senses = []
    for name, text in texts.items():
        blocks = text.replace(". ", ".</p><p>")
        collect(serve({"/": page(blocks, title=name)}).url, topic="mouse", semantic=real_model, out=tmp_path / name)
        with CrawlFolder(tmp_path / name) as folder:
            senses.append(folder.fact("terms")["senses"]["mouse"][0])
    assert senses == [1, 4]


def test_a_sentence_is_a_topic(serve, collect, real_model):
    site, topic = serve(manual()), "How do I show my site to people who speak French, or German?"
    collect(site.url, topic=topic, semantic=real_model, max_pages=2)
    assert pages_asked(site) == ["/", "/pb"]
    assert {"how", "i", "my"}.isdisjoint(expand_topic(topic).terms)


def test_a_page_with_one_word_of_two_is_not_hot(serve, collect, records):
    site = serve({"/": page("database " * 30, "/both"), "/both": page("database performance " * 15)})
    collect(site.url, topic="database performance")
    assert [record["hot"] for record in records().values()] == [False, True]


def test_an_ontologys_adjectives_do_not_stand_alone(serve, collect, records, tmp_path):
    (paths := tmp_path / "paths.txt").write_text("Top/Arts/Native_and_Tribal\nTop/Arts/Pottery_and_Weaving\n")
    site = serve(
        {"/": page("native code " * 20, "/a", "/b"), "/a": page("tribal arts " * 20), "/b": page("pottery " * 20)}
    )
    collect(site.url, topic="arts", ontology=paths, expand="ontology")
    assert {path: record["hot"] for path, record in records().items()} == {"/": False, "/a": True, "/b": True}


def test_the_report_keeps_what_is_known_apart_from_what_is_estimated(serve, collect, out):
    site = serve({"/": page("mammal " * 20, "/a", "/b"), "/a": page("otter " * 20), "/b": page("weasel " * 20)})
    collect(site.url, topic="mammal", max_pages=1)
    text = " ".join(re.sub("<[^>]*>", "", (out / "report.html").read_text("utf-8")).split())
    assert "Known: 1 of the fetched pages is hot. Nothing is known of the 2 queued" in text
    assert "Estimated" in text and not re.search("fetched 100%", text)
    collect(site.url, topic="mammal")
    assert "Estimated" not in (out / "report.html").read_text("utf-8")
