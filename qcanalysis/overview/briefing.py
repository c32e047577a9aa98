"""The stand-up page: how fresh the data are, the latest figures, what is open, and what costs most."""

from dataclasses import replace
from datetime import date

from qcanalysis.analysis import Analysis, stamp_all, stamp_defects, stamp_retests
from qcanalysis.changes.naming import on
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.settings import DailySettings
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
MOST_FINDINGS, MOST_OPEN, MOST_CLEARED = 7, 4, 2  # that fit on a laptop's screen
CHART_HEIGHT, LONE_CHART_HEIGHT = 155, 230


def overview(analysis: Analysis, settings: DailySettings, today: date | None = None) -> Briefing:
    """`today` is None for an export, which may be read on any day."""
    records, view, results = analysis.records, analysis.view, analysis.defects
    if results is None:
        assert analysis.retests
        lead, lists = _of_summary(analysis.retests, stamp_retests(records, view)), []
    else:
        judged = results.lead_up.results if results.lead_up else results
        problems = agenda.open_problems(judged)
        lead = _lead(analysis, results, problems, settings, today)
        lists = [
            *_first(
                "Open problems" + ", by defect rate" * settings.target_is_yield,
                [each.finding for each in problems],
                MOST_OPEN,
            ),
            *_first("Just cleared", agenda.just_cleared(judged), MOST_CLEARED),
        ]
    room = MOST_FINDINGS - sum(len(listed.findings) for listed in lists)
    return Briefing(lead, (*lists, *_losses(analysis, room)), stamp_all(records, view))


def _lead(
    analysis: Analysis, results: DefectResults, problems: list[OpenProblem], settings: DailySettings, today: date | None
) -> Section:
    view = analysis.view
    basis, fresh = basis_of(results.inspections, settings), freshness(results.inspections, view, today)
    is_too_short = view.selection.start and results.trend.counts.dated and results.situation.kind == "too_little_data"
    is_short_range = results.lead_up or is_too_short
    verdict = tell_short_range(results, basis) if is_short_range else tell_state(results, problems, basis, fresh)
    stamp = stamp_defects(analysis.records, view)
    if lead_up := results.lead_up:
        results, stamp = lead_up.results, lead_up.restamp(stamp)
    return Section(
        KEY,
        fresh.text,
        verdict,
        tuple(figures.key_figures(results, basis, fresh)),
        _charts(results, problems, basis, stamp),
        tuple(filter(None, [figures.operations_table(results, fresh)])),
    )


def _first(title: str, findings: list[Finding], most: int) -> tuple[FindingList, ...]:
    title += f", the first {most} of {len(findings)}" * (len(findings) > most)
    return (FindingList(title, tuple(findings[:most]), "daily_defects"),) if findings else ()


def _losses(analysis: Analysis, most: int) -> tuple[FindingList, ...]:
    defects, retests = analysis.defects, analysis.retests
    if not (losses := standing_losses(defects, retests)[:most]):
        return ()
    one_source = defects and (not retests or (retests.histories and not analysis.records.daily))
    span = f", over {defects.trend.counts.length(len(defects.trend.counts))}" if defects and one_source else ""
    title = "Largest losses" if defects and defects.trend.verdict == "too_little_data" else "Largest standing losses"
    return (FindingList(title + span, tuple(losses), "retest_summary" if retests else "daily_defects"),)


def _charts(results: DefectResults, problems: list[OpenProblem], basis: Basis, stamp: Stamp) -> tuple[Chart, ...]:
    """The whole line, and beneath it the first slice that is open or a standing loss, unless operations stand there."""
    situation, counts = results.situation, results.trend.counts
    slices = [each.problem for each in problems if each.problem and agenda.is_slice(each.problem)]
    top = None if basis.per_operation else next(iter([*slices, *standing_problems(results)]), None)
    height = CHART_HEIGHT if top or basis.per_operation else LONE_CHART_HEIGHT
    shown = charts.recent_periods(situation)
    recent, left_out = counts.take(shown), [at - shown.start for at in results.trend.one_off if at >= shown.start]
    latest = f"{basis.show(recent.rates[-1])} {on(counts, len(counts) - 1)}"
    span = f" in the last {counts.length(len(recent))}" * (len(recent) > 1)
    title = f"{basis.name.capitalize()}{span}: {latest}"
    line = Chart("latest", title, charts.recent_figure(situation, basis), scoped(stamp, recent, left_out), "", height)
    return (line, problem_chart(results.inspections, counts, top, stamp, "top-problem", height)) if top else (line,)


def _of_summary(results: RetestResults, stamp: Stamp) -> Section:
    """A summary has no time in it, so its totals stand in for the latest figures."""
    answer = answer_section(results, stamp)
    if results.yields:
        first, final = words.rates(results.yields.first_pass, results.yields.final)
        text = f"{first} of units pass their first test, and {final} are good in the end."
    else:
        text = f"{words.counted(results.outcomes.total, 'unit')} failed their first test."
    verdict = Verdict(text, prompt="Add a test log or daily counts to see what is new each day.")
    if results.unclear:  # the largest loss may be one that cannot be followed
        doubt = cannot_follow(results)
        verdict = replace(doubt, text=f"{text} {doubt.text}")
    return replace(answer, key=KEY, title="A summary has no dates, so it shows only standing losses", verdict=verdict)
