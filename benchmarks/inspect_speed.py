"""The speed of `inspect` as a share of the speed of `read`, by the processor time of each whole command.

python benchmarks/inspect_speed.py FOLDER...
"""

import os
import resource
import subprocess
import sys

RUNS = 3


def seconds(command: str, folders: list[str]) -> float:
    before = sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2])
    arguments = [sys.executable, "-m", "hyperslice", command, *folders, "--format", "jsonl"]
    done = subprocess.run(arguments, stdout=subprocess.DEVNULL, stderr=subprocess.PIPE, text=True)
    if done.returncode not in (0, 3):  # 3: some page could not be read
        sys.exit(done.stderr)
    return sum(resource.getrusage(resource.RUSAGE_CHILDREN)[:2]) - before


def main(folders: list[str]) -> None:
    for folder in folders:
        if not os.path.isdir(folder):
            sys.exit(f"{folder} is not a folder")
    runs = [(seconds("read", folders), seconds("inspect", folders)) for _ in range(RUNS)]
    read, inspect = map(min, zip(*runs, strict=True))
    print(f"read {read:.2f} s, inspect {inspect:.2f} s: inspect runs at {read / inspect:.2f} of read's speed")


if __name__ == "__main__":
    main(sys.argv[1:] or sys.exit(__doc__))
