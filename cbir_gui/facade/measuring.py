"""Measuring against labels and other ground truth."""

import os
from collections.abc import Iterable, Iterator, Sequence
from contextlib import contextmanager
from pathlib import Path
from typing import TYPE_CHECKING

from cbir_gui.errors import UsageError
from cbir_gui.evaluation.protocol import LEAVE_ONE_OUT, Protocol, QuerySet
from cbir_gui.facade.base import Location, PresetChoice, Weights
from cbir_gui.facade.indexing import Indexing
from cbir_gui.features.descriptor import Descriptor
from cbir_gui.images.labels.classes import Labels
from cbir_gui.images.labels.truth.by_class import class_truth
from cbir_gui.images.labels.truth.topics import Truth
from cbir_gui.images.walk import Listing
from cbir_gui.progress import OnProgress, unwatched
from cbir_gui.retrieval.presets import Preset, Term
from cbir_gui.retrieval.words import WORDS_PRESET, readers
from cbir_gui.store.snapshot import Snapshot
from cbir_gui.threads import limit_threads

if TYPE_CHECKING:
    from cbir_gui.evaluation.classification import Classification, ClassifierTable
    from cbir_gui.evaluation.evaluate import Report
    from cbir_gui.evaluation.papers.reproduction import Reproduction
    from cbir_gui.evaluation.reports.table import Table
    from cbir_gui.evaluation.tuning import Tuning
    from cbir_gui.evaluation.variation import Varied
    from cbir_gui.images.labels.truth.mentions import Pictures


