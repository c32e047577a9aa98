"""Two chosen modes head to head."""

import math

from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import persistence
from qcanalysis.retest.models.comparison import HeadToHead, summarise
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import percent, quoted

Pair = tuple[Mode, Mode]


def choose_pair(results: RetestResults, first: str | None, second: str | None) -> Pair | None:
    """By default, the mode that loses most units against the one that wastes most retests."""
    modes = {mode.name: mode for mode in results.measurable}
    if len(modes) < 2:
        return None
    one = modes.get(first or "") or next(mode for mode in modes.values() if mode.name != second)
    others = [mode for mode in modes.values() if mode is not one]
    chosen = [mode for mode in others if mode.name == second]
    return one, max(chosen or others, key=lambda mode: mode.wasted)


def pair_section(results: RetestResults, stamp: Stamp, first: str | None, second: str | None) -> Section:
    title = "Head to head"
    pair = choose_pair(results, first, second)
    if not pair:
        return Section("pair", title, Verdict("A comparison needs two modes with retests."))
    comparison = HeadToHead(*(mode.retests.posterior(mode.evidence.day_effect) for mode in pair))
    figures = [
        KeyFigure(mode.name, percent(mode.retests.failures / mode.retests.total), _retests(mode)) for mode in pair
    ]
    figures.append(
        KeyFigure(f"Chance that {quoted(pair[0].name)} fails more retests", words.chance(comparison.first_higher))
    )
    verdict = _verdict(pair, comparison, pairs=math.comb(len(results.measurable), 2))
    return Section(
        "pair", title, verdict, tuple(figures), pair_charts("pair", pair, comparison, wording.scoped(results, stamp))
    )


def pair_charts(key: str, pair: Pair, comparison: HeadToHead, stamp: Stamp) -> tuple[Chart, Chart]:
    first, second = (quoted(mode.name) for mode in pair)
    gap = summarise(comparison.differences).scaled(100)
    both = persistence.posteriors({pair[0].name: comparison.first, pair[1].name: comparison.second})
    chance = f"Chance that {first} fails more retests: {words.chance(comparison.first_higher)}"
    digits = 0 if gap.high - gap.low > 4 else 1
    low, high = (f"{points:.{digits}f}".replace("-", "−") for points in (gap.low, gap.high))
    size = f"The gap in retests failed is probably {low} to {high} points"
    difference = persistence.difference(comparison.differences)
    reading = "The higher the curve, the likelier that value"
    return (
        Chart(f"{key}-posteriors", chance, both, stamp, reading, 240, half=True),
        Chart(f"{key}-difference", size, difference, stamp, f"{first} minus {second}", 240, half=True),
    )


def _retests(mode: Mode) -> str:
    return f"{mode.retests.failures:,} of {words.how_many(mode.retests.total, 'retest')} failed"


def _verdict(pair: Pair, comparison: HeadToHead, pairs: int) -> Verdict:
    higher, lower = (quoted(mode.name) for mode in (pair if comparison.first_higher > 0.5 else pair[::-1]))
    if not comparison.differs():
        return Verdict(f"There is no clear difference in how often {higher} and {lower} fail a retest.")
    if not comparison.differs(pairs):
        return Verdict(
            f"{higher} seems to fail retests more often than {lower}, but among {pairs:,} possible pairs of modes "
            "a gap like this can turn up by chance.",
            "unsure",
        )
    return Verdict(f"{higher} fails retests more often than {lower}. This is very unlikely to be chance.")
