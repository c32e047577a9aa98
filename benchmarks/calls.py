"""The Python call and the command line, beside the peers."""

import subprocess
import sys
from statistics import median

import numpy as np

import qcanalysis
from benchmarks import inputs, peers
from benchmarks.measuring import apart, duration, heading, row, stopwatch

ROWS = 5_000_000


def daily(folder):
    heading("Daily counts, from CSV bytes", "qcanalysis", "Rbeast", "Ratio")
    for days, spread in [(60, 0), (365, 0), (3650, 0), (3650, 0.3), (14_600, 0)]:
        ours, theirs = [], []
        for seed in range(9):
            table = inputs.daily_table(days, seed, spread)
            content = table.to_csv(index=False).encode()
            with stopwatch(ours):
                qcanalysis.analyze(content).to_dict()
            with stopwatch(theirs):
                peers.rbeast_changes(table)
        ours, theirs = median(ours), median(theirs)
        row(f"{days:,} days" + ", scattered" * bool(spread), duration(ours), duration(theirs), f"{ours / theirs:.2f}")


def first_pass_yield(paths):
    return qcanalysis.analyze(paths).to_dict()["retest"]["first_pass_yield"]


def group_count(paths):
    return len(qcanalysis.analyze(paths, by="product").to_dict()["defects"]["groups"])


def _measure(job, small, paths):
    import resource  # not on Windows

    job(small)
    with stopwatch(times := []):
        answer = job(paths)
    peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss
    return times[0], peak / (2**20 if sys.platform == "darwin" else 2**10), answer


def _report(name, job, small, paths):
    seconds, megabytes, answer = np.median([apart(_measure, job, small, paths) for _ in range(3)], axis=0)
    row(name, duration(seconds), f"{megabytes:,.0f} MB")
    return answer


def large(folder):
    heading("Large input", "Time", "Peak memory")
    small, yields = apart(inputs.write_log, folder, 5000), []
    for form in inputs.LOG_FORMS:
        paths = apart(inputs.write_log, folder, ROWS, form)
        if form == "clean":
            yields.append(_report("5 million rows, pandas script", peers.pandas_yields, small, paths))
        yields.append(_report(f"5 million rows, {form}", first_pass_yield, small, paths))
        for path in paths:
            path.unlink()
    assert np.allclose(yields, yields[0], rtol=1e-12), yields
    for millions in (2, 20):
        paths = apart(inputs.write_log, folder, millions * 10**6)
        _report(f"{millions} million rows", first_pass_yield, small, paths)
        paths[0].unlink()
    for groups in (50, 500):
        paths = inputs.write_groups(folder, groups)
        assert _report(f"{groups} groups × 365 days", group_count, inputs.write_groups(folder, 2), paths) == groups


def command_line(folder):
    heading("Command line, start-up included", "`analyze`", "`report`")
    cases = {
        "365 days": inputs.write_daily(folder, 365),
        "Log of 40,000 rows": apart(inputs.write_log, folder, 40_000),
        "Log of 5 million rows": apart(inputs.write_log, folder, ROWS),
    }
    for name, paths in cases.items():
        commands = (["analyze", *paths], ["report", *paths, "-o", folder / "report.html"])
        row(name, *(duration(median(_run(command) for _ in range(3))) for command in commands))


def _run(arguments):
    with stopwatch(times := []):
        subprocess.run([sys.executable, "-m", "qcanalysis", *arguments], check=True, stdout=subprocess.DEVNULL)
    return times[0]
