"""The findings that matter most, on one screen."""

from qcanalysis.findings import top_findings
from qcanalysis.ui import display, session, welcome
from qcanalysis.ui.daily_controls import daily_settings

if space := session.workspace():
    for finding in space.cached(top_findings, space.analysis(), daily_settings()):
        display.show_finding(finding)
else:
    welcome.show()
