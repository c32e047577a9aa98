"""Repairs, which a log records beside the failure or the next test, on a row of their own or at another operation."""

import re

import numpy as np
import pandas as pd
import pyarrow as pa
import pyarrow.compute as pc
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import BLANK, having, tidy
from qcanalysis.reading.cells.serials import number_units
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import NOT_REPAIRED, PASSED, AttemptLog, Labels
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import ABOUT_A_REPAIR, VALUES, is_missing, is_pass, meanings, plain

_NOTHING_DONE = re.compile(rf"\b({'|'.join(sorted(VALUES['no_repair'], key=len, reverse=True))}|[a-z]*0+)\b")
_LISTED = 8  # entries in a remark


def repairs_before(written: Labels, log: AttemptLog, ledger: Ledger) -> Labels | None:
    """For each row of the log, what was done to the unit since its test before. An unused column shows nothing."""
    first, passed = np.zeros(len(written.codes), bool), log.mode.codes == PASSED
    first[log.starts[:-1]] = True
    placeholders = _placeholders(written, first & passed)
    if shown := sorted(placeholders - {"", BLANK}):
        ledger.remarks.append(f"Read as no repair: {', '.join(shown[:_LISTED])}.")
    noted = having(written, lambda name: name not in placeholders)
    looks_ahead = _looking_ahead(noted, first, passed)
    noted &= first | ~_copied_to_every_row(written, log)
    codes = np.where(noted & ~looks_ahead, written.codes, NOT_REPAIRED)
    rows = np.flatnonzero((noted & looks_ahead)[:-1])
    codes[rows + 1] = written.codes[rows]
    codes[first] = NOT_REPAIRED
    if log.operation:
        retests = np.flatnonzero(~first[1:] & ~passed[:-1] & (codes[1:] == NOT_REPAIRED)) + 1
        codes[retests] = _noted_meanwhile(written, log, np.flatnonzero(noted), retests)
    return tidy(Labels(codes, written.names)) if (codes != NOT_REPAIRED).any() else None


def repairs_in_results(results: Labels) -> Labels | None:
    """A result such as "OK after rework" records a repair too."""
    repaired = {name for name in results.names if is_pass(name) and {*plain(name).split()} & VALUES["repaired"]}
    names = tuple(name if name in repaired else "" for name in results.names)
    return Labels(results.codes, names) if any(names) else None


def read_repairs(table: Table) -> Labels:
    """A repair's date, its technician or a note about it names no kind of repair."""
    written = table.labels("repair")
    if meanings(table.roles["repair"]).keys().isdisjoint(ABOUT_A_REPAIR):
        return written
    says_none = np.array([_says_none(name) for name in written.names])
    return Labels(says_none.astype(np.int16)[written.codes], ("Repaired", ""))


def repairs_at_a_bench(table: Table, serials: pa.Array) -> tuple[Labels, NDArray[np.bool_]] | None:
    """What was done, and the rows, where a station or operation is called Repair. Its "PASS" is no retest."""
    places = [table.labels(role) for role in ("station", "operation") if role in table.roles]
    benches = [having(labels, _is_bench) for labels in places if any(map(_is_bench, labels.names))]
    if not benches or benches[0].all() or "result" not in table.roles:
        return None
    rows, results = benches[0], table.labels("result")
    passed = rows & having(results, is_pass)
    if passed.any() and not _are_tested_again(passed, rows, serials):
        return None
    repaired = rows & ~having(results, _says_none)
    return Labels(np.where(repaired, 0, 1).astype(np.int16), ("Repaired", "")), rows


def _are_tested_again(passed: NDArray[np.bool_], at_bench: NDArray[np.bool_], serials: pa.Array) -> bool:
    """Whether most units that pass at the bench have two tests elsewhere. If not, the bench itself tests them."""
    visitors = serials.filter(passed).unique()
    elsewhere = serials.filter(pc.and_(pc.is_in(serials, visitors), ~at_bench))
    tests = pc.value_counts(elsewhere).field("counts").to_numpy()
    return bool(np.count_nonzero(tests > 1) > len(visitors) / 2)


def _is_bench(name: str) -> bool:
    """ "Repair 2" or "Rework station", but not "Test after repair"."""
    return re.sub(r"[\d ]|station|bench", "", plain(name)) in VALUES["repaired"]


def beside_failures(
    written: Labels, own_rows: NDArray[np.bool_], failed: NDArray[np.bool_], serials: pa.Array
) -> Labels:
    """A repair on a row of its own moves to the unit's failure above it or, in a log written newest first, below."""
    rows = np.flatnonzero(own_rows | failed)
    units = number_units(serials.take(rows))[0]
    failures = pd.Series(rows).where(failed[rows]).groupby(units).ffill().groupby(units).bfill()
    moved, codes = own_rows[rows] & failures.notna().to_numpy(), written.codes.copy()
    codes[failures[moved].to_numpy(np.intp)] = written.codes[rows[moved]]
    return Labels(codes, written.names)


def _looking_ahead(noted: NDArray[np.bool_], first: NDArray[np.bool_], passed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """The entries about what was done after their test.

    One beside a unit's first failure must be, and one beside a pass cannot be. The rest follow the log's habit.
    """
    fresh = first | np.roll(passed, 1)
    then_passed = np.roll(passed & ~noted & ~first, -1)
    on_failures = noted & ~passed
    ahead, behind = np.count_nonzero(on_failures & (fresh | then_passed)), np.count_nonzero(noted & passed & ~first)
    return on_failures & (fresh | (ahead > behind / 2))


def _placeholders(written: Labels, never_failed: NDArray[np.bool_]) -> set[str]:
    """The entries that say so in words, and whatever stands beside most of the tests that need no repair."""
    counts = np.bincount(written.codes[never_failed], minlength=len(written.names))
    return {
        name for name, count in zip(written.names, counts, strict=True) if 2 * count > counts.sum() or _says_none(name)
    }


def _says_none(text: str) -> bool:
    """Such as "NFF - no fault found", but not "Retest after repair"."""
    if text == BLANK or is_missing(text) or plain(text) in VALUES["no"]:
        return True
    rest, phrases = _NOTHING_DONE.subn("", plain(text))
    return phrases > 0 and all(word.isdigit() or word in VALUES["no_repair_padding"] for word in rest.split())


def _copied_to_every_row(written: Labels, log: AttemptLog) -> NDArray[np.bool_]:
    """The rows of the units that end in a pass with one entry throughout, as a join on the serial leaves them."""
    starts = log.starts[:-1]
    same = np.minimum.reduceat(written.codes, starts) == np.maximum.reduceat(written.codes, starts)
    return np.repeat(same & (log.mode.codes[log.starts[1:] - 1] == PASSED), np.diff(log.starts))


def _noted_meanwhile(written: Labels, log: AttemptLog, noted: NDArray, retests: NDArray) -> NDArray:
    """For each retest, the serial's latest entry since the failure before it, such as one at a repair bench."""
    assert log.unit is not None
    unit, ticks = np.repeat(log.unit, np.diff(log.starts)), log.time.ticks
    tests, entries = (
        pd.DataFrame({"unit": unit[rows], "time": ticks[rows], name: rows}).sort_values("time")
        for name, rows in (("retest", retests), ("entry", noted))
    )
    latest = pd.merge_asof(tests, entries, on="time", by="unit", allow_exact_matches=False).sort_values("retest")
    entry = latest.entry.fillna(latest.retest - 1).to_numpy(np.intp)
    return np.where(ticks[entry] > ticks[retests - 1], written.codes[entry], NOT_REPAIRED)
