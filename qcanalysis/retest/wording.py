"""The words for labels and outcomes, the same in sentences, charts and tables."""

from collections.abc import Iterable
from dataclasses import replace

import numpy as np

from qcanalysis.estimates import Estimate
from qcanalysis.present import words
from qcanalysis.present.section import Stamp, Tone
from qcanalysis.retest.histories import Outcome
from qcanalysis.retest.modes import Label, Mode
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


def quoted(name: str) -> str:
    return f"“{name if len(name) <= 70 else name[:45] + '…' + name[-20:]}”"


def named(modes: Iterable[Mode], most: int = 3) -> str:
    return words.listed([quoted(mode.name) for mode in modes], most)


def label(mode: Mode) -> str:
    return LABELS[mode.label] if mode.units else "Seen only on retest"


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


def scoped(results: RetestResults, stamp: Stamp) -> Stamp:
    parts = []
    if (histories := results.histories) and histories.log.time.kind == "dates":
        ticks = histories.log.time.ticks[histories.first_rows]
        parts.append(words.day_range(*np.array([ticks.min(), ticks.max()], "datetime64[ms]").tolist()))
    if results.yields:
        parts.append(words.counted(results.yields.units, "unit"))
    parts.append(words.counted(sum(mode.units for mode in results.modes), "first failure"))
    return replace(stamp, scope=" · ".join([*parts, f"limit {attempts(results.max_attempts)}"]))
