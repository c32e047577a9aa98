"""The processor time of the briefings and the exports, once the files are read and analysed."""

import time

import qcanalysis
from benchmarks.inputs import write_daily, write_groups, write_log
from benchmarks.measuring import duration, heading, row
from qcanalysis.analysis import stamp_defects
from qcanalysis.defects.settings import DailySettings
from qcanalysis.export import document, workbook
from qcanalysis.overview.briefing import overview
from qcanalysis.report import build_report
from qcanalysis.review.briefing import review, usual_choice


def timed(function, *args):
    start = time.process_time()
    return function(*args), duration(time.process_time() - start)


def weekly(analysis):
    stamp = stamp_defects(analysis.records, analysis.view)
    return review(analysis.defects, stamp, DailySettings(), usual_choice(analysis.defects))


def exports(folder):
    build_report(qcanalysis.analyze(write_log(folder, 5000)))  # loads the libraries
    heading("Input", "Overview", "Weekly review", "Gathering the report", "Writing it", "Writing the workbook")
    inputs = {
        "365 days": lambda: write_daily(folder, 365),
        "500 groups × 365 days": lambda: write_groups(folder, 500),
        "Log of 5 million rows": lambda: write_log(folder, 5_000_000),
    }
    for name, write in inputs.items():
        analysis = qcanalysis.analyze(write())
        briefings = timed(overview, analysis, DailySettings())[1], timed(weekly, analysis)[1]
        report, gathering = timed(build_report, analysis)
        row(name, *briefings, gathering, timed(document.of_report, report)[1], timed(workbook.of_report, report)[1])
