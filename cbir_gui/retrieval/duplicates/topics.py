"""Each kind of finding that is kept, and how it is written down."""

from dataclasses import replace
from typing import Any

import numpy as np

from cbir_gui.arrays import Array
from cbir_gui.images.annotations import Annotations, Fact
from cbir_gui.images.inventory import Inventory
from cbir_gui.retrieval.duplicates.findings import FindingTopic
from cbir_gui.retrieval.duplicates.found import Change
from cbir_gui.retrieval.duplicates.pixels import Verdict
from cbir_gui.store.digests import digest_of

#: The digest of a picture whose keypoints match, the transform to it, and the least correlation.
PointMatch = tuple[int, Array, float]


def anonymous(inventory: Inventory) -> Inventory:
    """With hashes for places and captions. They compare alike, and tell nothing once stored."""

    def hashed(facts: frozenset[Fact]) -> frozenset[Fact]:
        return frozenset(
            replace(one, value=f"{digest_of([ascii(one.value).encode()]):x}") for one in facts
        )

    annotations = replace(inventory.annotations, facts=hashed(inventory.annotations.facts))
    return replace(inventory, annotations=annotations, extras=hashed(inventory.extras))


def _pack_inventory(one: Inventory) -> Any:
    def listed(facts: frozenset[Fact]) -> Any:
        return [(fact.kind, fact.key, fact.value) for fact in facts]

    return vars(one) | {
        "steps": _listed(one.steps),
        "annotations": vars(one.annotations) | {"facts": listed(one.annotations.facts)},
        "extras": listed(one.extras),
    }


def _unpack_inventory(fields: Any) -> Inventory:
    def facts(listed: Any) -> frozenset[Fact]:
        return frozenset(Fact(*one) for one in listed)

    said = fields["annotations"]
    fields["annotations"] = Annotations(**said | {"facts": facts(said["facts"])})
    fields["steps"], fields["extras"] = _floats(fields["steps"]), facts(fields["extras"])
    return Inventory(**fields)


def _listed(array: Array | None) -> Any:
    return None if array is None else array.tolist()


def _floats(listed: Any) -> Array | None:
    return None if listed is None else np.array(listed, np.float32)


#: Of a digest, and the hash of a path with its stamp.
IS_AS_INDEXED = FindingTopic[bool]("as indexed", bool, bool)
#: Of one digest.
INVENTORY = FindingTopic[Inventory]("inventory", _pack_inventory, _unpack_inventory)
MATCHES = FindingTopic[list[PointMatch]](
    "matches",
    lambda found: [(digest, how.tolist(), least) for digest, how, least in found],
    lambda listed: [(digest, np.array(how), least) for digest, how, least in listed],
)
#: Of two.
VERDICT = FindingTopic[Verdict](
    "verdict",
    lambda one: (one.change, bool(one.first_is_derived), _listed(one.signature)),
    lambda listed: Verdict(listed[0] and Change(listed[0]), listed[1], _floats(listed[2])),
)
HAS_OWN_TRANSPARENCY = FindingTopic[bool]("transparency", bool, bool)
ARE_ROUGHLY_ALIKE = FindingTopic[bool]("roughly alike", bool, bool)
ARE_VERSIONS = FindingTopic[bool]("versions", bool, bool)
