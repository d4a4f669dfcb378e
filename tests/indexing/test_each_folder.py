"""Several folders are indexed in turn, and counted as one."""

import pytest

from cbir_gui import Collection
from cbir_gui.progress import Stopped
from tests.pictures import write_classes


@pytest.fixture
def both(tmp_path):
    """Six pictures in each."""
    classes = write_classes(tmp_path / "pictures", kinds=2)
    return Collection(sorted(classes.iterdir()))


def test_progress_counts_the_pictures_of_all_folders(both):
    steps = []
    both.update("quick", jobs=1, progress=steps.append)
    steps = [step for step in steps if step.stage.startswith("Indexing")]
    done = [step.done for step in steps]
    assert {(step.stage, step.total) for step in steps} == {("Indexing", 12)}
    assert (done[0], done[-1], done) == (0, 12, sorted(done))


def test_a_folder_that_has_not_had_its_turn_counts_as_not_indexed_yet(both):
    def stop(step):
        if step.stage == "Indexing" and step.done == 6:
            raise Stopped

    with pytest.raises(Stopped):
        both.update("quick", jobs=1, progress=stop)
    assert both.coverage("quick").note == "Searched 6 of 12 pictures: 6 not indexed yet."
    both.update("quick", jobs=1)
    assert both.coverage("quick").note == ""
