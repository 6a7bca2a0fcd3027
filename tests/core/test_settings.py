import json
import shlex
import shutil
import sys
from pathlib import Path

import pytest

import hyperslice
from hyperslice import FetchOptions, UsageError
from hyperslice.core.errors import import_extra

ROOT = Path(__file__).parents[2]
SAMPLE = ROOT / "tests/samples/settings-1.toml"


@pytest.mark.parametrize(("encoding", "newline"), [("utf-8", "\n"), ("utf-8-sig", "\r\n"), ("utf-16", "\r\n")])
def test_the_sample_opens_however_it_was_saved(home, encoding, newline):
    (home / "settings.toml").write_text(SAMPLE.read_text(), encoding, newline=newline)
    assert FetchOptions.from_settings() == FetchOptions(timeout=12, max_html_bytes=2_000_000, user_agent="harbour/1")


@pytest.mark.parametrize(("encoding", "newline"), [("cp1252", "\r\n"), ("utf-16-le", "\n"), ("utf-8", "\r")])
def test_an_accent_survives(home, encoding, newline):
    (home / "settings.toml").write_text('timeout = 12\nuser-agent = "Zoë/1"\n', encoding, newline=newline)
    assert FetchOptions.from_settings().user_agent == "Zoë/1"


def test_flags_beat_variables_which_beat_the_file(home, run, monkeypatch):
    def pages(*flags):
        return len(json.loads(run("find", "ferry", ROOT / "examples/site/index.html", *flags).stdout)["pages"])

    shutil.copy(SAMPLE, home / "settings.toml")
    assert pages() == 2
    monkeypatch.setenv("HYPERSLICE_MAX_PAGES", "3")
    assert pages() == 3
    assert pages("--max-pages", 4) == 4


@pytest.mark.parametrize(
    ("text", "cause"),
    [("timeout = ", "not valid TOML"), ("version = 2", "version 2"), ('retries = "many"', "retries must be a whole")],
)
def test_bad_settings_name_their_fault(home, text, cause):
    (home / "settings.toml").write_text(text)
    with pytest.raises(UsageError, match=cause):
        FetchOptions.from_settings()


def test_a_missing_extra_is_named_with_its_command():
    with pytest.raises(hyperslice.MissingExtraError, match="needs the 'render' extra") as raised:
        import_extra("no_such_module", "render", "--render")
    assert shlex.split(str(raised.value).partition(" run ")[2]) == [
        sys.executable,
        "-m",
        "pip",
        "install",
        "hyperslice[render]",
    ]


def test_every_public_name_loads():
    assert all(getattr(hyperslice, name).__name__ == name for name in hyperslice.__all__)


def test_a_commands_table_comes_before_the_top_level(home, run, serve):
    site = serve({"/robots.txt": "User-agent: *\nDisallow: /", "/": "<p>The tide is out."})
    (home / "settings.toml").write_text("ignore-robots = true\n[find]\nignore-robots = false\nmax-page = 1")
    done = run("find", "tide", site.url)
    assert (done.returncode, "no setting 'max-page'" in done.stderr) == (3, True)
    assert run("read", site.url).returncode == 0


@pytest.mark.parametrize("line", ["timeout = [1]", "tolerance = 1.5", 'format = "csv"'])
def test_a_bad_value_is_blamed_on_the_file(home, run, line):
    (home / "settings.toml").write_text(f"[find]\n{line}")
    done = run("find", "tide", ROOT / "examples/site")
    assert (done.returncode, "settings.toml" in done.stderr) == (2, True)
