import pytest

from tests.store.probes import fill


@pytest.fixture
def folder(tmp_path):
    """The twelve pictures ``000.bmp`` to ``011.bmp``."""
    return fill(tmp_path / "pictures", 12)
