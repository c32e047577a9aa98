"""Is the retest worth it? Other attempt limits, replayed from the data."""

from dataclasses import replace

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.policy import trade_off
from qcanalysis.retest.modes import Mode
from qcanalysis.retest.policy import Effect, effect_of, recommend, total
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.retest.wording import attempts, quoted

TITLE = "Retest policy"
TESTS_PER_UNIT = 10  # without prices, a cut is pointed out only if it surely saves this many tests per good unit lost
MOST_ROWS = 12

_NOTES = (
    "The data cannot show faulty units that passed by luck, and every extra attempt gives them another chance.",
    "Lower limits are replayed from the tests that were made. One more attempt is a forecast from the last attempt's "
    "pass rate, and is never recommended on that alone.",
)

Limits = dict[Mode, int]


def policy_sections(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> tuple[Section, ...]:
    if not results.measurable:
        return (Section("policy", TITLE, Verdict("No mode has retests to replay.")),)
    stamp, chosen = wording.scoped(results, stamp), _chosen(results, settings)
    tried = any(limit != results.max_attempts for limit in chosen.values())
    absent = [mode for mode in results.modes if mode.units and not mode.measurable]
    notes = [f"Left out, with no retests to replay: {wording.named(absent, 6)}."] if absent else []
    section = Section(
        "policy",
        TITLE,
        _tried(chosen, settings) if tried else _overall(results),
        _figures(chosen, settings) if tried else (),
        (_limits_chart(results, stamp), *([_modes_chart("limits-tried", chosen, stamp)] if tried else [])),
        (_replay_table(results),),
        (*notes, *_NOTES),
    )
    if not (settings.cost_per_test and settings.unit_value):
        return (section,)
    advice = _advice(results, stamp, settings, settings.unit_value)
    return (section, advice) if tried else (advice, section)


def _chosen(results: RetestResults, settings: RetestSettings) -> Limits:
    own, overall = dict(settings.limits), settings.limit or results.max_attempts
    return {mode: min(own.get(mode.name, overall), results.max_attempts + 1) for mode in results.measurable}


def _effects(limits: Limits) -> tuple[Effect, Effect]:
    """Of the cuts, which are replayed, and of the extra attempts, which are forecast. The two are never netted."""
    effects = [effect_of(mode, limit) for mode, limit in limits.items()]
    return total(each for each in effects if each.tests_saved > 0), total(
        each for each in effects if each.tests_saved < 0
    )


def _trade(effect: Effect) -> str:
    return f"would have saved {words.counted(effect.tests_saved, 'test')} and lost {words.counted(effect.good_lost, 'good unit')}"


def _forecast(effect: Effect) -> str:
    tests, units = words.counted(-effect.tests_saved, "more test"), words.counted(-effect.good_lost, "unit")
    return f"Forecast: the extra attempt would take {tests}, and probably win back no more than {units}"


def _overall(results: RetestResults) -> Verdict:
    step = "Enter the cost of a test and the value of a unit to get a limit for each mode."
    cuts = {mode: recommend(mode, 1, TESTS_PER_UNIT) for mode in results.measurable}
    mode = max(cuts, key=lambda mode: effect_of(mode, cuts[mode]).tests_saved)
    if cuts[mode] == results.max_attempts:
        return Verdict("No mode has a retest that is plainly not worth making.", next_step=step)
    text = f"Stopping {quoted(mode.name)} at {attempts(cuts[mode])} {_trade(effect_of(mode, cuts[mode]))}."
    return Verdict(text, next_step=step)


def _tried(limits: Limits, settings: RetestSettings) -> Verdict:
    cuts, extra = _effects(limits)
    said = [f"These limits {_trade(cuts)}."] * bool(cuts.tests_saved) + [f"{_forecast(extra)}."] * bool(
        extra.tests_saved
    )
    priced = settings.cost_per_test and settings.unit_value and cuts.tests_saved
    saving = cuts.saving(settings.cost_per_test, settings.unit_value or 0)
    tone = ("better" if saving > 0 else "worse") if priced else "neutral"
    return Verdict(" ".join(said) or "These limits would have changed nothing: no unit got that far.", tone)


def _figures(limits: Limits, settings: RetestSettings) -> tuple[KeyFigure, ...]:
    cuts, _ = _effects(limits)
    if not cuts.tests_saved:
        return ()
    figures = [KeyFigure("Tests saved", f"{cuts.tests_saved:,}"), KeyFigure("Good units lost", f"{cuts.good_lost:,}")]
    if settings.test_minutes:
        figures.append(KeyFigure("Test time saved", f"{cuts.tests_saved * settings.test_minutes / 60:,.1f} hours"))
    if settings.cost_per_test and settings.unit_value:
        saving = cuts.saving(settings.cost_per_test, settings.unit_value)
        figures.append(KeyFigure("Net saving" if saving >= 0 else "Net loss", _money(abs(saving)), "over these data"))
    return tuple(figures)


def _money(amount: float) -> str:
    return f"{amount:,.{0 if amount >= 100 else 2}f}"


def _advice(results: RetestResults, stamp: Stamp, settings: RetestSettings, value: float) -> Section:
    cost, title = settings.cost_per_test, "Recommended limits"
    limits = {mode: recommend(mode, cost, value) for mode in results.measurable}
    savings = {mode: effect_of(mode, limit).saving(cost, value) for mode, limit in limits.items()}
    cut = sorted((mode for mode in limits if limits[mode] < results.max_attempts), key=lambda mode: -savings[mode])
    prices = f"a test costs {_money(cost)} and a unit is worth {_money(value)}"
    if not cut:
        return Section(
            "advice", title, Verdict(f"Keep {attempts(results.max_attempts)}: no lower limit clearly pays if {prices}.")
        )
    stops = words.listed([f"{quoted(mode.name)} at {attempts(limits[mode])}" for mode in cut])
    text = f"Stop {stops}. That would have saved {_money(sum(savings.values()))}, if {prices}."
    rows = [
        (mode.name, limit, (effect := effect_of(mode, limit)).tests_saved, effect.good_lost, savings[mode])
        for mode, limit in limits.items()
    ]
    table = pd.DataFrame(rows, columns=["Mode", "Attempts", "Tests saved", "Good units lost", "Saving"])
    return Section(
        "advice",
        title,
        Verdict(text, "better"),
        _figures(limits, settings),
        (replace(_modes_chart("recommended-limits", limits, stamp), reading=f"Recommended if {prices}"),),
        (Table("recommended-limits", "Recommended limit for each mode", table),),
        ("A limit is lowered only if that would still pay at the top of the 95% range for the good units lost.",),
    )


def _limits_chart(results: RetestResults, stamp: Stamp) -> Chart:
    today = results.max_attempts
    limits = sorted({*range(1, min(today, MOST_ROWS - 2)), today - 1, today, today + 1})
    effects = {limit: total(effect_of(mode, limit) for mode in results.measurable) for limit in limits}
    marks = {1: " (no retest)", today: " <b>(today)</b>"}
    figure, height = trade_off([(attempts(limit) + marks.get(limit, ""), each) for limit, each in effects.items()])
    finding = f"One attempt fewer for every mode {_trade(effects[today - 1])}"
    return Chart("attempt-limits", finding, figure, stamp, "The same limit for all modes, against today's", height)


def _modes_chart(key: str, limits: Limits, stamp: Stamp) -> Chart:
    effects = {mode: effect_of(mode, limit) for mode, limit in limits.items()}
    shown = sorted(effects, key=lambda mode: -abs(effects[mode].tests_saved))[:MOST_ROWS]
    figure, height = trade_off(
        [(f"{parts.label(mode.name, lines=1)}: <b>{attempts(limits[mode])}</b>", effects[mode]) for mode in shown]
    )
    cuts, extra = _effects(limits)
    finding = _forecast(extra) if extra.tests_saved and not cuts.tests_saved else f"These limits {_trade(cuts)}"
    return Chart(key, finding, figure, stamp, height=height)


def _replay_table(results: RetestResults) -> Table:
    rows = [
        (mode.name, limit, (effect := effect_of(mode, limit)).tests_saved, effect.good_lost)
        for mode in results.measurable
        for limit in range(results.max_attempts - 1, 0, -1)
    ]
    table = pd.DataFrame(rows, columns=["Mode", "Attempts", "Tests saved", "Good units lost"])
    table["Tests saved per unit lost"] = table["Tests saved"] / table["Good units lost"]
    return Table(
        "limits-replayed", "Every lower limit, by mode", table, {"Tests saved per unit lost": "count"}, listing=True
    )
