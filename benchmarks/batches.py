"""Peak memory and speed of `hyperslice read` on generated WARC files, and whether workers change the records.

python benchmarks/batches.py [PAGES]
"""

import hashlib
import os
import random
import subprocess
import sys
import tempfile
import time
from pathlib import Path


def write_warc(path: Path, pages: int) -> None:
    """Pages of 3 KB. Half are in sites of 20 pages, and the others each in a site of its own."""
    chance = random.Random(0)
    words = ["".join(chance.choices("abcdefghijklmnop", k=6)) for _ in range(5000)]
    with path.open("w", newline="") as file:
        for number in range(pages):
            text = "".join(f"<p>{' '.join(chance.choices(words, k=60))}" for _ in range(8))
            block = f"HTTP/1.1 200 OK\r\nContent-Type: text/html\r\n\r\n<div><a href=/>Home</a></div>{text}"
            url = f"http://{f'site{number // 40}' if number % 2 else f'lone{number}'}.example/{number}"
            header = f"WARC/1.1\r\nWARC-Type: response\r\nWARC-Target-URI: {url}\r\nContent-Length: {len(block)}"
            file.write(f"{header}\r\n\r\n{block}\r\n\r\n")


def measure(path: Path, *options: str) -> str:
    """Print one line of figures, and return a digest of the records."""
    command = [sys.executable, "-m", "hyperslice", "read", str(path), "--format", "jsonl", "--fields", "text", *options]
    started, digest, records = time.monotonic(), hashlib.sha256(), 0
    with subprocess.Popen(command, stdout=subprocess.PIPE) as process:
        for line in process.stdout:
            digest.update(line)
            records += 1
        _, status, usage = os.wait4(process.pid, 0)
    if status:
        sys.exit(f"failed: {' '.join(command)}")
    seconds, cpu = time.monotonic() - started, usage.ru_utime + usage.ru_stime
    label = " ".join(options) or "one process"
    print(f"{records:>7} pages  {label:<16} {seconds:6.1f} s  {cpu:6.1f} s CPU  {usage.ru_maxrss // 1024:4} MB")
    return digest.hexdigest()


def main() -> None:
    pages = int(sys.argv[1]) if len(sys.argv) > 1 else 3000
    with tempfile.TemporaryDirectory() as folder:
        small, large = Path(folder, "small.warc"), Path(folder, "large.warc")
        write_warc(small, pages)
        write_warc(large, 10 * pages)
        digests = {measure(small, *options) for options in ([], ["--jobs", "2"], ["--cluster", "local"])}
        measure(large)
    if len(digests) > 1:
        sys.exit("the records differ between one process, --jobs and --cluster")
    print("the records are the same for one process, --jobs and --cluster")


if __name__ == "__main__":
    main()
