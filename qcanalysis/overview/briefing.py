"""The stand-up page: how fresh the data are, the latest figures, what is open, and what costs most."""

from dataclasses import replace
from datetime import date

from qcanalysis.analysis import Analysis, stamp_all, stamp_defects, stamp_retests
from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import on
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings
from qcanalysis.defects.situation import is_slice
from qcanalysis.drawing.axis import scoped
from qcanalysis.drawing.problem import problem_chart
from qcanalysis.overview import agenda, charts, figures
from qcanalysis.overview.agenda import OpenProblem
from qcanalysis.overview.basis import Basis, basis_of
from qcanalysis.overview.freshness import freshness
from qcanalysis.overview.losses import standing_losses, standing_problems
from qcanalysis.overview.state import tell_short_range, tell_state
from qcanalysis.present import words
from qcanalysis.present.section import Briefing, Chart, Finding, FindingList, Section, Stamp, Verdict
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.summary import answer_section, cannot_follow

KEY = "overview"
_SUMMARY_TITLE = "A summary has no dates, so it shows only standing losses"
MOST_FINDINGS, MOST_OPEN, MOST_CLEARED = 7, 4, 2  # that fit on a laptop's screen
CHART_HEIGHT, LONE_CHART_HEIGHT = 155, 230


def overview(analysis: Analysis, settings: DailySettings, today: date | None = None) -> Briefing:
    """`today` is None for an export, which may be read on any day."""
    records, view, results = analysis.records, analysis.view, analysis.defects
    if results is None:
        assert analysis.retests
        lead = _of_summary(analysis.retests, stamp_retests(records, view))
        return Briefing(lead, _losses(analysis, MOST_FINDINGS, as_yield=False), stamp_all(records, view))
    in_context = results.lead_up.results if results.lead_up else results
    basis = basis_of(results.inspections, settings)
    problems = agenda.open_problems(in_context, basis)
    lists = (
        *_shortened("Open problems", [each.finding for each in problems], MOST_OPEN),
        *_shortened("Just cleared", agenda.just_cleared(in_context, basis), MOST_CLEARED),
    )
    room = MOST_FINDINGS - sum(len(listed.findings) for listed in lists)
    lead = _lead(analysis, results, problems, basis, today)
    return Briefing(lead, (*lists, *_losses(analysis, room, basis.as_yield)), stamp_all(records, view))


def _lead(
    analysis: Analysis, results: DefectResults, problems: list[OpenProblem], basis: Basis, today: date | None
) -> Section:
    view, lead_up = analysis.view, results.lead_up
    fresh, stamp = freshness(results.inspections, view, today), stamp_defects(analysis.records, view)
    too_few_dates = view.selection.start and results.trend.counts.dated and results.situation.kind == "too_little_data"
    verdict = (
        tell_short_range(results, basis) if lead_up or too_few_dates else tell_state(results, problems, basis, fresh)
    )
    if lead_up:
        results, stamp = lead_up.results, lead_up.restamp(stamp)
    table = figures.operations_table(results, fresh)
    return Section(
        key=KEY,
        title=fresh.text,
        verdict=verdict,
        figures=tuple(figures.key_figures(results, basis, fresh)),
        charts=_charts(results, problems, basis, stamp),
        tables=(table,) if table else (),
    )


def _shortened(title: str, findings: list[Finding], most: int) -> tuple[FindingList, ...]:
    """A list of the first few findings, or no list if there are none."""
    if len(findings) > most:
        title += f", the first {most} of {len(findings)}"
    return (FindingList(title, tuple(findings[:most]), "daily_defects"),) if findings else ()


def _losses(analysis: Analysis, most: int, as_yield: bool) -> tuple[FindingList, ...]:
    defects, retests = analysis.defects, analysis.retests
    losses = standing_losses(defects, retests, as_yield)[:most]
    if not losses:
        return ()
    is_short = defects and (defects.lead_up or defects.trend.verdict == "too_little_data")
    title = "Largest losses" if is_short else "Largest standing losses"
    from_one_file = not retests or (retests.histories and not analysis.records.daily)
    if defects and from_one_file:
        title += f", {_whole_time(defects.trend.counts)}"
    return (FindingList(title, tuple(losses), "retest_summary" if retests else "daily_defects"),)


def _whole_time(counts: Counts) -> str:
    """Dates where there are any, as a number of days would leave out those without production."""
    return words.day_range(counts.when(0), counts.last_day) if counts.dated else f"over {counts.length(len(counts))}"


def _charts(results: DefectResults, problems: list[OpenProblem], basis: Basis, stamp: Stamp) -> tuple[Chart, ...]:
    """The whole line, and beneath it the first slice that is open or a standing loss, or the table of operations."""
    if basis.per_operation:
        return (_line_chart(results, basis, stamp, CHART_HEIGHT),)
    open_slices = [each.problem for each in problems if each.problem and is_slice(each.problem)]
    slices = open_slices or standing_problems(results)
    if not slices:
        return (_line_chart(results, basis, stamp, LONE_CHART_HEIGHT),)
    top = problem_chart(results.inspections, results.trend.counts, slices[0], stamp, "top-problem", CHART_HEIGHT)
    if basis.as_yield:  # this chart alone is not drawn as a yield
        top = replace(top, finding=f"Defect rate · {top.finding}")
    return _line_chart(results, basis, stamp, CHART_HEIGHT), top


def _line_chart(results: DefectResults, basis: Basis, stamp: Stamp, height: int) -> Chart:
    situation, counts, shown = results.situation, results.trend.counts, charts.recent_periods(results.situation)
    recent, left_out = counts.take(shown), [at - shown.start for at in results.trend.one_off if at >= shown.start]
    latest = f"{basis.show(recent.rates[-1])} {on(counts, len(counts) - 1)}"
    title, figure = f"{basis.name.capitalize()} by {counts.period}: {latest}", charts.recent_figure(situation, basis)
    return Chart("latest", title, figure, scoped(stamp, recent, left_out), height=height)


def _of_summary(results: RetestResults, stamp: Stamp) -> Section:
    """A summary has no time in it, so its totals stand in for the latest figures."""
    answer = replace(answer_section(results, stamp), key=KEY, title=_SUMMARY_TITLE)
    if not (results.yields or results.outcomes.total):
        return answer
    if results.yields:
        first, final = words.rates(results.yields.first_pass, results.yields.final)
        text = f"{first} of units pass their first test, and {final} are good in the end."
    else:
        text = f"{words.how_many(results.outcomes.total, 'unit')} failed their first test."
    verdict = Verdict(text, prompt="Add a test log or daily counts to see what is new each day.")
    if results.unclear:  # the largest loss may be one that cannot be followed
        doubt = cannot_follow(results)
        verdict = replace(doubt, text=f"{text} {doubt.text}")
    return replace(answer, verdict=verdict)
