"""All modes side by side: what to fix first, and whether the models agree."""

import pandas as pd

from qcanalysis.estimates import Estimate
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, KeyFigure, Section, Stamp, Table, Tone, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts, persistence
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.code_changes import CodeChange, count_code_changes
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.outcomes import Outcomes, add_outcomes
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.summary import outweighing_repairs
from qcanalysis.retest.wording import percent, quoted

WORTH_SAYING = 0.05  # a smaller gap between the models changes no decision
MOST_COMPARED = 8
MOST_CHANGES = 4
MOST_RANKED = 10


def ranking_section(results: RetestResults, stamp: Stamp) -> Section:
    title = "What to fix first"
    estimates = {mode: estimate for mode in results.modes if (estimate := mode.geometric)}
    if not estimates:
        reason = "No mode has retests of untouched units" if results.modes else "No unit failed its first test"
        return Section("ranking", title, Verdict(f"{reason}, so there is nothing to compare."))
    stamp = wording.scoped(results, stamp)
    charts = _ranking_chart(estimates, stamp), _map_chart(estimates, results, stamp)
    return Section(
        "ranking", title, _priority(results), _modes_by_verdict(results), charts, notes=wording.left_out(results)
    )


def agreement_section(results: RetestResults, stamp: Stamp) -> Section:
    stamp, modes = wording.scoped(results, stamp), results.measurable
    disputed = sorted(
        (mode for mode in modes if _disagree(results.poisson(mode), mode.geometric)), key=lambda mode: -mode.units
    )
    changes = count_code_changes(results.histories) if results.histories else ()
    finding = (
        f"The models disagree on {wording.named(disputed)}" if disputed else "The Poisson and geometric models agree"
    )
    shown = list(dict.fromkeys([*disputed, *modes]))[:MOST_COMPARED]
    estimates = {mode: _estimates(results, mode) for mode in modes}
    models = {model: [estimates[mode][model] for mode in shown] for model in ("Ratio", "Poisson", "Geometric")}
    figure, height = persistence.side_by_side([mode.name for mode in shown], models)
    reading = "Lines are 95% ranges" + (f"; {len(shown)} of {len(modes):,} modes" if len(shown) < len(modes) else "")
    charts = [Chart("three-models", finding, figure, stamp, reading, height, half=bool(changes))]
    if changes:
        charts.append(_code_changes_chart(changes, stamp, height))
    verdict = Verdict(f"{finding}. {_cause(results, disputed, changes)}".strip(), "unsure" if disputed else "neutral")
    return Section(
        "models", "Do the models agree?", verdict, (), tuple(charts), (_models_table(estimates),), (_MODELS,)
    )


_MODELS = (
    "The ratio uses only a code's first and last count, so it reads 0 whenever the last is 0. The Poisson fit uses all "
    "of the code's counts. The geometric figure is failed retests over retests, for the units that first failed with "
    "the mode; it is the chance of failing a retest that is shown everywhere else."
)


def _priority(results: RetestResults) -> Verdict:
    """By the units that each mode loses and the retests that it wastes, never by persistence alone."""
    worst, wasteful = results.modes[0], results.most_wasteful
    said = []
    if results.unclear:
        said.append(f"The counts for {wording.named(results.unclear)} cannot be followed, so this covers the others.")
    if worst.outcomes.lost:
        said.append(_on_worst(worst))
    mended = outweighing_repairs(results)
    if mended and not (mended is worst and worst.outcomes.lost):
        lead, units = "Then look at" if worst.outcomes.lost else "Start with", mended.outcomes.repaired
        said.append(f"{lead} {quoted(mended.name)}: {words.how_many(units, 'unit')} needed a repair.")
    if wasteful and wasteful.geometric and wording.kind(wasteful) == "recovers":
        passing = percent(1 - wasteful.geometric.value)
        said.append(f"For {quoted(wasteful.name)}, look at the test: {passing} of its retests pass.")
    tone: Tone = "worse" if worst.outcomes.lost or worst.outcomes.repaired else "neutral"
    return Verdict(" ".join(said) or "No mode has lost a unit so far.", tone)


def _on_worst(mode: Mode) -> str:
    text = f"Start with {quoted(mode.name)}: it has lost {mode.outcomes.lost:,} of {words.how_many(mode.units, 'unit')}"
    if mode.mostly_not_retested:
        text += ", most of them with no retest"
    elif mode.geometric:
        text += f", and fails {percent(mode.geometric.value)} of its retests"
    if mode.outcomes.repaired:
        text += f". Another {mode.outcomes.repaired:,} needed a repair"
    if mode.label == "too_few":
        text += ". The counts are too small to call it a real defect"
    return f"{text}."


def _modes_by_verdict(results: RetestResults) -> tuple[KeyFigure, ...]:
    def figure(title: str, *kinds: wording.Kind) -> KeyFigure:
        modes = [mode for mode in results.modes if wording.kind(mode) in kinds]
        return KeyFigure(title, f"{len(modes):,}", _losses(add_outcomes(mode.outcomes for mode in modes)))

    return (
        figure("Modes that keep failing", "persistent", "needs_repair"),
        figure("Mixed modes", "mixed", "clears_late"),
        figure("Modes that usually clear", "recovers"),
        figure("Cannot say yet", "too_few", "not_retested", "seldom_retested", "maybe_repaired", "unclear"),
    )


