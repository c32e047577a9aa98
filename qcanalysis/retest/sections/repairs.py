"""Which repairs each mode takes, and whether they work."""

import pandas as pd

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.repairs import count_repairs
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import percent, quoted

TITLE = "Repairs"
MOST_BARS = 8

_NOTE = "A repair is listed under the mode of the unit's first failure. A unit that is repaired twice counts twice."


def repair_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (results.histories and results.records_repairs):
        return ()
    repairs = count_repairs(results.histories)
    if repairs.empty:
        return (Section("repairs", TITLE, Verdict("No unit that failed its first test has a repair on record.")),)
    top, made, worked = repairs.iloc[0], int(repairs.made.sum()), int(repairs.passed.sum())
    finding = f"{quoted(top.repair)} for {quoted(top['mode'])} is the commonest repair: {top.made:,} of {made:,}"
    verdict = Verdict(f"{finding}.", next_step=f"Preventing {quoted(top['mode'])} would spare the most repair work.")
    by_mode = repairs.groupby("mode").made.sum()
    if by_mode.max() > by_mode[top["mode"]]:
        verdict = Verdict(f"{finding}. In all, {quoted(by_mode.idxmax())} takes most: {by_mode.max():,}.")
    figures = (
        KeyFigure("Repairs made", f"{made:,}"),
        KeyFigure("Led to a pass", percent(worked / made), f"{words.how_many(worked, 'unit')} passed after repair"),
    )
    chart = _pareto(repairs, finding, wording.scoped(results, stamp))
    return (Section("repairs", TITLE, verdict, figures, (chart,), (_table(repairs),), (_NOTE,)),)


def _pareto(repairs: pd.DataFrame, finding: str, stamp: Stamp) -> Chart:
    shown = repairs.head(MOST_BARS)
    actions, modes = (parts.labels(shown[column].tolist(), 230, lines=1) for column in ("repair", "mode"))
    rows = [
        (f"<b>{action}</b><br>{mode}", made, f"<b>{made:,}</b>  {percent(passed / made)} then passed", theme.UNSURE)
        for action, mode, made, passed in zip(actions, modes, shown.made, shown.passed, strict=True)
    ]
    figure, height = bars(rows)
    reading = "Each repair, above the mode that it was made for"
    if len(shown) < len(repairs):
        reading += f"; the commonest {len(shown)} of {len(repairs):,}"
    return Chart("repairs-by-mode", finding, figure, stamp, reading, height)


def _table(repairs: pd.DataFrame) -> Table:
    rows = repairs.set_axis(["Mode", "Repair", "Repairs made", "Led to a pass"], axis=1)
    rows["Share"] = repairs.passed / repairs.made
    return Table("repairs", "Repairs by mode", rows, {"Share": "rate"}, listing=len(rows) > MOST_BARS)
