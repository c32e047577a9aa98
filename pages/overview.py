"""The stand-up page: what needs someone today, on one screen."""

from datetime import date
from functools import partial

from qcanalysis.overview.briefing import overview
from qcanalysis.ui.panels import briefings, target
from qcanalysis.ui.panels.daily_controls import daily_settings
from qcanalysis.ui.state import session
from qcanalysis.ui.widgets import display, welcome

if workspace := session.workspace():
    analysis = workspace.analysis()
    briefing = workspace.cached(overview, analysis, daily_settings(), date.today())
    display.set_table_source(briefing.stamp)
    defects = analysis.defects
    briefings.show(briefing, partial(target.show, defects.trend.counts.counted) if defects else None)
else:
    welcome.show()
