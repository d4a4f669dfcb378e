"""Which queries are scored, and what each may find."""

from collections import defaultdict
from collections.abc import Iterable, Sequence
from dataclasses import dataclass, replace
from functools import cached_property, partial
from numbers import Integral
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Array, Indices, Mask
from cbir_gui.errors import CbirError, UsageError
from cbir_gui.evaluation.scores import CUTOFFS, Measures
from cbir_gui.features.descriptor import ExampleKind, Text
from cbir_gui.images.labels.classes import Labels
from cbir_gui.images.labels.truth.by_class import class_truth
from cbir_gui.images.labels.truth.topics import Answers, Topic, Truth
from cbir_gui.retrieval.examples import load_picture
from cbir_gui.retrieval.query import Example, Query
from cbir_gui.store.snapshot import Snapshot

DEEPEST_CUTOFF = 10**9


@dataclass(frozen=True)
class Protocol:
    """By default every query is scored, and is left out of its own results."""

    #: Let a query find itself, as many papers do. It raises P@10 by up to 0.1.
    count_query: bool = False
    #: Score only this many queries, drawn with ``seed``.
    sample: int | None = None
    seed: int = 0
    #: The cutoffs of precision, recall and nDCG. By default those that suit the ground truth.
    at: tuple[int, ...] = ()

    def __post_init__(self) -> None:
        if self.sample is not None and self.sample < 1:
            raise UsageError(f"A sample needs at least 1 query, not {self.sample}.")
        if self.seed < 0:
            raise UsageError(f"A seed is 0 or more, not {self.seed}.")
        for k in self.at:
            if not isinstance(k, Integral) or not 1 <= k <= DEEPEST_CUTOFF:
                limits = f"from 1 to {DEEPEST_CUTOFF:,}"
                raise UsageError(f"A cutoff is a whole number {limits}, not {k!r}.")
        object.__setattr__(self, "at", tuple(sorted(set(map(int, self.at)))))

    def cut_at(self, at: str | int | Iterable[int]) -> "Protocol":
        """With other cutoffs, which may be typed, as in ``1,5,10``."""
        if isinstance(at, str):
            words = at.replace(",", " ").split() or [at]
            at = [int(k) if k.isdecimal() and len(k) < 20 else k for k in words]  # type: ignore[misc]
        return replace(self, at=tuple(at) if isinstance(at, Iterable) else (at,))


LEAVE_ONE_OUT = Protocol()


@dataclass(frozen=True)
class QuerySet:
    """A separate folder of queries. Its classes, if any, match the collection's by name."""

    snapshot: Snapshot
    labels: Labels | None = None
    folder: Path | None = None


