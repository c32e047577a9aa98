"""The answer on retests: which mode loses units, which wastes tests, and where every unit ended up."""

from dataclasses import replace

from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts.outcomes import pareto
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.outcomes import Outcomes
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.modes import on_splits
from qcanalysis.retest.wording import quoted

PARETO_ROWS = 8
MOST_STEPS = 2

_STEPS: dict[wording.Kind, str] = {
    "persistent": "Send {} units for fault analysis; a retest seldom clears them.",
    "needs_repair": "Look upstream for the cause of {}; the repairs confirm it.",
    "too_few": "Watch {}; too few units have finished to tell which kind of failure it is.",
}


def answer_section(results: RetestResults, stamp: Stamp) -> Section:
    if not results.outcomes.total:
        return Section("retests", "Retests", _no_first_failures(results), _key_figures(results))
    return Section("retests", "Retests", _headline(results), _key_figures(results), (_pareto_chart(results, stamp),))


def losing_most(results: RetestResults) -> Verdict:
    worst, leaders = results.modes[0], _losing_most(results)
    name, lost = quoted(worst.name), worst.outcomes.lost
    if len(leaders) > 1:
        text = f"{wording.named(leaders)} lose most units: {lost:,} each never passed."
    elif len(results.modes) == 1:
        units = words.how_many(worst.units, "unit")
        text = f"{name} is the only failure mode: {lost:,} of {units} never passed{_other_endings(worst)}."
    else:
        text = f"{name} loses most units: {lost:,} of {worst.units:,} never passed{_other_endings(worst)}."
    if worst.mostly_not_retested:
        return Verdict(text, "worse", f"Retest more {name} units to learn whether the fault is real.")
    step = _STEPS.get(wording.kind(worst), "Look for what the lost {} units have in common.").format(name)
    return Verdict(text, "unsure" if worst.label == "too_few" else "worse", step)


def _losing_most(results: RetestResults) -> list[Mode]:
    """Several, where they tie."""
    return [mode for mode in results.modes if mode.outcomes.lost == results.modes[0].outcomes.lost]


def _other_endings(mode: Mode) -> str:
    """What a reader must know besides the lost units, so as not to take all the others for false failures."""
    outcomes, said = mode.outcomes, []
    if outcomes.repaired:
        said.append(f"{outcomes.repaired:,} passed only after a repair")
    elif mode.mostly_not_retested:
        return ", most of them with no retest" if mode.evidence.retested else ", and none was retested"
    if outcomes.open:
        said.append(f"{outcomes.open:,} {'is' if outcomes.open == 1 else 'are'} still open")
    return "".join(f", {clause}" for clause in said[:-1]) + "".join(f", and {clause}" for clause in said[-1:])


def repairing_most(mode: Mode) -> Verdict:
    name, units = quoted(mode.name), words.how_many(mode.units, "unit")
    text = f"{name} takes most repairs: {mode.outcomes.repaired:,} of {units} passed only after one."
    return Verdict(text, "worse", _STEPS["needs_repair"].format(name))


def outweighing_repairs(results: RetestResults) -> Mode | None:
    """The mode with most repairs, if they outnumber the lost and repaired units that `losing_most` tells of."""
    worst, mended = results.modes[0].outcomes, results.most_repaired
    tells_of_repairs = worst.lost > 0 and len(_losing_most(results)) == 1
    told = worst.lost + worst.repaired if tells_of_repairs else worst.lost
    return mended if mended and mended.outcomes.repaired > told else None


def wasting_most(mode: Mode) -> Verdict:
    name = quoted(mode.name)
    if mode.maybe_repaired:
        text = f"{name} takes most retests: {mode.wasted:,} on units that then passed, perhaps after a repair."
        return Verdict(text, "unsure", f"Find out whether {name} units are repaired before they are retested.")
    step = f"Check the fixture and test limits behind {name}." if mode.label == "recovers" else ""
    return Verdict(f"{name} wastes most retests: {mode.wasted:,} on units that then passed untouched.", "unsure", step)


def failing_after_passing(text: str) -> Verdict:
    return Verdict(text, "worse", "Make sure that none of them ships.", "Retest summary lists them under Units.")


def cannot_follow(results: RetestResults) -> Verdict:
    text = f"The counts for {wording.named(results.unclear)} do not show what became of the units."
    return Verdict(text, "unsure", "Upload the log of single tests, which follows each unit.")


def _pareto_chart(results: RetestResults, stamp: Stamp) -> Chart:
    top, worst, total = max(results.modes, key=lambda mode: mode.units), results.modes[0], results.outcomes.total
    is_tied = sum(mode.units == top.units for mode in results.modes) > 1
    rank = "among the commonest failures" if is_tied else "the commonest failure"
    finding = f"{quoted(top.name)} is {rank} ({wording.percent(top.units / total)})"
    if top.units == total:
        finding = f"Every first failure is {quoted(top.name)}"
    if worst.outcomes.lost > top.outcomes.lost and top.label != "unclear":
        finding += f", but {quoted(worst.name)} loses more units"
    figure, height, left_out = pareto(results.modes, PARETO_ROWS)
    reading = ""
    if left_out:
        reading = f"Not drawn: {len(left_out):,} smaller modes, with {sum(mode.units for mode in left_out):,} in all"
    return Chart("first-failures", finding, figure, wording.scoped(results, stamp), reading, height)


