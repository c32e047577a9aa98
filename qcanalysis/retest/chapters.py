"""The retest results as the report shows them."""

from qcanalysis.present.section import Chapter, Stamp
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import attempts, pair, policy, ranking, stations, summary, trends, units, yields
from qcanalysis.retest.settings import RetestSettings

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
