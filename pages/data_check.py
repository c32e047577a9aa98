"""Whether the data can be trusted, and how each file was read. It runs even when reading failed."""

from qcanalysis.analysis import stamp_unfiltered
from qcanalysis.ui.panels import data_files, data_trust
from qcanalysis.ui.state import session
from qcanalysis.ui.widgets import display

if space := session.workspace():
    display.set_table_source(stamp_unfiltered(space.records, space.view))
    display.show(space.cached(data_trust.trust_card, space.records))
    data_files.show(space.records.files)
    if space.records.set_aside:
        display.show(space.cached(data_trust.rows_set_aside, space.records))
else:
    data_files.show(data_files.describe_unread())
