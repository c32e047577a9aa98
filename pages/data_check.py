"""Whether the data can be trusted, and how each file was read. It runs even when reading failed."""

from qcanalysis.analysis import stamp_unfiltered
from qcanalysis.ui.panels import data_files, data_trust
from qcanalysis.ui.state import session
from qcanalysis.ui.widgets import display

if workspace := session.workspace():
    display.set_table_source(stamp_unfiltered(workspace.records, workspace.view))
    display.show(workspace.cached(data_trust.trust_card, workspace.records))
    data_files.show(workspace.records.files)
    if workspace.records.set_aside:
        display.show(workspace.cached(data_trust.rows_set_aside, workspace.records))
else:
    data_files.show(data_files.describe_unread())
