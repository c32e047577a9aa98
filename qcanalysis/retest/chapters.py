"""The retest results as the report shows them."""

from qcanalysis.present.section import Chapter, Section, Stamp
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import (
    attempts,
    escapes,
    modes,
    pair,
    policy,
    ranking,
    repairs,
    stations,
    summary,
    trends,
    units,
    yields,
)
from qcanalysis.retest.settings import RetestSettings

METHOD = (
    "A unit belongs to the mode of its first failure, and ends as passed untouched, passed after repair, never passed "
    "or open. A mode's verdict goes by the share of its units that retests alone did not clear, with a 95% "
    "Clopper-Pearson interval that is widened where failures cluster by day, and covers either result for open units. "
    "A verdict is given only when the interval is narrow enough, and it points to a cause without proving one.",
    "Persistence is the chance of failing a retest: failed retests over retests, leaving out those that follow a "
    "repair. The ratio, Poisson, quasi-Poisson and negative binomial figures estimate it from the counts of each code "
    "instead. Lower attempt limits are replayed from the data. The data bound the faulty units that passed by luck, "
    "but cannot show which they are.",
)


def retest_chapters(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> tuple[Chapter, ...]:
    chapter = Chapter("Retest summary", tuple(_summary_sections(results, stamp, settings)))
    if not results.measurable:
        return (chapter,)
    comparison = [ranking.ranking_section(results, stamp), *policy.policy_sections(results, stamp, settings)]
    if len(results.measurable) > 1:
        comparison.append(pair.pair_section(results, stamp, settings.first, settings.second))
    return chapter, Chapter("Mode comparison", (*comparison, ranking.agreement_section(results, stamp)))


def _summary_sections(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> list[Section]:
    sections = [summary.answer_section(results, stamp)]
    if results.modes:
        sections.append(modes.modes_section(results))
    if results.yields:
        sections += yields.yield_sections(results, stamp)
    if results.modes:
        sections += repairs.repair_sections(results, stamp) + stations.station_sections(results, stamp)
        sections += trends.trend_sections(results, stamp) + escapes.escape_sections(results, stamp)
        sections += attempts.attempt_sections(results, stamp, settings.drawn)
    if results.histories and (lists := units.units_section(results.histories)).tables:
        sections.append(lists)
    return [*sections, *attempts.count_fit_sections(results, stamp)]
