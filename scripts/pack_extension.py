"""Pack the browser extension: one archive for Chromium and one for Firefox, the same bytes on every run.

Usage: python scripts/pack_extension.py [--out dist]
"""

import argparse
import json
import sys
from pathlib import Path
from zipfile import ZIP_DEFLATED, ZipFile, ZipInfo

ROOT = Path(__file__).resolve().parent.parent
SOURCE = ROOT / "extension"
SHIPPED = (".css", ".html", ".js", ".png", ".svg")


def manifest_for(browser):
    """The shared manifest, without the other browser's keys, about which each store warns."""
    manifest = json.loads((SOURCE / "manifest.json").read_bytes())
    if browser == "firefox":
        del manifest["background"]["service_worker"], manifest["minimum_chrome_version"]
    else:
        del manifest["background"]["scripts"], manifest["browser_specific_settings"]
    return manifest


def pack(browser, ending, out):
    manifest = manifest_for(browser)
    paths = (path for path in SOURCE.rglob("[!.]*") if path.suffix in SHIPPED)
    members = {path.relative_to(SOURCE).as_posix(): path.read_bytes() for path in paths}
    members |= {"manifest.json": json.dumps(manifest, indent=2).encode(), "LICENSE": (ROOT / "LICENSE").read_bytes()}
    target = out / f"hyperslice-{manifest['version']}-{browser}.{ending}"
    with ZipFile(target, "w") as archive:
        for name, content in sorted(members.items()):
            entry = ZipInfo(name)
            entry.external_attr = 0o100644 << 16
            archive.writestr(entry, content, ZIP_DEFLATED)
    return target


def main():
    parser = argparse.ArgumentParser(description=__doc__.partition("\n")[0])
    parser.add_argument("--out", type=Path, default=ROOT / "dist", help="the folder to write to (default: dist)")
    out = parser.parse_args().out
    try:
        out.mkdir(parents=True, exist_ok=True)
        print(pack("chromium", "zip", out))
        print(pack("firefox", "xpi", out))
    except OSError as error:
        sys.exit(f"{error.filename}: {error.strerror}")


if __name__ == "__main__":
    main()
