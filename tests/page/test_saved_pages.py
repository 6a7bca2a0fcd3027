"""Small pages of kinds that extractors misread. To add one, save it in cases/ and add a line to expected.jsonl."""

import json
import re
from pathlib import Path

import pytest
from markdown_it import MarkdownIt

from hyperslice.core.resource import Resource
from hyperslice.page.parse import parse
from hyperslice.page.problems import find_problem

FOLDER = Path(__file__).parent / "cases"
CASES = [json.loads(line) for line in (FOLDER / "expected.jsonl").read_text("utf-8").splitlines()]


@pytest.mark.parametrize("case", CASES, ids=lambda case: case["name"])
def test_saved_page(case):
    (file,) = FOLDER.glob(f"{case['name']}.*")
    page = parse(Resource(f"http://host/cases/{file.name}", file.read_bytes(), {"content-type": "text/html"}))
    renderer = MarkdownIt("commonmark").enable("table")
    found = {
        "text_has": re.sub(r"\s+", " ", page.text()),
        "markdown_has": page.markdown(),
        "html_of_markdown_has": re.sub(r"\s+", " ", renderer.render(page.markdown())),
        "links_has": [link.url.replace("//host/", "//HOST/") for link in page.links],
    }
    for check, output in found.items():
        for wanted in case.get(check, []):
            assert wanted in output, case["why"]
    for unwanted in case.get("text_lacks", []):
        assert unwanted not in found["text_has"], case["why"]
    for name, value in case.get("fields", {}).items():
        assert getattr(page if name in ("title", "language") else page.metadata, name) == value
    assert not [token for token in renderer.parse(page.markdown()) if token.type == "html_block"]
    assert find_problem(page) is None
