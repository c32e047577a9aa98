"""The attempt limit, inferred from where retesting stops. Tables have a column per attempt, up to HORIZON."""

import numpy as np
from numpy.typing import NDArray

USUAL_LIMIT = 4  # where the data cannot tell
HIGHEST_LIMIT = 30  # longer runs are debugging, not a retest rule
HORIZON = HIGHEST_LIMIT + 2  # a limit is recognised by the two attempts that follow it
BREACHES = 0.25  # up to this share of the failing units going on is a breach of the limit, not a higher one
FEW = 3  # so few units may be a quirk, such as a unit on the debug bench, and show no rule
ENOUGH = 2 * FEW  # units that do show a rule


def limit_of_log(tested: NDArray[np.int64], failed: NDArray[np.int64]) -> tuple[int, int]:
    """The limit, and how many failing units stopped there. Both tables have a row per mode."""
    tests, failures = tested.sum(0), failed.sum(0)
    limit = _last_routine_attempt(tests, failures, _routine_for_some_mode(tested, failed))
    stopped = int(failures[limit - 1] - tests[limit])
    return (limit, stopped) if stopped > 1 else (max(limit, USUAL_LIMIT), 0)


def limit_of_summary(failed: NDArray[np.int64], retest_passes: NDArray[np.int64] | None, highest: int) -> int:
    """The `highest` attempt in the file, unless only stragglers got that far. `failed` has a row per code."""
    failures = failed.sum(0)
    if retest_passes is None:
        return _limit_without_passes(failures, highest)
    tests = failures + np.append(0, retest_passes)
    limit = _last_routine_attempt(tests, failures, _routine_for_some_mode(failed, failed))
    return limit if failures[limit - 1] else max(limit, min(highest, HIGHEST_LIMIT))


def _routine_for_some_mode(tested: NDArray[np.int64], failed: NDArray[np.int64]) -> NDArray[np.bool_]:
    """For each attempt, whether at least half of some mode's failing units go on to the next."""
    return np.count_nonzero(tested[:, 1:] >= np.maximum(ENOUGH, failed[:, :-1] / 2), axis=0) > 0


def _last_routine_attempt(tests: NDArray, failures: NDArray, some_mode_goes_on: NDArray[np.bool_]) -> int:
    for attempt in range(1, HIGHEST_LIMIT + 1):
        if tests[attempt] == 0:
            return attempt
        if attempt > 1 and not some_mode_goes_on[attempt - 1] and _stops_at(attempt, tests, failures):
            return attempt
    # Some units are tested on and on, so take the last attempt at which a good part of the others stop.
    stopped = failures[:HIGHEST_LIMIT] - tests[1 : HIGHEST_LIMIT + 1]
    if stopped.max() <= 0:
        return USUAL_LIMIT
    return int(np.flatnonzero(stopped >= BREACHES * stopped.max())[-1]) + 1


def _stops_at(attempt: int, tests: NDArray, failures: NDArray) -> bool:
    """Whether the units that fail this attempt are, as a rule, not tested again."""
    failing, going_on = failures[attempt - 1], tests[attempt]
    most_stop = going_on < failing / 2
    if going_on < FEW:
        return bool(most_stop or _is_debugging(attempt, tests))
    if going_on < BREACHES * failing:
        return True
    # Where dead units are pulled early, about the same share goes on after every attempt. Units that have slipped
    # past a limit mostly keep going, so the share that goes on jumps at the next attempt.
    failing_next, going_on_next = failures[attempt], tests[attempt + 1]
    return bool(most_stop and failing_next >= ENOUGH and going_on_next / failing_next > going_on / failing + BREACHES)


def _is_debugging(attempt: int, counts: NDArray) -> bool:
    """Whether the few units that go beyond this attempt are tested many times more."""
    return attempt >= USUAL_LIMIT and int(np.count_nonzero(counts)) > attempt + FEW


def _limit_without_passes(failures: NDArray[np.int64], highest: int) -> int:
    """Failures also thin out because units pass, so only a sudden drop or a long thin tail marks stragglers."""
    if highest <= USUAL_LIMIT:
        return highest
    for attempt in range(2, min(highest, HIGHEST_LIMIT + 1)):
        before, here, after = failures[attempt - 2 : attempt + 1].tolist()
        # The drop is steep in itself, and also next to the drop at the attempt before.
        sudden_drop = 0 < after < BREACHES * here and after * before < BREACHES * here * here
        if sudden_drop or (0 < after < FEW and _is_debugging(attempt, failures)):
            return attempt
    return highest if highest <= HIGHEST_LIMIT else USUAL_LIMIT
