"""All modes side by side: what to fix first, and whether the models agree."""

import pandas as pd

from qcanalysis.estimates import Estimate
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts, persistence
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.modes import Label, Mode
from qcanalysis.retest.models.moves import Move, count_moves
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import percent, quoted

PARTING = 0.05  # a smaller gap between the models changes no decision
MOST_COMPARED = 20
MOST_MOVES = 5
MOST_BESIDE_MAP = 12


def ranking_section(results: RetestResults, stamp: Stamp) -> Section:
    title = "What to fix first"
    estimates = {mode: estimate for mode in results.modes if (estimate := mode.geometric)}
    if not estimates:
        reason = "No mode has retests that can be followed" if results.modes else "No unit failed its first test"
        return Section("ranking", title, Verdict(f"{reason}, so there is no persistence to compare."))
    stamp = wording.scoped(results, stamp)
    half = len(estimates) <= MOST_BESIDE_MAP
    ranked, mapped = _ranking_chart(estimates, stamp, half), _map_chart(estimates, results, stamp, half)
    charts = (ranked, mapped) if half else (mapped, ranked)  # a long ranking would push the map off the screen
    absent = [mode for mode in results.modes if mode.units and mode not in estimates]
    notes = [f"Left out, with no retests that can be followed: {wording.named(absent, 6)}."] if absent else []
    return Section("ranking", title, _priority(results), _tally(results), charts, notes=tuple(notes))


def agreement_section(results: RetestResults, stamp: Stamp) -> Section:
    stamp, modes = wording.scoped(results, stamp), results.measurable
    parted = sorted((mode for mode in modes if _parts(mode)), key=lambda mode: -mode.units)
    moves = count_moves(results.histories) if results.histories else ()
    finding = f"The models disagree on {wording.named(parted)}" if parted else "The Poisson and geometric models agree"
    shown = list(dict.fromkeys([*parted, *modes]))[:MOST_COMPARED]
    estimates = {mode: _estimates(mode) for mode in modes}
    models = {model: [estimates[mode][model] for mode in shown] for model in ("Ratio", "Poisson", "Geometric")}
    figure, height = persistence.side_by_side([mode.name for mode in shown], models)
    reading = "Lines are 95% ranges" + (f"; {len(shown)} of {len(modes):,} modes" if len(shown) < len(modes) else "")
    charts = [Chart("three-models", finding, figure, stamp, reading, height, half=bool(moves))]
    if moves:
        charts.append(_moves_chart(moves, stamp, height))
    verdict = Verdict(f"{finding}. {_cause(results, parted, moves)}".strip(), "unsure" if parted else "neutral")
    return Section(
        "models", "Do the models agree?", verdict, (), tuple(charts), (_models_table(estimates),), (_MODELS,)
    )


_MODELS = (
    "The ratio uses only a code's first and last count, so it reads 0 whenever the last is 0. The Poisson fit uses all "
    "of the code's counts. The geometric figure is failed retests over retests, for the units that first failed with "
    "the mode; it is the persistence shown everywhere else."
)


def _priority(results: RetestResults) -> Verdict:
    """By the units that each mode loses and the retests that it wastes, never by persistence alone."""
    worst, wasteful = results.modes[0], results.most_wasteful
    said = []
    if unclear := [mode for mode in results.modes if mode.label == "unclear"]:
        said.append(f"The counts for {wording.named(unclear)} cannot be followed, so this covers the others.")
    if worst.lost:
        fails = f", and fails {percent(q.value)} of its retests" if (q := worst.geometric) else ""
        fails = ", most of them with no retest" if worst.lost_untried else fails
        caution = " The counts are too small to call it a real defect." if worst.label == "too_few" else ""
        said.append(
            f"Start with {quoted(worst.name)}: it has lost {worst.lost:,} of {words.counted(worst.units, 'unit')}"
            f"{fails}.{caution}"
        )
    if wasteful and wasteful.label == "recovers" and (q := wasteful.geometric):
        said.append(f"For {quoted(wasteful.name)}, look at the test: {percent(1 - q.value)} of its retests pass.")
    return Verdict(" ".join(said) or "No mode has lost a unit so far.", "worse" if worst.lost else "neutral")


def _tally(results: RetestResults) -> tuple[KeyFigure, ...]:
    def figure(title: str, *labels: Label) -> KeyFigure:
        modes = [mode for mode in results.modes if mode.units and wording.kind(mode) in labels]
        units, lost = sum(mode.units for mode in modes), sum(mode.lost for mode in modes)
        detail = words.counted(units, "unit") if modes else ""
        if modes and all(mode.label != "unclear" for mode in modes):
            detail = f"{lost:,} of {detail} lost"
        return KeyFigure(title, f"{len(modes):,}", detail)

    return (
        figure("Modes that keep failing", "persistent"),
        figure("Mixed modes", "mixed"),
        figure("Modes that usually clear", "recovers"),
        figure("Cannot say yet", "too_few", "not_retested", "unclear"),
    )


