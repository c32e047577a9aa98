"""Attempt by attempt: pass rates, the share still failing, and the fits to the counts."""

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import attempts as charts
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.poisson import CountFit, dispersion, fit_negative_binomial
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import percent, quoted

MOST_DRAWN = len(parts.SYMBOLS)
FEWEST_DRAWN = 5  # units, for a pass rate after the first retest
FALSE_ALARM = 0.01  # for all modes together


def attempt_sections(results: RetestResults, stamp: Stamp, drawn: tuple[str, ...]) -> tuple[Section, ...]:
    """`drawn` names the modes to chart; by default, the commonest."""
    counts, title = _counts_table(results), "Attempt by attempt"
    if not results.measurable:
        return (Section("attempts", title, Verdict("No mode has retests that can be followed."), tables=(counts,)),)
    stamp, common = wording.scoped(results, stamp), sorted(results.measurable, key=lambda mode: -mode.units)
    modes = ([mode for mode in common if mode.name in drawn] or common)[:MOST_DRAWN]
    fitted = [mode for mode in modes if mode.name in results.count_fits]
    drawings = [_pass_rates(modes, stamp), _still_failing(modes, stamp)]
    if fitted:
        drawings.append(_count_fits(fitted, results.count_fits, stamp))
    notes = [f"The charts show {len(modes)} of {len(common):,} modes."] if len(modes) < len(common) else []
    if results.histories:
        notes.append("The counts are of failure codes, for the units that the verdicts rest on, before any repair.")
    return (
        Section("attempts", title, _constancy(results), charts=tuple(drawings), tables=(counts,), notes=tuple(notes)),
    )


def count_fit_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    fits = {mode.name: results.count_fits[mode.name] for mode in results.measurable if mode.countable}
    if not fits:
        return ()
    wide, alpha = fit_negative_binomial(fits)
    overall = dispersion(list(fits.values()))
    table = pd.DataFrame([_fit_row(name, fit, wide[name]) for name, fit in fits.items()])
    if overall is None:
        text = "These counts leave no degrees of freedom, so the fits are exact and dispersion cannot be measured."
    else:
        text = f"The Pearson dispersion is {overall:,.2f}, where Poisson counts give 1."
        text += f" The negative binomial's alpha is {alpha:.2g}."
    formats: dict[str, Format] = {"Poisson": "rate", "Negative binomial": "rate"}
    fit_section = Section(
        "count-fits",
        "Poisson, quasi-Poisson and negative binomial",
        Verdict(text),
        charts=() if overall is None else (_residuals(fits, wording.scoped(results, stamp)),),
        tables=(Table("count-fits", f"{wording.PERSISTENCE}, from the counts", table, formats), _checks_table(results)),
        notes=_FIT_NOTES,
        technical=True,
    )
    return (fit_section,)


_FIT_NOTES = (
    "Each fit is log count = α + β × (attempt − 1), and persistence, the chance of failing a retest, is exp β, capped "
    "at 100%. Dispersion is X² over its degrees of freedom. Quasi-Poisson widens a mode's range by its dispersion and "
    "never narrows it.",
    "The counts are the same units thinning out, so dispersion is a weak check. The verdict on constant persistence "
    "uses the binomial deviance of the re-fail rates. “Can never pass” assumes two kinds of unit, dead and sound.",
)


def _constancy(results: RetestResults) -> Verdict:
    chances = {mode: chance for mode in results.measurable if (chance := mode.retests.constancy()) is not None}
    if not chances:
        return Verdict("With one retest per unit, the data cannot show what later ones would do.")
    uneven = [mode for mode, chance in chances.items() if chance < FALSE_ALARM / len(chances)]
    if not uneven:
        return Verdict("No mode's pass rate clearly changes from one retest to the next.")
    fading = [mode for mode in uneven if mode.retests.fades]
    rising = [mode for mode in uneven if mode not in fading]
    said = []
    if fading:
        cause = "dead units mixed with false failures"
        said.append(f"For {wording.named(fading)}, later retests pass less often, which points to {cause}.")
    if rising:
        cause = "repair or adjustment in between"
        said.append(f"For {wording.named(rising)}, later retests pass more often, which points to {cause}.")
    step = "See what the later retests are worth under Retest policy, on the Mode comparison page." if fading else ""
    return Verdict(" ".join(said), "unsure", prompt=step)


