"""Is the retest worth it? Other attempt limits, replayed from the data."""

from collections.abc import Iterable
from dataclasses import astuple
from itertools import product

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.policy import trade_off
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.policy import Effect, effect_of, recommend, total
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.retest.wording import attempts, quoted

TITLE = "Retest policy"
TESTS_PER_UNIT = 30  # without prices, a cut is pointed out only if it surely saves this many tests per good unit lost
MOST_ROWS = 12

_NOTES = (
    "The data cannot show faulty units that passed by luck, and every extra attempt gives them another chance.",
    "Lower limits are replayed from the tests that were made. One more attempt is a forecast from the last attempt's "
    "pass rate, and is never recommended on that alone.",
)

Limits = dict[Mode, int]


def policy_sections(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> tuple[Section, ...]:
    """The limits that the user is trying come first, then the recommended ones, then every limit."""
    if not results.measurable:
        return (Section("policy", TITLE, Verdict("No mode has retests to replay.")),)
    stamp, chosen, sections = wording.scoped(results, stamp), _chosen(results, settings), []
    if any(limit != results.max_attempts for limit in chosen.values()):
        charts = _modes_charts("limits-tried", chosen, stamp)
        sections.append(Section("tried", "Your limits", _tried(chosen, settings), _figures(chosen, settings), charts))
    if settings.priced:
        sections.append(_advice(results, stamp, settings))
    absent = [mode for mode in results.modes if mode.units and not mode.measurable]
    notes = [f"Left out, with no retests to replay: {wording.named(absent, 6)}."] if absent else []
    verdict, chart = None if settings.priced else _plainest_cut(results, settings), _limits_chart(results, stamp)
    return *sections, Section("policy", TITLE, verdict, (), (chart,), (_replay_table(results),), (*notes, *_NOTES))


def _chosen(results: RetestResults, settings: RetestSettings) -> Limits:
    own, overall = dict(settings.limits), settings.limit or results.max_attempts
    return {mode: min(own.get(mode.name, overall), results.max_attempts + 1) for mode in results.measurable}


def _effects(limits: Limits) -> tuple[Effect, Effect]:
    """Of the cuts, which are replayed, and of the extra attempts, which are forecast. The two are never netted."""
    effects = [effect_of(mode, limit) for mode, limit in limits.items()]
    cuts = total(each for each in effects if each.tests_saved > 0)
    return cuts, total(each for each in effects if each.tests_saved < 0)


def _trade(effect: Effect) -> str:
    tests, units = words.counted(effect.tests_saved, "test"), words.counted(effect.good_lost, "good unit")
    return f"would have saved {tests} and lost {units}"


def _forecast(effect: Effect) -> str:
    tests, units = words.counted(-effect.tests_saved, "more test"), words.counted(-effect.good_lost, "unit")
    return f"Forecast: the extra attempt would take {tests}, and probably win back no more than {units}"


def _plainest_cut(results: RetestResults, settings: RetestSettings) -> Verdict:
    cost = "the cost of a test hour" if settings.test_minutes else "the cost of a test"
    missing = [cost] * (not settings.cost_per_test) + ["the value of a unit"] * (not settings.unit_value)
    step = f"Enter {words.listed(missing)} to get a limit for each mode."
    cuts = {mode: recommend(mode, 1, TESTS_PER_UNIT) for mode in results.measurable}
    mode = max(cuts, key=lambda mode: effect_of(mode, cuts[mode]).tests_saved)
    if (effect := effect_of(mode, cuts[mode])).tests_saved:
        text = f"Stopping {quoted(mode.name)} at {attempts(cuts[mode])} {_trade(effect)}."
    elif stuck := [mode for mode in results.measurable if wording.kind(mode) == "persistent"]:
        effect = total(effect_of(mode, 1) for mode in stuck)
        text = f"Not retesting {wording.named(stuck)} {_trade(effect)}. Whether that pays depends on the prices."
    else:
        text = "Whether any retest is worth dropping depends on the prices."
    return Verdict(text, prompt=step)


def _tried(limits: Limits, settings: RetestSettings) -> Verdict:
    cuts, extra = _effects(limits)
    said = [f"These limits {_trade(cuts)}."] if cuts.tests_saved else []
    if extra.tests_saved:
        said.append(f"{_forecast(extra)}.")
    text = " ".join(said) or "These limits would have changed nothing: no unit got that far."
    if not (settings.priced and cuts.tests_saved):
        return Verdict(text)
    return Verdict(text, "better" if cuts.saving(settings.cost_per_test, settings.unit_value) > 0 else "worse")


def _figures(limits: Limits, settings: RetestSettings) -> tuple[KeyFigure, ...]:
    cuts, _ = _effects(limits)
    if not cuts.tests_saved:
        return ()
    figures = [KeyFigure("Tests saved", f"{cuts.tests_saved:,}"), KeyFigure("Good units lost", f"{cuts.good_lost:,}")]
    if settings.test_minutes:
        figures.append(KeyFigure("Test time saved", f"{cuts.tests_saved * settings.test_minutes / 60:,.1f} hours"))
    if settings.priced:
        saving = cuts.saving(settings.cost_per_test, settings.unit_value)
        label = "Net saving" if saving >= 0 else "Net loss"
        figures.append(KeyFigure(label, _money(abs(saving)), "in your currency, over these data"))
    return tuple(figures)


def _money(amount: float) -> str:
    if amount < 0.1:
        return f"{amount:.2g}"
    return f"{amount:,.{0 if amount >= 100 or amount == round(amount) else 2}f}"


def _advice(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> Section:
    cost, value, title = settings.cost_per_test, settings.unit_value, "Recommended limits"
    limits = {mode: recommend(mode, cost, value) for mode in results.measurable}
    table = _advice_table(limits, cost, value)
    prices = f"if a test costs {_money(cost)} and a unit is worth {_money(value)}"
    cuts = table.rows[table.rows["Tests saved"] > 0]
    if cuts.empty:
        verdict = Verdict(f"Keep today's limit: no lower one clearly pays, {prices}.")
        return Section("advice", title, verdict)
    stops = wording.listed([f"{attempts(row.Attempts)} for {quoted(row.Mode)}" for row in cuts.itertuples()], 4)
    verdict = Verdict(f"Allow only {stops}. That would have saved {_money(cuts.Saving.sum())}, {prices}.", "better")
    charts = _modes_charts("recommended-limits", limits, stamp, f"Recommended {prices}")
    note = "A limit is lowered only if that would still pay at the top of the 95% range for the good units lost."
    return Section("advice", title, verdict, _figures(limits, settings), charts, (table,), (note,))


def _advice_table(limits: Limits, cost: float, value: float) -> Table:
    savings = [float(effect_of(mode, limit).saving(cost, value)) for mode, limit in limits.items()]
    rows = _replayed(limits.items()).assign(Saving=savings).sort_values("Saving", ascending=False, kind="stable")
    return Table("recommended-limits", "Recommended limit for each mode", rows)


def _limits_chart(results: RetestResults, stamp: Stamp) -> Chart:
    today = results.max_attempts
    limits = sorted({*range(1, min(today, MOST_ROWS - 2)), today - 1, today, today + 1})
    effects = {limit: total(effect_of(mode, limit) for mode in results.measurable) for limit in limits}
    marks = {1: " (no retest)", today: " <b>(today)</b>"}
    figure, height = trade_off([(attempts(limit) + marks.get(limit, ""), each) for limit, each in effects.items()])
    finding = f"One attempt fewer for every mode {_trade(effects[today - 1])}"
    reading = "The same limit for all modes, against today's. The data cannot show faulty units that passed by luck."
    return Chart("attempt-limits", finding, figure, stamp, reading, height)


def _modes_charts(key: str, limits: Limits, stamp: Stamp, reading: str = "") -> tuple[Chart, ...]:
    """A row for each mode that the limits affect; no chart for just one, which the figures say as well."""
    effects = {mode: effect for mode, limit in limits.items() if (effect := effect_of(mode, limit)).tests_saved}
    if len(effects) < 2:
        return ()
    shown = sorted(effects, key=lambda mode: -abs(effects[mode].tests_saved))[:MOST_ROWS]
    rows = [
        (f"{parts.label(mode.name, 300, lines=1)}: <b>{attempts(limits[mode])}</b>", effects[mode]) for mode in shown
    ]
    figure, height = trade_off(rows)
    cuts, extra = _effects(limits)
    finding = f"These limits {_trade(cuts)}" if cuts.tests_saved else _forecast(extra)
    return (Chart(key, finding, figure, stamp, reading, height),)


def _replay_table(results: RetestResults) -> Table:
    rows = _replayed(product(results.measurable, range(results.max_attempts - 1, 0, -1)))
    heading = "Tests saved per unit lost"
    rows[heading] = rows["Tests saved"] / rows["Good units lost"].replace(0, float("nan"))
    return Table("limits-replayed", "Every lower limit, by mode", rows, {heading: "count"}, listing=True)


def _replayed(limits: Iterable[tuple[Mode, int]]) -> pd.DataFrame:
    rows = [(mode.name, limit, *astuple(effect_of(mode, limit))) for mode, limit in limits]
    return pd.DataFrame(rows, columns=["Mode", "Attempts", "Tests saved", "Good units lost"])
