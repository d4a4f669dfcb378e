"""Measure the product beside its baselines: python -m tests.benchmarks [SECTION]...

Each section prints one Markdown table. Run it on a machine that is doing nothing else.
"""

import argparse
import multiprocessing
import os
import platform
import sys
import tempfile
import time
from pathlib import Path

from tests.benchmarks.sections import GROUPS, SECTIONS, Bench, print_section


def main():
    parser = argparse.ArgumentParser(description=__doc__)
    names = ", ".join([*GROUPS, *SECTIONS])
    parser.add_argument("sections", nargs="*", metavar="SECTION", help=f"{names}. Default: all.")
    parser.add_argument(
        "--work",
        type=Path,
        default=Path(tempfile.gettempdir(), "cbir-benchmarks"),
        help="Where generated pictures and indexes are kept for the next run (about 20 GB).",
    )
    arguments = parser.parse_args()
    data = Path(os.environ.get("CBIR_TEST_DATA", Path(__file__).parents[3] / "shared" / "data"))
    if not data.is_dir():
        parser.error("set CBIR_TEST_DATA to the folder of real images")
    if unknown := set(arguments.sections) - {*GROUPS, *SECTIONS}:
        parser.error(f"no section {unknown.pop()}; choose from {names}")
    bench = Bench(data.resolve(), arguments.work.resolve())
    bench.work.mkdir(parents=True, exist_ok=True)
    os.environ["CBIR_HOME"] = str(bench.work / "home")
    machine = f"{platform.platform()}, {os.cpu_count()} cores, Python {platform.python_version()}"
    print(machine, flush=True)
    chosen = [one for name in arguments.sections or GROUPS for one in GROUPS.get(name, [name])]
    if failed := [name for name in chosen if not _passes(name, bench)]:
        sys.exit(f"These sections failed: {' '.join(failed)}")


def _passes(name, bench):
    """Each runs in a new process, so that none finds another's memory or caches."""
    started = time.monotonic()
    process = multiprocessing.get_context("spawn").Process(target=print_section, args=(name, bench))
    process.start()
    process.join()
    print(f"\n({time.monotonic() - started:.0f} s)", flush=True)
    return process.exitcode == 0


if __name__ == "__main__":
    main()
