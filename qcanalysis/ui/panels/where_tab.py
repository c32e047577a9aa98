"""The Where tab of the Daily defects page: the suspects, then the breakdown by a column and by type of defect."""

from dataclasses import replace

import streamlit as st

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.suspects import MOST_RANKED, suspect_section, suspects_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.present.section import Stamp
from qcanalysis.problems.naming import label_problems, name_slice
from qcanalysis.settings.view import BY, SUSPECT
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import controls, display, filters
from qcanalysis.ui.widgets.text import escape, write

_QUICK_BREAKDOWN = 30  # groups that are analysed without being asked for


def where(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    ranking = workspace.cached(suspects_section, results, stamp)
    if ranking.charts or results.inspections.has_breakdown:
        display.show(replace(ranking, tables=()))
    if ranking.charts:
        _show_suspect(workspace, results, stamp)
        display.folded("suspects", lambda: display.show_table(ranking.tables[0]), "The sums behind each suspect")
    _show_breakdown(workspace, results, stamp)
    if pareto := workspace.cached(pareto_section, results, stamp):
        display.show(pareto)
    if not results.inspections.has_breakdown:
        write("note", "Add a column such as line, shift, product or defect type to see where the defects are.")


def _show_suspect(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    problems = label_problems(results.problems, results.trend.counts)
    chosen = next(iter(problems))
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(problems) > MOST_RANKED:
            chosen = controls.select("Look at", SUSPECT, problems, chosen, width=420, label_visibility="collapsed")
        elif len(problems) > 1:
            chosen = controls.pills(
                "Look at", SUSPECT, problems, chosen, format_func=escape, label_visibility="collapsed"
            )
        if place := problems[chosen].where:
            label = f"Show only {escape(name_slice(place))}"
            st.button(
                label, icon=":material/filter_list:", type="tertiary", on_click=filters.show_only, args=(dict(place),)
            )
    display.show(workspace.cached(suspect_section, results, problems[chosen], stamp))


def _show_breakdown(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    sizes = {name: len(column.names) for name, column in results.inspections.data.attributes.items()}
    if not (headings := [name for name, size in sizes.items() if size > 1]):
        return
    unfiltered = [name for name in headings if name not in dict(results.where)]
    usual = results.telling_column or [*unfiltered, *headings][0]
    one_left = len(dict(results.where).get(usual, ())) == 1
    offered = None if one_left or sizes[usual] > _QUICK_BREAKDOWN else usual
    if by := controls.select("Break down by", BY, headings, offered, width=280):
        groups = workspace.cached(analyze_groups, results, by)
        display.show(workspace.cached(groups_section, results, by, groups, stamp))
