"""A file that could not be read: what is wrong, and the click that puts it right."""

from collections.abc import Callable
from dataclasses import replace
from typing import Any

import streamlit as st

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.source import ReadOptions
from qcanalysis.settings.answers import ANSWERS
from qcanalysis.settings.setting import Number
from qcanalysis.settings.typed import read_typed
from qcanalysis.ui.widgets.text import escape, write

SIDE_BY_SIDE_LETTERS = 90  # answers that are longer together are stacked


def show(name: str, title: str, error: InputError, on_answer: Callable[[str, Any], None]) -> None:
    """`on_answer` is given the reading option that was asked about, and its value."""
    with st.container(key=f"question-{'unsure' if error.question else 'worse'}-{name}"):
        write("answer", title)
        write("body", str(error))
        if question := error.question:
            write("table-title", question.prompt)
            ask = _offer_choices if question.choices else _ask_number
            ask(name, question, lambda value: on_answer(question.option, value))


def answered(options: ReadOptions, option: str, value: Any) -> ReadOptions:
    """Columns and pass words join those already chosen, which may be for other files."""
    if ANSWERS[option].many:
        value = (*(earlier for earlier in getattr(options, option) if earlier not in value), *value)
    return replace(options, **{option: value})


def _offer_choices(name: str, question: Question, answer: Callable[[Any], None]) -> None:
    is_short = sum(len(label) for label, _ in question.choices) <= SIDE_BY_SIDE_LETTERS
    with st.container(horizontal=is_short, gap="xsmall", key=f"answers-{name}"):
        for place, (label, value) in enumerate(question.choices):
            st.button(escape(label), key=f"answer:{name}:{place}", on_click=answer, args=(value,), wrap=True)


def _ask_number(name: str, question: Question, answer: Callable[[Any], None]) -> None:
    with st.form(f"answer:{name}", border=False), st.container(horizontal=True, vertical_alignment="center"):
        typed = st.text_input(escape(question.prompt), key=f"typed:{name}", label_visibility="collapsed", width=200)
        if not st.form_submit_button("Use this number", type="primary"):
            return
        try:
            answer(read_typed(typed, Number(1, whole=True)))
        except ValueError as refusal:
            write("refusal", str(refusal))
        else:
            st.rerun()
