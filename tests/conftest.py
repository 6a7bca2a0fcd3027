import os
import subprocess
import sys
from contextlib import ExitStack

import pytest
from support import Site


@pytest.fixture(autouse=True)
def home(tmp_path_factory, monkeypatch):
    """Every test gets its own settings, cache and profile, and no proxy. It ranks by words unless it asks for more."""
    for name in list(os.environ):
        if name.startswith("HYPERSLICE_") or name.lower() in ("http_proxy", "https_proxy", "all_proxy", "no_proxy"):
            monkeypatch.delenv(name)
    path = tmp_path_factory.mktemp("home")
    monkeypatch.setenv("HYPERSLICE_HOME", str(path))
    monkeypatch.setenv("HYPERSLICE_SEMANTIC", "false")
    return path


@pytest.fixture
def serve():
    """serve({"/": "<p>...</p>", "/x": lambda request: request.reply(...)}) starts a site on loopback."""
    with ExitStack() as stack:
        yield lambda routes, **options: stack.enter_context(Site(routes, **options))


@pytest.fixture
def run():
    """run("read", url) runs the command in a process of its own, and checks that it printed no traceback."""

    def run_command(*args, **options):
        command = [sys.executable, "-m", "hyperslice", *map(str, args)]
        done = subprocess.run(command, capture_output=True, encoding="utf-8", timeout=120, **options)
        assert "Traceback" not in done.stderr, done.stderr
        return done

    return run_command


def _refuse_skip(report):
    if report.skipped and os.environ.get("NO_SKIPS"):
        report.outcome, report.longrepr = "failed", f"skipped where no skip is allowed: {report.longrepr}"
    return report


@pytest.hookimpl(wrapper=True)
def pytest_runtest_makereport():
    return _refuse_skip((yield))


@pytest.hookimpl(wrapper=True)
def pytest_make_collect_report():
    return _refuse_skip((yield))


@pytest.fixture(scope="session")
def real_model():
    """The folder of the English embedding model."""
    from hyperslice.core.errors import HypersliceError
    from hyperslice.fetch.model_hub import Download, local_model

    try:
        return str((local_model("english") or Download("english").run()).folder)
    except HypersliceError as error:
        pytest.skip(f"the embedding model cannot be had: {error}")
