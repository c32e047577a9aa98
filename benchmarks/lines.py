"""A saved line of 365 files and 5 million rows: opening it after a restart, and adding a day."""

import gc
import os
import time
from statistics import median

import qcanalysis
from benchmarks import inputs
from benchmarks.measuring import apart, duration, heading, row
from qcanalysis.analysis import View, analyze_records
from qcanalysis.lines import adding, derived, store
from qcanalysis.reading.source import Source

ROWS = 5_000_000
REPEATS = 3


def _create(paths):
    adding.create("Line", [Source(path.name, path) for path in paths], {})


def _open():
    derived.read_line(store.require("Line"))


def _open_and_analyze():
    return analyze_records(derived.read_line(store.require("Line")), View()).to_dict()


def _add(path):
    assert adding.add(store.require("Line"), [Source(path.name, path)]).files


def _afresh(paths):
    return qcanalysis.analyze(paths).to_dict()


def _timed(small, job, *arguments):
    """In a new process, once the libraries are loaded, as they are by the time that the dashboard shows."""
    qcanalysis.analyze(small).to_dict()
    gc.freeze()  # as the dashboard does then
    start = time.perf_counter(), time.process_time()
    answer = job(*arguments)
    return time.perf_counter() - start[0], time.process_time() - start[1], answer


def saved_line(folder, rows=ROWS):
    os.environ["QCANALYSIS_HOME"] = str(folder / "home")
    small, paths = apart(inputs.write_log, folder, 5000), apart(inputs.write_log, folder, rows, "365 files")

    def report(name, jobs):
        times, processor_times, answers = zip(*(apart(_timed, small, *job) for job in jobs), strict=True)
        row(name, duration(median(times)), duration(median(processor_times)))
        return answers[0]

    heading(f"A saved line of 365 files, {rows:,} rows", "Time", "Processor time")
    report("Saving it", [(_create, paths[:-REPEATS])])
    report("Adding a day", [(_add, path) for path in paths[-REPEATS:]])
    report("Opening it", [(_open,)] * REPEATS)
    opened = report("Opening and analysing it", [(_open_and_analyze,)] * REPEATS)
    assert report("The same files, not saved", [(_afresh, paths)]) == opened
