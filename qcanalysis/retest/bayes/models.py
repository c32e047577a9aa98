"""The PyMC models, compiled once each by nutpie, which needs no C++ compiler.

Each parameter is sampled as its distance from a rough guess, in rough standard errors. The priors stay as stated, and
ten units then take as long to fit as ten million.
"""

from dataclasses import replace
from functools import cache
from typing import Any

import arviz as az
import numpy as np
import nutpie
import pymc as pm
import pytensor.tensor as pt
from numpy.typing import NDArray
from scipy.special import logit

from qcanalysis.retest.bayes.jobs import (
    CELLS_PER_JOB,
    MODES_PER_JOB,
    Answer,
    Job,
    Model,
    Posterior,
    PredictiveCheck,
    first_sound,
)
from qcanalysis.retest.models.geometric import PRIOR_SD, logit_guess

SEED = 1
LEVEL_SD = 10.0  # of the log count, around the mode's own size
SCATTER_MEDIAN = 0.1  # the negative binomial's extra scatter, as a share of the mean; log-normal with sd 1
EFFORTS = (
    {"tune": 300, "draws": 1000, "target_accept": 0.85},
    {"tune": 500, "draws": 2000, "target_accept": 0.93},
    {"tune": 1500, "draws": 4000, "target_accept": 0.99},
)
KEPT_DRAWS = 2000

Data = dict[str, NDArray]


def fit(job: Job) -> Answer:
    """Modes whose chains fail a check are tried again with more effort, and in the end withheld."""
    return first_sound(_sample(job, effort) for effort in EFFORTS)


def _sample(job: Job, effort: dict[str, Any]) -> list[Posterior]:
    model = _compiled(job.model).with_data(packed=_packed(_padded(job)))
    trace = nutpie.sample(model, chains=2, seed=SEED, save_warmup=False, progress_bar=False, **effort)
    modes, divergences = len(job.counts), int(trace.sample_stats["diverging"].sum())
    parameters = (rv.values for name, rv in trace.posterior.data_vars.items() if name.endswith("_z"))
    sampled = [np.broadcast_to(chains, (*chains.shape[:2], MODES_PER_JOB)) for chains in parameters]
    draws = _draws(trace, "q")
    posteriors = [
        Posterior(
            draws[:, mode].astype(np.float32),
            rhat=float(np.max([az.rhat(chains[..., mode]) for chains in sampled])),
            ess=float(np.min([az.ess(chains[..., mode]) for chains in sampled])),
            divergences=divergences,
        )
        for mode in range(modes)
    ]
    if job.model == "geometric":
        return posteriors
    return [replace(fit, check=check) for fit, check in zip(posteriors, _predictive_checks(job, trace), strict=True)]


