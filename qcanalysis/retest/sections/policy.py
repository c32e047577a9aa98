"""Is the retest worth it? Other attempt limits, replayed from the data."""

from collections.abc import Iterable
from dataclasses import astuple
from itertools import product

import pandas as pd

from qcanalysis.estimates import share
from qcanalysis.present import words
from qcanalysis.present.section import Chart, KeyFigure, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.policy import PASSES_LOST, trade_off
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.policy import LimitEffect, Prices, effect_of, recommend, total
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.retest.wording import attempts, quoted

TITLE = "Retest policy"
UNPRICED = Prices(test=1, unit=30)  # without prices, a cut is pointed out only if it would pay even at these
MOST_ROWS = 10

_NOTES = (
    "A pass given up is a unit that a lower limit would have rejected. Most may be good, but the data cannot show "
    "which passed by luck. Tests that follow a repair are left out.",
    "Lower limits are replayed from the tests that were made, those beyond today's limit included. One more attempt "
    "is a forecast from the last attempt's pass rate, and is never recommended on that alone.",
)

Limits = dict[Mode, int]  # of the modes whose limit is to change, or to be enforced


def policy_sections(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> tuple[Section, ...]:
    """The limits that the user is trying come first, then the recommended ones, then every limit."""
    if not results.measurable:
        return (Section("policy", TITLE, Verdict("No mode has retests to replay.")),)
    stamp, sections = wording.scoped(results, stamp), []
    if tried := _limits_tried(results, settings):
        charts = _modes_charts("limits-tried", tried, stamp)
        sections.append(Section("tried", "Your limits", _on_tried(tried, settings), _figures(tried, settings), charts))
    if settings.priced:
        sections.append(_advice(results, stamp, settings))
    verdict = None if settings.priced else _plainest_cut(results, settings)
    chart, notes = _limits_chart(results, stamp), (*_mixed_limits(results), *wording.left_out(results), *_NOTES)
    return *sections, Section("policy", TITLE, verdict, (), (chart,), (_replay_table(results),), notes)


def _mixed_limits(results: RetestResults) -> list[str]:
    advice = "Lower limits are tried here on all the units alike; filter to one operation or period for advice on it."
    return [f"{note} {advice}" for note in wording.differing_limits(results)]


def _current_limit(results: RetestResults) -> str:
    """What `max_attempts` is called."""
    return "the highest in use" if results.differing_rules else "today"


def limit_choices(results: RetestResults) -> dict[int, str]:
    """The limits that can be tried. Any other, such as one left over from another file, is passed over."""
    today = results.max_attempts
    marks = {today: f" ({_current_limit(results)})", today + 1: " (forecast)"}
    return {limit: attempts(limit) + marks.get(limit, "") for limit in range(1, today + 2)}


def _limits_tried(results: RetestResults, settings: RetestSettings) -> Limits:
    offered = limit_choices(results)
    own = {name: limit for name, limit in settings.limits if limit in offered}
    overall = settings.limit if settings.limit in offered else results.max_attempts
    limits = {mode: own.get(mode.name, overall) for mode in results.measurable}
    return {mode: limit for mode, limit in limits.items() if limit != results.max_attempts}


def _recommended(results: RetestResults, prices: Prices) -> Limits:
    """The largest saving first."""
    limits = [(mode, limit) for mode in results.measurable if (limit := recommend(mode, prices))]
    return dict(sorted(limits, key=lambda pair: -effect_of(*pair).saving(prices)))


def _effects(limits: Limits) -> tuple[LimitEffect, LimitEffect]:
    """Of the cuts, which are replayed, and of the extra attempts, which are forecast. The two are never netted."""
    effects = [effect_of(mode, limit) for mode, limit in limits.items()]
    cuts = total(each for each in effects if each.tests_saved > 0)
    return cuts, total(each for each in effects if each.tests_saved < 0)


def _trade(effect: LimitEffect) -> str:
    units = f"{words.how_many(effect.passes_lost, 'unit')} that went on to pass"
    cost = f"and rejected {units}" if effect.passes_lost else "which won back no unit"
    return f"would have saved {words.how_many(effect.tests_saved, 'test')}, {cost}"


def _forecast(effect: LimitEffect) -> str:
    tests, units = words.how_many(-effect.tests_saved, "more test"), words.how_many(-effect.passes_lost, "unit")
    return f"Forecast: the extra attempt would take {tests}, and probably win back no more than {units}"


def _plainest_cut(results: RetestResults, settings: RetestSettings) -> Verdict:
    cost = "the cost of a test hour" if settings.test_minutes else "the cost of a test"
    prices = {cost: settings.prices.test, "the value of a unit": settings.unit_value}
    missing = [name for name, price in prices.items() if not price]
    stuck = [mode for mode in results.measurable if wording.kind(mode) in ("persistent", "needs_repair")]
    if cuts := _recommended(results, UNPRICED):
        mode, limit = next(iter(cuts.items()))
        text = f"Stopping {quoted(mode.name)} at {attempts(limit)} {_trade(effect_of(mode, limit))}."
    elif stuck:
        effect = total(effect_of(mode, 1) for mode in stuck)
        text = f"Not retesting {wording.named(stuck)} {_trade(effect)}. Whether that pays depends on the prices."
    else:
        text = "Whether any retest is worth dropping depends on the prices."
    return Verdict(text, prompt=f"Enter {words.listed(missing)} to get a limit for each mode.")


def _on_tried(limits: Limits, settings: RetestSettings) -> Verdict:
    cuts, extra = _effects(limits)
    said = [f"These limits {_trade(cuts)}."] if cuts.tests_saved else []
    if extra.tests_saved:
        said.append(f"{_forecast(extra)}.")
    text = " ".join(said) or "These limits would have changed nothing: no unit got that far."
    if not (settings.priced and cuts.tests_saved):
        return Verdict(text)
    return Verdict(text, "better" if cuts.saving(settings.prices) > 0 else "worse")


def _figures(limits: Limits, settings: RetestSettings) -> tuple[KeyFigure, ...]:
    (cuts, _), faulty = _effects(limits), settings.prices.faulty_share
    if not cuts.tests_saved:
        return ()
    hours = f"{cuts.tests_saved * settings.test_minutes / 60:,.1f} hours of testing" if settings.test_minutes else ""
    stopped = f"about {words.about(cuts.passes_lost * faulty)} of them faulty, as you assume"
    figures = [
        KeyFigure("Tests saved", f"{cuts.tests_saved:,}", hours),
        KeyFigure(PASSES_LOST, f"{cuts.passes_lost:,}", stopped if cuts.passes_lost and faulty else ""),
    ]
    if settings.priced:
        saving = cuts.saving(settings.prices)
        label = "Net saving" if saving >= 0 else "Net loss"
        figures.append(KeyFigure(label, _money(abs(saving)), "in your currency, over these data"))
    return tuple(figures)


def _money(amount: float) -> str:
    if amount < 0.1:
        return f"{amount:.2g}"
    return f"{amount:,.{0 if amount >= 100 or amount == round(amount) else 2}f}"


def _assumptions(prices: Prices) -> str:
    said = [f"a test costs {_money(prices.test)}", f"a unit is worth {_money(prices.unit)}"]
    if prices.faulty_share:
        cost = f" and cost {_money(prices.escape)} each" if prices.escape else ""
        said.append(f"{prices.faulty_share * 100:g}% of retest passes are faulty{cost}")
    return f"if {words.listed(said)}"


def _advice(results: RetestResults, stamp: Stamp, settings: RetestSettings) -> Section:
    prices, title = settings.prices, "Recommended limits"
    limits, prompt = _recommended(results, prices), ""
    if prices.escape and not prices.faulty_share:
        prompt = "Enter the share that you take to be faulty, or the cost of an escape is not used."
    if not limits:
        return Section("advice", title, Verdict(f"Keep today's limit. {_why_no_cut(results, prices)}", prompt=prompt))
    rows = _replayed(limits.items()).assign(Saving=[float(effect_of(*pair).saving(prices)) for pair in limits.items()])
    reading = f"Recommended {_assumptions(prices)}"
    saved = f"That would have saved {_money(rows.Saving.sum())}, {_assumptions(prices)}."
    text = f"Allow {_stops(limits, results.max_attempts)}. {saved}"
    return Section(
        "advice",
        title,
        Verdict(text, "better", prompt=prompt),
        _figures(limits, settings),
        _modes_charts("recommended-limits", limits, stamp, reading) or (_one_mode_chart(limits, stamp, reading),),
        (Table("recommended-limits", "Modes whose limit should be lowered or enforced", rows),),
        ("A limit is lowered only if that would still pay at the worse end of the 95% range for the passes given up.",),
    )


def _stops(limits: Limits, today: int) -> str:
    """Every limit is named, however many modes there are."""
    by_limit = {limit: [mode for mode in limits if limits[mode] == limit] for limit in sorted({*limits.values()})}
    stops = {limit: ("only " if limit < today else "no more than today's ") + attempts(limit) for limit in by_limit}
    return "; ".join(f"{stops[limit]} for {wording.named(modes, 2)}" for limit, modes in by_limit.items())


def _why_no_cut(results: RetestResults, prices: Prices) -> str:
    """By the cut that comes nearest to paying."""
    cuts = [
        pair for pair in product(results.measurable, range(1, results.max_attempts)) if effect_of(*pair).tests_saved
    ]
    mode, limit = max(cuts, key=lambda pair: effect_of(*pair).saving(prices))
    effect, cut = effect_of(mode, limit), f"{quoted(mode.name)} at {attempts(limit)}"
    saving = effect.saving(prices)
    if saving <= 0:
        loss = f"a net loss of {_money(abs(saving))} {_assumptions(prices)}"
        return f"Even the best cut, stopping {cut}, {_trade(effect)}: {loss}."
    at_most = wording.percent(share(effect.passes_lost, effect.tests_saved).high)
    return (
        f"Stopping {cut} {_trade(effect)}, but that is too few to go by: up to {at_most} of such retests may pass, "
        f"and they pay from {wording.percent(prices.test / prices.pass_worth)}, {_assumptions(prices)}."
    )


def _limits_chart(results: RetestResults, stamp: Stamp) -> Chart:
    """Titled with the mildest cut that would have saved any test."""
    today = results.max_attempts
    mildest = max(
        limit for limit in range(1, today) for mode in results.measurable if effect_of(mode, limit).tests_saved
    )
    limits = sorted({*range(1, min(today, MOST_ROWS - 2)), mildest, today, today + 1})
    effects = {limit: total(effect_of(mode, limit) for mode in results.measurable) for limit in limits}
    enforced = ", if enforced" if effects[today].tests_saved else ""
    marks = {1: " (no retest)", today: f" <b>({_current_limit(results)}{enforced})</b>"}
    figure, height = trade_off([(attempts(limit) + marks.get(limit, ""), each) for limit, each in effects.items()])
    finding = f"Stopping every mode at {attempts(mildest)} {_trade(effects[mildest])}"
    reading = "The same limit for all modes, against the tests that were made"
    return Chart("attempt-limits", finding, figure, stamp, reading, height)


def _modes_charts(key: str, limits: Limits, stamp: Stamp, reading: str = "") -> tuple[Chart, ...]:
    """A row for each mode that the limits affect; no chart for just one, which the figures say as well."""
    effects = {mode: effect_of(mode, limit) for mode, limit in limits.items()}
    effects = {mode: effect for mode, effect in effects.items() if effect.tests_saved}
    if len(effects) < 2:
        return ()
    shown = sorted(effects, key=lambda mode: -abs(effects[mode].tests_saved))[:MOST_ROWS]
    names = parts.mode_labels(shown, 220, lines=1)
    figure, height = trade_off([(f"{names[mode]}: <b>{attempts(limits[mode])}</b>", effects[mode]) for mode in shown])
    cuts, extra = _effects(limits)
    finding = f"These limits {_trade(cuts)}" if cuts.tests_saved else _forecast(extra)
    if len(shown) < len(effects):
        reading = "; ".join(filter(None, [reading, f"the {len(shown)} of {len(effects):,} modes with most tests"]))
    return (Chart(key, finding, figure, stamp, reading[:1].upper() + reading[1:], height),)


def _one_mode_chart(limits: Limits, stamp: Stamp, reading: str) -> Chart:
    """Its recommended limit among the others."""
    ((mode, best),) = limits.items()
    shown = range(1, mode.own_limit + 1)[max(0, best - MOST_ROWS // 2) :][:MOST_ROWS]
    marks = {best: " <b>(recommended)</b>"}
    rows = [(attempts(limit) + marks.get(limit, ""), effect_of(mode, limit)) for limit in shown]
    figure, height = trade_off(rows)
    finding = f"Stopping {quoted(mode.name)} at {attempts(best)} {_trade(effect_of(mode, best))}"
    return Chart("recommended-limits", finding, figure, stamp, reading, height)


def _replay_table(results: RetestResults) -> Table:
    rows = _replayed(product(results.measurable, range(results.max_attempts, 0, -1)))
    rows, heading = rows[rows["Tests saved"] > 0], "Tests saved per pass given up"
    rows = rows.assign(**{heading: rows["Tests saved"] / rows[PASSES_LOST].replace(0, float("nan"))})
    return Table("limits-replayed", "Every lower limit, by mode", rows, {heading: "count"}, listing=True)


def _replayed(limits: Iterable[tuple[Mode, int]]) -> pd.DataFrame:
    rows = [(mode.name, limit, *astuple(effect_of(mode, limit))) for mode, limit in limits]
    return pd.DataFrame(rows, columns=["Mode", "Attempts", "Tests saved", PASSES_LOST])
