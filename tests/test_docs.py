"""The manual is run, and its links and names are checked."""

import os
import re
import shutil
import subprocess
import sys
from pathlib import Path

import click
import pytest

import hyperslice
from hyperslice.cli.main import COMMANDS, cli

ROOT = Path(__file__).parents[1]
PAGES = [ROOT / "README.md", *sorted((ROOT / "docs").glob("*.md"))]
BLOCK = re.compile(r"^```(sh|python)\n(.*?)^```", re.MULTILINE | re.DOTALL)
WITH_COMMAND = os.pathsep.join((str(Path(sys.executable).parent), os.environ["PATH"]))


@pytest.mark.parametrize("page", [page for page in PAGES if BLOCK.search(page.read_text())], ids=lambda page: page.name)
def test_the_examples_run(page, tmp_path, serve):
    shutil.copytree(ROOT / "examples", tmp_path / "examples")
    routes = {f"/{file.name}": file.read_bytes() for file in (ROOT / "examples/site").iterdir()}
    site = serve(routes | {"/": routes["/index.html"]})
    for language, written in BLOCK.findall(page.read_text()):
        code = written.replace("http://127.0.0.1:8000/", site.url).replace("scripts/run ", "hyperslice ")
        command = [sys.executable, "-c", code] if language == "python" else ["bash", "-eo", "pipefail", "-c", code]
        # An example that installs something must not touch the environment that the tests run in.
        environment = os.environ | {"PATH": WITH_COMMAND, "PIP_NO_INDEX": "1", "PIP_TARGET": str(tmp_path / "pip")}
        done = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, input="")
        assert done.returncode == 0, f"{written}\n{done.stderr}"


def test_the_readme_shows_what_its_first_command_prints(run):
    shown = re.search(r"^   (Dogs.*?)```", (ROOT / "README.md").read_text(), re.MULTILINE | re.DOTALL)[1]
    printed = run("find", "can I take my dog on the ferry", ROOT / "examples/site", "--max-words", 40).stdout
    assert " ".join(shown.split()) in printed


@pytest.mark.parametrize("page", PAGES, ids=lambda page: page.name)
def test_links_lead_somewhere(page):
    prose = re.sub(r"```.*?```|`[^`\n]*`", "", page.read_text(), flags=re.DOTALL)
    targets = re.findall(r'(?:\]\(|src=")(?!https?:)([^)"#]+)', prose)
    assert [target for target in targets if not (page.parent / target).exists()] == []
    assert page.name == "README.md" or f"docs/{page.name}" in (ROOT / "README.md").read_text()


def test_every_public_name_is_in_the_manual():
    manual = (ROOT / "docs/python.md").read_text()
    assert [name for name in hyperslice.__all__ if f"`{name}`" not in manual] == []


@pytest.mark.parametrize("name", COMMANDS)
def test_help_is_complete(name):
    command = cli.get_command(click.Context(cli), name)
    assert f"hyperslice {name}" in f"{command.help} {command.epilog}"
    for leaf in command.commands.values() if isinstance(command, click.Group) else [command]:
        assert leaf.help
        assert [option.name for option in leaf.params if isinstance(option, click.Option) and not option.help] == []


@pytest.mark.parametrize(
    ("typed", "offered"),
    [("fi", "find"), ("find x --sco", "--scope"), ("find x --scope h", "host"), ("profile m", "merge")],
)
def test_bash_completes(typed, offered):
    script = f"""eval "$(_HYPERSLICE_COMPLETE=bash_source hyperslice)"
    COMP_WORDS=(hyperslice {typed}); COMP_CWORD={len(typed.split())}; _hyperslice_completion hyperslice
    echo "${{COMPREPLY[@]}}" """
    done = subprocess.run(
        ["bash", "-c", script], env=os.environ | {"PATH": WITH_COMMAND}, capture_output=True, text=True
    )
    assert done.stdout.split() == [offered]
