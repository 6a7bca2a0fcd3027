import json
import re
import signal
import subprocess
import sys
from contextlib import contextmanager
from urllib.error import HTTPError
from urllib.request import Request, urlopen

import pytest


@contextmanager
def serving(*args):
    command = [sys.executable, "-m", "hyperslice", "serve", "--port", "0", *args]
    with subprocess.Popen(command, stderr=subprocess.PIPE, text=True) as process:
        try:
            yield process, re.search(r"http://\S+", process.stderr.readline())[0]
        finally:
            process.kill()


def test_it_listens_on_loopback_and_ends_quietly_on_ctrl_c(site):
    with serving("--allow-private") as (process, url):
        assert re.fullmatch(r"http://127\.0\.0\.1:\d+/", url)
        with urlopen(f"{url}api/find?query=ferry&url={site.url}") as response:
            assert b"north quay" in response.read()
        process.send_signal(signal.SIGINT)
        assert (process.wait(30), process.stderr.read().strip()) == (130, "")


def test_a_shared_server_makes_up_a_token_and_refuses_private_addresses():
    with serving("--allow-host", "search.example") as (_, printed):
        url, token = printed.split("#token=")
        with pytest.raises(HTTPError, match="401"):
            urlopen(f"{url}api/server")
        headers = {"Authorization": f"Bearer {token}", "Host": "search.example"}
        with urlopen(Request(f"{url}api/server", headers=headers)) as response:
            assert json.load(response)["allow_private"] is False


def test_a_port_in_use_is_named(run, site):
    done = run("serve", "--port", site.server_port)
    assert done.returncode == 2
    assert f"port {site.server_port} is in use" in done.stderr


@pytest.mark.parametrize(("option", "value"), [("--search-limit", "0"), ("--time-limit", "nan"), ("--port", "70000")])
def test_a_bad_option_is_named_in_one_line(run, option, value):
    done = run("serve", option, value)
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert option in done.stderr


def test_a_missing_cookie_file_stops_the_server_at_once(run, tmp_path):
    done = run("serve", "--port", 0, "--cookies", tmp_path / "cookies.txt")
    assert (done.returncode, done.stderr.count("\n")) == (2, 1)
    assert "cookies.txt" in done.stderr
