"""Whether two aligned pictures are versions of one, or only share a backdrop."""

from dataclasses import dataclass

import numpy as np
from PIL import Image

from cbir_gui.arrays import Array
from cbir_gui.features.picture import LONG_SIDE
from cbir_gui.retrieval.duplicates.agreement import Agreement, agreement
from cbir_gui.retrieval.duplicates.marks import is_lettered_over, is_rewritten, may_be_paper
from cbir_gui.retrieval.duplicates.overlay import Overlay, covered, refined

#: The share of the smaller view that must lie within the larger.
LEAST_COVERED = 0.6
#: Shots this close in time are of one burst if they look alike at all. Shots this far apart are
#: two pictures, however alike, since an edit keeps the time of its original.
BURST_SECONDS, APART_SECONDS = 3, 60
_MOST_STRETCH = 1.04


@dataclass(frozen=True)
class _Bar:
    kept: float
    changed: float
    replaced: float
    closeness: float

    def is_met_by(self, found: Agreement) -> bool:
        return (
            found.kept >= self.kept
            and found.changed <= self.changed
            and found.replaced <= self.replaced
            and found.closeness >= self.closeness
        )


_ONE_PICTURE = _Bar(kept=0.6, changed=0.45, replaced=0.02, closeness=0.8)
#: A subject that moves leaves a solid patch, and what is near shifts against what is far.
_ONE_BURST = _Bar(kept=0.4, changed=0.55, replaced=0.5, closeness=0.55)
#: Only an edit stretches a picture and leaves it this close. Another viewpoint does not.
_LEAST_CLOSENESS_IF_STRETCHED = 0.95


def are_versions(part: Image.Image, whole: Image.Image, transform: Array, in_burst: bool) -> bool:
    """``transform`` leads roughly from ``part`` to ``whole``, as in overlay.py."""

    def holds(transform: Array) -> bool:
        if covered(transform) < LEAST_COVERED:
            return False
        found = agreement(overlay := Overlay.of(part, whole, transform))
        if in_burst and _ONE_BURST.is_met_by(found):
            return True
        scales = np.linalg.svdvals(np.diag(whole.size) @ transform[:2, :2] / part.size)
        is_rigid = scales[0] < _MOST_STRETCH * scales[1]
        return (
            (is_rigid or found.closeness > _LEAST_CLOSENESS_IF_STRETCHED)
            and (_ONE_PICTURE.is_met_by(found) or is_lettered_over(overlay))
            and not (
                may_be_paper(part, covered(transform))
                and is_rewritten(Overlay.of(part, whole, transform, LONG_SIDE))
            )
        )

    return holds(transform) or holds(refined(part, whole, transform))
