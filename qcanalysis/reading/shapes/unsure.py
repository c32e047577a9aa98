"""Rows of which only the user can say whether they count."""

from collections.abc import Callable
from dataclasses import replace

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.records import Records
from qcanalysis.reading.source import ReadOptions, RowKind
from qcanalysis.reading.totals import describe_totals

_ANSWERS: dict[RowKind, tuple[str, str]] = {  # if they do not count, and if they do
    "unfilled": ("They are not filled in yet, so leave them out", "They are real results"),
    "planned": ("They are plans, so leave them out", "They are units made"),
    "cancelled": ("The entries were withdrawn, so leave them out", "The units were made, so count them"),
    "retests": ("The units were counted before, so leave these rows out", "They are further units"),
    "bookings": ("They are neither good nor defective, so leave them out", "They are defective units"),
    "repeated": ("It is the output of all those rows, so count it once", "Each row has its own units"),
}


class UnsureRowsError(Exception):
    """Becomes a question once the totals of both answers are known."""

    def __init__(self, kind: RowKind, reason: str) -> None:
        super().__init__(reason)
        self.kind = kind


def should_count(kind: RowKind, reason: str, options: ReadOptions) -> bool:
    """The user's answer. `reason` says why it is needed."""
    answers = dict(options.count_rows)
    if kind not in answers:
        raise UnsureRowsError(kind, reason)
    return answers[kind]


def ask_about_rows(unsure: UnsureRowsError, options: ReadOptions, read: Callable[[ReadOptions], Records]) -> InputError:
    choices = []
    for counts, label in zip((False, True), _ANSWERS[unsure.kind], strict=True):
        answer = ((unsure.kind, counts),)
        try:
            records = read(replace(options, count_rows=options.count_rows + answer))
        except InputError:  # such as a further question
            choices.append((label, answer))
        else:
            choices.append((f"{label}: {describe_totals(records.daily or records.datasets[0])}", answer))
    return InputError(f"{unsure} Say how to count them.", Question("count_rows", "Which is right?", tuple(choices)))
