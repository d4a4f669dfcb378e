"""What is done with pictures once they are found: gathering them, and clearing copies."""

import os
from collections.abc import Iterable, Sequence
from pathlib import Path

from cbir_gui.clearing.clearer import Clearer, ToTrash
from cbir_gui.facade.base import OpenFolder
from cbir_gui.gathering import copying, tray
from cbir_gui.indexing.following import Trace, trace_of
from cbir_gui.indexing.update import drop_files
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.duplicates import not_duplicates


class Acting(OpenFolder):
    copy_files = staticmethod(copying.copy_files)
    copy_hits = staticmethod(copying.copy_hits)
    hit_names = staticmethod(copying.hit_names)
    write_list = staticmethod(tray.write_list)
    mark_not_duplicates = staticmethod(not_duplicates.mark)
    unmark_not_duplicates = staticmethod(not_duplicates.unmark)

    def paths_of(self, names: Iterable[str]) -> list[str]:
        """The pictures' files. They are strings, which cost a tenth of what paths do."""
        folder = os.path.join(self.folder, "")
        paths = (name if os.path.isabs(name) else folder + name for name in names if name)
        return [path.replace("/", os.sep) for path in paths]

    def traces(self, paths: Sequence[str]) -> dict[str, Trace | None]:
        """As ``trace`` gives them, but at a tenth of the cost if there are very many."""
        snapshot, known = self.snapshot(), dict[str, Trace]()
        if len(paths) > len(snapshot) // 20:
            stamps = snapshot.stamps()
            facts = snapshot.digests.tolist(), stamps["size"].tolist(), stamps["inode"].tolist()
            known = dict(zip(self.paths_of(snapshot.names), map(Trace, *facts), strict=True))
        return {
            path: known.get(path) or trace_of(self.folders, snapshot, Path(path)) for path in paths
        }

    def clearer(self, to_trash: ToTrash) -> Clearer:
        """For the window, which has the system's Trash. Nothing else can remove a picture."""
        return Clearer(self.folders.paths, to_trash)

    def drop_pictures(self, paths: Iterable[Path], progress: OnProgress = unwatched) -> None:
        """Take pictures that were cleared out of the indexes."""
        names = filter(None, map(self.folders.name_of, paths))
        held = [*filter(None, map(self.stores.holder, names))]
        for store in self.stores:
            if own := [name for holder, name in held if holder is store]:
                drop_files(store, own, progress)
