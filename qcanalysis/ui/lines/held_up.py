"""Files that could not be added to a saved line yet: why, the question to answer, and the ways out."""

from dataclasses import replace
from typing import Any

import streamlit as st

from qcanalysis.lines.line import Line
from qcanalysis.present import words
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.ui.lines.deliveries import StrangerError, begin
from qcanalysis.ui.state.trays import PendingFiles, Upload
from qcanalysis.ui.state.visits import Focus, Visit
from qcanalysis.ui.widgets import questions, uploads
from qcanalysis.ui.widgets.text import escape


def show(visit: Visit, line: Line) -> None:
    delivery = visit.tray.deliveries.get(line.id)
    if not (delivery and delivery.error):
        return

    def answer(option: str, value: Any) -> None:
        _retry(visit, line, delivery, answers=questions.answered(delivery.answers, option, value))

    names, delivery.error_was_shown = words.listed([file.name for file in delivery.files]), True
    if isinstance(delivery.error, StrangerError) and (stranger := delivery.at_fault):
        _ask_whose(visit, line, delivery, stranger)
    else:
        title = f"One question before adding {names}" if delivery.error.question else f"Not added: {names}"
        questions.show("delivery", title, delivery.error, answer)
    _offer_ways_out(visit, line, delivery)


def _retry(visit: Visit, line: Line, delivery: PendingFiles, **changes: Any) -> None:
    visit.tray.deliveries[line.id] = again = replace(delivery, error=None, error_was_shown=False, **changes)
    if not again.files:
        del visit.tray.deliveries[line.id]


def _ask_whose(visit: Visit, line: Line, delivery: PendingFiles, stranger: Upload) -> None:
    """Asks which line a file belongs to. A yes also covers the waiting files with similar names."""
    from qcanalysis.reading.joining.names import names_apart

    def add_to(_: str, chosen: Line) -> None:
        if chosen is line:
            alike = {file for file in delivery.files if not names_apart(file.name, stranger.name)}
            _retry(visit, line, delivery, vouched=delivery.vouched | alike)
        else:
            _retry(visit, line, delivery, files=tuple(file for file in delivery.files if file != stranger))
            visit.switch_to(Focus("line", chosen.id))
            begin(visit, chosen, [stranger])

    others = [(f"No, add to “{other.name}”", other) for other in visit.lines.values() if other.id != line.id]
    question = Question("line", f"Is it an export of “{line.name}”?", (("Yes, add it", line), *others))
    title = "Not added yet: this may be another line's export"
    questions.show("delivery", title, InputError(str(delivery.error), question), add_to)


def _offer_ways_out(visit: Visit, line: Line, delivery: PendingFiles) -> None:
    deliveries, at_fault = visit.tray.deliveries, delivery.at_fault

    def go_on() -> None:
        _retry(visit, line, delivery, files=tuple(file for file in delivery.files if file != at_fault))

    def give_up() -> None:
        deliveries.pop(line.id, None)

    def look_apart() -> None:
        give_up()
        uploads.put_on_show(visit, delivery.files)

    with st.container(horizontal=True):
        if at_fault and len(delivery.files) > 1:
            st.button(f"Go on without {escape(at_fault.name)}", key="delivery-without", on_click=go_on)
        st.button("Leave the line as it is", on_click=give_up)
        st.button("Open apart from the line", on_click=look_apart, type="tertiary")
