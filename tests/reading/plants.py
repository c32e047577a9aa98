"""A simulated plant with known totals, written out in a random layout, with random headings and split into files."""

import csv
import io
import random
from collections import Counter
from dataclasses import dataclass
from datetime import datetime, timedelta

import qcanalysis

MODES = ["Leak", "Scratch", "Noise", "Burr"]
STEPS = ["Supply", "Current", "Clock", "Gain"]
HEADINGS = {
    "time": ["Date", "Production Date", "Timestamp", "Datum", "Fecha", "Test Time"],
    "line": ["Line", "Machine", "Work Center", "Cell", "Linie"],
    "shift": ["Shift", "Crew", "Schicht"],
    "inspected": ["Inspected", "Qty Inspected", "Sample Size", "Units Produced", "Total Qty", "Output", "Geprüft"],
    "defective": ["Defective", "Rejects", "Scrap Qty", "NG Qty", "Failed", "NOK", "Ausschuss"],
    "good": ["Good", "Good Qty", "OK", "Passed", "Accepted Qty"],
    "rate": ["Defect Rate", "Scrap %", "Reject Rate"],
    "yield": ["Yield", "FPY", "Pass Rate"],
    "type": ["Defect Type", "Reason", "Failure Mode", "Defect Category"],
    "booking": ["Type", "Transaction", "Disposition"],
    "quantity": ["Qty", "Quantity", "Pieces"],
    "serial": ["Serial", "Serial Number", "SN", "Barcode", "UUT", "Board ID"],
    "result": ["Result", "Status", "Outcome", "Verdict", "Pass/Fail"],
    "overall": ["Overall Result", "UUT Status", "Final Result"],
    "step": ["Step Name", "Measurement", "Test Name", "Parameter"],
    "value": ["Value", "Reading", "Measured"],
    "low": ["Low Limit", "LSL"],
    "high": ["High Limit", "USL"],
}
UNHEARD_OF = {"inspected": "ZK4", "defective": "MNG2", "good": "GTX", "serial": "Carrier Tag", "result": "EV"}
BYSTANDERS = {
    "Record ID": lambda rng, row: row + 1,
    "Order No": lambda rng, row: 7000 + row // 9,
    "Downtime Minutes": lambda rng, row: rng.randrange(40),
    "Temperature": lambda rng, row: round(rng.gauss(21, 2), 1),
    "Cost": lambda rng, row: rng.randrange(5, 90),
    "Operator": lambda rng, row: f"OP{rng.randrange(6)}",
    "Cavity": lambda rng, row: rng.randrange(1, 5),
    "Cycle Time": lambda rng, row: rng.randrange(28, 36),
}


@dataclass(frozen=True)
class Unit:
    serial: str
    time: datetime
    line: str
    shift: str
    results: tuple  # the failure mode at each attempt, or None for a pass


@dataclass(frozen=True)
class Export:
    layout: str
    split: str
    plain: bool  # every heading is a usual one, with one meaning
    files: list
    totals: tuple


def simulate_units(rng):
    start, rate, units = datetime(2026, rng.randrange(1, 12), 8), rng.uniform(0.04, 0.15), []
    for day in range(rng.randrange(12, 22)):
        for shift, hour in (("Early", 6), ("Late", 14)):
            for line in "AB":
                for place in range(rng.randrange(14, 30)):
                    mode = rng.choice(MODES) if rng.random() < rate else None
                    results = (mode, *rng.choice([[None], [mode, None], [mode, mode]])) if mode else (None,)
                    time = start + timedelta(days=day, hours=hour, minutes=15 * place, seconds=rng.randrange(1, 59))
                    units.append(Unit(f"SN{len(units) + 40_000}", time, line, shift, results))
    return units


def _samples(units):
    """For each shift of each line: its labels, its size and its first failures by mode."""
    samples = {}
    for unit in units:
        samples.setdefault((unit.time.date(), unit.line, unit.shift), []).append(unit.results[0])
    for (day, line, shift), results in samples.items():
        yield {"time": day, "line": line, "shift": shift}, len(results), Counter(filter(None, results))


def _by_sample(rows_of):
    return lambda units: [labels | row for labels, size, bad in _samples(units) for row in rows_of(size, bad)]


def _by_test(rows_of):
    return lambda units: [
        {"time": unit.time + timedelta(minutes=3 * attempt), "line": unit.line, "serial": unit.serial} | row
        for unit in units
        for attempt, mode in enumerate(unit.results)
        for row in rows_of(mode)
    ]


def _verdict(failed):
    return "FAIL" if failed else "PASS"


def _steps(mode):
    for step, cause in zip(STEPS, MODES, strict=True):
        failed = mode == cause
        yield {"step": step, "value": 9.7 if failed else 5.1, "low": 4, "high": 6, "result": _verdict(failed)}


def _bookings(size, bad):
    return [("Good", size - bad.total(), ""), *(("Scrap", count, mode) for mode, count in bad.items())]


