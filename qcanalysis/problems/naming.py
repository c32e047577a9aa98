"""What a problem is called, the same in every sentence and chart."""

import re
from collections.abc import Sequence

from qcanalysis.changes.counts import Counts
from qcanalysis.present import words
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS, Problem, Where

WHOLE_LINE = "the whole line"
_SELF_NAMING = re.compile(r"[^\W\d]{4,} (.* )?\S{1,3}")  # such as "Tester 4", which needs no heading before it
_MATERIAL = re.compile(r"(?i)(\b|_)(lot|lote|batch|charge|resin|material|reel|coil)")  # headings of what gets used up
_MOST_NAMED = 4  # values of one column


def name_slice(where: Where) -> str:
    """Such as "machine M3, shift Night", "Line C on Mondays" or "Mondays"; empty for the whole line."""
    days = [values for heading, values in where if heading == WEEKDAY and {*values} <= {*WEEKDAYS}]
    place = ", ".join(_name_values(heading, values) for heading, values in where if values not in days)
    when = words.listed([f"{day}s" for values in days for day in values], len(WEEKDAYS))
    return " on ".join(filter(None, [place, when]))


def _name_values(heading: str, values: tuple[str, ...]) -> str:
    listed = words.listed(values, _MOST_NAMED)
    said = all(value.casefold().startswith(heading.casefold()) or _SELF_NAMING.fullmatch(value) for value in values)
    return listed if said else f"{heading} {listed}"


def name_problem(problem: Problem) -> str:
    """Such as "lot L2612", "Crack" or "Crack at station T3"; empty for all the defects of the whole line."""
    return " at ".join(filter(None, [problem.mode, name_slice(problem.where)]))


def title_problem(problem: Problem) -> str:
    """The name as a sentence or a label begins with it."""
    name = name_problem(problem) or WHOLE_LINE
    return name if problem.mode else name[0].upper() + name[1:]


def name_time(problem: Problem, counts: Counts) -> str:
    """Such as "since 6 Nov", "used 6–18 Nov" or "all along". `counts` are the whole line's."""
    if problem.is_all_along:
        return "all along"
    is_material = problem.passing and _MATERIAL.search(problem.where[0][0])
    used = "used " if is_material else ""
    only_latest = problem.start == len(counts) - 1 and not problem.passing
    if problem.open and not only_latest:
        since = "since" if problem.settled is None else "gradually since about"
        return f"{used}{since} {counts.name(problem.start)}"
    stopped = " (not run since)" if problem.stopped and not is_material else ""
    return used + name_periods(counts, problem.periods) + stopped


def name_periods(counts: Counts, periods: range) -> str:
    """Such as "6–18 Nov", "28 Oct – 3 Nov" or "week of 2 Nov"."""
    first, last = counts.name(periods[0]), counts.name(periods[-1])
    if counts.period == "week":
        return f"week of {first}" if first == last else f"weeks of {first} – {last}"
    if first == last:
        return first
    if counts.dated and counts.period == "day" and first.split()[1:] == last.split()[1:]:  # in one month
        return f"{first.split()[0]}–{last}"
    return f"{first} – {last}"


def name_rates(problem: Problem, counts: Counts, as_yield: bool = False) -> str:
    """Such as "5.2% against 2.5% before, mostly Splay", or `as_yield` "yield 94.8% against 97.5% before"."""
    text = f"{_both_rates(problem, counts, as_yield)} {name_compared(problem)}"
    if problem.left_out:
        text += f" (without {counts.length(problem.left_out).replace(' ', ' unusual ')})"
    if problem.mostly:
        text += f", losses mostly {problem.mostly}" if as_yield else f", mostly {problem.mostly}"
    return text


def _both_rates(problem: Problem, counts: Counts, as_yield: bool) -> str:
    if not as_yield:
        return words.rate_pair(problem.rate, "against", problem.usual, counts.counted)
    if problem.mode:  # one mode has no yield of its own
        return "fails {} of units against {}".format(*words.rates(problem.rate, problem.usual))
    return f"yield {words.rate_pair(1 - problem.rate, 'against', 1 - problem.usual)}"


def name_compared(problem: Problem) -> str:
    """What follows the usual rate in a sentence."""
    return "before" if problem.usual_periods else "for the rest"


def name_usual(problem: Problem, counts: Counts) -> str:
    """The rows that give the usual rate."""
    return name_periods(counts, problem.usual_periods) if problem.usual_periods else "the rest, same time"


def name_alike(problem: Problem) -> str:
    """A sentence, or nothing where no other slice fits."""
    names = [name_slice(where) for where in problem.alike[:2]]
    return f"The data fit {' or '.join(names)} as well." if names else ""


def state_problem(problem: Problem, counts: Counts, as_yield: bool = False) -> str:
    """Who, when and how much, with no full stop: a chart's title."""
    return f"{title_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts, as_yield)}"


def describe_problem(problem: Problem, counts: Counts, as_yield: bool = False) -> str:
    """Such as "Lot L2612, used 6–18 Nov: 5.2% against 2.5% for the rest, mostly Splay.\""""
    caveat = "It is too early to say whether that lasts." if problem.early else name_alike(problem)
    return f"{state_problem(problem, counts, as_yield)}. {caveat}".rstrip()


def name_state(problem: Problem) -> str:
    if problem.standing or problem.long_held:
        return "Standing"
    if problem.early:
        return "Early alarm"
    return "Open" if problem.open else "Over"


def label_problems(problems: Sequence[Problem], counts: Counts) -> dict[str, Problem]:
    """By short names to choose from. One that comes up twice has its time too."""
    titles = [title_problem(problem) for problem in problems]
    return {
        title if titles.count(title) == 1 else f"{title}, {name_time(problem, counts)}": problem
        for title, problem in zip(titles, problems, strict=True)
    }
