"""The answer on retests: which mode loses units, which wastes tests, and where every unit ended up."""

from dataclasses import replace

from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts.outcomes import pareto
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.yields import Yields
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.modes import on_splits
from qcanalysis.retest.wording import quoted

PARETO_ROWS = 8

_STEPS: dict[wording.Kind, str] = {
    "persistent": "Send {} units for fault analysis; a retest seldom clears them.",
    "needs_repair": "Look upstream for the cause of {}; the repairs confirm it.",
    "too_few": "Watch {}; too few units have finished to tell which kind of failure it is.",
}


def answer_section(results: RetestResults, stamp: Stamp) -> Section:
    failing = any(mode.units for mode in results.modes)
    charts = (_pareto_chart(results, stamp),) if failing else ()
    verdict = _headline(results) if failing else _no_first_failures(results)
    return Section("retests", "Retests", verdict, _key_figures(results), charts)


def losing_most(results: RetestResults) -> Verdict:
    worst, *rest = results.modes
    name, tied = quoted(worst.name), [mode for mode in rest if mode.lost == worst.lost]
    repairs = f", and {worst.repaired:,} passed only after a repair" * bool(worst.repaired)
    if tied:
        text = f"{wording.named([worst, *tied])} lose most units: {worst.lost:,} each never passed"
    elif not any(mode.units for mode in rest):
        units = words.counted(worst.units, "unit")
        text = f"{name} is the only failure mode: {worst.lost:,} of {units} never passed{repairs}"
    else:
        text = f"{name} loses most units: {worst.lost:,} of {worst.units:,} never passed{repairs}"
    if worst.lost_untried:
        untried = ", most of them with no retest" if worst.evidence.retested else ", and none was retested"
        text += "" if tied or repairs else untried
        return Verdict(f"{text}.", "worse", f"Retest more {name} units to learn whether the fault is real.")
    step = _STEPS.get(wording.kind(worst), "Look for what the lost {} units have in common.").format(name)
    return Verdict(f"{text}.", "unsure" if worst.label == "too_few" else "worse", step)


def repairing_most(mode: Mode) -> Verdict:
    name = quoted(mode.name)
    text = f"{name} takes most repairs: {mode.repaired:,} of {words.counted(mode.units, 'unit')} passed only after one."
    return Verdict(text, "worse", _STEPS["needs_repair"].format(name))


def outweighing_repairs(results: RetestResults) -> Mode | None:
    """The mode with most repairs, if they outnumber all that is told of the mode that loses most."""
    worst, mended = results.modes[0], results.most_repaired
    return mended if mended and mended.repaired > worst.lost + worst.repaired * bool(worst.lost) else None


def wasting_most(mode: Mode) -> Verdict:
    name = quoted(mode.name)
    if mode.maybe_repaired:
        text = f"{name} takes most retests: {mode.wasted:,} on units that then passed, perhaps after a repair."
        return Verdict(text, "unsure", f"Find out whether {name} units are repaired before they are retested.")
    step = f"Check the fixture and test limits behind {name}." if mode.label == "recovers" else ""
    return Verdict(f"{name} wastes most retests: {mode.wasted:,} on units that then passed untouched.", "unsure", step)


def hold(text: str) -> Verdict:
    return Verdict(text, "worse", "Find them before they ship.", "Retest summary lists them under Units.")


def _pareto_chart(results: RetestResults, stamp: Stamp) -> Chart:
    top, total = max(results.modes, key=lambda mode: mode.units), sum(mode.units for mode in results.modes)
    worst, tied = results.modes[0], sum(mode.units == top.units for mode in results.modes) > 1
    rank = "among the commonest failures" if tied else "the commonest failure"
    finding = f"{quoted(top.name)} is {rank} ({wording.percent(top.units / total)})"
    if top.units == total:
        finding = f"Every first failure is {quoted(top.name)}"
    if worst.lost > top.lost:
        finding += f", but {quoted(worst.name)} loses more units"
    figure, height, left_out = pareto(results.modes, PARETO_ROWS)
    reading = f"Not drawn: {len(left_out):,} smaller modes, with {sum(mode.units for mode in left_out):,} in all"
    return Chart("first-failures", finding, figure, wording.scoped(results, stamp), reading * bool(left_out), height)


