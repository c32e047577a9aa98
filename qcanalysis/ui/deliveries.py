"""Files dropped on a saved line: they are added at once, or wait here for an answer."""

from collections.abc import Sequence
from functools import partial
from typing import TYPE_CHECKING, Any

import streamlit as st

from qcanalysis.lines.line import Line
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions
from qcanalysis.settings.answers import read_options
from qcanalysis.ui import questions, session, uploads
from qcanalysis.ui.text import escape
from qcanalysis.ui.trays import Delivery, Upload, named_apart
from qcanalysis.ui.visits import UPLOADS, Notice, Subject, Visit

if TYPE_CHECKING:
    from qcanalysis.lines.adding import Added
    from qcanalysis.present.section import Tone


def begin(visit: Visit, line: Line, files: Sequence[Upload], answers: ReadOptions | None = None) -> None:
    """They join any that still wait, except for one that cannot be used, of which this may be the mended copy."""
    earlier = visit.tray.deliveries.get(line.id, Delivery(()))
    is_unusable = earlier.error and not earlier.error.question
    waiting = [file for file in earlier.files if not (is_unusable and file == _at_fault(earlier))]
    for file in files:
        if file not in waiting:
            waiting.append(named_apart(file, waiting))
    visit.tray.deliveries[line.id] = Delivery(tuple(waiting), answers or earlier.answers)
    visit.notice = None


def ask_which_line(visit: Visit, files: Sequence[Upload]) -> None:
    """For files dropped on the list of lines. Until one is chosen they are on show by themselves."""
    listed = uploads.put_on_show(visit, files)
    choices = [(line.name, partial(move_into, visit, line, listed)) for line in visit.lines.values()]
    visit.notice = Notice("Not saved yet. Add to which line?", "unsure", choices)


def move_into(visit: Visit, line: Line, files: Sequence[Upload]) -> None:
    """From the tray, with the answers that were given about them."""
    answers = read_options(visit.settings.get(UPLOADS, {}))
    visit.tray.discard(*files)
    visit.switch_to(Subject("line", line.id))
    begin(visit, line, files, answers)


def complete(visit: Visit, line: Line) -> None:
    if not (delivery := visit.tray.deliveries.get(line.id)):
        return
    with delivery.lock:  # a click starts a new run while the last one is still at work
        if delivery.error or delivery is not visit.tray.deliveries.get(line.id):
            return
        try:
            added = _add(line, delivery)
        except InputError as error:
            delivery.error = InputError(str(error), error.question, error.source)
            return
        visit.take_line(added.line)
        visit.notice = announce([added])
        if added.files:
            visit.notice.actions = [("Undo", partial(_undo, visit, line, added.line))]
        if delivery is visit.tray.deliveries.get(line.id):
            del visit.tray.deliveries[line.id]


def _undo(visit: Visit, before: Line, after: Line) -> None:
    visit.take_out([file for file in after.files if file.delivery == after.files[-1].delivery])
    if after.answers() != before.answers():
        session.set_read_options(before.answers())


def _add(line: Line, delivery: Delivery) -> "Added":
    from qcanalysis.lines import adding
    from qcanalysis.samples.templates import is_template

    for place, file in enumerate(delivery.files):
        if is_template(file.content):
            raise InputError(f"{file.name} is a template that still holds its made-up rows.", source=place)
    return adding.add(line, [file.source for file in delivery.files], delivery.answers)


def announce(additions: Sequence["Added"]) -> Notice:
    from qcanalysis.present import words

    sentences = [f"Added {words.listed(added.files)}. " * bool(added.files) + added.describe() for added in additions]
    tone: Tone = "unsure" if any(added.effect.changed for added in additions) else "neutral"
    return Notice(" ".join(sentences), tone)


def show_waiting(visit: Visit, line: Line) -> None:
    from qcanalysis.present import words

    delivery = visit.tray.deliveries.get(line.id)
    if not (delivery and delivery.error):
        return

    def answer(option: str, value: Any) -> None:
        visit.tray.deliveries[line.id] = Delivery(delivery.files, questions.answered(delivery.answers, option, value))

    names = words.listed([file.name for file in delivery.files])
    title = f"One question before adding {names}" if delivery.error.question else f"Not added: {names}"
    questions.show("delivery", title, delivery.error, answer)
    _offer_ways_out(visit, line, delivery)


def _offer_ways_out(visit: Visit, line: Line, delivery: Delivery) -> None:
    deliveries, at_fault = visit.tray.deliveries, _at_fault(delivery)

    def go_on() -> None:
        deliveries[line.id] = Delivery(tuple(file for file in delivery.files if file != at_fault), delivery.answers)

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


def _at_fault(delivery: Delivery) -> Upload | None:
    place = 0 if len(delivery.files) == 1 else delivery.error and delivery.error.source
    return delivery.files[place] if isinstance(place, int) else None
