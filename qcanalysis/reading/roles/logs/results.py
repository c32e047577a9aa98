"""Which columns of a log give the verdict on a test."""

import itertools
from collections.abc import Sequence

from qcanalysis.reading.column_kinds import is_relevant
from qcanalysis.reading.columns import Column
from qcanalysis.reading.roles.draft import ANY_HEADING, Draft
from qcanalysis.reading.vocabulary import VALUES, attempt_number, is_pass, meanings, plain

LIKELY_SHARE = 0.3  # of units defective. A column that would give more is guessed only if its heading speaks of defects
_HINTED_SHARE = 0.6  # and this much where it does
_OFFERED = 4
_TICKS = 5  # different values. A unit may have one type of defect two or three times
_SHORT_HEADING = 3  # words. A longer heading may only mention a status
_CODES = 30  # different numbers. More are measurements
_CHECKS_OFFERED = 6  # singly, which leaves room in the question for all of them together
_LARGEST_FLAG = 9  # two larger numbers are settings
_GRADES = 20  # different words. More name things


def verdict_columns(draft: Draft) -> list[Column]:
    """Those that hold known words for a pass or a failure. A column of reasons may say "OK" too."""

    def suits(column: Column) -> bool:
        return column.is_verdicts and (column.mentions("result") or not column.mentions("mode"))

    return draft.named("result", suits, ANY_HEADING) if draft.is_open("result") else []


def are_attempts(verdicts: Sequence[Column], draft: Draft) -> bool:
    """Whether the table has a row for each unit and a column for each attempt, so that no one column tells it all."""
    by_attempt = any(
        column.mentions("retest", "first_test") or (attempt_number(column.heading) == 2 and not column.is_full)
        for column in verdicts
    )
    return by_attempt and len(verdicts) > 1 and draft.has("unit") and draft["unit"].variety == 1


def possible_results(draft: Draft, verdicts: list[Column]) -> list[list[Column]]:
    """Each column, or set of columns, that could be the verdict on a test."""
    if verdicts:
        return _verdicts_on_the_unit([column for column in verdicts if not column.mentions("first_test")] or verdicts)
    named = draft.named("result", lambda column: column.is_text or _holds_result_codes(column))
    as_good = [column for column in named if int(column.score("result")) == int(named[0].score("result"))]
    return [[column] for column in as_good[:_OFFERED] if draft.is_open("result")]


def _holds_result_codes(column: Column) -> bool:
    """Numbers under "Safety door status changes" are about a status, unlike those under "Status code"."""
    words = [word for word in column.words if not word.isdigit()]
    named = len(words) <= _SHORT_HEADING or column.is_headed("result") or "result" in meanings(words[-1])
    counts_passes = column.mentions("good") and column.exceeds(1) and column.commonest not in ("0", "1")
    return named and not counts_passes and column.is_whole and len(column.distinct) < _CODES


def _verdicts_on_the_unit(verdicts: list[Column]) -> list[list[Column]]:
    """Beside the verdicts of single checks, the unit's own is the one that fails whenever any of them does."""
    any_failed = [any(row) for row in zip(*(column.failing for column in verdicts), strict=True)]
    covering = [c for c in verdicts if c.failing == any_failed and (c.is_full or len(verdicts) == 1)]
    with_failures = [column for column in verdicts if any(column.failing)]
    overall = [column for column in with_failures if column.mentions("overall")]
    named = [column for column in with_failures if column.is_headed("result")]
    if covering and (covering[0].mentions("result", "overall") or not named):
        first = next((column for column in overall if column in covering), covering[0])
        reviews = [column for column in with_failures if column.has_word("review")]
        return [[first], *([column] for column in dict.fromkeys([*overall, *reviews]) if column not in covering)]
    singly = [[c] for c in dict.fromkeys([*overall, *named, *covering, *verdicts]) if c in with_failures]
    del singly[_CHECKS_OFFERED:]
    only_checks = not (overall or named) and all(map(_says_fail, verdicts))
    return [verdicts, *singly] if only_checks else [*singly, verdicts]


def _says_fail(column: Column) -> bool:
    """Wherever it does not pass, unlike a "Machine status" of Good, Warning or Critical."""
    failures = {*itertools.compress(column.cells, column.failing)}
    return not failures or any(plain(text) in VALUES["fail"] for text in failures)


def guess_results(draft: Draft) -> list[list[Column]]:
    """Where no heading names a result: columns that have one value, the pass, in most rows."""
    flags = [column for column in draft.free() if _could_be_result(column, beside_serials=draft.has("unit"))]
    flags.sort(key=lambda c: (not hints_at_results(c), not c.is_flag, -c.commonest_share))
    return [*_tick_boxes(draft), *([column] for column in flags)][:_OFFERED] if draft.is_open("result") else []


def _could_be_result(column: Column, beside_serials: bool) -> bool:
    hinted = hints_at_results(column)
    is_other_number = not is_relevant(column) or column.has_word("amounts")
    if column.mentions("group") or (not hinted and (is_other_number or (column.meanings and not beside_serials))):
        return False
    if column.is_numeric:  # a flag, or the number of defects on a unit
        is_flag = column.is_whole and len(column.distinct) == 2 and not column.exceeds(_LARGEST_FLAG)
        fits = is_flag or (hinted and _is_tick_box(column))
    else:
        fits = column.is_text and 1 < len(column.distinct) <= _GRADES
    has_usual = bool(column.commonest) or hinted or beside_serials  # a side table leaves most rows blank too
    return fits and has_usual and 1 - column.commonest_share < (_HINTED_SHARE if hinted else LIKELY_SHARE)


def hints_at_results(column: Column) -> bool:
    """By its heading, or by a word such as "Normal" in most rows. Words under "Colour" are colours, and no flaws."""
    names_a_flaw = column.mentions("flaw") and len(column.distinct) <= (2 if column.is_text else _TICKS)
    usual = is_pass(column.commonest) or plain(column.commonest) in VALUES["maybe_pass"]
    return names_a_flaw or usual or column.mentions("defective", "result") or column.has_word("trouble")


def _tick_boxes(draft: Draft) -> list[list[Column]]:
    """Neighbouring columns that are nearly always 0, one for each type of defect that a unit may have."""
    blocks = [list(block) for ticked, block in itertools.groupby(draft.free(), _is_tick_box) if ticked]
    return [block for block in blocks if len(block) > 2 and any(c.mentions("flaw", "defective") for c in block)]


def _is_tick_box(column: Column) -> bool:
    return column.is_mostly_zero and len(column.distinct) <= _TICKS
