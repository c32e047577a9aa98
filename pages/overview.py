"""The findings that matter most, on one screen."""

from qcanalysis.findings import top_findings
from qcanalysis.ui import display, session, welcome
from qcanalysis.ui.daily_controls import daily_settings

if space := session.workspace():
    display.show_findings(space.cached(top_findings, space.analysis(), daily_settings()))
else:
    welcome.show()