def _pass_rates(modes: list[Mode], stamp: Stamp) -> Chart:
    rates = {}
    for mode in modes:
        drawn = max(1, int((mode.retests.tested >= FEWEST_DRAWN).sum()))
        rates[mode] = mode.retests.passed[:drawn] / mode.retests.tested[:drawn]
    top = modes[0]
    finding = f"{percent(rates[top][0])} of {quoted(top.name)} units pass their first retest"
    if len(rates[top]) > 1:  # the line is labelled with its last rate
        finding += f", and {percent(rates[top][-1])} at attempt {len(rates[top]) + 1}"
    if max(map(len, rates.values())) > 1:
        figure = charts.curves(rates, first=2)
    else:
        labels = parts.mode_labels(modes, 150, lines=1)
        rows = [(labels[mode], rate, f"<b>{percent(rate)}</b>", parts.colour(mode)) for mode, (rate,) in rates.items()]
        figure, _ = bars(rows, full=1)
    return Chart("pass-rate-by-attempt", finding, figure, stamp, "Share of those retested that pass", half=True)


def _still_failing(modes: list[Mode], stamp: Stamp) -> Chart:
    shares = {mode: mode.retests.still_failing() for mode in modes}
    top = max(modes, key=lambda mode: mode.outcomes.lost)
    finding = (
        f"{percent(shares[top][-1])} of {quoted(top.name)} units still fail after {wording.attempts(len(shares[top]))}"
    )
    reading = "Share still failing, if all were retested (Kaplan-Meier)"
    return Chart("still-failing", finding, charts.curves(shares, first=1, stepped=True), stamp, reading, half=True)


def _count_fits(modes: list[Mode], fits: dict[str, CountFit], stamp: Stamp) -> Chart:
    figure, height = charts.count_fits(modes, fits)
    fastest = min(modes, key=lambda mode: fits[mode.name].persistence.high)
    fit, name = fits[fastest.name], quoted(fastest.name)
    finding = f"{name} failures fall by about {percent(1 - fit.persistence.value)} per attempt"
    if fit.degenerate:
        finding = f"{name} occurs at the first attempt only"
    elif fit.persistence.high >= 1:
        finding = "No mode's failures clearly fall from one attempt to the next"
    reading = "Bars count the failures with each code; the line is the Poisson fit, with its 95% range"
    return Chart("poisson-fits", finding, figure, stamp, reading, height)


def _residuals(fits: dict[str, CountFit], stamp: Stamp) -> Chart:
    worst = sorted(fits, key=lambda name: -abs(fits[name].residuals).max())[: parts.MOST_ROWS]
    figure, height = charts.residuals({name: fits[name] for name in worst})
    beyond = sum(int((abs(fit.residuals) > 2).sum()) for fit in fits.values())
    missed = words.how_many(beyond, "count") if beyond else "no count"
    finding = f"The Poisson fit misses {missed} by more than 2 standard errors"
    return Chart("pearson-residuals", finding, figure, stamp, "Pearson residuals, worst fit first", height)


def _counts_table(results: RetestResults) -> Table:
    headings = ["Mode", *(f"Attempt {attempt + 1}" for attempt in range(results.max_attempts))]
    rows = pd.DataFrame([[mode.name, *mode.counts] for mode in results.modes], columns=headings)
    return Table("counts-by-attempt", "Failures by mode and attempt", rows, listing=results.max_attempts > 8)


def _fit_row(name: str, fit: CountFit, wide: CountFit) -> dict[str, object]:
    own = dispersion([fit])
    return {
        "Mode": name,
        **wording.estimate_columns("Poisson", fit.persistence),
        "Dispersion": float("nan") if own is None else own,
        "Quasi-Poisson, 95% range": wording.interval(fit.quasi().persistence),
        **wording.estimate_columns("Negative binomial", wide.persistence),
    }


def _checks_table(results: RetestResults) -> Table:
    rows = [
        {
            "Mode": mode.name,
            "Retests": mode.retests.total,
            "Failed": mode.retests.failures,
            "Constant persistence, p-value": mode.retests.constancy(),
            **wording.estimate_columns("Can never pass", mode.retests.dead_share()),
        }
        for mode in results.measurable
    ]
    formats: dict[str, Format] = {"Constant persistence, p-value": "chance", "Can never pass": "rate"}
    return Table("constant-persistence", "Is the chance of failing a retest constant?", pd.DataFrame(rows), formats)
