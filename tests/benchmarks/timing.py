"""Wall-clock time and peak memory."""

import subprocess
import sys
import threading
import time
from contextlib import contextmanager, suppress
from dataclasses import dataclass

import numpy as np
import psutil

CBIR = sys.executable, "-c", "from cbir_gui.cli.main import main; main()"


def seconds(work, *arguments, **options):
    started = time.perf_counter()
    work(*arguments, **options)
    return time.perf_counter() - started


def spread(times):
    """The median and the 95th percentile, in milliseconds."""
    return "{:.0f} / {:.0f} ms".format(*np.percentile(times, [50, 95]) * 1000)


def private_bytes(process=None):
    """Resident memory, less the mapped files that the system can drop at any time."""
    memory = (process or psutil.Process()).memory_info()
    return memory.rss - getattr(memory, "shared", 0)


@dataclass
class Peak:
    bytes: int = 0

    def __str__(self):
        return f"{self.bytes / 1e6:,.0f} MB"


@contextmanager
def peak_memory(process=None):
    peak, finished = Peak(), threading.Event()

    def watch():
        with suppress(psutil.Error):
            while not finished.wait(0.02):
                peak.bytes = max(peak.bytes, private_bytes(process))

    watcher = threading.Thread(target=watch)
    watcher.start()
    try:
        yield peak
    finally:
        finished.set()
        watcher.join()


def command(*arguments, env=None):
    """The seconds and the peak private memory of a command, which must succeed."""
    started = time.perf_counter()
    quiet = {"stdout": subprocess.DEVNULL, "stderr": subprocess.PIPE, "text": True}
    process = psutil.Popen([*map(str, arguments)], env=env, **quiet)
    with peak_memory(process) as peak:
        errors = process.communicate()[1]
        elapsed = time.perf_counter() - started
    assert process.returncode == 0, errors
    return elapsed, peak