def _draws(trace: Any, name: str) -> NDArray[np.float64]:
    values = np.concatenate(trace.posterior[name].values)
    return values[:: len(values) // KEPT_DRAWS]


def _predictive_checks(job: Job, trace: Any) -> list[PredictiveCheck]:
    counts = np.array(job.counts)
    mean = np.maximum(_draws(trace, "mean")[:, : counts.size].reshape(-1, *counts.shape), 1e-12)
    if job.model == "poisson":
        variance, replicas = mean, pm.Poisson.dist(mean)
    else:
        alpha = _draws(trace, "scatter")[:, :, None] ** 2
        variance, replicas = mean + alpha * mean**2, pm.NegativeBinomial.dist(mu=mean, alpha=1 / alpha)
    simulated = pm.draw(replicas, random_seed=SEED, mode="FAST_COMPILE")
    t_obs, t_ppc = (((values - mean) ** 2 / variance).sum(2) for values in (counts, simulated))
    columns = t_obs.mean(0), t_ppc.mean(0), (t_ppc >= t_obs).mean(0)
    return [PredictiveCheck(*map(float, row)) for row in zip(*columns, strict=True)]


@cache
def _compiled(model: Model) -> Any:
    example = _padded(Job(model, ((2, 1),), (0.5,)))
    with pm.Model(check_bounds=False) as built:
        data = _unpacked(pm.Data("packed", _packed(example)), example)
        if model == "geometric":
            _geometric(data)
        else:
            _counts(data, overdispersed=model == "negative_binomial")
    return nutpie.compile_pymc_model(built)


def _packed(data: Data) -> NDArray[np.float64]:
    """One array, as nutpie's time to compile grows with their number."""
    return np.concatenate(list(data.values()))


def _unpacked(packed: Any, like: Data) -> dict[str, Any]:
    ends = np.cumsum([len(values) for values in like.values()])
    packed = pt.specify_shape(packed, ends[-1])
    return {name: packed[end - len(like[name]) : end] for name, end in zip(like, ends, strict=True)}


def _normal(name: str, mean: Any, sd: float, guess: Any, error: Any) -> Any:
    steps = pm.Normal(f"{name}_z", (mean - guess) / error, sd / error, initval=np.zeros(MODES_PER_JOB))
    return guess + error * steps


def _geometric(data: dict[str, Any]) -> None:
    odds = _normal("odds", 0, PRIOR_SD, data["guess"], data["error"])
    pm.Deterministic("q", pt.sigmoid(odds))
    pm.Potential("retests", -(data["failed"] * pt.softplus(-odds) + data["passed"] * pt.softplus(odds)).sum())


def _counts(data: dict[str, Any], overdispersed: bool) -> None:
    """log mean = level + log q × (attempt − the mode's mean attempt), which keeps the two uncorrelated."""
    mode, scatter = data["mode"].astype(int), 0.0
    if overdispersed:
        scatter = pm.Deterministic("scatter", SCATTER_MEDIAN * pt.exp(pm.Normal("scatter_z", shape=1)))
    error = pt.sqrt(data["error"] ** 2 + (scatter * data["leverage"]) ** 2)
    odds = _normal("odds", 0, PRIOR_SD, data["guess"], error / pt.sqrt(1 + (error / PRIOR_SD) ** 2))
    level = _normal("level", data["level"], LEVEL_SD, data["level"], pt.sqrt(data["level_error"] ** 2 + scatter**2 / 3))
    pm.Deterministic("q", pt.sigmoid(odds))
    mean = pm.Deterministic("mean", pt.exp(level[mode] - pt.softplus(-odds)[mode] * data["offset"]))
    counts = pm.NegativeBinomial.dist(mu=mean, alpha=scatter**-2) if overdispersed else pm.Poisson.dist(mean)
    pm.Potential("counts", (data["mask"] * pm.logp(counts, data["count"], warn_rvs=False)).sum())


def _padded(job: Job) -> Data:
    counts = np.array(job.counts, float)
    if job.model == "geometric":
        failed, passed = (_pad(column, MODES_PER_JOB) for column in counts.T)
        guess, error = logit_guess(failed, passed)
        return {"failed": failed, "passed": passed, "guess": guess, "error": error}
    return _count_data(counts, np.array(job.guesses))


def _count_data(counts: NDArray[np.float64], guesses: NDArray[np.float64]) -> Data:
    attempt, total = np.arange(counts.shape[1]), counts.sum(1)
    mean_attempt = counts @ attempt / total
    offset = attempt - mean_attempt[:, None]
    slope_error = 1 / np.sqrt((counts * offset**2).sum(1) + 1)
    q = np.clip(guesses, 0.5 / (total + 1), 1 - slope_error / 2)
    return {
        "count": _pad(counts.ravel(), CELLS_PER_JOB),
        "mask": _pad(np.ones(counts.size), CELLS_PER_JOB),
        "mode": _pad(np.arange(counts.size, dtype=np.int32) // len(attempt), CELLS_PER_JOB),
        "offset": _pad(offset.ravel(), CELLS_PER_JOB),
        "guess": _pad(logit(q), MODES_PER_JOB),
        "error": _pad(slope_error / (1 - q), MODES_PER_JOB, fill=LEVEL_SD),
        "leverage": _pad(1 / (1 - q) / np.sqrt(len(attempt) * attempt.var()), MODES_PER_JOB),
        "level": _pad(np.log(total / (q[:, None] ** offset).sum(1)), MODES_PER_JOB),
        "level_error": _pad(1 / np.sqrt(total), MODES_PER_JOB, fill=LEVEL_SD),
    }


def _pad(values: NDArray, size: int, fill: float = 0) -> NDArray:
    return np.pad(values, (0, size - len(values)), constant_values=fill)
