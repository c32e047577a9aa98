"""A file that could not be read: what is wrong, and the click that puts it right."""

from typing import Any

import streamlit as st

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.ui import browser, session, uploads
from qcanalysis.ui.text import escape, write

MOST_BUTTONS = 8


def show(error: InputError, offer_data_check: bool) -> None:
    files = uploads.active()
    with st.container(key=f"problem-{'unsure' if error.question else 'worse'}"):
        write(
            "answer", "One question before the results" if error.question else "No results yet: a file cannot be used"
        )
        write("body", str(error))
        if error.question:
            _ask(error.question)
    with st.container(horizontal=True, vertical_alignment="center"):
        if len(files) > 1:
            _offer_to_leave_out(files, error)
        if session.describe_answers():
            st.button("Forget my earlier answers", on_click=session.forget_read_options)
        if offer_data_check:
            browser.link("data_check", "See how the file was read")


def _ask(question: Question) -> None:
    def answer(value: Any) -> None:
        if question.option == "columns":  # on top of those already chosen, which may be for other files
            value = tuple(dict.fromkeys([*session.read_options().columns, *value]))
        session.change_read_options(**{question.option: value})

    write("table-title", question.prompt)
    if question.choices:
        with st.container(horizontal=True):
            for place, (label, value) in enumerate(question.choices):
                st.button(escape(label), key=f"answer:{place}", on_click=answer, args=(value,))
        return
    with st.form("answer", border=False), st.container(horizontal=True):
        st.number_input(escape(question.prompt), 1, value=None, key="typed", label_visibility="collapsed", width=200)
        st.form_submit_button("Use this number", type="primary", on_click=lambda: answer(st.session_state["typed"]))


def _offer_to_leave_out(files: tuple[uploads.Upload, ...], error: InputError) -> None:
    """Offers the files that the message names or, where they only clash with each other, the latest."""
    named = [file for file in files if file.source.name in str(error)]
    for place, file in enumerate(named[:MOST_BUTTONS] or files[-1:]):
        label = f"Go on without {escape(file.source.name)}"
        st.button(label, key=f"leave_out:{place}", on_click=uploads.leave_out, args=(file,))
