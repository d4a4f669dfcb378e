"""What every source of ground truth comes to: queries, each with its right answers."""

from collections.abc import Mapping, Sequence
from dataclasses import dataclass
from functools import cached_property
from pathlib import Path

import numpy as np

from cbir_gui.arrays import Indices
from cbir_gui.images.labels.classes import Labels

#: The cutoffs that suit queries with only a few right answers.
FEW_ANSWERS = (1, 5, 10)


@dataclass(frozen=True, eq=False)
class Answers:
    """Images of the collection that are right to the same degree, which is 1 or more.

    The queries of a class share one, so that memory does not grow with the square of its size.
    """

    images: Indices
    grade: int = 1

    @classmethod
    def graded(cls, grades: Mapping[int, int]) -> tuple["Answers", ...]:
        """From the grade of each judged image."""
        return tuple(
            cls(np.array([image for image in grades if grades[image] == grade], np.intp), grade)
            for grade in sorted(set(grades.values()))
            if grade > 0
        )


@dataclass(frozen=True, eq=False, slots=True)
class Topic:
    """One query. It is an indexed ``image``, a ``file`` outside the index, or ``words``."""

    name: str
    answers: tuple[Answers, ...]
    #: Its place among the names of the query folder, or with none of the collection.
    image: int | None = None
    file: Path | None = None
    words: str | None = None
    #: The part of the picture to look for: x, y, width and height.
    region: tuple[int, int, int, int] | None = None
    #: Images that count neither way: they are taken out of the ranking.
    junk: tuple[int, ...] = ()
    #: The classes under which its scores are also listed.
    groups: tuple[str, ...] = ()


@dataclass(frozen=True, eq=False, repr=False)
class Truth:
    """Topics in the order in which they are reported, and the rules of their benchmark."""

    #: Where they came from, in words.
    description: str
    topics: Sequence[Topic]
    notes: tuple[str, ...] = ()
    #: The name of the benchmark's protocol, if it has one of its own.
    protocol: str = ""
    #: A query's own picture stays in its ranking, and is judged like any other.
    finds_itself: bool = False
    #: Average precision is the area under the curve by the trapezoid rule.
    trapezoid: bool = False
    #: The benchmark is reported as the number of right answers among the first four hits.
    ns_score: bool = False
    #: Those that are customary for it, if any.
    cutoffs: tuple[int, ...] = ()
    #: The classes that it was made from, if it was.
    labels: Labels | None = None

    def __repr__(self) -> str:
        return f"<Truth {self.description}: {len(self.topics):,} queries>"

    @cached_property
    def graded(self) -> bool:
        return len({some.grade for topic in self.topics for some in topic.answers}) > 1

    @property
    def by_words(self) -> bool:
        return any(topic.words is not None for topic in self.topics[:1])
