"""The section on which types of defect there are, and which of them moved."""

from typing import NamedTuple

import numpy as np
import pandas as pd
import plotly.graph_objects as go
from numpy.typing import NDArray

from qcanalysis.changes.naming import around
from qcanalysis.defects.results import DefectResults
from qcanalysis.drawing.axis import Part, scoped
from qcanalysis.drawing.bars import bar_figure, labelled_bars
from qcanalysis.estimates import Counted
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.present.tables import rate_format
from qcanalysis.problems.naming import name_slice, name_time
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rest_of, rows_during, rows_of

MOST_TYPES = 10
_ALIKE = 0.15  # by which a type's part of a move may pass its usual part of the defects, and still be as the others


class _Split(NamedTuple):
    """The rows that are compared: one set for the overall rates, or the usual ones and then the changed ones."""

    sides: dict[str, NDArray[np.bool_]]
    reading: str
    rises: bool = True
    place: str = ""
    left_out: tuple[int, ...] = ()


def pareto_section(results: DefectResults, stamp: Stamp) -> Section | None:
    """Defects by type per unit: across the problem or the change that the headline is about, or else overall."""
    split, counts = _split(results), results.trend.counts
    rates = _type_rates(results, split)
    if len(rates) < 2:
        return None
    finding, problem = _finding(rates, split, counts.counted), results.situation.problem
    if problem and problem.mode in rates.index and len(split.sides) > 1:
        finding = _finding(rates.loc[[problem.mode]], split, counts.counted)
    shown = rates if len(rates) <= MOST_TYPES + 1 else _with_others(rates)
    height = max(50 + len(shown) * (14 + 14 * len(shown.columns)), 200)
    figure, stamp = _figure(shown, split, counts.counted), scoped(stamp, counts, split.left_out)
    formats: dict[str, Format] = dict.fromkeys(rates.columns, rate_format(counts.counted))
    rows = rates.reset_index(names="Type")
    table = Table("defect-types", "Defects by type, per unit inspected", rows, formats, listing=True)
    chart = Chart("defect-types", finding, figure, stamp, split.reading, height)
    return Section("types", "By type of defect", Verdict(f"{finding}."), charts=(chart,), tables=(table,))


def _split(results: DefectResults) -> _Split:
    inspections, trend, problem = results.inspections, results.trend, results.situation.problem
    if problem and not problem.standing:
        return _split_by_problem(results, problem)
    if trend.main is None or trend.is_long_held:
        return _Split({"Rate": np.ones(len(inspections.rows), bool)}, "Defects of each type per unit inspected.")
    change, usual = trend.changes[trend.main], trend.usual[inspections.periods_of(trend.counts)]
    before, after = (
        usual & rows_during(inspections, range(stage.start, stage.stop)) for stage in trend.stages[trend.main :][:2]
    )
    reading = f"Defects per unit inspected, before and after the change {around(trend.counts, change)}."
    return _Split({"Before": before, "After": after}, reading, change.rises, left_out=trend.one_off)


def _split_by_problem(results: DefectResults, problem: Problem) -> _Split:
    inspections, place = results.inspections, name_slice(problem.where)
    inside, during = rows_of(inspections, problem.where), rows_during(inspections, problem.periods)
    usual = inside if problem.usual_periods and not problem.passing else rest_of(inspections, problem.where)
    if problem.usual_periods:
        sides = {"Before": usual & rows_during(inspections, problem.usual_periods), "After": inside & during}
    else:
        sides = {"The rest": usual & during, "Suspect": inside & during}
    subject = f"{place or 'the whole line'}, {name_time(problem, results.trend.counts)}"
    against = "the time before" if problem.usual_periods else "the rest"
    return _Split(sides, f"Defects per unit inspected for {subject}, against {against}.", place=place)


def _type_rates(results: DefectResults, split: _Split) -> pd.DataFrame:
    """A row for each type, the commonest first."""
    inspections = results.inspections
    units = {name: inspections.count(rows).inspected.sum() for name, rows in split.sides.items()}
    rates = pd.DataFrame(
        {
            name: pd.Series(inspections.defects_by_type(rows), dtype=float) / units[name]
            for name, rows in split.sides.items()
        }
    )
    largest = rates.max(axis=1)
    return rates.loc[largest[largest > 0].sort_values(ascending=False, kind="stable").index]


def _finding(rates: pd.DataFrame, split: _Split, counted: Counted) -> str:
    """The type that moved most, or else the commonest."""
    if len(split.sides) == 1:
        return (
            f"“{rates.index[0]}” is the commonest defect: {words.rate(rates.iloc[0, 0] / rates['Rate'].sum())} of all"
        )
    moves = (rates.iloc[:, 1] - rates.iloc[:, 0]) * (1 if split.rises else -1)
    leader, place = moves.idxmax(), f" for {split.place}" if split.place else ""
    usual, changed = words.alike(*rates.loc[leader], counted=counted)
    verb = "is up" if "Before" not in split.sides else "rose" if split.rises else "fell"
    if len(rates) > 1 and moves[leader] < moves.sum() * (rates.loc[leader].iloc[0] / rates.iloc[:, 0].sum() + _ALIKE):
        return f"No one type stands out{place}; the largest, “{leader}”, {verb} from {usual} to {changed}"
    return f"“{leader}” {verb}{' most' * (len(rates) > 1)}{place}: from {usual} to {changed}"


def _with_others(rates: pd.DataFrame) -> pd.DataFrame:
    others = rates.iloc[MOST_TYPES:].sum().to_frame(f"{len(rates) - MOST_TYPES:,} other types").T
    return pd.concat([rates.iloc[:MOST_TYPES], others])


def _figure(rates: pd.DataFrame, split: _Split, counted: Counted) -> go.Figure:
    changed = theme.WORSE if split.rises else theme.BETTER
    colours = [theme.NEUTRAL] if len(split.sides) == 1 else [theme.MUTED, changed]
    largest, rows = float(rates.max(axis=None)), list(range(len(rates)))
    traces: list[Part] = []
    for (side, values), colour in zip(rates.items(), colours, strict=True):
        texts = [words.rate(value, largest, counted) for value in values]
        texts[0] += f" {str(side).lower()}" * (len(colours) > 1)
        traces.append(labelled_bars(rows, values.to_numpy(), [colour] * len(rows), texts))
    return bar_figure(traces, list(rates.index), largest)
