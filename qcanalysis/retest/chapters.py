"""The retest results as the overview and the report show them."""

from dataclasses import replace

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chapter, Chart, Finding, KeyFigure, Stamp, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.modes import Mode
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import attempts, pair, policy, ranking, stations, summary, trends, units, yields
from qcanalysis.retest.settings import RetestSettings

__all__ = ["METHOD", "RetestSettings", "retest_chapters", "retest_findings"]

SMALL_ROWS = 4
SMALL_HEIGHT = 120
RETESTED_WEIGHT = 0.25  # a good unit held up for a retest matters less than one lost

METHOD = (
    "A unit belongs to the mode of its first failure, and is followed until its first pass or the attempt limit. Each "
    "mode is judged by the share of its units that never pass, with a 95% Clopper-Pearson interval, widened where "
    "failures cluster by day. Units too recent to have finished are not judged. A label is given only when the "
    "interval is narrow enough to support it, and it points to a cause without proving one.",
    "Persistence is the chance of failing a retest: failed retests over retests. The ratio, Poisson, quasi-Poisson and "
    "negative binomial figures estimate it from the counts of each code instead. A station or a change over time is "
    "pointed out only when it is beyond chance, allowing for the number looked at. Lower attempt limits are replayed "
    "from the data; the data cannot show faulty units that passed by luck.",
)


def retest_chapters(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> tuple[Chapter, ...]:
    overview = [summary.answer_section(results, stamp)]
    if results.modes:
        overview.append(summary.modes_section(results))
    if results.yields:
        overview += yields.yield_sections(results, stamp)
    if results.modes:
        overview += attempts.attempt_sections(results, stamp, settings.drawn)
        overview += stations.station_sections(results, stamp) + trends.trend_sections(results, stamp)
    if results.histories and (lists := units.units_section(results.histories)).tables:
        overview.append(lists)
    chapter = Chapter("Retest summary", (*overview, *attempts.count_fit_sections(results, stamp)))
    if not results.measurable:
        return (chapter,)
    comparison = [ranking.ranking_section(results, stamp), *policy.policy_sections(results, stamp, settings)]
    if len(results.measurable) > 1:
        comparison.append(pair.pair_section(results, stamp, settings.first, settings.second))
    return chapter, Chapter("Mode comparison", (*comparison, ranking.agreement_section(results, stamp)))


def retest_findings(results: RetestResults, stamp: Stamp) -> tuple[Finding, ...]:
    stamp = wording.scoped(results, stamp)
    found = (finding(results, stamp) for finding in (_losses, _waste, _station, _later_failures))
    return tuple(filter(None, found))


def _losses(results: RetestResults, stamp: Stamp) -> Finding | None:
    if not (results.modes and (worst := results.modes[0]).lost):
        return None
    chart = _top_modes("units-lost", "Units that never passed, by mode", {m: m.lost for m in results.modes}, stamp)
    figure = KeyFigure("Units lost", words.count(worst.lost), f"of {sum(mode.lost for mode in results.modes):,} in all")
    return Finding(summary.losing_most(results), figure, chart, "retest_summary", worst.lost)


def _waste(results: RetestResults, stamp: Stamp) -> Finding | None:
    if not (mode := results.most_wasteful):
        return None
    wasted = {each: each.wasted for each in results.modes}
    chart = _top_modes("retests-wasted", "Retests spent on good units, by mode", wasted, stamp)
    figure = KeyFigure("Retests wasted", words.count(mode.wasted), f"of {sum(wasted.values()):,} in all")
    verdict = summary.wasting_most(mode)
    verdict = replace(verdict, next_step=verdict.next_step or "See what each retest is worth under Retest policy.")
    return Finding(verdict, figure, chart, "mode_comparison", RETESTED_WEIGHT * int(mode.retests.passed.sum()))


def _station(results: RetestResults, stamp: Stamp) -> Finding | None:
    if not (results.stations and results.stations.hotspots):
        return None
    spot = results.stations.hotspots[0]
    chart = stations.station_chart(results.stations, spot, stamp, SMALL_ROWS)
    chart = replace(chart, key="worst-station", height=SMALL_HEIGHT, reading="")
    figure = KeyFigure("Extra failures", words.about(spot.excess), "at one station")
    weight = spot.excess * max(RETESTED_WEIGHT, spot.mode.lost / spot.mode.units)
    return Finding(stations.station_verdict(results.stations, spot), figure, chart, "retest_summary", weight)


def _later_failures(results: RetestResults, stamp: Stamp) -> Finding | None:
    """Units that failed after passing, which no mode accounts for."""
    if not (results.yields and (later := results.yields.failed_after_passing)):
        return None
    counts = (("Still good", results.yields.good, theme.MUTED), ("Failed after passing", later, theme.WORSE))
    figure, _ = bars([(name, count, f"<b>{count:,}</b>", fill) for name, count, fill in counts])
    chart = Chart("failed-after-passing", "Units that passed, by their latest test", figure, stamp, height=SMALL_HEIGHT)
    verdict = Verdict(
        f"{words.counted(later, 'unit')} failed after passing, and did not pass again.", "worse", summary.HOLD
    )
    return Finding(verdict, KeyFigure("Failed after passing", f"{later:,}"), chart, "retest_summary", later)


def _top_modes(key: str, title: str, counts: dict[Mode, int], stamp: Stamp) -> Chart:
    top = sorted((mode for mode in counts if counts[mode]), key=lambda mode: -counts[mode])[:SMALL_ROWS]
    rows = [
        (
            parts.label(mode.name, 150, lines=1),
            counts[mode],
            f"<b>{counts[mode]:,}</b>  {wording.label(mode)}",
            parts.colour(mode),
        )
        for mode in top
    ]
    return Chart(key, title, bars(rows)[0], stamp, height=SMALL_HEIGHT)