def _headline(results: RetestResults) -> Verdict:
    parts = _on_losses(results)
    if wasteful := results.most_wasteful:
        parts.append(_on_waste(results, wasteful))
    parts += [Verdict(text) for text in on_splits(results)[:1]]
    beyond_limit = any(mode.overrun.tests for mode in results.modes)
    if not (results.measurable or results.most_repaired or results.unclear or beyond_limit):
        parts.append(Verdict("There are too few retests to tell real defects from false failures."))
    steps = list(dict.fromkeys(part.next_step for part in parts if part.next_step))
    return replace(parts[0], text=" ".join(part.text for part in parts), next_step=" ".join(steps[:MOST_STEPS]))


def _on_waste(results: RetestResults, mode: Mode) -> Verdict:
    verdict = wasting_most(mode)
    if mode.units < results.outcomes.total:
        return verdict
    return replace(verdict, text=f"{words.how_many(mode.wasted, 'retest')} went on units that then passed.")


def _on_losses(results: RetestResults) -> list[Verdict]:
    """The gravest first. A mode that cannot be followed may be the worst of all."""
    most_lost, yields = results.modes[0].outcomes.lost, results.yields
    losses = [losing_most(results)] if most_lost else []
    if results.unclear:
        return [cannot_follow(results), *(replace(loss, text=f"Of the others, {loss.text}") for loss in losses)]
    if mended := outweighing_repairs(results):
        losses.append(repairing_most(mended))
    if yields and yields.failed_after_passing > most_lost:
        units = words.how_many(yields.failed_after_passing, "unit")
        losses.insert(0, failing_after_passing(f"{units} passed, failed a later test and did not pass again."))
    return losses or [_no_mode_lost_a_unit(results)]


def _no_mode_lost_a_unit(results: RetestResults) -> Verdict:
    outcomes = results.yields.outcomes if results.yields else results.outcomes
    if outcomes.lost:  # a summary's totals show what its codes do not
        return Verdict(f"{words.how_many(outcomes.lost, 'unit')} never passed, under no one code.", "unsure")
    if outcomes.open:
        return Verdict(f"No unit has been scrapped so far; {outcomes.open:,} still open.")
    return Verdict("No unit has been scrapped.", "better")


def _no_first_failures(results: RetestResults) -> Verdict:
    if not results.yields:
        return Verdict("The file counts no first tests.", "unsure", "Add the counts for attempt 1.")
    if later := results.yields.failed_after_passing:
        text = f"Every unit passed its first test, but {later:,} failed a later one and did not pass again."
        return failing_after_passing(text)
    return Verdict("No unit failed its first test, so there is nothing to retest.", "better")


def _key_figures(results: RetestResults) -> tuple[KeyFigure, ...]:
    yields = results.yields
    if not yields:
        return _figures_without_yields(results.outcomes)
    outcomes, (first, final) = yields.outcomes, words.rates(yields.first_pass, yields.final)
    units = words.how_many(yields.units, "unit")
    if results.several_operations:
        units = f"{words.how_many(yields.units, 'first test')}, over all operations"
    not_good = {"open": outcomes.open, "unclear": outcomes.unclear, "failed after passing": yields.failed_after_passing}
    good = ", ".join([f"{yields.good:,} good", *(f"{count:,} {fate}" for fate, count in not_good.items() if count)])
    untouched = f"{words.how_many(outcomes.passed_untouched, 'unit')} passed untouched"
    return (
        KeyFigure("First-pass yield", first, f"{yields.passed_first_time:,} of {units}"),
        KeyFigure("Final yield", final, good),
        KeyFigure("Never passed", f"{outcomes.lost:,}", _beside_the_lost(outcomes)),
        KeyFigure("Retests", f"{yields.retests:,}", untouched if outcomes.passed_untouched else ""),
    )


def _beside_the_lost(outcomes: Outcomes) -> str:
    if outcomes.repaired:
        return f"{outcomes.repaired:,} more passed after repair"
    return f"{outcomes.scrapped:,} scrapped, {outcomes.left:,} left early" if outcomes.left else ""


def _figures_without_yields(outcomes: Outcomes) -> tuple[KeyFigure, ...]:
    failures = KeyFigure("First failures", f"{outcomes.total:,}", "no yields: the file has no count of passes")
    endings = wording.endings(outcomes).items()
    return failures, *(KeyFigure(name, f"{count:,}") for name, count in endings if count or name == "Never passed")
