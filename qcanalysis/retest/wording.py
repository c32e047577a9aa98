"""The words for labels and outcomes, the same in sentences, charts and tables."""

from collections.abc import Iterable
from dataclasses import replace
from itertools import accumulate

import numpy as np

from qcanalysis.estimates import Estimate
from qcanalysis.present import frame, words
from qcanalysis.present.section import Stamp, Tone
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.modes import Label, Mode
from qcanalysis.retest.results import RetestResults

LABELS: dict[Label, str] = {
    "persistent": "Keeps failing",
    "mixed": "Mixed",
    "recovers": "Usually clears",
    "too_few": "Too few to say",
    "not_retested": "Not retested",
    "unclear": "Unclear",
}
TONES: dict[Label, Tone] = {
    "persistent": "worse",
    "mixed": "unsure",
    "recovers": "better",
    "too_few": "neutral",
    "not_retested": "neutral",
    "unclear": "neutral",
}
OUTCOMES = {
    Outcome.SCRAPPED: "Scrapped",
    Outcome.LEFT: "Left without a pass",
    Outcome.PASSED_LATE: "Passed beyond the limit",
    Outcome.RECOVERED: "Passed on retest",
    Outcome.OPEN: "Still open",
    Outcome.UNKNOWN: "Outcome unclear",
}
PERSISTENCE = "Persistence (chance of failing a retest)"
LIST_WIDTH = 32  # in font sizes: about half a line


def quoted(name: str) -> str:
    return f"“{name if len(name) <= 70 else name[:45] + '…' + name[-20:]}”"


def named(modes: Iterable[Mode], most: int = 3) -> str:
    return listed([quoted(mode.name) for mode in modes], most)


def listed(items: list[str], most: int = 3) -> str:
    """Fewer of them where they are long, so that a sentence stays one."""
    widths = accumulate(map(frame.ems, items[:most]))
    return words.listed(items, max(1, sum(width <= LIST_WIDTH * most / 3 for width in widths)))


def kind(mode: Mode) -> Label:
    """The label to show. A mode is not said to keep failing if most of its losses got no second test."""
    return "not_retested" if mode.lost_untried and mode.label in ("persistent", "mixed") else mode.label


def label(mode: Mode) -> str:
    if not mode.units:
        return "Seen only on retest"
    return "Often not retested" if kind(mode) != mode.label else LABELS[mode.label]


def percent(value: float) -> str:
    """Whole per cent, except near none or all."""
    return f"{value:.0%}" if 0.095 <= value < 0.995 or value in (0, 1) else words.rate(value)


def interval(estimate: Estimate) -> str:
    if estimate.low >= 1:  # a fit to counts that rise, capped
        return "counts rise"
    return f"{percent(estimate.low)} to {percent(estimate.high)}"


def estimate_columns(heading: str, estimate: Estimate | None) -> dict[str, float | str | None]:
    """A table's pair of columns for a figure and its interval."""
    return {
        heading: estimate.value if estimate else np.nan,
        f"{heading}, 95% range": interval(estimate) if estimate else None,
    }


def attempts(limit: int) -> str:
    return words.counted(limit, "attempt")


def losses(results: RetestResults) -> str:
    """What the modes' losses add up to."""
    unclear = any(mode.label == "unclear" for mode in results.modes)
    return "the losses that can be traced" if unclear else "the units that never passed"


def scoped(results: RetestResults, stamp: Stamp, brief: bool = False) -> Stamp:
    if stamp.scope:
        return stamp
    parts = []
    if (histories := results.histories) and histories.log.time.kind == "dates":
        ticks = histories.log.time.ticks[histories.first_rows]
        parts.append(words.day_range(*np.array([ticks.min(), ticks.max()], "datetime64[ms]").tolist()))
    if results.through:
        parts.append(f"{words.counted(results.through.serials, 'serial')} at several operations")
    elif results.yields:
        parts.append(words.counted(results.yields.units, "unit"))
    if not (brief and results.yields):
        parts.append(words.counted(sum(mode.units for mode in results.modes), "first failure"))
    return replace(stamp, scope=" · ".join([*parts, f"limit {attempts(results.max_attempts)}"]))
