"""The files, folder and name of the saved line on show. It runs even when they cannot be read."""

from qcanalysis.ui import browser, line_page, visits

visit = visits.current()
if visit.line:
    line_page.show(visit, visit.line)
else:
    browser.go_to("overview")
