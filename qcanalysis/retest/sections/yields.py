"""Yield after each attempt and at each operation, and a count of where every unit ended up."""

import numpy as np
import pandas as pd

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.operations import OperationYield, follow_serials, yields_by_operation
from qcanalysis.retest.models.yields import Yields
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.modes import FORMATS, mode_rows


def yield_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not results.yields:
        text = "Yields need the number of units that passed."
        return (Section("yields", "Yield", Verdict(text, "unsure", prompt="Add rows with the mode PASS.")),)
    stamp = wording.scoped(results, stamp)
    return *_operation_sections(results, stamp), _yield_section(results.yields, stamp, results.several_operations)


def _finding(yields: Yields, subject: str) -> str:
    passed = np.cumsum([yields.passes[0], yields.passed_untouched, yields.repaired])
    first, retested, repaired = words.rates(*passed / yields.units)
    if yields.passed_untouched:
        repairs = f", and repairs to {repaired}" * bool(yields.repaired)
        return f"Retests lift the {subject} from {first} to {retested}{repairs}"
    if yields.repaired:
        return f"Repairs lift the {subject} from {first} to {repaired}"
    if yields.unclear:
        return f"The {subject} is at least {first}: the file counts no passes on retest"
    return f"The {subject} is {first}, {'and retests added nothing' if yields.retests else 'with no retests'}"


def _yield_section(yields: Yields, stamp: Stamp, per_operation: bool) -> Section:
    steps, finding = _steps(yields), _finding(yields, "yield per operation" if per_operation else "yield")
    text = f"{finding}."
    if late := yields.outcomes[Outcome.PASSED_BEYOND_LIMIT]:
        text += f" That includes {words.counted(late, 'unit')} that passed only beyond the attempt limit."
    if yields.failed_after_passing:
        fall = f"Failures after a pass bring it down to {words.rate(yields.final.value)}"
        text, finding = f"{text} {fall}.", f"{finding}. {fall}"
    ledger, table = (
        _ledger(yields, per_operation),
        Table("yield-by-attempt", "Yield step by step", steps, {"Yield": "rate"}),
    )
    if not yields.passed_untouched + yields.repaired:
        return Section("yields", "Yield", Verdict(text), tables=(ledger,))
    return Section("yields", "Yield", Verdict(text), (), (_gain_chart(steps, finding, stamp),), (ledger, table))


def _steps(yields: Yields) -> pd.DataFrame:
    gains = {f"Attempt {attempt}": count for attempt, count in enumerate(yields.passes.tolist(), 1)}
    extra = {"Beyond the limit": int(yields.outcomes[Outcome.PASSED_BEYOND_LIMIT]), "After repair": yields.repaired}
    gains |= {name: count for name, count in extra.items() if count}
    steps = pd.DataFrame({"Step": list(gains), "Units gained": list(gains.values())})
    return steps.assign(Yield=steps["Units gained"].cumsum() / yields.units)


def _gain_chart(steps: pd.DataFrame, finding: str, stamp: Stamp) -> Chart:
    rows = [
        (step, gain, f"<b>+{gain:,}</b>  yield {reached}", theme.UNSURE if step == "After repair" else theme.BETTER)
        for step, gain, reached in zip(steps.Step, steps["Units gained"], words.rates(*steps.Yield), strict=True)
    ]
    figure, height = bars(rows[1:])
    return Chart("yield-by-attempt", finding, figure, stamp, "Units that first passed at each step", height)


def _ledger(yields: Yields, per_operation: bool) -> Table:
    counts = {
        "Passed first time": int(yields.passes[0]),
        "Passed untouched, on a retest": yields.passed_untouched,
        "Passed after repair": yields.repaired,
        "Never passed: scrapped": int(yields.outcomes[Outcome.SCRAPPED]),
        "Never passed: testing stopped early": int(yields.outcomes[Outcome.LEFT]),
        "Open: may yet be retested": yields.open,
        "Unclear from the counts": yields.unclear,
        "All units": yields.units,
        "Of those that passed, failed their latest test": yields.failed_after_passing,
    }
    rows = pd.DataFrame({"Outcome": list(counts), "Units": list(counts.values())}).query("Units > 0")
    title = "Where every unit ended up" + ", counted at each operation" * per_operation
    return Table("unit-outcomes", title, rows.assign(Share=rows.Units / yields.units), {"Share": "rate"})


def _operation_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (results.histories and results.several_operations):
        return ()
    operations, rolled = yields_by_operation(results.histories), follow_serials(results.histories)
    lowest = (
        f"First-pass yield is lowest at {wording.quoted(operations[0].name)}: {words.rate(operations[0].first_pass)}"
    )
    first, final = words.rates(rolled.first_pass.value, rolled.final.value)
    text = f"{lowest}. " * bool(operations[0].first_pass < 1) + (
        f"Through all of their operations, {first} of serials were right first time "
        f"({rolled.right_first_time:,} of {rolled.serials:,}), and {final} were good in the end."
    )
    rows = pd.DataFrame(operations).set_axis(["Operation", "Units", "First-pass yield", "Final yield"], axis=1)
    tables = [Table("operations", "Yield at each operation", rows, dict.fromkeys(rows.columns[2:], "rate"))]
    if places := [(name, mode) for name, own in results.operation_modes.items() for mode in own]:
        modes = mode_rows([mode for _, mode in places])
        modes.insert(0, "Operation", [name for name, _ in places])
        tables.append(Table("modes-by-operation", "Failure modes at each operation", modes, FORMATS))
    charts = (_operations_chart(operations, lowest, stamp),) if operations[0].first_pass < 1 else ()
    note = "Everywhere else, the defect rate included, a serial counts as one unit at each operation."
    return (Section("operations", "Operations", Verdict(text), (), charts, tuple(tables), (note,)),)


def _operations_chart(operations: tuple[OperationYield, ...], finding: str, stamp: Stamp) -> Chart:
    shown = operations[: parts.MOST_ROWS]
    names, rates = parts.labels([each.name for each in shown]), words.rates(*(each.first_pass for each in shown))
    figure, height = bars(
        [
            (name, 1 - each.first_pass, f"{words.rate(1 - each.first_pass)} fail, yield <b>{rate}</b>", theme.WORSE)
            for name, each, rate in zip(names, shown, rates, strict=True)
        ]
    )
    return Chart(
        "yield-by-operation",
        finding,
        figure,
        stamp,
        "Share of the units at each operation that fail their first test",
        height,
    )
