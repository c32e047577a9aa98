"""Whether anything needs the supervisor, in a sentence or two."""

from dataclasses import replace

from qcanalysis.defects import wording
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.usual import against_usual, compare_in_words, usual_stage
from qcanalysis.overview.agenda import OpenProblem, just_cleared
from qcanalysis.overview.basis import Basis
from qcanalysis.overview.freshness import Freshness
from qcanalysis.present import words
from qcanalysis.present.section import Tone, Verdict

_DATING_SLACK = 2  # periods by which a slice and the total may date one event apart
_ALL_CLEAR: tuple[str, Tone] = ("Nothing needs you today", "better")


def tell_short_range(results: DefectResults, basis: Basis) -> Verdict:
    """For dates that the user narrowed to a month or less, such as yesterday or last week."""
    counts, lead_up = results.trend.counts, results.lead_up
    dates, rate = words.day_range(counts.when(0), counts.last_day), counts.pooled
    if lead_up:
        way, usual = against_usual(lead_up.results, lead_up.chosen), usual_stage(lead_up.results.situation).level.value
        verdict = Verdict(f"{basis.show(rate, usual)}, {compare_in_words(way, basis.show(usual, rate))}", way)
    else:
        verdict = Verdict(basis.show(rate), prompt="Widen the dates to compare with the usual and to see what is open.")
    text = f"{dates}: the {basis.name} was {verdict.text}."
    if basis.target is not None:
        text += f" That {'meets' if basis.meets(rate) else 'misses'} the target of {basis.goal}."
    return replace(verdict, text=text)


def tell_state(results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness) -> Verdict:
    situation = results.situation
    renew = f"The data are {fresh.overdue} old, so add the latest export." if fresh.overdue else ""
    if situation.kind == "too_little_data":
        return replace(wording.verdict(situation), prompt=renew)
    state, tone = headline(results, problems, basis, fresh)
    sentences = state, _the_news(results, problems, basis), _against_target(results, basis)
    return Verdict(" ".join(f"{sentence}." for sentence in sentences if sentence), tone, prompt=renew)


def _the_news(results: DefectResults, problems: list[OpenProblem], basis: Basis) -> str:
    """What the whole line did. Where the lists give that, or the top problem is a later event, this names that."""
    situation = results.situation
    began_later = problems and situation.change and problems[0].start > situation.change.latest + _DATING_SLACK
    if began_later or (problems and (situation.is_local or any(each.problem is None for each in problems))):
        top = problems[0]
        worse = "Possibly worse" if top.problem and top.problem.early else "Worse"
        return f"{worse} since {results.trend.counts.name(top.start)}: {top.name}"
    if situation.kind == "back_to_normal" and just_cleared(results):
        return ""
    return "" if situation.kind in ("steady", "long_held") and basis.target is not None else wording.title(situation)


def headline(results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness) -> tuple[str, Tone]:
    """Old data never get the all-clear."""
    trend, when = results.trend, f"on {words.day(fresh.as_of, year=False)}" if fresh.as_of else ""
    if trend.verdict == "too_little_data":
        return wording.label(results.situation), "unsure"
    if problems:
        return _count(problems, when), "worse" if any(each.verdict.tone == "worse" for each in problems) else "unsure"
    if len(trend.counts) - 1 in trend.one_off and trend.counts.rates[-1] > trend.now.value:
        return f"No lasting problem, but the latest {trend.counts.period} was unusually bad", "unsure"
    if _misses_target(results, basis):
        return f"No new problem {when or 'today'}", "unsure"
    return (f"No problem was open {when}", "unsure" if fresh.overdue else "better") if when else _ALL_CLEAR


def _count(problems: list[OpenProblem], when: str) -> str:
    one, new = len(problems) == 1, sum(each.is_new for each in problems)
    number = words.counted(len(problems), "new problem" if new == len(problems) else "problem")
    text = f"{number} {'was' if one else 'were'} open {when}" if when else f"{number} need{'s' * one} you today"
    return f"{text}, {new} of them new" if 0 < new < len(problems) else text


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
    return f"{level} is within chance of the target of {basis.goal}"
