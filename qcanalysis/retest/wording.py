"""The words for verdicts and outcomes, the same in sentences, charts and tables."""

from collections.abc import Iterable, Mapping, Sequence
from dataclasses import replace
from itertools import accumulate
from typing import Literal

import numpy as np

from qcanalysis.estimates import Estimate
from qcanalysis.present import frame, words
from qcanalysis.present.section import Stamp, Tone
from qcanalysis.retest.models.modes import Label, Mode
from qcanalysis.retest.models.outcomes import Outcomes
from qcanalysis.retest.models.rules import Rule
from qcanalysis.retest.results import RetestResults

Kind = Label | Literal["needs_repair", "maybe_repaired", "clears_late", "seldom_retested", "retest_only"]

KINDS: dict[Kind, tuple[str, Tone]] = {
    "persistent": ("Keeps failing", "worse"),
    "needs_repair": ("Needs repair", "worse"),
    "mixed": ("Mixed", "unsure"),
    "recovers": ("Usually clears", "better"),
    "maybe_repaired": ("Clears, or is repaired", "neutral"),
    "clears_late": ("Clears beyond the limit", "unsure"),
    "too_few": ("Too few to say", "neutral"),
    "not_retested": ("Not retested", "neutral"),
    "seldom_retested": ("Often not retested", "neutral"),
    "retest_only": ("Seen only on retest", "neutral"),
    "unclear": ("Unclear", "neutral"),
}
PERSISTENCE = "Chance of failing a retest (persistence)"
LIST_WIDTH = 32  # in font sizes: about half a line


def kind(mode: Mode) -> Kind:
    """The verdict to show: the label, made more exact where it alone would mislead."""
    if not mode.units:
        return "retest_only"
    if mode.mostly_not_retested and mode.label in ("persistent", "mixed"):
        return "seldom_retested"
    if mode.clears_late and mode.label in ("persistent", "mixed"):
        return "clears_late"
    if mode.label == "persistent" and mode.outcomes.repaired > mode.outcomes.lost:
        return "needs_repair"
    return "maybe_repaired" if mode.maybe_repaired else mode.label


def label(mode: Mode) -> str:
    return KINDS[kind(mode)][0]


def endings(outcomes: Outcomes) -> dict[str, int]:
    return {
        "Passed untouched": outcomes.passed_untouched,
        "Passed after repair": outcomes.repaired,
        "Never passed": outcomes.lost,
        "Open": outcomes.open,
        "Unclear": outcomes.unclear,
    }


def quoted(name: str) -> str:
    """A very long name keeps both its ends, as similar names often differ only in the last."""
    return f"“{name if len(name) <= 120 else name[:70] + '…' + name[-30:]}”"


def named(modes: Iterable[Mode], most: int = 3) -> str:
    return listed([quoted(mode.name) for mode in modes], most)


def listed(items: list[str], most: int = 3) -> str:
    """Fewer of them where they are long, so that a sentence stays one."""
    widths = accumulate(map(frame.ems, items[:most]))
    return words.listed(items, max(1, sum(width <= LIST_WIDTH * most / 3 for width in widths)))


def named_or_counted(modes: Sequence[Mode]) -> str:
    """Such as "11 modes", where a sentence could not name them all."""
    names = [quoted(mode.name) for mode in modes]
    fits = len(modes) == 1 or (sum(map(frame.ems, names)) <= LIST_WIDTH)
    return words.listed(names, len(names)) if fits else words.how_many(len(modes), "mode")


def by_state(states: Mapping[str, str], order: Iterable[str]) -> str:
    """Such as "Service now: “T2” and “T5”. Was mended: “T1”", from the state of each name."""
    names = {state: [quoted(name) for name in states if states[name] == state] for state in order}
    return ". ".join(f"{state}: {listed(own, 2)}" for state, own in names.items() if own)


def percent(value: float) -> str:
    """Whole per cent, except near none or all. Never in ppm, so that the two ends of a range share a unit."""
    if 0.095 <= value < 0.995 or value in (0, 1):
        return f"{value:.0%}"
    return f"{value:.1%}" if 0.00995 <= value < 0.095 else words.rate(value, beside=1)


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
    return words.how_many(limit, "attempt")


def differing_limits(results: RetestResults) -> tuple[str, ...]:
    """A note, where the attempt limit is not the same for all the units."""
    if not results.differing_rules:
        return ()
    general_last = sorted(results.differing_rules, key=lambda rule: rule == Rule(rule.limit))
    rules = words.listed([_rule(rule) for rule in general_last], most=6)
    return (f"The data suggest that retesting stops at {rules}. Each unit is held to its own limit.",)


def _rule(rule: Rule) -> str:
    """Such as "2 attempts at “FCT” since 9 Mar"."""
    said = [attempts(rule.limit)]
    if rule.operation is not None:
        said.append(f"at {quoted(rule.operation)}")
    if rule.before:
        said.append(f"before {words.day(rule.before, year=False)}")
    if rule.since:
        said.append(f"since {words.day(rule.since, year=False)}")
    return " ".join(said) if len(said) > 1 else f"{said[0]} elsewhere"


def losses(results: RetestResults) -> str:
    """What the modes' losses add up to."""
    return "the losses that can be traced" if results.unclear else "the units that never passed"


def left_out(results: RetestResults) -> tuple[str, ...]:
    """A note on the modes that have no retests of untouched units."""
    absent = [mode for mode in results.modes if mode.units and not mode.measurable]
    reasons = {
        "repaired before any retest": [mode for mode in absent if mode.outcomes.repaired],
        "with no retests that can be followed": [mode for mode in absent if not mode.outcomes.repaired],
    }
    return tuple(f"Left out, {reason}: {named(modes, 6)}." for reason, modes in reasons.items() if modes)


def scoped(results: RetestResults, stamp: Stamp) -> Stamp:
    """The stamp with the dates, the counts and the limit."""
    if stamp.scope:
        return stamp
    parts = []
    if results.histories and results.histories.log.time.kind == "dates":
        parts.append(words.day_range(*np.array(results.histories.span, "datetime64[ms]").tolist()))
    if results.yields:
        noun = "first test" if results.several_operations else "unit"
        parts.append(words.how_many(results.yields.units, noun))
    parts.append(words.how_many(results.outcomes.total, "first failure"))
    parts.append(f"{'limits up to' if results.differing_rules else 'limit'} {attempts(results.max_attempts)}")
    return replace(stamp, scope=" · ".join(parts))
