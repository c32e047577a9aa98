"""Yield after each attempt and at each operation, and a count of where every unit ended up."""

import pandas as pd

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.operations import MOST_OPERATIONS, OperationYield, yields_by_operation
from qcanalysis.retest.models.yields import Yields
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.summary import MODE_FORMATS, mode_row


def yield_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not results.yields:
        verdict = Verdict(
            "Yields need the number of units that passed.", "unsure", prompt="Add rows with the mode PASS."
        )
        return (Section("yields", "Yield", verdict),)
    stamp = wording.scoped(results, stamp)
    return _yield_section(results.yields, stamp, results.through is not None), *_operation_sections(results, stamp)


def _yield_section(yields: Yields, stamp: Stamp, per_operation: bool) -> Section:
    reached = yields.passes.cumsum() / yields.units
    first, last = words.rates(reached[0], reached[-1])
    won = int(yields.passes[1:].sum())
    subject = "yield per operation" if per_operation else "yield"
    gain = f"Retests lift the {subject} from {first} to {last}"
    text = f"{gain}, with {words.counted(won, 'unit')} won back in {words.counted(yields.retests, 'retest')}."
    if not won:
        text = f"The {subject} is {first}, {'and retests added nothing' if yields.retests else 'with no retests'}."
    if yields.passed_late:
        late = f"{words.counted(yields.passed_late, 'unit')} passed only beyond it"
        in_all = words.rate(reached[-1] + yields.passed_late / yields.units)
        within = f"goes from {first} to {last}" if won else f"is {first}"
        text = f"Within the attempt limit the {subject} {within}. {late}, which makes {in_all}."
    if yields.failed_after_passing:
        text += f" Failures after a pass bring it down to {words.rate(yields.final.value)}."
    rows = pd.DataFrame({"After": [wording.attempts(limit + 1) for limit in range(len(reached))]})
    rows["Units gained"], rows["Yield"] = yields.passes, reached
    table = Table("yield-by-attempt", "Yield after each attempt", rows, {"Yield": "rate"})
    ledger = _ledger(yields, per_operation)
    charts, tables = ((_gain_chart(yields, gain, stamp),), (ledger, table)) if won else ((), (ledger,))
    return Section("yields", "Yield", Verdict(text), charts=charts, tables=tables)


def _gain_chart(yields: Yields, finding: str, stamp: Stamp) -> Chart:
    reached = words.rates(*(yields.passes.cumsum() / yields.units))
    rows = [
        (f"Attempt {attempt}", int(passes), f"<b>+{passes:,}</b>  yield {reached[attempt - 1]}", theme.BETTER)
        for attempt, passes in enumerate(yields.passes[1:], 2)
    ]
    figure, height = bars(rows)
    return Chart("yield-by-attempt", finding, figure, stamp, "Units that first passed at each retest", height)


def _ledger(yields: Yields, per_operation: bool) -> Table:
    counts = {
        "Good by their latest test": yields.good,
        "Scrapped: failed every attempt allowed": yields.scrapped,
        "Left without a pass: testing stopped early": yields.left,
        "Still open: may yet be retested": yields.open,
        "Failed after passing": yields.failed_after_passing,
        "All units": yields.units,
    }
    rows = pd.DataFrame({"Outcome": list(counts), "Units": list(counts.values())})
    title = "Where every unit ended up" + ", counted at each operation" * per_operation
    return Table("unit-outcomes", title, rows.assign(Share=rows.Units / yields.units), {"Share": "rate"})


def _operation_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (results.histories and (through := results.through)):
        return ()
    operations = yields_by_operation(results.histories)
    first, final = words.rates(through.first_pass.value, through.final.value)
    text = (
        f"{first} of serials were right first time at every operation they went through "
        f"({through.right_first_time:,} of {through.serials:,}), and {final} were good in the end."
    )
    rows = pd.DataFrame(operations).set_axis(["Operation", "Units", "First-pass yield", "Final yield"], axis=1)
    tables = [Table("operations", "Yield at each operation", rows, dict.fromkeys(rows.columns[2:], "rate"))]
    modes = [{"Operation": name} | mode_row(mode) for name, own in results.operation_modes.items() for mode in own]
    if modes:
        tables.append(Table("modes-by-operation", "Failure modes at each operation", pd.DataFrame(modes), MODE_FORMATS))
    section = Section(
        "operations",
        "Operations",
        Verdict(text),
        charts=(_operations_chart(operations[:MOST_OPERATIONS], stamp),) if operations[0].first_pass < 1 else (),
        tables=tuple(tables),
        notes=("Elsewhere a serial counts as one unit at each operation. Filter by operation to see one alone.",),
    )
    return (section,)


def _operations_chart(operations: tuple[OperationYield, ...], stamp: Stamp) -> Chart:
    failing = {each.name: 1 - each.first_pass for each in operations}
    figure, height = bars(
        [(parts.label(name), rate, f"<b>{words.rate(rate)}</b>", theme.WORSE) for name, rate in failing.items()]
    )
    finding = (
        f"First-pass yield is lowest at {wording.quoted(operations[0].name)}: {words.rate(operations[0].first_pass)}"
    )
    return Chart("yield-by-operation", finding, figure, stamp, "Share of units that fail their first test", height)
