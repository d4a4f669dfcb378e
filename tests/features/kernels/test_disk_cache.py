"""A kernel whose cache is damaged is compiled again."""

import random
import shutil
import subprocess
import sys

import numpy as np
import pytest

from cbir_gui.features.kernels import disk_cache
from cbir_gui.features.kernels.jit import kernel


def first(values):
    return values[0]


def zero_the_middle(data):
    middle = len(data) // 2
    return data[: middle - 20] + bytes(40) + data[middle + 20 :]


DAMAGE = {
    "emptied": lambda data: b"",
    "halved": lambda data: data[: len(data) // 2],
    "zeroed": lambda data: bytes(len(data)),
    "partly zeroed": zero_the_middle,
    "garbage": lambda data: random.Random(0).randbytes(len(data)),
}


@pytest.fixture
def cache(tmp_path, monkeypatch):
    monkeypatch.setenv("NUMBA_CACHE_DIR", str(tmp_path))
    assert compilations() == 1
    return tmp_path


def compilations(dtype=np.int64):
    """How often a process that starts now compiles the kernel, which must work."""
    fresh = kernel(first)
    assert fresh(np.array([7, 8], dtype)) == 7
    return fresh.stats.cache_misses.total()


@pytest.mark.parametrize("suffix", [".nbi", ".nbc"])
@pytest.mark.parametrize("damage", DAMAGE)
def test_a_damaged_file_is_made_again(cache, damage, suffix):
    [file] = cache.rglob(f"*{suffix}")
    file.write_bytes(DAMAGE[damage](file.read_bytes()))
    assert [compilations(), compilations()] == [1, 0]


def test_a_cache_that_is_deleted_under_a_process_is_made_again(cache):
    running = kernel(first)
    shutil.rmtree(cache)
    assert running(np.array([7])) == 7
    assert compilations() == 0


def test_the_code_of_another_signature_is_never_run(cache):
    compilations(np.float32)
    one, other = cache.rglob("*.nbc")
    shutil.copyfile(one, other)
    assert compilations() + compilations(np.float32) == 1


def test_a_cache_that_cannot_be_saved_is_no_error(cache, monkeypatch):
    def full(*_):
        raise OSError(28, "No space left on device")

    monkeypatch.setattr(disk_cache._CheckedFiles, "_save_data", full)
    assert compilations(np.float32) == 1


def test_a_stored_kernel_runs_without_loading_the_compiler():
    script = """import sys, numpy
from cbir_gui.retrieval.stages.diffusion import rerank
order = rerank(numpy.arange(40, dtype="f") + 1, 30 - 30 * numpy.eye(40, dtype="f"), 20.0)
print(sorted(order) == [*range(40)], "numba.np.linalg" in sys.modules)
"""
    for _ in range(2):
        printed = subprocess.check_output([sys.executable, "-c", script])
    assert printed.split() == [b"True", b"False"]
