"""The three classifiers of Savoj and Shoushtarian 2019, section 3.3, and logistic regression.

Each takes points of total variance 1 and classes numbered from 0, and returns a function that
gives every class a confidence. They call ``tick`` often, so that training can be stopped.
"""

import warnings
from collections.abc import Callable
from dataclasses import dataclass
from typing import TypeVar

import numpy as np

from cbir_gui.arrays import Array, Floats, Indices
from cbir_gui.progress import OnProgress, Progress
from cbir_gui.threads import limit_threads, on_threads

#: From points to a row of confidences for each, which sums to 1.
Classifier = Callable[[Floats], Array]
Tick = Callable[[], None]
T = TypeVar("T")

TITLES = {
    "svm": "Linear SVM",
    "knn": "Nearest neighbor",
    "forest": "Random forest",
    "logistic": "Logistic regression",
}
TREES = 500
SVM_C = 1.0
LOGISTIC_C = 50.0

# Margins and distances become confidences at rates that roughly match held-out accuracy.
_MARGIN_RATE = 4.0
_DISTANCE_RATE = 20.0


class TrainedClassifier:
    """``confidences`` has a column for each of ``classes``, which are those that it was shown."""

    def __init__(self, name: str, points: Floats, classes: Indices, progress: OnProgress) -> None:
        self.classes, numbered = np.unique(classes, return_inverse=True)
        train = {"svm": _svm, "knn": _nearest, "forest": _forest, "logistic": _logistic}[name]
        self.confidences = train(points, numbered, lambda: progress(Progress("Training")))


def _svm(points: Floats, classes: Indices, tick: Tick) -> Classifier:
    """One linear machine for each class against the rest."""
    from sklearn.svm import LinearSVC

    exact = points.astype(np.float64)

    def separate(label: int) -> Array:
        machine = LinearSVC(C=SVM_C, dual=False, tol=1e-3).fit(exact, classes == label)
        return np.append(machine.coef_, machine.intercept_)

    planes = np.array(_in_threads(separate, classes.max() + 1, tick)).T
    return lambda queries: _softmax(_MARGIN_RATE * (queries @ planes[:-1] + planes[-1]))


def _logistic(points: Floats, classes: Indices, tick: Tick) -> Classifier:
    """Components are whitened halfway first, or the penalty would silence all the small ones."""
    from sklearn.linear_model import LogisticRegression

    spreads = points.std(axis=0)
    gains = (spreads > 0) / np.sqrt(spreads * spreads.sum() + 1e-12)
    model = LogisticRegression(C=LOGISTIC_C, tol=1e-5, max_iter=300).set_callbacks(_Ticking(tick))
    # It warns of classes with few images and of reaching max_iter. Neither is a fault here.
    quiet = warnings.catch_warnings(action="ignore", category=UserWarning)
    # Each step goes from NumPy's BLAS to SciPy's, whose idle threads would spin against each other.
    with quiet, limit_threads(1, libraries=True):
        model.fit(points * gains, classes)
    return lambda queries: model.predict_proba(queries * gains)


@dataclass(frozen=True)
class _Ticking:
    """A scikit-learn callback that ticks at each step of a solver."""

    tick: Tick

    def setup(self, estimator: object, context: object) -> None:
        self.tick()

    teardown = on_fit_task_begin = on_fit_task_end = setup


def _nearest(points: Floats, classes: Indices, tick: Tick) -> Classifier:
    """Each class is as good as its nearest image, by Euclidean distance."""
    order = np.argsort(classes, kind="stable")
    points, starts = points[order], np.searchsorted(classes[order], np.arange(classes.max() + 1))
    lengths = (points**2).sum(axis=1)

    def classify(queries: Floats) -> Array:
        squares = (queries**2).sum(axis=1, keepdims=True) - 2 * queries @ points.T + lengths
        nearest = np.minimum.reduceat(squares, starts, axis=1)
        return _softmax(-_DISTANCE_RATE * np.sqrt(nearest.clip(0), dtype=np.float64))

    return classify


def _forest(points: Floats, classes: Indices, tick: Tick) -> Classifier:
    """Each tree has one vote."""
    from cbir_gui.retrieval.learning.forest import Grower

    trees = _in_threads(Grower(points, classes).grow, TREES, tick)

    def classify(queries: Floats) -> Array:
        queries = np.ascontiguousarray(queries, np.float32)
        votes = np.zeros((len(queries), classes.max() + 1), np.intp)
        for tree in trees:
            tree.vote(queries, votes)
        return votes / len(trees)

    return classify


def _in_threads(work: Callable[[int], T], count: int, tick: Tick) -> list[T]:
    """``work(0)`` to ``work(count - 1)``, which release the GIL while they fit."""
    return on_threads(work, range(count), lambda _: tick(), most=8)


def _softmax(scores: Array) -> Array:
    from scipy.special import softmax

    shares: Array = softmax(scores, axis=1)
    return shares
