"""Whether a reading accounts for the whole table.

A total goes wrong in two ways. Rows about the same units are counted as different units (`counted_twice`), or rows
about different units or tests are merged into one history (`merged`). The rest, here, are outcomes that make no sense.
"""

from dataclasses import replace

import numpy as np

from qcanalysis.reading.columns import REPEATING
from qcanalysis.reading.records import PASSED, AttemptLog, DailyCounts, Records
from qcanalysis.reading.roles.doubts import counted_twice, merged
from qcanalysis.reading.roles.doubts.doubt import FEWEST, Doubt
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.roles.plan import OUTCOMES, Plan
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import plain

_NEARLY_ALL = 0.95
_OWN_REASONS = 0.7  # of the failures have a value that no pass has, in a column of reasons
_OFFERED = 4  # columns that may hold the reasons


def examine(table: Table, draft: Draft, records: Records) -> Doubt | None:
    """`records` are what the table gave under its plan. What the user chose is not doubted."""
    plan, draft = table.plan, draft.holding(table.plan)
    if records.daily:
        return (
            _every_unit_defective(draft, records.daily)
            or counted_twice.lot_on_several_rows(draft, records.daily)
            or counted_twice.sample_on_several_rows(plan, draft)
        )
    if log := records.log:
        return (
            _every_test_failed(plan, draft, log)
            or merged.steps_that_stand_alone(plan, draft, log, records.rows)
            or counted_twice.retests_as_operations(plan, draft, log)
            or counted_twice.retests_as_units(table, draft, log)
            or counted_twice.steps_as_units(plan, draft, log)
            or merged.mostly_placeholders(plan, draft, records.rows)
            or merged.tests_after_passes(plan, draft, log, records.rows)
            or _failures_without_reasons(plan, draft, log)
        )
    return None


def _every_unit_defective(draft: Draft, daily: DailyCounts) -> Doubt | None:
    plain_headings = all(draft.has(role) and draft[role].is_headed(role) for role in ("inspected", "defective"))
    if daily.counted == "defects" or plain_headings or draft.chose(*OUTCOMES):
        return None
    if daily.defective.sum() < _NEARLY_ALL * daily.inspected.sum():
        return None
    return Doubt("Read by its headings, the table makes nearly every unit defective.", rules_out=True)


def _every_test_failed(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Where the results are guessed or worked out from limits, which may be tolerances around a nominal value."""
    by_limits = not draft.has("result", "mode") and not draft.chose("value")
    if not (plan.guessed or by_limits) or len(log.starts) <= 2 * FEWEST:
        return None
    if np.mean(log.mode.codes != PASSED) < _NEARLY_ALL:
        return None
    reason = "Nearly every test has a value outside its limits. If these are tolerances, add the nominal value to them."
    return Doubt(reason if by_limits else "", rules_out=True)


def _failures_without_reasons(plan: Plan, draft: Draft, log: AttemptLog) -> Doubt | None:
    """Where all failures are alike, as with a result of 0, another column may give their reasons."""
    if len(log.mode.names) != 1 or not plain(log.mode.names[0]).isdigit() or not draft.is_open("mode"):
        return None
    failing = draft["result"].failing if draft.has("result") else []
    free = [c for c in draft.free() if c.is_text or (c.is_whole and not c.mentions("good", "inspected"))]
    free = [column for column in free if column.variety < REPEATING and not column.mentions("time", "group")]
    reasons = [column for column in free if sum(failing) >= FEWEST and column.share_unique_to(failing) > _OWN_REASONS]
    rivals = [replace(plan.changed(mode=[column.heading]), guessed=True) for column in reasons[:_OFFERED]]
    return Doubt("No column was recognised as the reason for a failure.", rivals) if rivals else None
