import os
import subprocess
import sys
import zipfile
from pathlib import Path

ROOT = Path(__file__).parents[1]


def test_the_wheel_holds_every_file_and_runs_outside_the_checkout(tmp_path):
    build = [sys.executable, "-m", "hatchling", "build", "--target", "wheel", "--directory", tmp_path]
    subprocess.run(build, cwd=ROOT, check=True, capture_output=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
        sources = (path for path in (ROOT / "src").rglob("*") if path.is_file() and "__pycache__" not in path.parts)
        assert {path.relative_to(ROOT / "src").as_posix() for path in sources} <= set(wheel.namelist())
    (tmp_path / "page.html").write_text("<html lang=en><p>A car may wait on the quay for an hour.</p>")
    code = "import hyperslice as h; print(h.__file__, h.find('automobile', 'page.html', expand='synonyms').fragments)"
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    printed = subprocess.check_output([sys.executable, "-c", code], cwd=tmp_path, env=environment, text=True)
    assert printed.startswith(str(tmp_path / "installed"))
    assert "wait on the quay" in printed


def test_the_first_install_shows_its_progress():
    said = "Obtaining file:///x\nCollecting click>=8.1 (from x)\n  Downloading click.whl\n"
    said += "Installing collected packages: click\n"
    command = ["sh", "-c", ". scripts/environment; show_progress"]
    shown = subprocess.run(command, cwd=ROOT, input=said, capture_output=True, text=True, check=True).stdout
    assert shown == "  fetching click\n  installing\n"