def _losses(outcomes: Outcomes) -> str:
    if not outcomes.total:
        return ""
    units = words.how_many(outcomes.total, "unit")
    if outcomes.unclear:
        return units
    repaired = f", {outcomes.repaired:,} repaired" if outcomes.repaired else ""
    return f"{outcomes.lost:,} of {units} lost{repaired}"


def _ranking_chart(estimates: dict[Mode, Estimate], stamp: Stamp) -> Chart:
    shown = sorted(list(estimates)[:MOST_RANKED], key=lambda mode: -estimates[mode].value)
    highest = max(shown, key=lambda mode: estimates[mode].low)
    lowest = min(shown, key=lambda mode: estimates[mode].high)
    finding = f"{quoted(highest.name)} fails {percent(estimates[highest].value)} of retests"
    if estimates[lowest].high < estimates[highest].low:
        finding += f", {quoted(lowest.name)} {percent(estimates[lowest].value)}"
    figure, height = persistence.ranking({mode: estimates[mode] for mode in shown})
    reading = "Lines are 95% ranges"
    if len(shown) < len(estimates):
        reading += f"; the {len(shown)} of {len(estimates):,} modes that lose most units"
    return Chart("persistence-by-mode", finding, figure, stamp, reading, max(height, 270), half=True)


def _map_chart(estimates: dict[Mode, Estimate], results: RetestResults, stamp: Stamp) -> Chart:
    worst, finding = next(iter(estimates)), "The modes drawn here have lost no unit"
    if worst.outcomes.lost:
        part = percent(worst.outcomes.lost / results.outcomes.lost)
        finding = f"{quoted(worst.name)} accounts for {part} of {wording.losses(results)}"
    reading = "The larger the bubble, the more units lost"
    if undrawn := [mode for mode in results.modes if mode.outcomes.lost > worst.outcomes.lost]:
        reading += f"; not drawn, with more lost: {wording.named(undrawn, 2)}"
    return Chart("what-to-fix-first", finding, persistence.priority_map(estimates), stamp, reading, 270, half=True)


def _estimates(results: RetestResults, mode: Mode) -> dict[str, Estimate | None]:
    ratio = mode.ratio
    return {
        "Ratio": None if ratio is None else Estimate(ratio, ratio, ratio),
        "Poisson": results.poisson(mode),
        "Geometric": mode.geometric,
    }


def _disagree(poisson: Estimate | None, geometric: Estimate | None) -> bool:
    """Each lies outside the other's range, by enough to matter."""
    if not (poisson and geometric) or abs(poisson.value - geometric.value) < WORTH_SAYING:
        return False
    return not (poisson.low <= geometric.value <= poisson.high or geometric.low <= poisson.value <= geometric.high)


def _cause(results: RetestResults, disputed: list[Mode], changes: tuple[CodeChange, ...]) -> str:
    if not disputed:
        return ""
    if not results.histories:
        return "A mix of dead units and false failures does that, as do units that change code; a log would show which."
    names = {mode.name for mode in disputed}
    for change in changes:
        if {change.first, change.then} & names and change.retests >= WORTH_SAYING * change.of:
            return f"Units change code between attempts: {_changing(change)}."
    if results.differing_rules:
        return "The attempt limit differs between units, and the Poisson fit takes an untested unit for a pass."
    return "Few units change code, so the likelier cause is units that leave early, for repair or scrap."


def _changing(change: CodeChange) -> str:
    part = percent(change.retests / change.of)
    return f"{part} of the failed retests of {quoted(change.first)} units read {quoted(change.then)}"


def _code_changes_chart(changes: tuple[CodeChange, ...], stamp: Stamp, least_height: int) -> Chart:
    """The commonest changes, grouped by first mode, each group ending with the retests that kept their code."""
    rows, shown = [], changes[:MOST_CHANGES]
    names = list({name for change in shown for name in (change.first, change.then)})
    labels = dict(zip(names, parts.labels(names, 150, lines=1), strict=True))
    for first, of in dict.fromkeys((change.first, change.of) for change in shown):
        kept = of - sum(change.retests for change in changes if change.first == first)
        ends = [(labels[change.then], change.retests, theme.NEUTRAL) for change in shown if change.first == first]
        for then, count, fill in [*ends, ("the same code", kept, theme.MUTED)]:
            text = f"<b>{percent(count / of)}</b>  {count:,} of {of:,}"
            rows.append((f"{labels[first]}<br>→ {then}", count / of, text, fill))
    figure, height = bars(rows, full=1)
    reading = "Failed retests, by the unit's first code and the retest's code"
    return Chart("code-changes", _changing(changes[0]), figure, stamp, reading, max(height, least_height), half=True)


def _models_table(estimates: dict[Mode, dict[str, Estimate | None]]) -> Table:
    rows = [
        {"Mode": mode.name, "Ratio": mode.ratio}
        | wording.estimate_columns("Poisson", models["Poisson"])
        | wording.estimate_columns("Geometric", models["Geometric"])
        for mode, models in estimates.items()
    ]
    formats: dict[str, Format] = {"Ratio": "rate", "Poisson": "rate", "Geometric": "rate"}
    return Table("persistence-by-model", f"{wording.PERSISTENCE}, by three models", pd.DataFrame(rows), formats)
