"""Yield after each attempt and at each operation, and a count of where every unit ended up."""

import numpy as np
import pandas as pd

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.operations import OperationYield, follow_serials, yields_by_operation
from qcanalysis.retest.models.yields import Yields
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.modes import FORMATS, mode_rows


def yield_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not results.yields:
        text = "Yields need the number of units that passed."
        return (Section("yields", "Yield", Verdict(text, "unsure", prompt="Add rows with the mode PASS.")),)
    stamp = wording.scoped(results, stamp)
    return *_operation_sections(results, stamp), _yield_section(results, results.yields, stamp)


def _finding(yields: Yields, subject: str) -> str:
    outcomes = yields.outcomes
    passed = np.cumsum([yields.passed_first_time, outcomes.passed_untouched, outcomes.repaired])
    first, retested, repaired = words.rates(*passed / yields.units)
    if outcomes.passed_untouched:
        repairs = f", and repairs to {repaired}" if outcomes.repaired else ""
        return f"Retests lift the {subject} from {first} to {retested}{repairs}"
    if outcomes.repaired:
        return f"Repairs lift the {subject} from {first} to {repaired}"
    if outcomes.unclear:
        return f"The {subject} is at least {first}: the file counts no passes on retest"
    return f"The {subject} is {first}, {'and retests added nothing' if yields.retests else 'with no retests'}"


def _yield_section(results: RetestResults, yields: Yields, stamp: Stamp) -> Section:
    finding = _finding(yields, "yield per operation" if results.several_operations else "yield")
    text, ledger = f"{finding}.", _ledger(yields, results.several_operations)
    if late := yields.outcomes.passed_beyond_limit:
        text += f" That includes {words.how_many(late, 'unit')} that passed only beyond the attempt limit."
    if yields.failed_after_passing:
        fall = f"Failures after a pass bring it down to {words.rate(yields.final)}"
        text, finding = f"{text} {fall}.", f"{finding}. {fall}"
    if yields.ever_passed == yields.passed_first_time:
        return Section("yields", "Yield", Verdict(text), tables=(ledger,))
    steps = _steps(yields, results.max_attempts)
    tables = ledger, Table("yield-by-attempt", "Yield step by step", steps, {"Yield": "rate"})
    return Section("yields", "Yield", Verdict(text), charts=(_gain_chart(steps, finding, stamp),), tables=tables)


def _steps(yields: Yields, limit: int) -> pd.DataFrame:
    passes = [yields.passed_first_time, *yields.passes_by_failures.tolist()]
    gains = {f"Attempt {attempt}": count for attempt, count in enumerate(passes[:limit], 1)}
    extra = {f"Attempt {limit + 1} or later": sum(passes[limit:]), "After repair": yields.outcomes.repaired}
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
    outcomes = yields.outcomes
    counts = {
        "Passed first time": yields.passed_first_time,
        "Passed untouched, on a retest": outcomes.passed_untouched,
        "Passed after repair": outcomes.repaired,
        "Never passed: scrapped": outcomes.scrapped,
        "Never passed: testing stopped early": outcomes.left,
        "Open: may yet be retested": outcomes.open,
        "Unclear from the counts": outcomes.unclear,
        "All units": yields.units,
        "Of those that passed, failed their latest test": yields.failed_after_passing,
    }
    rows = pd.DataFrame({"Outcome": list(counts), "Units": list(counts.values())}).query("Units > 0")
    title = "Where every unit ended up, counted at each operation" if per_operation else "Where every unit ended up"
    return Table("unit-outcomes", title, rows.assign(Share=rows.Units / yields.units), {"Share": "rate"})


def _operation_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (results.histories and results.several_operations):
        return ()
    operations, rolled = yields_by_operation(results.histories), follow_serials(results.histories)
    first, final = words.rates(rolled.first_pass, rolled.final)
    through = "all of their operations" if results.histories.keep is None else "all their tests under these filters"
    text = (
        f"Through {through}, {first} of serials were right first time "
        f"({rolled.right_first_time:,} of {rolled.serials:,}), and {final} were good in the end."
    )
    charts = (_operations_chart(operations, stamp),) if operations[0].first_pass < 1 else ()
    verdict = Verdict(f"{charts[0].finding}. {text}" if charts else text)
    note = "Everywhere else, the defect rate included, a serial counts as one unit at each operation."
    return (Section("operations", "Operations", verdict, (), charts, _operation_tables(results, operations), (note,)),)


def _operation_tables(results: RetestResults, operations: tuple[OperationYield, ...]) -> tuple[Table, ...]:
    rows = pd.DataFrame(operations).set_axis(["Operation", "Units", "First-pass yield", "Final yield"], axis=1)
    by_operation = Table("operations", "Yield at each operation", rows, dict.fromkeys(rows.columns[2:], "rate"))
    places = [(name, mode) for name, modes in results.operation_modes.items() for mode in modes]
    if not places:
        return (by_operation,)
    rows = mode_rows([mode for _, mode in places])
    rows.insert(0, "Operation", [name for name, _ in places])
    return by_operation, Table("modes-by-operation", "Failure modes at each operation", rows, FORMATS)


def _operations_chart(operations: tuple[OperationYield, ...], stamp: Stamp) -> Chart:
    shown, lowest = operations[: parts.MOST_ROWS], operations[0]
    names, rates = parts.labels([each.name for each in shown]), words.rates(*(each.first_pass for each in shown))
    rows = [
        (name, 1 - each.first_pass, f"{words.rate(1 - each.first_pass)} fail, yield <b>{rate}</b>", theme.WORSE)
        for name, each, rate in zip(names, shown, rates, strict=True)
    ]
    figure, height = bars(rows)
    finding = f"First-pass yield is lowest at {wording.quoted(lowest.name)}: {words.rate(lowest.first_pass)}"
    reading = "Share of the units at each operation that fail their first test"
    return Chart("yield-by-operation", finding, figure, stamp, reading, height)
