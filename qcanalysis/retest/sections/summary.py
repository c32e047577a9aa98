"""The answer on retests: which mode loses units, which wastes tests, and where every unit ended up."""

from collections.abc import Sequence
from dataclasses import replace

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts.outcomes import pareto
from qcanalysis.retest.models.histories import Outcome
from qcanalysis.retest.models.modes import Label, Mode
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.stations import station_step
from qcanalysis.retest.wording import quoted

PARETO_ROWS = 8
MOST_SPLITS = 3
MODE_FORMATS: dict[str, Format] = {"Never passed": "count", "Share": "rate", "Persistence": "rate"}

_TERMS = "Verdicts go by the share of judged units that never passed. Persistence is the chance of failing a retest."
_KINDS = {
    "persistent": "{names} keep{s} failing, which points to a real defect.",
    "recovers": "{names} usually clear{s} on retest, which points to the test or an intermittent fault.",
    "mixed": "{names} clear{s} on some units and not on others.",
    "not_retested": "{names} may be either: most of {its} lost units got no retest.",
}
_DOES = {"persistent": "keeps failing", "recovers": "usually clears", "mixed": "is mixed"}
_CAUTIONS: dict[Label, str] = {
    "too_few": "the range is still too wide to tell which kind of failure it is",
    "not_retested": "hardly any of its units got a second test, so the data cannot tell what one would do",
    "unclear": "its counts rise, or stop short, from one attempt to the next; a log would settle it",
}


def answer_section(results: RetestResults, stamp: Stamp) -> Section:
    failing = any(mode.units for mode in results.modes)
    charts = (pareto_chart(results, stamp, PARETO_ROWS),) if failing else ()
    verdict = _headline(results) if failing else _no_first_failures(results)
    return Section("retests", "Retests", verdict, _key_figures(results), charts)


def losing_most(results: RetestResults) -> Verdict:
    worst, *rest = results.modes
    name, tied = quoted(worst.name), [mode for mode in rest if mode.lost == worst.lost]
    if tied:
        text = f"{wording.named([worst, *tied])} lose most units: {worst.lost:,} each never passed"
    elif not any(mode.units for mode in rest):
        text = f"{name} is the only failure mode: {worst.lost:,} of {words.counted(worst.units, 'unit')} never passed"
    else:
        text = f"{name} loses most units: {worst.lost:,} of {worst.units:,} never passed"
    if worst.lost_untried:
        untried = ", most of them with no retest" if worst.retests.total else ", and none was retested"
        text += "" if tied else untried
        return Verdict(f"{text}.", "worse", f"Retest more {name} units to learn whether the fault is real.")
    steps = {
        "persistent": f"Send {name} units for fault analysis; a retest seldom clears them.",
        "too_few": f"Watch {name}; too few units have finished to tell which kind of failure it is.",
    }
    step = steps.get(worst.label, f"Look for what the lost {name} units have in common.")
    return Verdict(f"{text}.", "unsure" if worst.label == "too_few" else "worse", step)


def wasting_most(mode: Mode) -> Verdict:
    step = f"Check the fixture and test limits behind {quoted(mode.name)}." if mode.label == "recovers" else ""
    return Verdict(
        f"{quoted(mode.name)} wastes most retests: {mode.wasted:,} on units that then passed.", "unsure", step
    )


def hold(text: str) -> Verdict:
    return Verdict(text, "worse", "Find them before they ship.", "Retest summary lists them under Units.")


def pareto_chart(results: RetestResults, stamp: Stamp, rows: int) -> Chart:
    top, total = max(results.modes, key=lambda mode: mode.units), sum(mode.units for mode in results.modes)
    worst, tied = results.modes[0], sum(mode.units == top.units for mode in results.modes) > 1
    rank = "among the commonest failures" if tied else "the commonest failure"
    finding = f"{quoted(top.name)} is {rank} ({wording.percent(top.units / total)})"
    if top.units == total:
        finding = f"Every first failure is {quoted(top.name)}"
    if worst.lost > top.lost:
        finding += f", but {quoted(worst.name)} loses more units"
    figure, height, left_out = pareto(results.modes, rows)
    reading = f"Not drawn: {len(left_out):,} smaller modes, with {sum(mode.units for mode in left_out):,} in all"
    return Chart("first-failures", finding, figure, wording.scoped(results, stamp), reading * bool(left_out), height)


def modes_section(results: RetestResults) -> Section:
    labels = {mode.label for mode in results.modes if mode.units}
    cautions = [f"{wording.LABELS[label]}: {text}." for label, text in _CAUTIONS.items() if label in labels]
    rows = pd.DataFrame([mode_row(mode) for mode in results.modes])
    return Section(
        "modes",
        "Real defect or false failure?",
        sort_modes(results, results.modes),
        tables=(Table("failure-modes", "Failure modes, most units lost first", rows, MODE_FORMATS),),
        notes=(_TERMS, *cautions, *_basis(results)),
    )


def _headline(results: RetestResults) -> Verdict:
    parts = _on_losses(results)
    if wasteful := results.most_wasteful:
        parts.append(_on_waste(results, wasteful))
    parts += map(Verdict, _on_splits(results)[:1])
    if not any(mode.measurable or mode.label == "unclear" for mode in results.modes):
        parts.append(Verdict("There are too few retests to tell real defects from false failures."))
    steps = [part.next_step for part in parts if part.next_step]
    if results.stations and results.stations.hotspots:
        steps[1:] = [station_step(results.stations, results.stations.hotspots[0])]
    return Verdict(" ".join(part.text for part in parts), parts[0].tone, " ".join(steps[:2]))