def _ranking_chart(estimates: dict[Mode, Estimate], stamp: Stamp, half: bool) -> Chart:
    shown = sorted(list(estimates)[: parts.MOST_ROWS], key=lambda mode: -estimates[mode].value)
    surest, clearest = (
        max(shown, key=lambda mode: estimates[mode].low),
        min(shown, key=lambda mode: estimates[mode].high),
    )
    finding = f"{quoted(surest.name)} fails {percent(estimates[surest].value)} of retests"
    if estimates[clearest].high < estimates[surest].low:
        finding += f", {quoted(clearest.name)} {percent(estimates[clearest].value)}"
    figure, height = persistence.ranking({mode: estimates[mode] for mode in shown}, half)
    reading = "Lines are 95% ranges"
    if len(shown) < len(estimates):
        reading += f"; the {len(shown)} of {len(estimates):,} modes that lose most units"
    return Chart("persistence-by-mode", finding, figure, stamp, reading, max(height, 270), half)


def _map_chart(estimates: dict[Mode, Estimate], results: RetestResults, stamp: Stamp, half: bool) -> Chart:
    worst, finding = next(iter(estimates)), "No retested mode has lost a unit"
    if worst.lost:
        part = percent(worst.lost / sum(mode.lost for mode in results.modes))
        finding = f"{quoted(worst.name)} accounts for {part} of {wording.losses(results)}"
    reading = "The larger the bubble, the more units lost"
    return Chart(
        "what-to-fix-first",
        finding,
        persistence.priority_map(estimates, half),
        stamp,
        reading,
        270 if half else 320,
        half,
    )


def _estimates(mode: Mode) -> dict[str, Estimate | None]:
    ratio = mode.ratio
    return {
        "Ratio": None if ratio is None else Estimate(ratio, ratio, ratio),
        "Poisson": mode.poisson,
        "Geometric": mode.geometric,
    }


def _parts(mode: Mode) -> bool:
    """Each lies outside the other's range, by enough to matter."""
    poisson, geometric = mode.poisson, mode.geometric
    if not (poisson and geometric) or abs(poisson.value - geometric.value) < PARTING:
        return False
    return not (poisson.low <= geometric.value <= poisson.high or geometric.low <= poisson.value <= geometric.high)


def _cause(results: RetestResults, parted: list[Mode], moves: tuple[Move, ...]) -> str:
    if not parted:
        return ""
    if not results.histories:
        return "A mix of dead units and false failures does that, as do units that change code; a log would show which."
    names = {mode.name for mode in parted}
    move = next((move for move in moves if {move.first, move.then} & names and move.retests >= PARTING * move.of), None)
    if move is None:
        return "Few units change code, so the likelier cause is units leaving before their last attempt."
    return f"Units change code between attempts: {_moving(move)}."


def _moving(move: Move) -> str:
    part = percent(move.retests / move.of)
    return f"{part} of the failed retests of {quoted(move.first)} units read {quoted(move.then)}"


def _moves_chart(moves: tuple[Move, ...], stamp: Stamp, least_height: int) -> Chart:
    """The commonest moves, grouped by first mode, each group ending with the retests that kept their code."""
    rows, shown = [], moves[:MOST_MOVES]
    for first, of in dict.fromkeys((move.first, move.of) for move in shown):
        kept = of - sum(move.retests for move in moves if move.first == first)
        ends = [(parts.label(move.then, lines=1), move.retests, theme.NEUTRAL) for move in shown if move.first == first]
        for then, count, fill in [*ends, ("the same code", kept, theme.MUTED)]:
            text = f"<b>{percent(count / of)}</b>  {count:,} of {of:,}"
            rows.append((f"{parts.label(first, lines=1)}<br>→ {then}", count / of, text, fill))
    figure, height = bars(rows, full=1)
    reading = "Failed retests, by the unit's first code and the retest's code"
    return Chart("moves-between-modes", _moving(moves[0]), figure, stamp, reading, max(height, least_height), half=True)


def _models_table(estimates: dict[Mode, dict[str, Estimate | None]]) -> Table:
    rows = [
        {"Mode": mode.name, "Ratio": mode.ratio}
        | wording.estimate_columns("Poisson", models["Poisson"])
        | wording.estimate_columns("Geometric", models["Geometric"])
        for mode, models in estimates.items()
    ]
    formats: dict[str, Format] = {"Ratio": "rate", "Poisson": "rate", "Geometric": "rate"}
    return Table("persistence-by-model", "Persistence by three models", pd.DataFrame(rows), formats)