class Measuring(Indexing):
    def evaluate(
        self,
        presets: PresetChoice | Sequence[PresetChoice] | None = None,
        *,
        preset: PresetChoice | None = None,
        weights: Weights = None,
        rerank: bool | None = None,
        labels: Location = "auto",
        truth: Location | None = None,
        at: str | int | Iterable[int] | None = None,
        vary: "Varied" = (),
        protocol: Protocol | None = None,
        queries: Location | None = None,
        sweep: Sequence[str] = (),
        progress: OnProgress = unwatched,
    ) -> "Report":
        """Precision, recall, mAP, MRR and nDCG of one preset or several, by default leave-one-out.

        ``truth`` gives right answers for each query, in place of ``labels``: a file of qrels,
        captions or labels, a folder as Oxford's, "holidays" or "ukbench". ``at`` are the cutoffs.
        ``vary`` makes a run for each value, as in ``{"regions.k": [4, 8]}``. ``queries`` is a
        separate folder of them. ``sweep`` names two descriptors to shift the weight between.
        """
        from cbir_gui.evaluation.evaluate import evaluate
        from cbir_gui.evaluation.sweep import sweep_steps
        from cbir_gui.evaluation.variation import Study, base_for, variations

        if truth is not None and labels != "auto":
            raise UsageError("The ground truth takes the place of labels. Give only one of them.")
        protocol = protocol or LEAVE_ONE_OUT
        protocol = protocol if at is None else protocol.cut_at(at)
        varied = variations(vary)
        other = None
        if queries is not None:
            other = Measuring(queries, compute=self._compute, on_update=lambda _: None)
        # The truth is checked first, so that a fault in it is not reported after a long indexing.
        listing, known = self._known(progress)
        judged = self._truth(truth, labels, known, other) if known else None

        by_words = isinstance(judged, Truth) and judged.by_words
        given = presets if preset is None else preset
        if given is None:
            usual = self.preset(WORDS_PRESET if by_words else "default", weights)
            given = base_for(varied, usual) if varied and weights is None else usual
        choices = [given] if isinstance(given, Preset | str | os.PathLike) else given
        bases = tuple(self.preset(choice, weights, rerank) for choice in choices)
        if by_words:  # Nothing else has a say in such a ranking, so nothing else is indexed.
            bases = tuple(readers(one).with_rerank(False) for one in bases)
        study = Study(bases, varied) if varied and bases else None
        chosen = study.presets() if study else bases
        steps = sweep_steps(bases[0], *sweep) if sweep and bases else ()
        descriptors = [*{it: None for one in (*chosen, *steps) for it in one.descriptors}]
        if not descriptors:
            raise UsageError("Choose at least one preset or descriptor to evaluate.")
        snapshot = self._ready(descriptors, progress, listing)
        for one in *chosen, *steps:
            self._require_rows(snapshot, one.weighted, every=False)
        asked = other._ready(descriptors, progress) if other is not None else None
        if judged is None or snapshot.names is not known or asked is not None:
            their_names = None if asked is None else asked.names
            judged = self._truth(truth, labels, snapshot.names, other, their_names)
        outside = None
        if other is not None and asked is not None:
            theirs = other.labels(truth or labels) if isinstance(judged, Labels) else None
            outside = QuerySet(asked, theirs, other.folder)
        with limit_threads(self._jobs, libraries=True):
            return evaluate(
                snapshot,
                study or chosen,
                judged,
                protocol,
                outside,
                progress,
                folder=self.folder,
                sweep=steps,
            )

    def ground_truth(
        self, source: Location, queries: Location | None = None, progress: OnProgress = unwatched
    ) -> Truth:
        """What ``evaluate`` would take as its ``truth``, or its fault. Nothing is indexed."""
        names = self.listing(progress).names or self.snapshot().names
        found = self._truth(source, "auto", names, None if queries is None else Measuring(queries))
        return class_truth(found, names) if isinstance(found, Labels) else found

    def classify(
        self,
        preset: PresetChoice = "classify",
        *,
        classifier: str | None = None,
        folds: int = 5,
        holdout: bool = False,
        labels: Location = "auto",
        progress: OnProgress = unwatched,
    ) -> "Classification":
        """The cross-validated accuracy of classify-then-cluster."""
        from cbir_gui.evaluation.classification import cross_validate
        from cbir_gui.retrieval.stages.classify import classifier_of

        chosen = self.preset(preset).by_look()
        method = classifier_of(chosen, classifier)
        with self._labeled(chosen.descriptors, labels, progress) as (snapshot, classes):
            return cross_validate(
                snapshot, chosen, classes, method, folds=folds, holdout=holdout, progress=progress
            )

    def classifier_table(
        self,
        preset: PresetChoice = "classify",
        *,
        folds: int = 5,
        holdout: bool = False,
        labels: Location = "auto",
        progress: OnProgress = unwatched,
    ) -> "ClassifierTable":
        """The accuracy of each descriptor, and of all together, under each classifier."""
        from cbir_gui.evaluation.classification import classifier_table

        chosen = self.preset(preset).by_look()
        with self._labeled(chosen.descriptors, labels, progress) as (snapshot, classes):
            return classifier_table(
                snapshot, chosen, classes, folds=folds, holdout=holdout, progress=progress
            )

    def tune(
        self,
        preset: PresetChoice = "default",
        *,
        labels: Location = "auto",
        folds: int = 5,
        progress: OnProgress = unwatched,
    ) -> "Tuning":
        """Learn the preset's weights from labels, and score them on held-out folds."""
        from cbir_gui.evaluation.tuning import tune

        chosen = self.preset(preset)
        with self._labeled(chosen.descriptors, labels, progress, several=True) as (
            snapshot,
            classes,
        ):
            return tune(snapshot, chosen, classes, folds, progress)

    def reproduce(
        self, paper: str | int, *, labels: Location = "auto", progress: OnProgress = unwatched
    ) -> "Reproduction":
        """The tables and figures of the 2020 or the 2019 paper."""
        from cbir_gui.evaluation.papers.reproduce import descriptors_for, reproduce

        with self._labeled(descriptors_for(str(paper)), labels, progress) as (snapshot, classes):
            return reproduce(snapshot, str(paper), classes, self.folder, progress)

    def forecast(self, paper: str | int) -> str:
        """How long ``reproduce`` will take, in a sentence."""
        from cbir_gui.evaluation.papers.reproduce import check_paper, forecast

        check_paper(str(paper))
        names = self.snapshot().names or self.listing().names
        with limit_threads(self._jobs):
            return forecast(str(paper), len(names))

    @staticmethod
    def check_variation(preset: Preset, varied: "Varied") -> None:
        """Refuse at once what ``evaluate`` would refuse to vary."""
        from cbir_gui.evaluation.variation import Study, variations

        Study((preset,), variations(varied)).presets()

    @staticmethod
    def values_to_try(term: Term, parameter: str) -> str:
        from cbir_gui.evaluation.variation import values_to_try

        return values_to_try(term, parameter)

    @staticmethod
    def tables(report: "Report", *, details: bool = False) -> Sequence["Table"]:
        """A report's main tables, or all of them."""
        from cbir_gui.evaluation.reports.contents import main_tables, report_document

        return report_document(report).tables if details else main_tables(report)

    @staticmethod
    def write_report(
        result: "Report | Reproduction", folder: Path, progress: OnProgress = unwatched
    ) -> Path:
        from cbir_gui.evaluation.export import write_report

        return write_report(result, folder, progress)

    def _known(self, progress: OnProgress) -> tuple[Listing | None, Sequence[str]]:
        """The names that indexing will leave, as far as they can be known before it."""
        listing = self.listing(progress) if self._must_look or not len(self) else None
        return listing, (listing and listing.names) or self.snapshot().names

    def _truth(
        self,
        source: Location | None,
        labels: Location,
        names: Sequence[str],
        other: "Measuring | None",
        their_names: Sequence[str] | None = None,
    ) -> Truth | Labels:
        from cbir_gui.images.labels.truth.sources import read_truth

        if source is None:
            found = self.labels(labels, names)
            found.require("Without ground truth such as qrels, this", several=True)
            return found
        asking = other._pictures(their_names or other.listing().names) if other else None
        return read_truth(source, self._pictures(names), asking)

    def _pictures(self, names: Sequence[str]) -> "Pictures":
        from cbir_gui.images.labels.truth.mentions import Pictures

        unreadable = {problem.path for problem in self.problems()}.difference(names)
        return Pictures(self.folders, names, sorted(unreadable))

    @contextmanager
    def _labeled(
        self,
        descriptors: Sequence[Descriptor],
        source: Location,
        progress: OnProgress,
        *,
        every: bool = True,
        several: bool = False,
    ) -> Iterator[tuple[Snapshot, Labels]]:
        # Labels are checked first, so that their absence is not reported after a long indexing.
        listing, known = self._known(progress)
        labels = self.labels(source, known) if known else None
        if labels is not None:
            labels.require("This", several=several)
        snapshot = self._ready(descriptors, progress, listing)
        self._require_rows(snapshot, descriptors, every=every)
        if labels is None or snapshot.names is not known:
            labels = self.labels(source, snapshot.names)
        with limit_threads(self._jobs, libraries=True):
            yield snapshot, labels
