import json
import pickle
import random
from pathlib import Path

import pytest
from spoiling import spoiled
from subjects import SUBJECTS, page, write_pages

from hyperslice.api.classify import classify_evaluate, classify_predict, classify_train
from hyperslice.core.errors import HypersliceError, StorageError, UsageError
from hyperslice.core.resource import Resource
from hyperslice.options.learning import CLASSIFIERS
from hyperslice.options.shared import WEIGHTINGS
from hyperslice.page.parse import parse
from hyperslice.sources.labelled import labelled_sources
from hyperslice.store.models import load_model

SAMPLES = Path(__file__).parents[1] / "samples"


@pytest.fixture
def folder(tmp_path):
    for subject in SUBJECTS:
        write_pages(tmp_path / "pages" / subject, subject, 5)
    return tmp_path / "pages"


def unseen(subject):
    return Resource(f"http://example.org/{subject}", page(subject, 99).encode())


@pytest.mark.parametrize("classifier", CLASSIFIERS)
@pytest.mark.parametrize("weights", WEIGHTINGS)
def test_every_method_learns_and_survives_its_file(folder, tmp_path, weights, classifier):
    model = tmp_path / "model"
    result = classify_train(folder, out=model, weights=weights, classifier=classifier)
    assert result["classes"] == dict.fromkeys(SUBJECTS, 5)
    records = list(classify_predict(model, [unseen(subject) for subject in SUBJECTS]))
    assert [record["label"] for record in records] == list(SUBJECTS)
    assert all(sum(record["scores"].values()) == pytest.approx(1, abs=1e-4) for record in records)
    copy = pickle.loads(pickle.dumps(load_model(model)))  # as it reaches a worker process
    assert next(iter(copy.text_scores("a sourdough loaf with butter"))) == "baking"


def test_the_commands(folder, tmp_path, run, serve):
    site, model = serve({"/a": page("phones", 50), "/b": page("baking", 50)}), tmp_path / "model.json"
    assert run("classify", "train", folder, "--out", model, "--jobs", 2).returncode == 0
    table = run("classify", "predict", model, site.url + "b", "--format", "csv").stdout.splitlines()
    assert (table[0].split(",")[2], table[0].count("score_"), table[1].split(",")[0]) == ("label", 3, site.url + "b")
    done = run("classify", "predict", model, site.url + "b", site.url + "gone", site.url + "a", "--format", "jsonl")
    assert done.returncode == 3
    assert [json.loads(line).get("label") for line in done.stdout.splitlines()] == ["baking", None, "phones"]


def test_evaluation_finds_a_misfiled_page(folder, run):
    (folder / "phones" / "stray.html").write_text(page("baking", 70))
    result = classify_evaluate(folder)
    assert result["confusion"]["phones"] == {"baking": 1, "football": 0, "phones": 5}
    assert result["classes"]["phones"] == {"pages": 6, "accuracy": 0.8333, "precision": 1}
    assert result["classes"]["baking"]["precision"] == 0.8333
    assert (result["accuracy"], result["mean_class_accuracy"]) == (0.9375, 0.9444)
    assert [mistake["url"].rpartition("/")[2] for mistake in result["mistakes"]] == ["stray.html"]
    done = run("classify", "evaluate", folder, "--folds", 9, "--format", "text")
    assert "5 folds instead of 9" in done.stderr
    assert "  phones         1         0       5\n" in done.stdout


def test_labels_stay_text_in_every_format(tmp_path, run):
    labels = {"football": "<script>alert(1)</script>", "baking": "a|b\x1b[31m"}
    pairs = [(path, label) for subject, label in labels.items() for path in write_pages(tmp_path, subject, 2)]
    classify_train(pairs, out=tmp_path / "model")
    for output in ("html", "markdown", "text"):
        shown = run("classify", "predict", tmp_path / "model", pairs[0][0], pairs[2][0], "--format", output).stdout
        assert "alert" in shown
        assert "\x1b" not in shown
        assert output == "text" or "<script>" not in shown.replace("\\<", "")


def test_a_page_misjudged_to_be_in_another_language_keeps_its_label(folder, tmp_path):
    classify_train(folder, out=tmp_path / "model")
    model, html = load_model(tmp_path / "model"), page("phones", 60)
    scores = [
        model.scores(parse(Resource("http://a.org/", text.encode()))) for text in (html, html.replace('"en"', "fr"))
    ]
    assert scores[0] == scores[1]


