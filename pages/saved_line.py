"""The files, folder and name of the saved line on show. It runs even when they cannot be read."""

from qcanalysis.ui.lines import line_page
from qcanalysis.ui.state import visits
from qcanalysis.ui.widgets import browser

visit = visits.current()
if visit.line:
    line_page.show(visit, visit.line)
else:
    browser.go_to("overview")
