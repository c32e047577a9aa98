"""The PyMC fits, with their diagnostics."""

from collections.abc import Mapping

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.bayes.jobs import HIGHEST_RHAT, LOWEST_ESS, Fits, Model, Posterior
from qcanalysis.retest.charts import persistence
from qcanalysis.retest.models.comparison import HeadToHead, summarise
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.pair import Pair, pair_charts

NAMES: dict[Model, str] = {"geometric": "Geometric", "poisson": "Poisson", "negative_binomial": "Negative binomial"}
MOST_DRAWN = 8
MISFIT = 0.05  # for all modes together

_NOTES = (
    "Each mode has its own persistence q, with logit q ~ Normal(0, 2.5) and no pooling between modes. The geometric "
    "model takes each mode's failed and passed retests as a Potential; the count models take its counts by attempt.",
    "T_obs is the Pearson statistic of the counts, and T_ppc that of counts simulated from the fit. A small tail "
    "probability means that the model cannot produce counts like these.",
    f"Sampling is seeded. A fit is shown only with R-hat up to {HIGHEST_RHAT}, an effective sample size of at least "
    f"{LOWEST_ESS} and no divergences; otherwise it is tried again with longer chains, and then withheld.",
)


def bayes_section(results: RetestResults, stamp: Stamp, fits: Fits) -> Section:
    ready = {model: modes for model, modes in fits.posteriors.items() if modes}
    names = [mode.name for mode in results.measurable]
    tables = tuple(_table(model, modes) for model, modes in ready.items())
    charts = (_chart(names[:MOST_DRAWN], fits, wording.scoped(results, stamp)),) if ready else ()
    return Section("bayes", "Bayesian fits (PyMC)", _verdict(fits), (), charts, tables, _NOTES, technical=True)


def bayes_pair_section(results: RetestResults, stamp: Stamp, fits: Fits, pair: Pair) -> Section:
    comparisons = {}
    for model, modes in fits.posteriors.items():
        first, second = (modes.get(mode.name) for mode in pair)
        if first and second:
            comparisons[model] = HeadToHead(first.draws, second.draws)
    rows = [
        {"Model": NAMES[model], **_gap(comparison), "P(q1 > q2)": comparison.first_higher}
        for model, comparison in comparisons.items()
    ]
    table = Table("bayes-pair", f"q1 − q2 for {wording.named(pair)}", pd.DataFrame(rows), {"P(q1 > q2)": "chance"})
    poisson = comparisons.get("poisson")
    return Section(
        "bayes-pair",
        "The same pair by the multilevel Poisson model (PyMC)",
        charts=pair_charts("poisson-pair", pair, poisson, wording.scoped(results, stamp)) if poisson else (),
        tables=(table,) if rows else (),
        notes=(
            "The comparison above is the geometric posterior, worked out exactly and widened where a unit's retests "
            "or a day's units resemble each other. These fits take every test as independent.",
        ),
        technical=True,
    )


def _gap(comparison: HeadToHead) -> dict[str, float]:
    gap = summarise(comparison.differences).scaled(100)
    return {"q1 − q2, points": gap.value, "2.5% point": gap.low, "97.5% point": gap.high}


def _verdict(fits: Fits) -> Verdict | None:
    checks = {name: fit.check for name, fit in fits.posteriors["poisson"].items() if fit and fit.check}
    withheld = sum(fit is None for modes in fits.posteriors.values() for fit in modes.values())
    said = [f"Withheld for failing the sampling checks: {words.how_many(withheld, 'fit')}."] if withheld else []
    misfits = [wording.quoted(name) for name, check in checks.items() if check.tail < MISFIT / len(checks)]
    if misfits:
        said.insert(0, f"The predictive check rejects the Poisson model for {words.listed(misfits)}.")
    elif checks:
        said.insert(0, "The predictive check finds no mode whose counts the Poisson model could not have produced.")
    return Verdict(" ".join(said), "unsure" if misfits or withheld else "neutral") if said else None


def _chart(names: list[str], fits: Fits, stamp: Stamp) -> Chart:
    models = {
        NAMES[model]: [summarise(fit.draws) if (fit := modes.get(name)) else None for name in names]
        for model, modes in reversed(list(fits.posteriors.items()))  # so that the symbols match the three-model chart
    }
    figure, height = persistence.side_by_side(names, models)
    finding = f"Chance of failing a retest, for the {words.how_many(len(names), 'mode')} with most units lost"
    return Chart("bayesian-fits", finding, figure, stamp, "Medians, with 95% credible intervals", height)


def _table(model: Model, modes: Mapping[str, Posterior | None]) -> Table:
    rows = pd.DataFrame([{"Mode": name} | _row(fit) for name, fit in modes.items()])
    formats: dict[str, Format] = {"q": "rate", "ESS": "count", "Divergences": "count", "Tail probability": "chance"}
    return Table(f"pymc-{model}".replace("_", "-"), f"{NAMES[model]} model", rows, formats)


def _row(fit: Posterior | None) -> dict[str, object]:
    if fit is None:
        return {"q": float("nan"), "q, 95% range": "withheld"}
    row = {
        **wording.estimate_columns("q", summarise(fit.draws)),
        "R-hat": fit.rhat,
        "ESS": fit.ess,
        "Divergences": fit.divergences,
    }
    if check := fit.check:
        ratio = check.observed / check.simulated if check.simulated else float("nan")
        row |= {
            "T_obs": check.observed,
            "T_ppc": check.simulated,
            "T_obs / T_ppc": ratio,
            "Tail probability": check.tail,
        }
    return dict(row)