@dataclass(frozen=True, eq=False)
class Trial:
    """A protocol applied to a collection and its ground truth: the queries to score, in order."""

    snapshot: Snapshot
    truth: Truth
    protocol: Protocol
    #: Where the queries' pictures are indexed: the collection itself, or a separate folder.
    source: Snapshot
    source_folder: Path | None
    topics: Sequence[Topic]
    #: For each query, the images of the collection that it may not find.
    left_out: Sequence[tuple[int, ...]]
    description: str
    notes: tuple[str, ...]

    def __len__(self) -> int:
        return len(self.topics)

    @property
    def separate(self) -> bool:
        return self.source is not self.snapshot

    @property
    def by_words(self) -> bool:
        return self.truth.by_words

    @property
    def measures(self) -> Measures:
        truth, usual = self.truth, self.truth.cutoffs or CUTOFFS
        cutoffs = self.protocol.at or usual
        return Measures(cutoffs, truth.trapezoid, truth.ns_score, usual[0], truth.graded)

    @cached_property
    def one_class_each(self) -> Labels | None:
        """The labels, if they are such that one class can be said to be taken for another."""
        labels = self.truth.labels
        several = (labels and labels.several) or any(topic.groups[1:] for topic in self.topics)
        return None if several else labels

    @cached_property
    def images(self) -> Indices:
        """Each query's image in ``source``, or -1."""
        return np.array([-1 if one.image is None else one.image for one in self.topics], np.intp)

    @cached_property
    def classes(self) -> Indices:
        """Each query's first class, as the labels number it, or -1."""
        names = self.truth.labels.names if self.truth.labels else ()
        numbers: dict[tuple[str, ...], int] = {(name,): number for number, name in enumerate(names)}
        return np.array([numbers.get(one.groups[:1], -1) for one in self.topics], np.intp)

    @cached_property
    def relevant_counts(self) -> Indices:
        return np.array([np.count_nonzero(self.grades(n)) for n in range(len(self))], np.intp)

    def name(self, query: int) -> str:
        return self.topics[query].name

    def picture(self, query: int) -> str | None:
        """The name of the collection's picture that is the query, or that its words describe."""
        topic = self.topics[query]
        if topic.words is not None:
            return self.snapshot.names[int(topic.answers[0].images[0])]
        return None if topic.image is None or self.separate else self.snapshot.names[topic.image]

    def file(self, query: int) -> Path:
        """Where the picture of a query is."""
        topic = self.topics[query]
        if topic.file is not None:
            return topic.file
        assert self.source_folder is not None
        assert topic.image is not None
        return self.source_folder / self.source.names[topic.image]

    def query(self, query: int, *, whole: bool = False) -> Query:
        """With ``whole``, the query's picture stands in for its region."""
        topic = self.topics[query]
        if topic.words is not None:
            example = Example.of(Text(topic.words))
        elif topic.region and not whole:
            load = partial(load_picture, self.file(query), topic.region)
            example = Example(load, kind=ExampleKind.REGION)
        elif topic.image is None:
            example = Example(partial(load_picture, self.file(query)))
        else:
            example = Example.stored(self.source, topic.image)
        return Query(like=(example,), left_out=self.left_out[query])

    def grades(self, query: int) -> Array:
        """How right each image of the collection is as an answer. 0 is wrong."""
        grades = np.zeros(len(self.snapshot), np.int32)
        for answers in self.topics[query].answers:
            grades[answers.images] = answers.grade
        grades[list(self.left_out[query])] = 0
        return grades

    def relevant(self, query: int) -> Mask:
        mask: Mask = self.grades(query) > 0
        return mask

    def by_class(self) -> dict[str, Indices]:
        """The queries of each class that has any. With several labels, a query is in each."""
        found: defaultdict[str, list[int]] = defaultdict(list)
        for query, topic in enumerate(self.topics):
            for group in topic.groups:
                found[group].append(query)
        order = self.truth.labels.names if self.truth.labels else found
        return {group: np.array(found[group]) for group in order if group in found}


