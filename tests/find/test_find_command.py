import io
import json
import os
import pty
import signal
import subprocess
import sys
import time
from html.parser import HTMLParser
from pathlib import Path

import pytest
from markdown_it import MarkdownIt
from rich.console import Console
from rich.text import Text

import hyperslice
from hyperslice.reports.find_text import find_text

SITE = Path(__file__).parents[2] / "examples/site"
COMMAND = [sys.executable, "-m", "hyperslice", "find"]
NASTY = """<html lang=en><title>&lt;script&gt;a&lt;/script&gt; [x](y) \x1b]0;t\x07</title><h1>*Lantern* [bold]</h1>
<p onclick="a()">The lantern \x1b[31m &lt;img src=x onerror=a()&gt; <a href="javascript:a()">link</a>
<img src="/x.png" alt="<script>a</script>"> <a href="/a" title="lantern > &quot;">lantern</a></p><script>a()</script>"""


def tags_of(markup):
    found = []
    parser = HTMLParser()
    parser.handle_starttag = lambda tag, attributes: found.append((tag, dict(attributes)))
    parser.feed(markup)
    return found


def test_json_is_one_object_and_json_lines_end_with_it(run):
    whole = json.loads(run("find", "lantern cleaned", SITE, "--format", "json").stdout)
    events = [
        json.loads(line) for line in run("find", "lantern cleaned", SITE, "--format", "jsonl").stdout.splitlines()
    ]
    assert {"url", "title", "headings", "text", "markdown", "score"} <= set(whole["fragments"][0])
    assert (events[0]["event"], events[-1]["event"], events[-1]["fragments"]) == ("page", "done", whole["fragments"])
    assert any(event["event"] == "fragment" and "Thursday" in event["text"] for event in events)


def test_nothing_found_is_status_1_with_its_object(run):
    done = run("find", "chocolate cake recipe", SITE, "--format", "json")
    assert (done.returncode, json.loads(done.stdout)["fragments"]) == (1, [])


def test_a_page_on_standard_input(run):
    assert "Thursday" in run("find", "lantern cleaned", "-", input=(SITE / "lighthouse.html").read_text()).stdout


@pytest.mark.parametrize(
    ("arguments", "status", "cause"),
    [
        (["", SITE], 2, "the query is empty"),
        (["tide"], 2, "name a site"),
        (["tide", SITE, "--time", "soon"], 2, "'soon' is neither a number nor 'none'"),
        (["tide", SITE, "--time", "nan"], 2, "time must be more than 0"),
        (["tide", SITE, "--max-pages", "0"], 2, "max_pages must be at least 1"),
        (["tide", SITE, "--header", "oops"], 2, "Name: value"),
        (["tide", SITE, "--colour"], 2, "--colour"),
        (["tide", SITE, "--tolerance", "1", "--semantic"], 2, "exact slices"),
        (["tide", SITE / "missing.html"], 3, "no such file"),
    ],
)
def test_each_mistake_gets_one_line(run, arguments, status, cause):
    done = run("find", *arguments)
    assert (done.returncode, done.stdout, len(done.stderr.splitlines())) == (status, "", 1)
    assert cause in done.stderr


