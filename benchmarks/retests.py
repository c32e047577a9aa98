"""How often a mode's label is right under each habit of retesting, and what the retests of a large log cost."""

import time
import tracemalloc

import qcanalysis
from benchmarks.inputs import write_log
from benchmarks.measuring import heading, row
from qcanalysis.retest.results import measure_retests
from qcanalysis.retest.sections.units import units_section
from tests.retest.habits import HABITS, score_habit

RUNS = 100
ROWS = 5_000_000


def retest_habits(folder):
    heading("Failed units are", "Right label", "Wrong label", "95% range covers")
    for habit in HABITS:
        scores = score_habit(habit, RUNS, lambda table: qcanalysis.analyze(table).retests)
        row(habit, *(f"{share:.1%}" for share in scores))


def retest_costs(folder):
    analysis = qcanalysis.analyze(write_log(folder, ROWS))
    analysis.retests.to_dict()  # imports statsmodels
    jobs = {
        "Retest analysis": lambda: measure_retests(analysis.records.log, None, None).to_dict(),
        "Lists of units": lambda: units_section(analysis.retests.histories),
    }
    heading(f"On {ROWS:,} rows", "Processor time", "Peak memory")
    for name, job in jobs.items():
        start = time.process_time()
        job()
        seconds = time.process_time() - start
        tracemalloc.start()
        job()
        row(name, f"{seconds:.2f} s", f"{tracemalloc.get_traced_memory()[1] / 2**20:.0f} MB")
        tracemalloc.stop()
