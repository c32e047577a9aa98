"""Above every page: what it is about, how the files were read, and what has just happened."""

import html

import streamlit as st

from qcanalysis.present import words
from qcanalysis.reading.files.sheet_choice import SheetChoice
from qcanalysis.reading.ledger import OVERLAP
from qcanalysis.reading.records import RowCount
from qcanalysis.reading.source import ReadOptions
from qcanalysis.ui.state import session
from qcanalysis.ui.state.samples import SAMPLES
from qcanalysis.ui.state.session import FileSet
from qcanalysis.ui.state.visits import UPLOADS, Visit
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import browser, filters, notices


def show(visit: Visit, files: FileSet | None, workspace: Workspace | None, is_data_check: bool) -> None:
    name = visit.line.name if visit.line else words.listed([source.name for source in files.sources()] if files else [])
    is_sample = bool(visit.sample or (workspace and workspace.view.sample))
    badge = '<span class="qc-badge">Sample data, not your own</span>' * is_sample
    facts = html.escape(" · ".join(["", *_facts(visit, workspace)]))
    with st.container(key="status", horizontal=True, vertical_alignment="center", gap="xsmall"):
        st.html(f'<p class="qc-status">{badge}<b>{html.escape(name)}</b>{facts}</p>')
        _show_links(visit, workspace, is_data_check)
    if workspace:
        filters.show_unapplied(workspace)
    if (look := visit.look) and look.trouble:
        notices.show("folder", "worse", look.trouble)


def _facts(visit: Visit, workspace: Workspace | None) -> list[str]:
    facts = [SAMPLES[visit.sample].about] if visit.sample else []
    if workspace:
        facts.append(workspace.records.reading.rstrip("."))
        if chosen := workspace.view.selection.describe():
            facts.append(f"Showing {', '.join(chosen)}")
    if not visit.line:  # a line's answers were given for its own files
        facts += describe_answers(session.read_options())
    if visit.focus == UPLOADS and (left_out := visit.tray.left_out()):
        facts.append(f"{words.listed([file.name for file in left_out])} left out")
    if (look := visit.look) and look.waiting:
        facts.append(f"waiting for {words.listed(look.waiting)} to be written")
    return facts


def describe_answers(options: ReadOptions) -> list[str]:
    """Answers outlive the file that they were given for, so every page repeats them."""
    described = [
        (options.columns, "columns as you chose"),
        (options.pass_values, f"{', '.join(options.pass_values)} read as a pass"),
        (options.sample_size, f"sample size {options.sample_size or 0:,} where the file gives none"),
        (options.day_first is not None, f"dates read {'day' if options.day_first else 'month'} first"),
        (options.rate_in_percent is not None, f"rates read as {'%' if options.rate_in_percent else 'fractions'}"),
        (options.blank_is_zero is not None, f"blank counts read as {'0' if options.blank_is_zero else 'gaps'}"),
        (options.count_rows, "doubtful rows counted or left out as you chose"),
        (options.counts, "counted as defects" if options.counts == "defects" else "counted as defective units"),
        (options.overlap, f"files of the same days {'add up' if options.overlap == 'add' else 'replace each other'}"),
        (options.sheet, f"sheet {SheetChoice.parse(options.sheet).describe()}"),
        (options.encoding, f"encoding {options.encoding}"),
    ]
    return [text for given, text in described if given]


def _set_aside(rows: RowCount) -> int:
    """Rows that two exports share are counted once, which is routine and no cause to look."""
    return sum(count for reason, count in rows.set_aside.items() if reason != OVERLAP)


def _show_links(visit: Visit, workspace: Workspace | None, is_data_check: bool) -> None:
    if workspace and not (is_data_check or visit.sample):
        browser.link("data_check", "Change the reading")
    with st.container(key="doubts", horizontal=True, vertical_alignment="center", gap="xsmall", width="content"):
        if workspace and (set_aside := _set_aside(workspace.records.rows)):
            browser.link("data_check", f"{words.how_many(set_aside, 'row')} set aside")
        if (look := visit.look) and look.unread and not look.question:
            browser.link("saved_line", f"{words.how_many(len(look.unread), 'file')} in the folder not added")
    if visit.sample:
        has_own = visit.before_sample != UPLOADS or visit.tray.in_use()
        label = "Back to your files" if has_own else "Close the sample"
        st.button(label, on_click=visit.switch_to, args=(visit.before_sample,), type="tertiary", size="small")
