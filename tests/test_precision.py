"""The default preset on real photographs."""

from cbir_gui import Collection


def test_default_on_wang(data):
    [run] = Collection(data / "wang").evaluate().runs
    assert run.queries == 1000
    assert run.precision[10] >= 0.90
    assert run.map >= 0.76