def test_a_refused_source_is_status_3_and_the_others_are_delivered(run, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /"})
    done = run("find", "lantern cleaned", site.url, SITE)
    assert (done.returncode, "Thursday" in done.stdout, "robots.txt forbids" in done.stderr) == (3, True, True)


def test_an_empty_shell_is_reported_as_one(run, serve):
    site = serve({"/": '<title>App</title><div id="root"></div><script src="/app.js"></script>'})
    done = run("find", "lantern", site.url)
    assert (done.returncode, "--render" in done.stderr) == (3, True)


def test_ctrl_c_prints_what_was_found(serve):
    site = serve(
        {"/": "<p>The lantern is cleaned on Thursday.</p><a href=/slow>more</a>", "/slow": lambda r: time.sleep(100)}
    )
    with subprocess.Popen(
        [*COMMAND, "lantern", site.url, "--time", "none"], stdout=subprocess.PIPE, text=True
    ) as process:
        while "/slow" not in site.paths and process.poll() is None:
            time.sleep(0.02)
        process.send_signal(signal.SIGINT)
        assert "cleaned on Thursday" in process.communicate(timeout=30)[0]
    assert process.returncode == 130


def test_a_terminal_gets_highlighted_text():
    ours, theirs = pty.openpty()
    environment = {name: value for name, value in os.environ.items() if name != "NO_COLOR"} | {"TERM": "xterm"}
    with subprocess.Popen(
        [*COMMAND, "lantern cleaned", SITE], stdout=theirs, stderr=theirs, env=environment
    ) as process:
        shown = b""
        while b"no link was left" not in shown:
            shown += os.read(ours, 65536)
    assert (process.returncode, b"\x1b[1;33mlantern\x1b[0m" in shown) == (0, True)
    os.close(ours)
    os.close(theirs)


@pytest.mark.parametrize("mode", [[], ["--tolerance", "1"]])
def test_a_pages_text_stays_text_in_every_output(run, serve, mode):
    url = serve({"/": NASTY}).url

    def output(name):
        text = run("find", "lantern <i>", url, "--format", name, "--depth", 0, "--explain", *mode).stdout
        assert "lantern" in text and "\x1b" not in text and "\x07" not in text
        return text

    assert "[bold]" in output("text")
    assert "<img src=x onerror=a()>" in json.loads(output("json"))["fragments"][0]["text"]
    report = tags_of(output("html"))
    for tag, attributes in report + tags_of(MarkdownIt().render(output("markdown"))):
        assert tag not in ("script", "i") and not {"onclick", "onerror"} & set(attributes)
        assert attributes.get("href", url).startswith(url)
    assert "mark" in dict(report) and "img" not in dict(report)


def test_a_bare_expand_may_stand_anywhere(run, serve):
    url = serve({"/": "<p>Leave your car in the long field behind the quay."}).url
    for arguments in (["--expand", "automobile", url], ["automobile", "--expand", url]):
        assert "long field" in run("find", *arguments).stdout
    misspelt = run("find", "automobile", url, "--expand", "synonym")
    assert (misspelt.returncode, "'synonyms'" in misspelt.stderr) == (2, True)


def test_patterns_that_turn_every_link_away_are_named(run, serve):
    url = serve({"/": "<p>See the <a href=/fees>fees</a>.", "/fees": "<p>Fees are low."}).url
    assert "left no link" in run("find", "fees", url, "--include", "prices").stderr
    assert run("find", "fees", url, "--include", "fees").stderr == ""


@pytest.mark.parametrize("command", [["find", "fees"], ["read"], ["inspect"]])
@pytest.mark.parametrize("closed", [1, 2])
def test_a_closed_output_leaves_the_exit_status(run, serve, command, closed):
    url = serve({"/": "<p>Fees are low."}).url
    assert run(*command, url, preexec_fn=lambda: os.close(closed)).returncode == 0


@pytest.mark.parametrize("brief", [True, False])
def test_a_terminal_gets_three_passages_whole_with_the_answer_in_bold_and_the_rest_in_a_line_each(serve, brief):
    body = "".join(
        f"<h2>Pier {n}</h2><p>The walls are painted white. The lantern of pier {n} is cleaned on day {n}. "
        + "Mind the steps. " * 9
        for n in range(6)
    )
    result = hyperslice.find("lantern cleaned", serve({"/": f"<html lang=en>{body}"}).url)
    console = Console(file=io.StringIO(), width=80, force_terminal=True, color_system="standard", no_color=False)
    for part, wrap in find_text(result, brief=brief):
        console.print(part, soft_wrap=not wrap)
    shown = Text.from_ansi(console.file.getvalue())
    bold = "".join(shown.plain[span.start : span.end] for span in shown.spans if span.style.bold)
    assert (len(result.fragments), shown.plain.count("http://"), "--all" in shown.plain) == (
        6,
        3 if brief else 6,
        brief,
    )
    assert sum(line.endswith("…") for line in shown.plain.splitlines()) == 3 * brief
    assert (bold.count("The lantern of pier"), "painted" in bold) == (3, False)


@pytest.mark.parametrize(
    "question", [["how do I read a file?"], ["what", "is", "it"], ["is TCP/IP used"], ["deadlocks"]]
)
def test_site_and_question_the_wrong_way_round_say_so(run, serve, tmp_path, question):
    site = serve({})
    for source in (site.url, tmp_path):
        result = run("find", source, *question)
        assert result.returncode == 2 and f'find "{" ".join(question)}" {source}' in result.stderr
    assert site.log == []


@pytest.mark.parametrize("source", ["my notes.html", "docs/my site", "./site"])
def test_a_dotted_name_and_a_missing_file_are_not_taken_as_swapped(run, source):
    result = run("find", "os.path", source)
    assert result.returncode == 3 and "no such file" in result.stderr
