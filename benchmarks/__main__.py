"""Runs every benchmark, each in its own process, so that none warms or swells another."""

import os
import subprocess
import sys

from benchmarks.measure import LAUNCHER, ROOT, data_folder
from tests.rig.host import LIBRARIES


def main() -> int:
    data = data_folder()
    if data and not data.is_dir():
        sys.exit(f"{data} is not a folder. Name the one that holds the data sets, or leave DATA out.")
    build_libraries()
    failed = []
    for path in sorted((ROOT / "benchmarks").glob("bench_*.py")):
        print(f"\n== {path.stem.removeprefix('bench_')}", flush=True)
        command = [sys.executable, "-m", f"benchmarks.{path.stem}", *(["--data", str(data)] if data else [])]
        if subprocess.run(command, cwd=ROOT).returncode:
            failed.append(path.name)
    if failed:
        print(f"\nDid not finish: {', '.join(failed)}", file=sys.stderr)
    return 1 if failed else 0


def build_libraries() -> None:
    """Install the libraries while the user's pip settings are in view. Each benchmark has a scratch home."""
    env = os.environ | {
        "PATHFINDER_CACHE": str(LIBRARIES.parent),
        "PATHFINDER_PYTHON": os.path.realpath(sys.executable),
    }
    subprocess.run([LAUNCHER, "--version"], env=env, check=True)


if __name__ == "__main__":
    sys.exit(main())
