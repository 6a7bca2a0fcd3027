import json
import os
import subprocess
import sys
from pathlib import Path

import pytest

EXAMPLE = Path(__file__).parents[2] / "examples" / "plugin"
FAULTY = """
import sys
from hyperslice import Index
def raises(page): return 1 / 0 if page.title == "easy" else "fine"
def exits(page): sys.exit(1)
def not_json(page): return {1, 2}
not_a_number = Index(lambda record: "many")
"""
FAULTY_POINTS = """
[hyperslice.features]
raises = faulty:raises
exits = faulty:exits
not_json = faulty:not_json
absent = no_such_module:feature
url = faulty:raises
[hyperslice.indices]
not_a_number = faulty:not_a_number
not_an_index = faulty:raises
[hyperslice.engines]
lost = no_such_module:Engine
"""


@pytest.fixture(scope="module")
def example(tmp_path_factory):
    """The environment of a process that has the example, built and installed in a folder of its own."""
    target = tmp_path_factory.mktemp("plugin")
    offline = ["--no-index", "--no-deps", "--no-build-isolation", "--no-cache-dir", "--disable-pip-version-check"]
    subprocess.run([sys.executable, "-m", "pip", "install", "-q", *offline, "--target", target, EXAMPLE], check=True)
    return target


def with_path(folder):
    return os.environ | {"PYTHONPATH": os.pathsep.join(filter(None, [str(folder), os.environ.get("PYTHONPATH")]))}


def test_the_example_adds_a_feature_an_index_and_an_engine(example, run, serve, lessons, as_json):
    site = serve(lessons | {"/quiz": "<title>quiz</title><p>Why is the sea salty?</p>"})
    site.routes["/wp-json/wp/v2/search"] = as_json([{"url": site.url + name} for name in ("middle", "quiz")])
    search = ["--search", "sea", "--engine", "wordpress", "--site", site.url]
    done = run("rank", *search, "--by", "minutes", "--jobs", 2, "--format", "json", env=with_path(example))
    quiz, middle = json.loads(done.stdout)
    assert (quiz["questions"], middle["questions"]) == (["Why is the sea salty?"], [])
    assert quiz["indices"]["minutes"] == round(5 / 150, 4)
    assert "Minutes that a pupil" in run("rank", "--list-indices", env=with_path(example)).stdout


def test_the_settings_turn_parts_off(example, run, serve, lessons, settings):
    url = serve(lessons).url + "easy"
    settings("[plugins]\nquestions = false\nlinks = false\nfog = false\nminutes = true")
    (record,) = json.loads(run("inspect", url, "--format", "json", env=with_path(example)).stdout)
    assert not {"questions", "links", "fog", "plugin_errors"} & {*record, *record["indices"]}
    assert record["indices"]["minutes"] > 0
    settings("[plugins]\nlinks = 'no'")
    assert "must be true or false" in run("inspect", url).stderr


def test_a_plugin_that_fails_costs_only_its_own_field(run, serve, lessons, tmp_path):
    (tmp_path / "faulty.py").write_text(FAULTY)
    (tmp_path / "faulty-1.dist-info").mkdir()
    (tmp_path / "faulty-1.dist-info" / "METADATA").write_text("Name: faulty\nVersion: 1\n")
    (tmp_path / "faulty-1.dist-info" / "entry_points.txt").write_text(FAULTY_POINTS)
    site = serve(lessons)
    done = run("rank", site.url + "hard", site.url + "easy", "--format", "json", env=with_path(tmp_path))
    easy, hard = json.loads(done.stdout)
    assert (done.returncode, easy["url"], easy["raises"], hard["raises"]) == (0, site.url + "easy", None, "fine")
    assert easy["plugin_errors"]["raises"] == "ZeroDivisionError: division by zero"
    assert hard["plugin_errors"].keys() == {"exits", "not_json", "absent", "not_a_number", "not_an_index"}
    assert done.stderr.count("the plug-in exits failed") == done.stderr.count("the plug-in url is ignored") == 1
    assert "does not load" in run("rank", "--search", "sea", "--engine", "lost", env=with_path(tmp_path)).stderr
