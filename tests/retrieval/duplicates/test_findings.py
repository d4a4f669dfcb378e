import pytest

from cbir_gui import Collection
from cbir_gui.retrieval.duplicates import examiner, findings, versions
from tests.lookalikes import from_camera, invoice, photo, saved


@pytest.fixture
def searched(find, tmp_path, monkeypatch):
    """A collection with every kind of finding, what a search of it gave, and the findings' file."""
    monkeypatch.setattr(examiner, "_CLOCK_NANOSECONDS", -1 << 60)
    source, pages = photo(0, (320, 240)), range(1000, 1007)
    files = {"a.jpg": saved(source, "jpeg", 90, exif=from_camera()), "b.jpg": saved(source)}
    files |= {"crop.png": source.crop((20, 20, 260, 200)).convert("RGBA")}
    find(files | {f"{figure}.png": invoice(0, figure, (420, 400), 14) for figure in pages})
    collection = Collection(tmp_path, jobs=1)
    found = collection.duplicates()
    assert ([copy.name for copy in found.spare], len(found.versions)) == (["b.jpg"], 2)
    return collection, found.to_records(), collection.store.location / findings.FILE_NAME


def test_a_later_search_reads_no_file_and_what_is_kept_names_no_camera(searched, monkeypatch):
    collection, records, file = searched
    for name in "identify", "digest_of_file":
        monkeypatch.delattr(examiner, name)
    for name in "Voter", "rough_correlation":
        monkeypatch.delattr(versions, name)
    assert collection.duplicates().to_records() == records
    assert b"Maker" not in file.read_bytes()


def test_findings_that_are_damaged_or_cannot_be_kept_only_cost_time(searched):
    collection, records, file = searched
    file.write_bytes(file.read_bytes()[:4096] + b"\xa5" * 30_000)
    assert collection.duplicates().to_records() == records
    assert not file.exists()
    file.mkdir()
    assert collection.duplicates().to_records() == records


def test_nothing_is_kept_where_nothing_may_be_written(searched):
    collection, records, file = searched
    collection.update("hog")
    file.unlink()
    before = sorted(file.parent.rglob("*"))
    reader = Collection(collection.folder, compute=False)
    assert reader.duplicates().to_records() == records
    hits = reader.search("crop.png", preset="hog", fold_copies=True)
    assert [len(hit.copies) for hit in hits if hit.name.endswith("jpg")] == [1]
    assert sorted(file.parent.rglob("*")) == before


def test_other_code_does_not_trust_them(tmp_path, monkeypatch):
    topic = findings.FindingTopic("kind", bool, bool)
    with findings.Findings(tmp_path) as kept:
        kept.put(topic, (2**64 - 1,), False)
    with findings.Findings(tmp_path) as kept:
        assert kept.get(topic, (2**64 - 1,)) is False
    monkeypatch.setattr(findings, "_checks", lambda: 1)
    with findings.Findings(tmp_path) as kept:
        assert kept.get(topic, (2**64 - 1,)) is None
