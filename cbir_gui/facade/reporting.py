"""A result laid out as a document: its plots on a screen, and any of it as files."""

from collections.abc import Sequence
from pathlib import Path
from typing import TYPE_CHECKING

from cbir_gui.evaluation.judging import Judge
from cbir_gui.evaluation.reports.plots.plot import Plot, shortened
from cbir_gui.evaluation.reports.plots.render import SCREEN_DPI, plot_pixels
from cbir_gui.evaluation.reports.sections import Document
from cbir_gui.evaluation.reports.table import Table
from cbir_gui.evaluation.sweep import check_sweep
from cbir_gui.facade.base import OpenFolder
from cbir_gui.images.decode import ImageSource
from cbir_gui.retrieval.comparison import ComparedRow
from cbir_gui.retrieval.examples import Region, load_picture

if TYPE_CHECKING:
    from cbir_gui.evaluation.evaluate import Report


class Reporting(OpenFolder):
    SCREEN_DPI = SCREEN_DPI
    plot_pixels = staticmethod(plot_pixels)
    shortened = staticmethod(shortened)
    check_sweep = staticmethod(check_sweep)

    @staticmethod
    def document(report: "Report") -> Document:
        from cbir_gui.evaluation.reports.contents import report_document

        return report_document(report)

    @staticmethod
    def file_stem(title: str) -> str:
        from cbir_gui.evaluation.reports.file_names import title_stems

        return title_stems([title])[0]

    @classmethod
    def report_folder(cls, chosen: Path, document: Document) -> Path:
        """Where a report does not litter: a subfolder, if ``chosen`` is already in other use."""
        from cbir_gui.evaluation.reports.report_folder import own_folder

        return own_folder(chosen, cls.file_stem(document.title))

    @staticmethod
    def write_item(item: Plot | Table, document: Document, file: Path) -> Path:
        """One plot or table of a document, in the format that the file's extension names."""
        from cbir_gui.evaluation.export import write_plot, write_table

        return (
            write_plot(item, file) if isinstance(item, Plot) else write_table(item, document, file)
        )

    def write_comparison(
        self,
        rows: Sequence[ComparedRow],
        file: Path,
        count: int,
        judge: Judge,
        title: str,
        picture: ImageSource | None,
        region: Region | None = None,
    ) -> Path:
        """Up to ``count`` hits of each row under their query, in the format of the file's name."""
        from cbir_gui.evaluation.export import write_plot
        from cbir_gui.evaluation.reports.plots.side_by_side import (
            MOST_HITS,
            PICTURE_SIDE,
            ComparisonPlot,
            PicturedRow,
        )

        pictured = []
        for row in rows:
            if hits := row.hits[: min(count, MOST_HITS)]:
                precision = judge.precision(hits)
                pictures = [self.stores.thumbnail(hit.name, PICTURE_SIDE) for hit in hits]
                marks = [judge.is_right(hit) for hit in hits]
                pictured.append(
                    PicturedRow(row.title, precision.tally if precision else "", pictures, marks)
                )
        query = None if picture is None else load_picture(picture, region).rgb
        return write_plot(ComparisonPlot(title, "", query, pictured), file)
