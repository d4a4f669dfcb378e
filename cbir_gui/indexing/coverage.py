"""Which pictures can be searched yet, and what to say about the others."""

from collections.abc import Sequence
from dataclasses import dataclass
from typing import Any

import numpy as np

from cbir_gui.arrays import Mask
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.store.snapshot import Snapshot

#: A descriptor stands aside until it has all but this share of its rows, or all but one.
STRAGGLERS = 0.1


@dataclass(frozen=True)
class Coverage:
    """Each picture is ``searched``, or ``pending`` until indexing gets to it, or ``unreachable``:
    its subfolder is offline, its file could not be read or described, or it has no imported vector.

    ``unfinished`` descriptors have rows to compute. Those that are ``left_out`` lack so many that
    a ranking does without them, rather than without those pictures.
    """

    searched: int = 0
    pending: int = 0
    unreachable: int = 0
    unfinished: tuple[Descriptor, ...] = ()
    left_out: tuple[Descriptor, ...] = ()
    #: Those of several folders that are offline. They are searched as they were indexed.
    offline: tuple[str, ...] = ()

    @property
    def total(self) -> int:
        return self.searched + self.pending + self.unreachable

    @property
    def note(self) -> str:
        """What falls short, in a sentence or two; nothing if nothing does."""
        gaps = {"not indexed yet": self.pending, "out of reach": self.unreachable}
        reasons = ", ".join(f"{count:,} {why}" for why, count in gaps.items() if count)
        notes = [f"Searched {self.searched:,} of {self.total:,} pictures: {reasons}."] * bool(
            reasons
        )
        if self.left_out:
            names = ", ".join(f"{one.title} ({one.name})" for one in self.left_out)
            notes.append(f"Left out until indexed: {names}.")
        notes += [
            f"{folder} is offline, and searched as it was indexed." for folder in self.offline
        ]
        return " ".join(notes)

    def to_json(self) -> dict[str, Any]:
        counts = {
            key: getattr(self, key) for key in ("total", "searched", "pending", "unreachable")
        }
        offline = {"offline": self.offline} if self.offline else {}
        return counts | {"left_out": [descriptor.name for descriptor in self.left_out]} | offline


def searchable(snapshot: Snapshot, descriptors: Sequence[Descriptor]) -> Mask:
    """The images that have every computed row, or any imported one if no other is in use."""
    computed = [descriptor for descriptor in descriptors if descriptor.computed]
    mask = np.full(len(snapshot), bool(computed) or not descriptors)
    for descriptor in computed or descriptors:
        present = snapshot.column(descriptor).present
        (np.logical_and if computed else np.logical_or)(mask, present, out=mask)
    return mask


def coverage_of(snapshot: Snapshot, descriptors: Sequence[Descriptor]) -> Coverage:
    unfinished, behind = [], []
    for descriptor in descriptors:
        column = snapshot.column(descriptor)
        if descriptor.computed and not column.present.all():
            waiting = np.count_nonzero(~column.present & ~snapshot.failed)
            unfinished += [descriptor] * bool(waiting)
            if waiting > max(1, STRAGGLERS * len(snapshot)) or column.is_empty:
                behind.append(descriptor)
    if len(behind) == len(descriptors):  # A search of some pictures is better than none.
        empty = [one for one in behind if snapshot.column(one).is_empty]
        behind = empty if len(empty) < len(descriptors) else []
    used = [descriptor for descriptor in descriptors if descriptor not in behind]
    lacking = ~searchable(snapshot, used)
    computable = any(descriptor.computed for descriptor in used)
    pending = int(np.count_nonzero(lacking & ~snapshot.failed)) if computable else 0
    return Coverage(
        searched=len(snapshot) - int(np.count_nonzero(lacking)),
        pending=pending + snapshot.unread,
        unreachable=int(np.count_nonzero(lacking)) - pending + snapshot.unreachable,
        unfinished=tuple(descriptors if snapshot.unread else unfinished),
        left_out=tuple(behind),
        offline=snapshot.offline_folders,
    )
