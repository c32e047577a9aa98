"""The report as one HTML file that opens offline and prints to A4 or Letter."""

from dataclasses import replace
from datetime import date
from typing import Literal

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from qcanalysis.export.markup import TEMPLATES
from qcanalysis.present import frame, words
from qcanalysis.present.section import Chapter, Chart, Report, Section
from qcanalysis.present.tables import print_table

WIDTH = 900  # report.css shrinks this to the paper
HALF_WIDTH = 440
SMALL_HEIGHT = 195
TALLEST_HALF = 250  # taller charts have more labels than half the paper holds
TABLE_ROWS = 40


def of_report(report: Report) -> bytes:
    page = TEMPLATES.get_template("report.html").render(
        report=report,
        source=report.stamp.describe(),
        today=words.day(date.today()),
        printable=_printable,
        chart_rows=lambda charts: frame.rows_of(charts, lambda chart: chart.half and chart.height < TALLEST_HALF),
        figure=_figure,
        printed=lambda table: print_table(table, TABLE_ROWS),
        plotly=get_plotlyjs(),
    )
    return page.encode()


def _printable(chapter: Chapter, technical: bool) -> list[Section]:
    """Working lists belong in the workbook, and a section left with nothing to show is left out."""
    sections = [
        replace(section, tables=tuple(table for table in section.tables if len(table.rows) and not table.listing))
        for section in chapter.sections
        if section.technical == technical
    ]
    return [section for section in sections if section.verdict or section.charts or section.tables]


def _figure(chart: Chart, size: Literal["full", "half", "small"]) -> str:
    width = WIDTH if size == "full" else HALF_WIDTH
    figure = frame.framed(chart, width, SMALL_HEIGHT, frame.SMALL) if size == "small" else frame.framed(chart, width)
    figure["layout"]["width"] = width
    return to_json_plotly(figure)
