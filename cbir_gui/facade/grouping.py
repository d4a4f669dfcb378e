"""Groups of pictures: copies of one, and those that look alike."""

from dataclasses import replace

import numpy as np

from cbir_gui.facade.base import PresetChoice
from cbir_gui.facade.naming import Naming
from cbir_gui.features.descriptors.fingerprint import Fingerprint
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.duplicates.found import Duplicates
from cbir_gui.retrieval.look_names import Look
from cbir_gui.retrieval.scope import Scope
from cbir_gui.threads import limit_threads


class Grouping(Naming):
    def duplicates(
        self, progress: OnProgress = unwatched, *, scope: Scope | None = None, versions: bool = True
    ) -> Duplicates:
        """Groups of copies, each with the file to keep first, and stacks of versions.

        With ``scope``, the files outside it play no part: none is listed, or makes another spare.
        Without ``versions`` it is quicker, and needs no keypoints.
        """
        from threadpoolctl import threadpool_limits

        from cbir_gui.retrieval.duplicates.findings import Findings
        from cbir_gui.retrieval.duplicates.groups import find_duplicates
        from cbir_gui.retrieval.duplicates.versions import POINTS

        scope = self._scoped(scope)
        needed = [Fingerprint(), POINTS] if versions else [Fingerprint()]
        snapshot = self._ready(
            needed, lambda step: progress(replace(step, stage="Taking fingerprints"))
        )
        self._require_rows(snapshot, needed[:1], every=True)
        images = np.flatnonzero((scope or Scope()).mask(snapshot.names, snapshot.dates))
        findings = Findings(self._findings_location)
        # The pool uses every thread that is allowed, so BLAS must start none of its own.
        with limit_threads(self._jobs), threadpool_limits(1):
            return find_duplicates(self.folder, snapshot, images, versions, findings, progress)

    def looks(
        self,
        preset: PresetChoice = "default",
        progress: OnProgress = unwatched,
        *,
        named: bool = True,
    ) -> list[Look]:
        """The names of all images, in groups that look alike, the most typical first.

        Where the model that reads words is installed, each group has a ``name``.
        """
        from cbir_gui.retrieval.looks import group_by_look

        chosen = self.preset(preset).by_look()
        snapshot = self._ready(chosen.descriptors, progress)
        with limit_threads(self._jobs, libraries=True):
            groups = group_by_look(
                snapshot, chosen.without(self.coverage(chosen).left_out), progress
            )
        names = list(snapshot.names)  # All at once is several times quicker than one by one.
        looks = [Look(names[image] for image in group.tolist()) for group in groups]
        return self.name_looks(looks, progress) if named else looks
