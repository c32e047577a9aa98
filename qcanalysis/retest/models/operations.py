"""A log with several operations: each on its own, and the serials through all of them."""

from dataclasses import dataclass

import numpy as np
from numpy.typing import NDArray

from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.modes import Mode, label_modes
from qcanalysis.retest.models.tally import tally_log

MOST_OPERATIONS = 20  # whose modes are judged one by one; more would make a slow page and an endless table


@dataclass(frozen=True)
class OperationYield:
    name: str
    units: int
    first_pass: float
    final: float


@dataclass(frozen=True)
class RolledYield:
    """Serials, each taken through every operation that it met."""

    serials: int
    right_first_time: int
    good: int  # by the latest result at each operation

    @property
    def first_pass(self) -> float:
        return self.right_first_time / self.serials

    @property
    def final(self) -> float:
        return self.good / self.serials


def yields_by_operation(histories: Histories) -> tuple[OperationYield, ...]:
    """Worst first."""
    log = histories.log
    assert log.operation
    operation, failed = log.attributes[log.operation], histories.failed
    units, bad_first, bad_last = (
        np.bincount(operation.codes[rows], minlength=len(operation.names))
        for rows in (histories.first_rows, failed.first_row, log.starts[_ending_badly(histories)])
    )
    operations = (
        OperationYield(name, int(n), float(1 - first / n), float(1 - last / n))
        for name, n, first, last in zip(operation.names, units, bad_first, bad_last, strict=True)
        if n
    )
    return tuple(sorted(operations, key=lambda operation: operation.first_pass))


def follow_serials(histories: Histories) -> RolledYield:
    unit, kept = histories.log.unit, slice(None) if histories.keep is None else histories.keep
    assert unit is not None
    serials, bad_first, bad_last = (
        int(np.count_nonzero(np.bincount(unit[chosen])))
        for chosen in (kept, histories.failed.history, _ending_badly(histories))
    )
    return RolledYield(serials, serials - bad_first, serials - bad_last)


def _ending_badly(histories: Histories) -> NDArray[np.int64]:
    return np.append(histories.failed.history[~histories.failed.passed], histories.failed_after_passing)


def modes_by_operation(histories: Histories) -> dict[str, tuple[Mode, ...]]:
    """For the operations with most failures."""
    assert histories.log.operation
    operation, failed = histories.log.attributes[histories.log.operation], histories.failed
    codes = operation.codes[failed.first_row]
    failures = np.bincount(codes)
    return {
        operation.names[code]: label_modes(tally_log(histories.with_failed(codes == code)))
        for code in np.argsort(-failures, kind="stable")[:MOST_OPERATIONS]
        if failures[code]
    }
