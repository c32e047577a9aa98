"""The tabs of the Daily defects page. Only the open one runs."""

import streamlit as st

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.models.power import measure_power
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.trend import control_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.defects.sections.workings import power_section
from qcanalysis.present.section import Stamp
from qcanalysis.ui import daily_controls, display, settings
from qcanalysis.ui.text import write
from qcanalysis.ui.workspace import Workspace

_QUICK_BREAKDOWN = 30  # groups that are analysed without being asked for


def where(space: Workspace, results: DefectResults, stamp: Stamp) -> None:
    results = results.clearest
    sizes = {name: len(column.names) for name, column in results.inspections.data.attributes.items()}
    headings = [name for name, size in sizes.items() if size > 1]
    if headings:
        usual = results.telling_column or headings[0]
        offered = usual if sizes[usual] <= _QUICK_BREAKDOWN else None
        by = st.selectbox("Break down by", headings, None, width=280, **settings.BY.bind(headings, offered))
        if by:
            groups = space.cached(analyze_groups, results, by)
            display.show(space.cached(groups_section, results, by, groups, stamp))
    if pareto := space.cached(pareto_section, results, stamp):
        display.show(pareto)
    if not (headings or pareto):
        write(
            "note", "Add a column such as line, shift, product or defect type to the file to see where the defects are."
        )


def control(space: Workspace, results: DefectResults, stamp: Stamp) -> None:
    chosen = daily_controls.daily_settings()
    display.show(space.cached(control_section, results, stamp, chosen.events, chosen.target))


def fix(space: Workspace, results: DefectResults, stamp: Stamp) -> None:
    results = results.finest
    daily_controls.ask_for_fix(results.trend.counts)
    if fixed := daily_controls.daily_settings().fixed(results.trend.counts):
        display.show(space.cached(fix_section, results, stamp, fixed))
    else:
        write("note", "The time since the fix is compared with both the bad stretch and the level before it.")


def cost(space: Workspace, results: DefectResults, stamp: Stamp) -> None:
    results = results.finest
    if results.trend.changes:
        daily_controls.ask_for_volume(results.trend.counts)
    chosen = daily_controls.daily_settings()
    display.show(space.cached(cost_section, results, stamp, chosen.volume(results.trend.counts), chosen.price))


def simulator(space: Workspace, results: DefectResults, _: Stamp) -> None:
    power = space.cached(measure_power, daily_controls.ask_for_scenario(results.trend))
    display.show(space.cached(power_section, power))
