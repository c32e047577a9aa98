"""Whether anything needs the supervisor, in a sentence or two."""

from qcanalysis.defects import wording
from qcanalysis.defects.results import DefectResults
from qcanalysis.overview.agenda import OpenProblem
from qcanalysis.overview.basis import Basis
from qcanalysis.overview.freshness import Freshness
from qcanalysis.present import words
from qcanalysis.present.section import Tone, Verdict


def tell_state(
    results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness, tell_trend: bool
) -> Verdict:
    situation = results.situation
    renew = f"The data are {fresh.overdue} old, so add the latest export." if fresh.overdue else ""
    if situation.kind == "too_little_data":
        told = wording.verdict(situation)
        return Verdict(told.text, told.tone, told.next_step, renew)
    state, tone = headline(results, problems, basis, fresh)
    if problems:
        state += f": {words.listed([each.name + ' (new)' * each.is_new for each in problems], most=2)}"
    second = _against_target(results, basis) or (wording.title(situation) if tell_trend else "")
    return Verdict(" ".join(f"{sentence}." for sentence in (state, second) if sentence), tone, prompt=renew)


def headline(results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness) -> tuple[str, Tone]:
    """Old data never get the all-clear."""
    trend, when = results.trend, fresh.as_of and f"on {words.day(fresh.as_of, year=False)}"
    if trend.verdict == "too_little_data":
        return wording.label(results.situation), "unsure"
    if problems:
        one, number = len(problems) == 1, words.counted(len(problems), "problem")
        text = f"{number} {'was' if one else 'were'} open {when}" if when else f"{number} need{'s' * one} you today"
        return text, "worse" if any(each.verdict.tone == "worse" for each in problems) else "unsure"
    if len(trend.counts) - 1 in trend.one_off and trend.counts.rates[-1] > trend.now.value:
        return f"No lasting problem, but the latest {trend.counts.period} was unusually bad", "unsure"
    if _misses_target(results, basis):
        return f"No new problem {when or 'today'}", "unsure"
    return (f"No problem was open {when}", "unsure" if fresh.overdue else "better") if when else _ALL_CLEAR


_ALL_CLEAR: tuple[str, Tone] = ("Nothing needs you today", "better")


def _misses_target(results: DefectResults, basis: Basis) -> bool:
    return basis.target is not None and results.trend.now.estimate.low > basis.target


def _against_target(results: DefectResults, basis: Basis) -> str:
    """By the present level, since a single day meets or misses a close target by luck."""
    if basis.target is None:
        return ""
    now = results.trend.now.estimate
    level = f"At {basis.show(now.value)}, the {basis.name}"
    if _misses_target(results, basis) or basis.meets(now.high):
        return f"{level} {'meets' if basis.meets(now.high) else 'misses'} the target of {basis.goal}"
    return f"{level} is too close to the target of {basis.goal} to call it met or missed"
