"""A new revision of the decoder, which reads a few kinds of file better."""

import shutil
from dataclasses import replace

import pytest

from cbir_gui.images import decode
from cbir_gui.indexing import reading
from cbir_gui.indexing.update import update
from cbir_gui.store.store import Store
from tests.store.probes import BOTH, Corner, Mean, files_under, indexed, seed_of, stored_rows


@pytest.fixture
def upgrade(monkeypatch):
    """From then on picture 3 is turned over, and picture 5 has a date."""

    def seed(source):
        return seed_of(decode.decode(source))

    def decoded(source, long_side, **_):
        plain = decode.decode(source, long_side)
        return replace(plain, rgb=plain.rgb[::-1]) if seed(source) == 3 else plain

    def install():
        monkeypatch.setattr(decode, "DECODER_REVISION", decode.DECODER_REVISION + 1)
        monkeypatch.setattr(decode, "reads_differently", lambda path: seed(path) == 3)
        monkeypatch.setattr(decode, "taken_of", lambda path: 1e9 if seed(path) == 5 else None)
        monkeypatch.setattr(reading, "decode", decoded)

    return install


@pytest.mark.parametrize("moved", [False, True])
def test_only_what_decodes_differently_is_computed_and_only_once(
    folder, home, upgrade, reads, moved
):
    shutil.copy(folder / "003.bmp", folder / "twin.bmp")
    before = stored_rows(indexed(folder).snapshot())
    upgrade()
    store = Store(folder.rename(folder.with_name("new")) if moved else folder)
    assert update(store, [Corner()]).computed == 1
    after = stored_rows(snapshot := store.snapshot())
    assert {name for name in before if before[name] != after[name]} == {"003.bmp", "twin.bmp"}
    assert after["003.bmp"] == after["twin.bmp"]
    assert after["003.bmp"][1] is None
    assert [snapshot.names[image] for image in (snapshot.dates == 1e9).nonzero()[0]] == ["005.bmp"]

    stored = files_under(home)
    reads.clear()
    update(store, [Corner()])
    assert (reads, files_under(home)) == ([], stored)
    assert update(store, [Mean()]).computed == 1


def test_bad_files_are_tried_once_more(folder, monkeypatch, decodes):
    (folder / "text.jpg").write_text("not a picture")
    store = indexed(folder)
    decodes.clear()
    monkeypatch.setattr(decode, "DECODER_REVISION", decode.DECODER_REVISION + 1)
    for _ in range(2):
        assert len(update(store, BOTH).problems) == 1
    assert decodes == [b"not a picture"]