LAYOUTS = {
    "defective of inspected": _by_sample(lambda size, bad: [{"inspected": size, "defective": bad.total()}]),
    "good and bad": _by_sample(lambda size, bad: [{"good": size - bad.total(), "defective": bad.total()}]),
    "good of inspected": _by_sample(lambda size, bad: [{"inspected": size, "good": size - bad.total()}]),
    "a rate": _by_sample(lambda size, bad: [{"inspected": size, "rate": f"{bad.total() / size:.2%}"}]),
    "a yield": _by_sample(lambda size, bad: [{"inspected": size, "yield": f"{1 - bad.total() / size:.2%}"}]),
    "a row for each type": _by_sample(
        lambda size, bad: [{"inspected": size, "type": mode, "defective": bad[mode]} for mode in MODES]
    ),
    "a column for each type": _by_sample(
        lambda size, bad: [{"inspected": size, "defective": bad.total()} | {mode: bad[mode] for mode in MODES}]
    ),
    "good and scrap rows": _by_sample(
        lambda size, bad: [
            {"booking": kind, "good": "" if mode else count, "defective": count if mode else "", "type": mode}
            for kind, count, mode in _bookings(size, bad)
        ]
    ),
    "bookings of one quantity": _by_sample(
        lambda size, bad: [{"booking": kind, "quantity": n, "type": mode} for kind, n, mode in _bookings(size, bad)]
    ),
    "the mode as the result": _by_test(lambda mode: [{"result": mode or "PASS"}]),
    "a result and a reason": _by_test(lambda mode: [{"result": _verdict(mode), "type": mode or ""}]),
    "a row for each measurement": _by_test(_steps),
    "measurements and a verdict": _by_test(lambda mode: [row | {"overall": _verdict(mode)} for row in _steps(mode)]),
}
LIST_AND_OUTPUT = "a defect list and an output table"
_LIST = _by_sample(lambda size, bad: [{"type": mode, "defective": count} for mode, count in bad.items()])
_OUTPUT = _by_sample(lambda size, bad: [{"inspected": size}])


def _days(units, start, stop):
    first = units[0].time.date()
    return [unit for unit in units if start <= (unit.time.date() - first).days < stop]


def _half_finished(units):
    early = [unit for unit in _days(units, 7, 8) if unit.time.hour < 8]
    return [_days(units, 0, 7) + early, _days(units, 5, 99)]


SPLITS = {
    "one file": lambda units: [units],
    "week after week": lambda units: [_days(units, 0, 7), _days(units, 7, 99)],
    "overlapping": lambda units: [_days(units, 0, 9), _days(units, 4, 99)],
    "half-finished day": _half_finished,
    "a file for each line": lambda units: [[unit for unit in units if unit.line == line] for line in "AB"],
    "the same file twice": lambda units: [units, units],
}


def write_export(seed):
    rng = random.Random(seed)
    units = simulate_units(rng)
    layout, split = rng.choice([*LAYOUTS, LIST_AND_OUTPUT]), rng.choice(["one file", *SPLITS])
    style = rng.choice([str, str, str.upper, lambda heading: heading.lower().replace(" ", "_")])
    headings = {key: style(rng.choice(names)) for key, names in HEADINGS.items()}
    odd = rng.choice(list(UNHEARD_OF)) if rng.random() < 0.3 else None
    # Without its name, only the files themselves tell one line from the other.
    left_out = {"line"} if split == "a file for each line" and layout != LIST_AND_OUTPUT and seed % 2 else set()
    form = {
        "headings": headings | ({odd: UNHEARD_OF[odd]} if odd else {}),
        "bystanders": rng.sample(list(BYSTANDERS), rng.randrange(4)),
        "day": rng.choice(["%Y-%m-%d", "%d.%m.%Y", "%m/%d/%Y", "%d/%m/%Y", "%d-%b-%Y"]),
        "delimiter": rng.choice(",,;\t"),
        "title": rng.random() < 0.2,
        "order": rng.random(),
    }
    writers = [_LIST, _OUTPUT] if layout == LIST_AND_OUTPUT else [LAYOUTS[layout]]
    tables = [rows_of(part) for part in SPLITS[split](units) for rows_of in writers]
    files = [_write(rows, left_out, **form) for rows in tables]
    totals = len(units), sum(unit.results[0] is not None for unit in units)
    known = not any(odd in rows[0] for rows in tables)
    open_output = headings["inspected"].lower() == "output" and totals[1] > totals[0] / 11  # it may be the good units
    return Export(layout, split, known and not open_output, files, totals)


def _write(rows, left_out, headings, bystanders, day, delimiter, title, order):
    keys = [key for key in rows[0] if key not in left_out] + bystanders
    random.Random(order).shuffle(keys)
    text = io.StringIO()
    writer = csv.writer(text, delimiter=delimiter)
    writer.writerows([["Quality export"], []] * title + [[headings.get(key, key) for key in keys]])
    for number, row in enumerate(sorted(rows, key=lambda row: row["time"])):
        # A row keeps its bystanders from one export to the next, except for the running numbers.
        rng = random.Random(f"{row['time']}{row['line']}{row.get('shift')}")
        cells = row | {name: BYSTANDERS[name](rng, number) for name in bystanders}
        cells["time"] = row["time"].strftime(day + " %H:%M:%S" * isinstance(row["time"], datetime))
        writer.writerow([cells[key] for key in keys])
    return text.getvalue().encode()


def try_reading(export):
    """ "right", "asked", "refused" or "wrong"."""
    try:
        defects = qcanalysis.analyze(export.files).to_dict()["defects"]
    except qcanalysis.InputError as error:
        return "asked" if error.question else "refused"
    return "right" if defects and (defects["inspected"], defects["defective"]) == export.totals else "wrong"
