"""Files dropped on a saved line: they are added at once, or wait in the tray for an answer."""

from collections.abc import Collection, Sequence
from dataclasses import replace
from functools import partial
from typing import TYPE_CHECKING

from qcanalysis.lines.line import Line
from qcanalysis.present import words
from qcanalysis.present.section import Tone
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions
from qcanalysis.settings.answers import read_options
from qcanalysis.ui.state import session, warmup
from qcanalysis.ui.state.trays import PendingFiles, Upload, named_apart
from qcanalysis.ui.state.visits import UPLOADS, Focus, Notice, Visit
from qcanalysis.ui.widgets import uploads

if TYPE_CHECKING:
    from qcanalysis.lines.adding import Added


class StrangerError(InputError):
    """The file can be read, but seems to be another line's."""


def begin(visit: Visit, line: Line, files: Sequence[Upload], answers: ReadOptions | None = None) -> None:
    """Queues files behind those that wait. A waiting file that cannot be read is dropped, as these may replace it."""
    earlier = visit.tray.deliveries.get(line.id, PendingFiles(()))
    is_unusable = earlier.error and not earlier.error.question
    waiting = [file for file in earlier.files if not (is_unusable and file == earlier.at_fault)]
    for file in files:
        if file not in waiting:
            waiting.append(named_apart(file, waiting))
    visit.tray.deliveries[line.id] = PendingFiles(tuple(waiting), answers or earlier.answers, earlier.vouched)
    visit.notice = None


def route_to_lines(visit: Visit, files: Sequence[Upload]) -> None:
    """Files dropped on the list of lines go to the lines that their names match, or else are shown unsaved."""
    warmup.wait()
    from qcanalysis.lines.strangers import home_of

    homes = {file: home for file in files if (home := home_of(file.name, [*visit.lines.values()]))}
    if homes.keys() == {*files}:
        if len({*homes.values()}) == 1:
            visit.switch_to(Focus("line", homes[files[0]].id))
        for file, home in homes.items():
            begin(visit, home, [file])
        return
    listed = {file.handle for file in uploads.put_on_show(visit, files)}
    choices = [(line.name, partial(move_into, visit, line, listed)) for line in visit.lines.values()]
    visit.notice = Notice("Not saved yet. Add to which line?", "unsure", choices)


def move_into(visit: Visit, line: Line, only: Collection[Upload] | None = None) -> None:
    """Moves the uploads in use from the tray into a line, with the answers that were given about them."""
    files = [file for file in visit.tray.in_use() if only is None or file in only]
    answers = read_options(visit.settings.get(UPLOADS, {}))
    visit.tray.discard(*files)
    visit.switch_to(Focus("line", line.id))
    begin(visit, line, files, answers)


def complete(visit: Visit) -> None:
    """Adds the waiting files to their lines, and opens the first line whose files need an answer."""
    waiting = [(visit.lines.get(key), delivery) for key, delivery in visit.tray.deliveries.copy().items()]
    for line, delivery in waiting:
        with delivery.lock:  # a click starts a new run while the last one is still at work
            if line and not delivery.error and delivery is visit.tray.deliveries.get(line.id):
                _complete(visit, line, delivery)
    blocked = next(
        (line for line, delivery in waiting if line and delivery.error and not delivery.error_was_shown), None
    )
    if blocked and blocked.id != visit.focus.name:
        notice = visit.notice
        visit.switch_to(Focus("line", blocked.id))
        visit.notice = notice and replace(notice, actions=())


def _complete(visit: Visit, line: Line, delivery: PendingFiles) -> None:
    try:
        added = _add(line, delivery, [*visit.lines.values()])
    except InputError as error:
        kind = StrangerError if isinstance(error, StrangerError) else InputError
        delivery.error = kind(str(error), error.question, error.source)  # without the traceback, which holds the table
        return
    announce_added(visit, [added])
    if added.files and visit.notice and visit.line and visit.line.id == line.id:
        visit.notice.actions = [("Undo", partial(_undo, visit, line, added.line))]
    if delivery is visit.tray.deliveries.get(line.id):
        del visit.tray.deliveries[line.id]


def _undo(visit: Visit, before: Line, after: Line) -> None:
    visit.take_out([file for file in after.files if file.delivery == after.files[-1].delivery])
    if after.answers() != before.answers():
        session.set_read_options(before.answers())


def _add(line: Line, delivery: PendingFiles, lines: Sequence[Line]) -> "Added":
    from qcanalysis.lines import adding, strangers
    from qcanalysis.samples.templates import is_template

    for place, file in enumerate(delivery.files):
        if is_template(file.content):
            raise InputError(f"{file.name} is a template that still holds its made-up rows.", source=place)
    unsure = [file for file in delivery.files if file not in delivery.vouched]
    if stranger := strangers.find_stranger(line, [file.source for file in unsure], delivery.answers, lines):
        raise StrangerError(stranger.why, source=delivery.files.index(unsure[stranger.place]))
    return adding.add(line, [file.source for file in delivery.files], delivery.answers)


def announce_added(visit: Visit, additions: Sequence["Added"]) -> None:
    """Says what was added to one line, after any notice about other lines that has not been shown yet."""
    visit.take_line(line := additions[-1].line)
    earlier = visit.notice if visit.notice and visit.notice.page is None else Notice("")
    whose = "" if line.id == visit.focus.name and not earlier.text else f" to “{line.name}”"
    news = [f"Added {words.listed(each.files)}{whose}. " * bool(each.files) + each.describe() for each in additions]
    tone: Tone = "unsure" if any(each.effect.changed for each in additions) else earlier.tone
    visit.notice = Notice(" ".join([earlier.text, *news]).strip(), tone, earlier.actions)
