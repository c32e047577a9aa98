"""Which failures are real, which are false, and what to do about them."""

from qcanalysis.retest.sections.summary import answer_section
from qcanalysis.ui.panels import fits, retest_controls
from qcanalysis.ui.panels.retest_tabs import open_retests
from qcanalysis.ui.widgets import display

tabs = open_retests()
results = tabs.results
display.set_table_source(tabs.stamp)

retest_controls.ask_about_repairs(results)
display.show(tabs.workspace.cached(answer_section, results, tabs.stamp))
retest_controls.line_rules(results)

offered = (
    ("Failure modes", tabs.modes, results.modes),
    ("Yield", tabs.yields, True),
    ("Repairs", tabs.repairs, results.modes and results.records_repairs),
    ("Stations", tabs.stations, results.modes and results.equipment),
    ("Over time", tabs.trends, results.modes and results.histories),
    ("Escapes", tabs.escapes, results.modes),
    ("Attempt by attempt", tabs.attempts, results.modes),
    ("Units", tabs.units, results.histories),
)
display.tabs("retest_tab", {label: draw for label, draw, applies in offered if applies})

if results.measurable:
    display.folded("retest-workings", tabs.workings)
    fits.start(results)
