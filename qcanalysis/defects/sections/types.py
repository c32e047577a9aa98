"""The section on which types of defect there are, and which of them moved."""

from dataclasses import dataclass, replace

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
from qcanalysis.problems.naming import WHOLE_LINE, name_slice, name_time
from qcanalysis.problems.problem import Problem
from qcanalysis.problems.slices import rest_of, rows_during, rows_of

MOST_TYPES = 10
_STANDS_OUT = 0.15  # by which a type's part of a move must pass its usual part of the defects


@dataclass(frozen=True, kw_only=True)
class _Split:
    """The rows that are compared: one set for the overall rates, or the usual ones and then the changed ones."""

    sides: dict[str, NDArray[np.bool_]]
    reading: str
    verb: str = "rose"  # from the first side to the second
    place: str = ""
    mode: str | None = None  # that the problem is in
    left_out: tuple[int, ...] = ()  # unusual periods


def pareto_section(results: DefectResults, stamp: Stamp) -> Section | None:
    """Defects by type per unit: across the problem or the change that the headline is about, or else overall."""
    split, counts = _split(results), results.trend.counts
    rates = _type_rates(results, split)
    if len(rates) < 2:
        return None
    finding = _finding(rates, split, counts.counted)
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
        return replace(_split_by_problem(results, problem), mode=problem.mode)
    if trend.main is None or trend.is_long_held:
        every_row = np.ones(len(inspections.rows), bool)
        return _Split(sides={"Rate": every_row}, reading="Defects of each type per unit inspected.")
    change, usual = trend.changes[trend.main], _rows_without(results, trend.one_off)
    before, after = (usual & rows_during(inspections, stage.periods) for stage in trend.stages[trend.main :][:2])
    return _Split(
        sides={"Before": before, "After": after},
        reading=f"Defects per unit inspected, before and after the change {around(trend.counts, change)}.",
        verb="rose" if change.rises else "fell",
        left_out=trend.one_off,
    )


def _rows_without(results: DefectResults, periods: tuple[int, ...]) -> NDArray[np.bool_]:
    return ~np.isin(results.inspections.periods_of(results.trend.counts), periods)


def _split_by_problem(results: DefectResults, problem: Problem) -> _Split:
    """The same rows as give the problem's own two rates."""
    inspections, place = results.inspections, name_slice(problem.where)
    inside, during = rows_of(inspections, problem.where), rows_during(inspections, problem.periods)
    subject = f"Defects per unit inspected for {place or WHOLE_LINE}, {name_time(problem, results.trend.counts)}"
    if not problem.usual_periods:
        sides = {"The rest": rest_of(inspections, problem.where) & during, "Suspect": inside & during}
        return _Split(sides=sides, reading=f"{subject}, against the rest.", verb="is up", place=place)
    left_out = results.trend.one_off if problem.left_out and not problem.mode else ()
    if problem.early:  # its own periods count, however unusual
        left_out = tuple(index for index in left_out if index < problem.start)
    inside &= _rows_without(results, left_out)
    before = rest_of(inspections, problem.where) if problem.passing else inside
    sides = {"Before": before & rows_during(inspections, problem.usual_periods), "After": inside & during}
    return _Split(sides=sides, reading=f"{subject}, against the time before.", place=place, left_out=left_out)


def _type_rates(results: DefectResults, split: _Split) -> pd.DataFrame:
    """A row for each type, the commonest first."""
    inspections = results.inspections
    found = pd.DataFrame({name: inspections.defects_by_type(rows) for name, rows in split.sides.items()}, dtype=float)
    rates = found / [inspections.count(rows).inspected.sum() for rows in split.sides.values()]
    largest = rates.max(axis=1)
    return rates.loc[largest[largest > 0].sort_values(ascending=False, kind="stable").index]


def _finding(rates: pd.DataFrame, split: _Split, counted: Counted) -> str:
    """The type that the problem is in, or the one that moved most, or else the commonest."""
    if len(split.sides) == 1:
        share = words.rate(rates.iloc[0, 0] / rates["Rate"].sum())
        return f"“{rates.index[0]}” is the commonest defect: {share} of all"
    place = f" for {split.place}" if split.place else ""

    def move(name: str) -> str:
        return "from {} to {}".format(*words.alike(*rates.loc[name], counted=counted))

    if split.mode and split.mode in rates.index:
        return f"“{split.mode}” {split.verb}{place}: {move(split.mode)}"
    usual, changed = rates.iloc[:, 0], rates.iloc[:, 1]
    moves = usual - changed if split.verb == "fell" else changed - usual
    leader = str(moves.idxmax())
    if moves[leader] < moves.sum() * (usual[leader] / max(usual.sum(), 1e-12) + _STANDS_OUT):
        return f"No one type stands out{place}; the largest, “{leader}”, {split.verb} {move(leader)}"
    return f"“{leader}” {split.verb} most{place}: {move(leader)}"


def _with_others(rates: pd.DataFrame) -> pd.DataFrame:
    others = rates.iloc[MOST_TYPES:].sum().to_frame(f"{len(rates) - MOST_TYPES:,} other types").T
    return pd.concat([rates.iloc[:MOST_TYPES], others])


def _figure(rates: pd.DataFrame, split: _Split, counted: Counted) -> go.Figure:
    changed = theme.BETTER if split.verb == "fell" else theme.WORSE
    colours = [theme.NEUTRAL] if len(split.sides) == 1 else [theme.MUTED, changed]
    largest, rows = float(rates.max(axis=None)), list(range(len(rates)))
    traces: list[Part] = []
    for (side, values), colour in zip(rates.items(), colours, strict=True):
        texts = [words.rate(value, largest, counted) for value in values]
        if len(colours) > 1:  # the first pair of bars serves as the legend
            texts[0] += f" {str(side).lower()}"
        traces.append(labelled_bars(rows, values.to_numpy(), [colour] * len(rows), texts))
    return bar_figure(traces, list(rates.index), largest)