def _headline(results: RetestResults) -> Verdict:
    parts = _on_losses(results)
    if wasteful := results.most_wasteful:
        parts.append(_on_waste(results, wasteful))
    parts += map(Verdict, on_splits(results)[:1])
    if not any(
        mode.measurable or mode.repaired or mode.overrun.tests or mode.label == "unclear" for mode in results.modes
    ):
        parts.append(Verdict("There are too few retests to tell real defects from false failures."))
    steps = [part.next_step for part in parts if part.next_step]
    return Verdict(" ".join(part.text for part in parts), parts[0].tone, " ".join(steps[:2]), parts[0].prompt)


def _on_waste(results: RetestResults, mode: Mode) -> Verdict:
    verdict = wasting_most(mode)
    if any(other.units for other in results.modes if other is not mode):
        return verdict
    return replace(verdict, text=f"{words.counted(mode.wasted, 'retest')} went on units that then passed.")


def _on_losses(results: RetestResults) -> list[Verdict]:
    """The gravest first. A mode that cannot be followed may be the worst of all."""
    worst = results.modes[0]
    losses = [losing_most(results)] if worst.lost else []
    if unclear := [mode for mode in results.modes if mode.label == "unclear"]:
        text = f"The counts for {wording.named(unclear)} do not show what became of the units."
        doubt = Verdict(text, "unsure", "Upload the log of single tests, which follows each unit.")
        return [doubt, *(replace(loss, text=f"Of the others, {loss.text}") for loss in losses)]
    if mended := outweighing_repairs(results):
        losses.append(repairing_most(mended))
    if results.yields and (later := results.yields.failed_after_passing) > worst.lost:
        losses.insert(0, hold(f"{words.counted(later, 'unit')} passed, failed a later test and did not pass again."))
    waiting = sum(mode.open for mode in results.modes)
    text = f"No unit has been scrapped; {waiting:,} still open." if waiting else "No unit has been scrapped."
    if results.yields and results.yields.lost and not losses:  # a summary's totals show what its codes do not
        return [Verdict(f"{words.counted(results.yields.lost, 'unit')} never passed, under no one code.", "unsure")]
    return losses or [Verdict(text, "better")]


def _no_first_failures(results: RetestResults) -> Verdict:
    if not results.yields:
        return Verdict("The file counts no first tests.", "unsure", "Add the counts for attempt 1.")
    if later := results.yields.failed_after_passing:
        return hold(f"Every unit passed its first test, but {later:,} failed a later one and did not pass again.")
    return Verdict("No unit failed its first test, so there is nothing to retest.", "better")


def _key_figures(results: RetestResults) -> tuple[KeyFigure, ...]:
    if not (yields := results.yields):
        return _figures_without_yields(results)
    first, final = words.rates(yields.first_pass.value, yields.final.value)
    units = words.counted(yields.units, "first test" if results.several_operations else "unit")
    units += ", over all operations" * results.several_operations
    others = {"open": yields.open, "unclear": yields.unclear, "failed after passing": yields.failed_after_passing}
    good = f"{yields.good:,} good" + "".join(f", {count:,} {fate}" for fate, count in others.items() if count)
    untouched = f"{words.counted(yields.passed_untouched, 'unit')} passed untouched" * bool(yields.passed_untouched)
    return (
        KeyFigure("First-pass yield", first, f"{yields.passes[0]:,} of {units}"),
        KeyFigure("Final yield", final, good),
        KeyFigure("Never passed", f"{yields.lost:,}", _fates(yields)),
        KeyFigure("Retests", f"{yields.retests:,}", untouched),
    )


def _fates(yields: Yields) -> str:
    scrapped, left = yields.outcomes[Outcome.SCRAPPED], yields.outcomes[Outcome.LEFT]
    if yields.repaired:
        return f"{yields.repaired:,} more passed after repair"
    return f"{scrapped:,} scrapped, {left:,} left early" if left else ""


def _figures_without_yields(results: RetestResults) -> tuple[KeyFigure, ...]:
    units = {
        name: sum(int(mode.outcomes[own].sum()) for mode in results.modes) for name, own in wording.ENDINGS.items()
    }
    endings = [KeyFigure(name, f"{count:,}") for name, count in units.items() if count or name == "Never passed"]
    return KeyFigure(
        "First failures", f"{sum(units.values()):,}", "no yields: the file has no count of passes"
    ), *endings
