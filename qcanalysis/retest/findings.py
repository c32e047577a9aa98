"""The retests' lines on the overview."""

from dataclasses import replace

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Finding, KeyFigure, Stamp
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import Bar, bars
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import stations, summary, yields

SMALL_ROWS = 4
SMALL_HEIGHT = 120
RETESTED_WEIGHT = 0.25  # a good unit held up for a retest matters less than one lost


def retest_findings(results: RetestResults, stamp: Stamp) -> tuple[Finding, ...]:
    stamp = wording.scoped(results, stamp, brief=True)
    found = (finding(results, stamp) for finding in (_losses, _waste, _station, _later_failures, _yield, _kinds))
    return tuple(filter(None, found))


def _losses(results: RetestResults, stamp: Stamp) -> Finding | None:
    if not (results.modes and (worst := results.modes[0]).lost):
        return None
    chart = _top_modes("units-lost", wording.losses(results), {m: m.lost for m in results.modes}, stamp)
    lost = results.yields.lost if results.yields else sum(mode.lost for mode in results.modes)
    figure = KeyFigure("Units lost", words.count(worst.lost), f"of {max(lost, worst.lost):,} in all")
    return Finding(summary.losing_most(results), figure, chart, "retest_summary", worst.lost)


def _waste(results: RetestResults, stamp: Stamp) -> Finding | None:
    if not (mode := results.most_wasteful):
        return None
    wasted = {each: each.wasted for each in results.modes}
    chart = _top_modes("retests-wasted", "the retests spent on good units", wasted, stamp)
    figure = KeyFigure("Retests wasted", words.count(mode.wasted), f"of {sum(wasted.values()):,} in all")
    verdict = summary.wasting_most(mode)
    verdict = replace(verdict, next_step=verdict.next_step or "Weigh these retests against the units that they save.")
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
    title = f"{words.counted(later, 'unit')} failed after passing"
    chart = Chart("failed-after-passing", title, figure, stamp, height=SMALL_HEIGHT)
    verdict = summary.hold(f"{title}, and did not pass again.")
    return Finding(verdict, KeyFigure("Failed after passing", f"{later:,}"), chart, "retest_summary", later)


def _yield(results: RetestResults, stamp: Stamp) -> Finding | None:
    section = yields.yield_sections(results, stamp)[-1]  # that of the operations, if there are several
    if not (results.yields and section.verdict and section.charts):
        return None
    through = results.through or results.yields
    first, final = words.rates(through.first_pass.value, through.final.value)
    verdict = replace(section.verdict, next_step="Track the first-pass yield: the final one hides the retesting.")
    chart = replace(section.charts[0], key="overview-yield", height=SMALL_HEIGHT, reading="")
    return Finding(verdict, KeyFigure("First-pass yield", first, f"{final} in the end"), chart, "retest_summary", 0.5)


def _kinds(results: RetestResults, stamp: Stamp) -> Finding | None:
    known = [mode for mode in results.measurable if mode.label != "too_few" and mode.never_passed]
    if not known:
        return None
    shares = {mode: mode.never / mode.judged for mode in sorted(known, key=lambda mode: -mode.units)[:SMALL_ROWS]}
    top = max(shares, key=shares.__getitem__)
    rows = [_row(mode, share, wording.percent(share)) for mode, share in shares.items()]
    title = f"{wording.percent(shares[top])} of {wording.quoted(top.name)} units never pass"
    chart = Chart("never-passed", title, bars(rows, full=1)[0], stamp, height=SMALL_HEIGHT)
    verdict = replace(
        summary.sort_modes(results, known), next_step="Fix real defects in the product, and false ones in the test."
    )
    figure = KeyFigure("Never pass, at worst", wording.percent(shares[top]), "of the main modes")
    return Finding(verdict, figure, chart, "retest_summary", max(0.25, sum(mode.lost for mode in results.split_modes)))


def _top_modes(key: str, of_what: str, counts: dict[Mode, int], stamp: Stamp) -> Chart:
    top = sorted((mode for mode in counts if counts[mode]), key=lambda mode: -counts[mode])[:SMALL_ROWS]
    title = f"{wording.quoted(top[0].name)} has {wording.percent(counts[top[0]] / sum(counts.values()))} of {of_what}"
    rows = [_row(mode, counts[mode], f"{counts[mode]:,}") for mode in top]
    return Chart(key, title, bars(rows)[0], stamp, height=SMALL_HEIGHT)


def _row(mode: Mode, length: float, text: str) -> Bar:
    return parts.label(mode.name, 150, lines=1), length, f"<b>{text}</b>  {wording.label(mode)}", parts.colour(mode)