def _on_splits(results: RetestResults) -> list[str]:
    """Added up over operations, a false failure at one and a real defect at another would read as mixed."""
    said = []
    for mode, verdicts in list(results.split_modes.items())[:MOST_SPLITS]:
        places = [
            f"{_DOES[label]} at {wording.listed([quoted(name) for name in names])}" for label, names in verdicts.items()
        ]
        said.append(f"{quoted(mode.name)} {', but '.join(places)}.")
    return said


def _on_waste(results: RetestResults, mode: Mode) -> Verdict:
    verdict = wasting_most(mode)
    if any(other.units for other in results.modes if other is not mode):
        return verdict
    return replace(verdict, text=f"{words.counted(mode.wasted, 'retest')} went on units that then passed.")


def _on_losses(results: RetestResults) -> list[Verdict]:
    """A mode that cannot be followed may be the worst of all, so it comes first."""
    losses = [losing_most(results)] if results.modes[0].lost else []
    if unclear := [mode for mode in results.modes if mode.label == "unclear"]:
        text = f"The counts for {wording.named(unclear)} do not show what became of the units."
        doubt = Verdict(text, "unsure", "Upload the log of single tests, which follows each unit.")
        return [doubt, *(replace(loss, text=f"Of the others, {loss.text}") for loss in losses)]
    waiting = sum(mode.outcomes[Outcome.OPEN] for mode in results.modes)
    text = f"No unit has been scrapped; {waiting:,} still open." if waiting else "No unit has been scrapped."
    return losses or [Verdict(text, "better")]


def _no_first_failures(results: RetestResults) -> Verdict:
    if not results.yields:
        return Verdict("The file counts no first tests.", "unsure", "Add the counts for attempt 1.")
    if later := results.yields.failed_after_passing:
        text = f"Every unit passed its first test, but {later:,} failed a later one and did not pass again."
        return hold(text)
    return Verdict("No unit failed its first test, so there is nothing to retest.", "better")


def _key_figures(results: RetestResults) -> tuple[KeyFigure, ...]:
    if not (yields := results.yields):
        return _figures_without_yields(results)
    through = results.through
    first, final = words.rates((through or yields).first_pass.value, (through or yields).final.value)
    others = {"still open": yields.open, "failed after passing": yields.failed_after_passing}
    waiting = "".join(f", {count:,} {fate}" for fate, count in others.items() if count)
    at_once, good = f"{yields.passes[0]:,} of {words.counted(yields.units, 'unit')}", f"{yields.good:,} good"
    if through:
        at_once = f"{through.right_first_time:,} of {words.counted(through.serials, 'serial')}, at every operation"
        good = f"{through.good:,} good at every operation"
    wasted, lost = sum(retests * int(units) for retests, units in enumerate(yields.passes)), yields.lost
    fates = f"{yields.scrapped:,} scrapped, {yields.left:,} left early" if yields.left else ""
    return (
        KeyFigure("First-pass yield", first, at_once),
        KeyFigure("Final yield", final, good + waiting),
        KeyFigure("Never passed", f"{lost:,}", fates),
        KeyFigure("Retests", f"{yields.retests:,}", f"{wasted:,} on units that then passed" if wasted else ""),
    )


def _figures_without_yields(results: RetestResults) -> tuple[KeyFigure, ...]:
    units = [sum(int(mode.outcomes[outcome]) for mode in results.modes) for outcome in Outcome]
    unknown = f"and {units[Outcome.UNKNOWN]:,} unclear" if units[Outcome.UNKNOWN] else ""
    return (
        KeyFigure("First failures", f"{sum(units):,}", "no yields: the file has no count of passes"),
        KeyFigure("Cleared on retest", f"{units[Outcome.RECOVERED]:,}"),
        KeyFigure("Never passed", f"{units[Outcome.SCRAPPED] + units[Outcome.LEFT]:,}", unknown),
    )


def sort_modes(results: RetestResults, modes: Sequence[Mode]) -> Verdict:
    kinds: dict[str, list[Mode]] = {kind: [] for kind in _KINDS}
    for mode in modes:
        if mode.label in kinds and mode.measurable and mode not in results.split_modes:
            kinds[wording.kind(mode)].append(mode)
    said = _on_splits(results) + [
        _KINDS[kind].format(names=wording.named(own), s="s" * (len(own) == 1), its="its" if len(own) == 1 else "their")
        for kind, own in kinds.items()
        if own
    ]
    if not said:
        return Verdict("The counts cannot yet show which modes are real defects and which false failures.", "unsure")
    return Verdict(" ".join(said))


def mode_row(mode: Mode) -> dict[str, object]:
    return {
        "Mode": mode.name,
        "Verdict": wording.label(mode),
        "First failures": mode.units,
        "Judged": mode.judged,
        "Never passed": mode.never if mode.never_passed else float("nan"),
        **wording.estimate_columns("Share", mode.never_passed),
        **wording.estimate_columns("Persistence", mode.geometric),
    }


def _basis(results: RetestResults) -> list[str]:
    """What the shares are shares of."""
    if not results.histories:
        untraced = "" if results.yields else " With no count of passes, a unit scrapped early also looks cleared."
        return [f"A summary follows codes, not units: a unit that changes code looks as if it had cleared.{untraced}"]
    notes = []
    if recent := sum(mode.units - mode.judged for mode in results.modes):
        notes.append(
            f"Not yet judged: {words.counted(recent, 'unit')} that first failed too near the end of the log "
            "to have had time for every retest."
        )
    if results.histories.unsettled().any():
        notes.append("The log is short beside the time that retests take, so some units shown as left may yet pass.")
    if results.yields and results.yields.passed_late:
        notes.append(f"A pass beyond the limit of {wording.attempts(results.max_attempts)} counts as no pass here.")
    return notes
