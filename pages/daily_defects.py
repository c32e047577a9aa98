"""Has the defect rate changed, since when, and by how much?"""

from dataclasses import replace
from functools import partial

from qcanalysis.analysis import stamp_defects
from qcanalysis.defects.sections.verdict import verdict_section
from qcanalysis.defects.sections.workings import textbook_section, workings_section
from qcanalysis.present.section import Section
from qcanalysis.ui.panels import daily_controls, daily_tabs, where_tab
from qcanalysis.ui.widgets import display, welcome

TABS = {
    "Where": where_tab.where,
    "Control chart": daily_tabs.control,
    "Did the fix work?": daily_tabs.fix,
    "Cost": daily_tabs.cost,
    "Are we sampling enough?": daily_tabs.simulator,
}

workspace = welcome.require("defects")
results, stamp = workspace.defects(), stamp_defects(workspace.records, workspace.view)
assert results
display.set_table_source(stamp)
chosen = daily_controls.daily_settings()

verdict = workspace.cached(verdict_section, results, stamp, chosen.events, chosen.target)
display.show(replace(verdict, tables=(), notes=()))
daily_controls.chart_options(workspace, results.drawn)
# A table of one recent change would only repeat the figures above it.
tables = tuple(table for table in verdict.tables if len(table.rows) > 1 or results.trend.is_long_held)
display.show(Section("changes", "", tables=tables, notes=verdict.notes))

# With nothing to break down by, the first tab would open empty.
has_places = results.inspections.has_breakdown or any(problem.where for problem in results.problems)
order = list(TABS) if has_places else [*list(TABS)[1:], "Where"]
display.tabs("daily_tab", {name: partial(TABS[name], workspace, results, stamp) for name in order})

trend = results.trend
display.show_technical("daily", lambda: (workspace.cached(textbook_section, trend, stamp), workings_section(trend)))
