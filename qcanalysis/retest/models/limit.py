"""The attempt limit, inferred from where retesting stops."""

import numpy as np
from numpy.typing import NDArray

USUAL_LIMIT = 4  # where the data cannot tell
HIGHEST_LIMIT = 30  # longer runs are debugging, not a retest rule
HORIZON = HIGHEST_LIMIT + 2  # attempts to count in order to infer the limit
STRAGGLERS = 0.1  # a smaller share of the units is an exception to whatever the others do
BREACHES = 0.25  # up to this share of the failing units going on is a breach of the limit, not a higher one
FEW = 3


def limit_of_log(tested: NDArray[np.int64], failed: NDArray[np.int64]) -> int:
    """Both are units by first mode and attempt, up to HORIZON."""
    tests, failures = tested.sum(0), failed.sum(0)
    limit = _last_routine_attempt(tests, failures, tested, failed)
    stopped = failures[limit - 1] - tests[limit]
    return limit if stopped > 1 else max(limit, USUAL_LIMIT)


def limit_of_summary(failed: NDArray[np.int64], retest_passes: NDArray[np.int64] | None, highest: int) -> int:
    """The highest rank in the file, stragglers aside. `failed` is by code and attempt, up to HORIZON."""
    failures = failed.sum(0)
    if retest_passes is None:
        return _limit_without_passes(failures, highest)
    limit = _last_routine_attempt(failures + np.append(0, retest_passes), failures, failed, failed)
    return limit if failures[limit - 1] else max(limit, min(highest, HIGHEST_LIMIT))


def _last_routine_attempt(tests: NDArray, failures: NDArray, mode_tests: NDArray, mode_failures: NDArray) -> int:
    for attempt in range(1, HIGHEST_LIMIT + 1):
        if tests[attempt] == 0:
            return attempt
        own_rule = mode_tests[:, attempt] >= np.maximum(2 * FEW, mode_failures[:, attempt - 1] / 2)
        if attempt > 1 and not own_rule.any() and _stops_at(attempt, tests, failures):
            return attempt
    stopped = failures[:HIGHEST_LIMIT] - tests[1 : HIGHEST_LIMIT + 1]
    return int(np.flatnonzero(stopped >= stopped.max() / 4)[-1]) + 1 if stopped.max() > 0 else USUAL_LIMIT


def _stops_at(attempt: int, tests: NDArray, failures: NDArray) -> bool:
    """Whether the units that fail this attempt are, as a rule, not tested again."""
    going_on, due = tests[attempt], failures[attempt - 1]
    if going_on < FEW:
        debugging = attempt >= USUAL_LIMIT and np.count_nonzero(tests) > attempt + FEW
        return bool(2 * going_on < due or debugging)
    # Dead units are pulled at every attempt alike, whereas those that slip past a limit tend to keep going.
    slipped_past = 2 * going_on < due and tests[attempt + 1] / max(failures[attempt], 1) > going_on / due + BREACHES
    return bool(going_on < BREACHES * due or (slipped_past and failures[attempt] >= 2 * FEW))


def _limit_without_passes(failures: NDArray[np.int64], highest: int) -> int:
    """Failures alone thin out by passing too, so only a cliff or a long thin tail marks stragglers."""
    if highest <= USUAL_LIMIT:
        return highest
    longest = int(np.count_nonzero(failures))
    for attempt in range(2, min(highest, HIGHEST_LIMIT + 1)):
        before, here, after = failures[attempt - 2 : attempt + 1].tolist()
        cliff = 0 < after < BREACHES * here and after * before < BREACHES * here * here
        thin_tail = 0 < after < FEW and attempt >= USUAL_LIMIT and longest > attempt + FEW
        if cliff or thin_tail:
            return attempt
    return highest if highest <= HIGHEST_LIMIT else USUAL_LIMIT
