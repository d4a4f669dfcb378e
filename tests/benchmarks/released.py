"""The first release as a baseline. Its code comes from the repository's history."""

import inspect
import io
import json
import os
import subprocess
import sys
import tarfile
from dataclasses import dataclass, replace
from pathlib import Path

from cbir_gui.features.kernels.jit import kernel_home
from tests.benchmarks.timing import CBIR, command

FIRST_RELEASE = "a34475a"
ROOT = Path(__file__).parents[2]


@dataclass(frozen=True)
class Side:
    """One version of the product, run in processes of its own."""

    title: str
    code: Path
    home: Path
    kernels: Path
    #: Its name for the seven descriptors that both versions have.
    preset: str

    def at(self, home):
        """The same version with other indexes."""
        return replace(self, home=home)

    @property
    def environment(self):
        # With a safe path, the working folder's copy of the package is not imported.
        paths = {"PYTHONPATH": self.code, "PYTHONSAFEPATH": 1, "CBIR_HOME": self.home}
        paths["NUMBA_CACHE_DIR"] = self.kernels
        return os.environ | {name: str(value) for name, value in paths.items()}

    def cbir(self, *arguments):
        """The seconds and the peak memory of a command."""
        return command(*CBIR, *arguments, env=self.environment)

    def call(self, function, *arguments):
        """Run a function that imports all that it needs. Its values travel as JSON."""
        call = f"{function.__name__}(*json.loads(sys.argv[1]))"
        script = f"import json, sys\n{inspect.getsource(function)}\nprint(json.dumps({call}))"
        return self.python("-c", script, json.dumps(arguments, default=str))

    def python(self, *arguments):
        """Run a program whose last line of output is JSON."""
        line = sys.executable, *map(str, arguments)
        done = subprocess.run(line, env=self.environment, capture_output=True, text=True)
        assert done.returncode == 0, done.stderr
        return json.loads(done.stdout.splitlines()[-1])


def sides(bench):
    """The first release and today's code, each with a home that is kept for the next run."""
    code = bench.work / "released"
    if not (code / "tests").exists():
        line = "git", "-C", ROOT, "archive", FIRST_RELEASE
        archive = subprocess.run(line, stdout=subprocess.PIPE, check=True).stdout
        with tarfile.open(fileobj=io.BytesIO(archive)) as files:
            files.extraction_filter = getattr(tarfile, "data_filter", None)
            files.extractall(code)
    return (
        Side("First release", code, bench.work / "released-home", code / "kernels", "default"),
        Side("Now", ROOT, bench.work / "home", kernel_home(), "quick"),
    )