def plan_trial(
    snapshot: Snapshot,
    truth: Truth | Labels,
    protocol: Protocol,
    queries: QuerySet | None = None,
    askable: Mask | None = None,
    folder: Path | None = None,
) -> Trial:
    """Choose the queries, in a way that does not depend on the order of indexing.

    ``askable`` marks the images that have the rows to be a query; by default all do.
    """
    source = snapshot if queries is None else queries.snapshot
    asking = queries.labels if queries else None
    if isinstance(truth, Labels):
        truth = class_truth(truth, source.names, asking)
    topics = [
        one for one in truth.topics if askable is None or one.image is None or askable[one.image]
    ]
    selves = _selves(topics, source, snapshot)
    if truth.labels is None and queries is not None:
        # A copy that the ground truth names is a picture like any other.
        selves = [_unjudged(topic, own) for topic, own in zip(topics, selves, strict=True)]
    aside = [()] * len(topics) if truth.finds_itself else selves
    kept = [n for n, topic in enumerate(topics) if _has_answer(topic, aside[n])]
    if not kept:
        lack = "a right answer" if truth.labels is None else "another image of its class"
        lack = f"{lack} to find" if topics or not truth.topics else "a vector in every run"
        raise CbirError(f"No query can be scored: none has {lack}.")

    eligible, counted = len(kept), protocol.count_query and not truth.finds_itself
    if protocol.sample is not None and protocol.sample < eligible:
        random = np.random.default_rng(protocol.seed)
        kept = sorted(random.choice(kept, protocol.sample, replace=False).tolist())

    notes = list(truth.notes)
    if queries is not None and (copied := sum(map(bool, aside))):
        fate = "counts as a hit" if counted else "is left out of their results"
        notes.append(f"Queries with an exact copy in the collection, which {fate}: {copied:,}.")
    typed = not (truth.labels or truth.protocol or counted)
    if typed and (own := sum(_unjudged(topics[n], aside[n]) != aside[n] for n in kept)):
        notes.append(f"Queries listed as their own answer, which does not count: {own:,}.")
    if blank := len(truth.topics) - len(topics):
        notes.append(f"Queries not scored, having no vector in some run: {blank:,}.")
    if alone := len(topics) - eligible:
        lack = "right answer to find" if truth.labels is None else "other image of their class"
        notes.append(f"Queries not scored, having no {lack}: {alone:,}.")

    chosen = [topics[n] for n in kept]
    if counted and truth.labels is None:
        chosen = [_finding(topics[n], selves[n]) for n in kept]
    who = f"{len(kept):,} {'query' if len(kept) == 1 else 'queries'}"
    if len(kept) < eligible:
        who = f"a sample of {len(kept):,} of {eligible:,} queries (seed {protocol.seed})"
    among = f"{who} against {len(snapshot):,} images"
    return Trial(
        snapshot,
        truth,
        protocol,
        source,
        folder if queries is None else queries.folder,
        chosen,
        left_out=[() if counted else aside[n] for n in kept],
        description=_describe(truth, chosen, counted, queries, among),
        notes=tuple(notes),
    )


def _selves(topics: Sequence[Topic], source: Snapshot, snapshot: Snapshot) -> list[tuple[int, ...]]:
    """For each query its own image, or from a separate folder those that are the very same file."""
    if source is snapshot:
        return [() if topic.image is None else (topic.image,) for topic in topics]
    copies: defaultdict[int, tuple[int, ...]] = defaultdict(tuple)
    for image in np.flatnonzero(np.isin(snapshot.digests, source.digests)).tolist():
        copies[int(snapshot.digests[image])] += (image,)
    return [() if one.image is None else copies[int(source.digests[one.image])] for one in topics]


def _unjudged(topic: Topic, images: tuple[int, ...]) -> tuple[int, ...]:
    return tuple(one for one in images if not any(one in some.images for some in topic.answers))


def _has_answer(topic: Topic, left_out: tuple[int, ...]) -> bool:
    return any(
        len(some.images) > len(left_out) or not set(some.images.tolist()) <= set(left_out)
        for some in topic.answers
    )


def _finding(topic: Topic, selves: tuple[int, ...]) -> Topic:
    """The topic with its own picture as one of its best answers."""
    if not (unjudged := _unjudged(topic, selves)):
        return topic
    own = Answers(np.array(unjudged), max(some.grade for some in topic.answers))
    return replace(topic, answers=(*topic.answers, own))


def _describe(
    truth: Truth, topics: Sequence[Topic], counted: bool, queries: QuerySet | None, among: str
) -> str:
    if truth.by_words:
        return f"{truth.protocol}: {among}, each by its words, with its picture as the one answer"
    if queries is not None and not truth.protocol:
        return f"Separate query folder ({(queries.labels or truth).description}): {among}"
    if all(topic.file for topic in topics) and not truth.protocol:
        return f"Queries from outside: {among}"
    name = truth.protocol or ("Query counted" if counted else "Leave-one-out")
    own = counted or truth.finds_itself
    rules = {
        "each counted as its own hit" if own else "each left out of its own results": True,
        "cut to its box": any(topic.region for topic in topics),
        "with junk skipped": any(topic.junk for topic in topics),
        "AP by the trapezoid rule": truth.trapezoid,
    }
    return f"{name}: {among}, {', '.join(rule for rule, holds in rules.items() if holds)}"
