"""The report as one HTML file that opens offline and prints to A4 or Letter."""

from collections.abc import Iterable, Iterator
from dataclasses import replace
from datetime import date
from typing import Literal

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from qcanalysis.export.markup import TEMPLATES
from qcanalysis.present import frame, words
from qcanalysis.present.section import Chart, Report, Topic
from qcanalysis.present.tables import print_table

WIDTHS = {"full": 900, "half": 440, "small": 420}  # report.css shrinks these to the paper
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


def _printable(topics: Iterable[Topic], technical: bool) -> Iterator[Topic]:
    """Working lists belong in the workbook, and a section left with nothing to show is left out."""
    for topic in topics:
        section = topic.section
        tables = tuple(table for table in section.tables if len(table.rows) and not table.listing)
        if section.technical == technical and (section.verdict or section.charts or tables):
            yield replace(topic, section=replace(section, tables=tables))


def _figure(chart: Chart, size: Literal["full", "half", "small"]) -> str:
    figure = frame.framed(chart, WIDTHS[size], text=frame.SMALL if size == "small" else frame.PAGE)
    figure["layout"]["width"] = WIDTHS[size]
    return to_json_plotly(figure)