def test_too_few_pages_leave_the_model_as_it_was(folder, tmp_path, run):
    model = tmp_path / "model"
    classify_train(folder, out=model)
    before = model.read_bytes()
    write_pages(folder / "tiny", "baking", 1)
    (folder / "void").mkdir()
    done = run("classify", "train", folder, "--out", model)
    assert done.returncode == 2
    assert "'tiny' has 1, 'void' has 0" in done.stderr
    with pytest.raises(UsageError, match="at least two classes"):
        classify_train(folder / "phones", out=model)
    assert model.read_bytes() == before


@pytest.mark.parametrize("name", ["model-v1-linear.json", "model-v1-gaussian.json"])
def test_a_model_of_version_1_opens(name):
    assert next(classify_predict(SAMPLES / name, unseen("baking")))["label"] == "baking"


@pytest.mark.parametrize(
    ("change", "message"),
    [
        (lambda text: text[:200], "damaged"),
        (lambda text: text.replace('"version":1', '"version":2'), "newer"),
        (lambda text: text.replace('"biases":[', '"biases":[1,'), "damaged"),
        (lambda text: "my,notes\n", "not a hyperslice model"),
    ],
)
def test_a_damaged_or_newer_model_is_refused_and_kept(folder, tmp_path, change, message):
    model, text = tmp_path / "model", change((SAMPLES / "model-v1-linear.json").read_text())
    model.write_text(text)
    with pytest.raises(StorageError, match=message):
        list(classify_predict(model, unseen("baking")))
    with pytest.raises(StorageError, match=message):
        classify_train(folder, out=model)
    assert model.read_text() == text


@pytest.mark.parametrize("name", ["model-v1-linear.json", "model-v1-gaussian.json"])
def test_a_model_with_any_value_spoiled_is_refused_or_works(name, tmp_path):
    refused = 0
    for text in spoiled((SAMPLES / name).read_text(), 120):
        (tmp_path / "model").write_text(text)
        try:
            assert sum(load_model(tmp_path / "model").text_scores(" ".join(SUBJECTS.values())).values()) > 0.99
        except StorageError:
            refused += 1
    assert refused > 60


@pytest.mark.parametrize(
    "table",
    [
        b"source,label\na.html,Caf\xc3\xa9\nhttps://example.org/b,two words\n",
        b"a.html,Caf\xc3\xa9\nhttps://example.org/b,two words",
        b"Caf\xe9;a.html\r\ntwo words;https://example.org/b\r\n",
        b"\xef\xbb\xbfMy pages,,\r\n\r\nNote,Class,Page URL\r\n,Cafe\xcc\x81, a.html \r\n,,\r\nx,two  words,https://example.org/b",
        'sep=;\n"url";"category"\n# checked\n"a.html";"Café"\n"https://example.org/b";"two words"\n'.encode(),
        "dirección\tclase\ra.html\tCafé\rhttps://example.org/b\ttwo words\r".encode("utf-16"),
    ],
)
def test_a_table_as_people_save_it(tmp_path, table):
    (tmp_path / "a.html").touch()
    (tmp_path / "labels.csv").write_bytes(table)
    expected = [(str(tmp_path / "a.html"), "Café"), ("https://example.org/b", "two words")]
    assert labelled_sources(tmp_path / "labels.csv") == expected


def test_training_from_a_table(folder, tmp_path, serve):
    site = serve({"/1": page("phones", 1), "/2": page("phones", 2)})
    (tmp_path / "labels.csv").write_text(f"url,label\npages/baking,Food\n{site.url}1,tech\n{site.url}2,Tech\n")
    assert classify_train(tmp_path / "labels.csv", out=tmp_path / "model")["classes"] == {"Food": 5, "tech": 2}


@pytest.mark.parametrize(
    ("table", "message"),
    [
        (b"source,label\na.html,x\nb.html,\n", "line 3: 'b.html' has no label"),
        (b"a.html\nb.html\n", "needs two columns"),
        (b"a.html,x,1\nb.html,y,2\n", "a header must name"),
        (b"PK\x03\x04", "save it as CSV"),
    ],
)
def test_a_table_that_cannot_be_understood(tmp_path, table, message):
    (tmp_path / "labels.csv").write_bytes(table)
    with pytest.raises(HypersliceError, match=message):
        labelled_sources(tmp_path / "labels.csv")


def test_any_table_gives_pairs_or_our_own_error(tmp_path):
    rng, read = random.Random(0), 0
    pieces = ["a.html", "url", "label", "x", ",", ",", ";", "\n", "\n", '"', " ", "#", "\t", "http://", "\r"]
    for _ in range(500):
        (tmp_path / "t.csv").write_text("".join(rng.choices(pieces, k=rng.randrange(14))))
        try:
            assert all(source and label for source, label in labelled_sources(tmp_path / "t.csv"))
            read += 1
        except HypersliceError:
            pass
    assert read > 20
