"""Whether anything needs the supervisor, in a sentence or two."""

from dataclasses import replace

from qcanalysis.defects import wording
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.usual import against_time_before, compare_in_words
from qcanalysis.overview.agenda import OpenProblem, just_cleared
from qcanalysis.overview.basis import Basis
from qcanalysis.overview.freshness import Freshness
from qcanalysis.overview.whole_line import line_news, line_verdict
from qcanalysis.present import words
from qcanalysis.present.section import Tone, Verdict


def tell_short_range(results: DefectResults, basis: Basis) -> Verdict:
    """For dates that the user narrowed to a month or less, such as yesterday or last week."""
    counts, lead_up = results.trend.counts, results.lead_up
    dates, rate = words.day_range(counts.when(0), counts.last_day), counts.pooled
    if lead_up:
        way, stage = against_time_before(lead_up)
        usual = stage.level.value
        verdict = Verdict(f"{basis.show(rate, usual)}, {compare_in_words(way, basis.show(usual, rate))}", way)
    else:
        verdict = Verdict(basis.show(rate), prompt="Widen the dates to compare with the usual and to see what is open.")
    text = f"{dates}: the {basis.name} was {verdict.text}."
    if basis.target is not None:
        text += f" That {'meets' if basis.meets(rate) else 'misses'} the target of {basis.goal}."
    return replace(verdict, text=text)


def tell_state(results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness) -> Verdict:
    situation = results.situation
    if situation.kind == "too_little_data":
        return replace(line_verdict(situation, basis), prompt=fresh.doubt)
    state, tone = headline(results, problems, basis, fresh)
    sentences = state, _the_news(results, problems, basis), _against_target(results, basis)
    return Verdict(" ".join(f"{sentence}." for sentence in sentences if sentence), tone, prompt=fresh.doubt)


def _the_news(results: DefectResults, problems: list[OpenProblem], basis: Basis) -> str:
    """What the whole line did, unless a list says that already or the first open problem is the bigger news."""
    situation = results.situation
    if problems and (situation.is_local or any(each.is_whole_line for each in problems)):
        top = problems[0]
        worse = "Possibly worse" if top.problem and top.problem.early else "Worse"
        return f"{worse} since {results.trend.counts.name(top.start)}: {top.name}"
    if situation.kind == "back_to_normal" and just_cleared(results, basis):
        return ""
    return line_news(situation, basis)


def headline(results: DefectResults, problems: list[OpenProblem], basis: Basis, fresh: Freshness) -> tuple[str, Tone]:
    """Data that are old, or dated in the future, never get the all-clear."""
    trend, when = results.trend, f"on {words.day(fresh.as_of, year=False)}" if fresh.as_of else ""
    if trend.verdict == "too_little_data":
        return wording.label(results.situation), "unsure"
    if problems:
        return _count(problems, when), "worse" if any(each.verdict.tone == "worse" for each in problems) else "unsure"
    if len(trend.counts) - 1 in trend.one_off and trend.counts.rates[-1] > trend.now.value:
        return f"No lasting problem, but the latest {trend.counts.period} was unusually bad", "unsure"
    if _misses_target(results, basis):
        return f"No new problem {when or 'today'}", "unsure"
    if when:
        return f"No problem was open {when}", "unsure" if fresh.doubt else "better"
    return "Nothing needs you today", "better"


def _count(problems: list[OpenProblem], when: str) -> str:
    new = sum(each.is_new for each in problems)
    number = words.how_many(len(problems), "new problem" if new == len(problems) else "problem")
    was, needs = ("was", "needs") if len(problems) == 1 else ("were", "need")
    text = f"{number} {was} open {when}" if when else f"{number} {needs} you today"
    return f"{text}, {new} of them new" if 0 < new < len(problems) else text


def _misses_target(results: DefectResults, basis: Basis) -> bool:
    return basis.target is not None and results.situation.now.estimate.low > basis.target


def _against_target(results: DefectResults, basis: Basis) -> str:
    """By the present level, since a single day meets or misses a close target by luck."""
    if basis.target is None or results.situation.kind == "early_alarm":  # an alarm leaves the level unknown
        return ""
    now = results.situation.now.estimate
    level = f"At {basis.show(now.value)}, the {basis.name}"
    if _misses_target(results, basis):
        return f"{level} misses the target of {basis.goal}"
    if basis.meets(now.high):
        return f"{level} meets the target of {basis.goal}"
    return f"{level} is within chance of the target of {basis.goal}"
