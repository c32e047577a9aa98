"""The report as one HTML file that opens offline and prints to A4 or Letter."""

from datetime import date

from plotly.io.json import to_json_plotly
from plotly.offline import get_plotlyjs

from qcanalysis.export.markup import TEMPLATES
from qcanalysis.present import frame, words
from qcanalysis.present.section import Chart, Report
from qcanalysis.present.tables import print_table

WIDTH = 900  # report.css shrinks this to the paper
SMALL_WIDTH = 430
TABLE_ROWS = 40
LISTING_ROWS = 10


def of_report(report: Report) -> bytes:
    page = TEMPLATES.get_template("report.html").render(
        report=report,
        source=frame.describe(report.stamp),
        today=words.day(date.today()),
        technical=[section for chapter in report.chapters for section in chapter.sections if section.technical],
        figure=_figure,
        printed=lambda table: print_table(table, LISTING_ROWS if table.listing else TABLE_ROWS),
        plotly=get_plotlyjs(),
    )
    return page.encode()


def _figure(chart: Chart, small: bool = False) -> str:
    width = SMALL_WIDTH if small else WIDTH
    figure = frame.framed(chart, width)
    figure["layout"]["width"] = width
    return to_json_plotly(figure)
