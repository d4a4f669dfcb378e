import threading
from concurrent.futures import ThreadPoolExecutor

import numpy as np
import pytest
from sklearn.ensemble import RandomForestClassifier
from sklearn.linear_model import LogisticRegression
from sklearn.neighbors import KNeighborsClassifier
from sklearn.svm import LinearSVC

from cbir_gui import threads
from cbir_gui.progress import Stopped, unwatched
from cbir_gui.retrieval.learning.classifiers import LOGISTIC_C, SVM_C, TREES, TrainedClassifier
from cbir_gui.retrieval.presets import CLASSIFIERS
from cbir_gui.threads import limit_threads


@pytest.fixture(scope="module")
def problem():
    """Four classes that overlap, so that classifiers can be told apart."""
    random = np.random.default_rng(0)
    classes = np.arange(240) % 4
    points = 0.15 * random.normal(size=(4, 9))[classes] + 0.3 * random.normal(size=(240, 9))
    return points[:120].astype(np.float32), classes[:120], points[120:].astype(np.float32)


def confidences(name, problem):
    points, classes, queries = problem
    return TrainedClassifier(name, points, classes, unwatched).confidences(queries)


@pytest.mark.parametrize(
    ("name", "reference"),
    [("svm", LinearSVC(C=SVM_C, dual=False)), ("knn", KNeighborsClassifier(1))],
)
def test_predictions_are_those_of_scikit_learn(name, reference, problem):
    found = confidences(name, problem)
    assert found.argmax(axis=1).tolist() == reference.fit(*problem[:2]).predict(problem[2]).tolist()
    np.testing.assert_allclose(found.sum(axis=1), 1, rtol=1e-5)


@pytest.mark.parametrize(
    ("name", "reference", "tolerance"),
    [
        ("logistic", LogisticRegression(C=LOGISTIC_C, tol=1e-6, max_iter=1000), 0.01),
        # Two forests differ by their random draws.
        ("forest", RandomForestClassifier(TREES, random_state=0), 0.12),
    ],
)
def test_confidences_are_those_of_scikit_learn(name, reference, tolerance, problem):
    points, classes, queries = problem
    spreads = points.std(axis=0)
    scale = np.sqrt(spreads * spreads.sum()) if name == "logistic" else 1
    expected = reference.fit(points / scale, classes).predict_proba(queries / scale)
    np.testing.assert_allclose(confidences(name, problem), expected, atol=tolerance)


@pytest.mark.parametrize("name", [name for name in CLASSIFIERS if name != "knn"])
def test_training_can_be_stopped_and_leaves_no_thread(name, problem):
    ticks = []

    def stop(progress):
        ticks.append(progress)
        if len(ticks) == 4:
            raise Stopped

    before = threading.active_count()
    with pytest.raises(Stopped):
        TrainedClassifier(name, *problem[:2], stop)
    assert threading.active_count() == before


@pytest.mark.parametrize("name", ["svm", "forest"])
@pytest.mark.parametrize("jobs", [1, 3])
def test_the_thread_limit_bounds_the_pool(name, jobs, problem, monkeypatch):
    sizes = []

    def pool(size):
        sizes.append(size)
        return ThreadPoolExecutor(size)

    monkeypatch.setattr(threads, "ThreadPoolExecutor", pool)
    with limit_threads(jobs):
        confidences(name, problem)
    assert sizes == [jobs]
