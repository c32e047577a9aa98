"""The failure modes against each other, and what their retests are worth."""

from qcanalysis.retest.sections.ranking import ranking_section
from qcanalysis.ui.panels import fits, retest_controls
from qcanalysis.ui.panels.retest_tabs import open_retests
from qcanalysis.ui.widgets import display

tabs = open_retests()
results = tabs.results
display.set_table_source(tabs.stamp)

retest_controls.ask_about_repairs(results)
display.show(tabs.workspace.cached(ranking_section, results, tabs.stamp))
retest_controls.line_rules(results)

if results.measurable:
    views = {"Head to head": tabs.pair, "Retest policy": tabs.policy, "Models side by side": tabs.models}
    if len(results.measurable) == 1:
        del views["Head to head"]
    display.tabs("comparison_tab", views)
    fits.start(results)
