"""Any week or month against the one before it and against the target, ready to save as one slide."""

from dataclasses import replace
from functools import partial

import streamlit as st

from qcanalysis.analysis import stamp_defects
from qcanalysis.review.briefing import ReviewChoice, review, usual_choice
from qcanalysis.review.spans import lengths_offered, spans_offered
from qcanalysis.review.wording import span_name
from qcanalysis.settings.view import REVIEW_BY, REVIEW_LENGTH, REVIEW_START
from qcanalysis.ui import exports
from qcanalysis.ui.panels import briefings, target
from qcanalysis.ui.panels.daily_controls import daily_settings
from qcanalysis.ui.widgets import controls, display, welcome
from qcanalysis.ui.widgets.text import write

workspace = welcome.require("defects")
# A review looks back from the chosen dates, so only their end applies.
workspace = replace(workspace, view=replace(workspace.view, selection=replace(workspace.view.selection, start=None)))
results = workspace.defects()
assert results
inspections, counts = results.inspections, results.trend.counts
if not (lengths := lengths_offered(counts)):
    write("body", "A review compares calendar weeks or months, and this file has no dates. Add a date column to it.")
    st.stop()

tools = st.container(horizontal=True, vertical_alignment="center", gap="xsmall")
with tools:
    unlabelled = {"label_visibility": "collapsed"}
    length = controls.segments("Length", REVIEW_LENGTH, lengths, lengths[0], format_func=str.capitalize, **unlabelled)
    usual = workspace.cached(usual_choice, results, length)
    assert usual
    starts, name = workspace.cached(spans_offered, inspections, length), partial(span_name, length=length)
    start = controls.select("Which", REVIEW_START, starts, usual.start, format_func=name, width=210, **unlabelled)
    heading = usual.heading
    if headings := list(inspections.groupings):
        appearance = {"format_func": "By {}".format, "placeholder": "Rows by…", "width": 130, **unlabelled}
        heading = controls.select("Rows", REVIEW_BY, headings, heading, **appearance)
    target.show(counts.counted)

choice = ReviewChoice(length, start, heading)
briefing = workspace.cached(review, results, stamp_defects(workspace.records, workspace.view), daily_settings(), choice)
with tools:
    exports.slide_button(briefing, f"{length}ly review {start}")
display.set_table_source(briefing.stamp)
briefings.show(briefing)
