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
    if problem.standing and not problem.usual_periods:
        return "all along"
    lead = "used " * (problem.passing and bool(_MATERIAL.search(problem.where[0][0])))
    if problem.open and (problem.start < len(counts) - 1 or problem.passing):
        return f"{lead}since {counts.name(problem.start)}"
    return lead + name_periods(counts, problem.periods) + " (not run since)" * (problem.stopped and not lead)


def name_periods(counts: Counts, periods: range) -> str:
    first, last = counts.name(periods[0]), counts.name(periods[-1])
    weeks = "week of " if counts.period == "week" else ""
    if first == last:
        return weeks + first
    if counts.dated and counts.period == "day" and first.split()[1:] == last.split()[1:]:
        return f"{first.split()[0]}–{last}"
    return f"{weeks.replace(' of', 's of')}{first} – {last}"


def name_rates(problem: Problem, counts: Counts) -> str:
    """Such as "5.2% against 2.5% before, mostly Splay"."""
    rates = words.rate_pair(problem.rate, "against", problem.usual, counts.counted)
    compared = "before" if problem.usual_periods else "for the rest"
    unusual = f" (without {counts.length(problem.left_out).replace(' ', ' unusual ')})" * bool(problem.left_out)
    return f"{rates} {compared}{unusual}" + (f", mostly {problem.mostly}" if problem.mostly else "")


def name_usual(problem: Problem, counts: Counts) -> str:
    """The rows that give the usual rate."""
    return name_periods(counts, problem.usual_periods) if problem.usual_periods else "the rest, same time"


def name_alike(problem: Problem) -> str:
    """A sentence, or nothing where no other slice fits."""
    names = [name_slice(where) for where in problem.alike[:2]]
    return f"The data fit {' or '.join(names)} as well." if names else ""


def state_problem(problem: Problem, counts: Counts) -> str:
    """Who, when and how much, with no full stop: a chart's title."""
    return f"{title_problem(problem)}, {name_time(problem, counts)}: {name_rates(problem, counts)}"


def describe_problem(problem: Problem, counts: Counts) -> str:
    """Such as "Lot L2612, used 6–18 Nov: 5.2% against 2.5% for the rest, mostly Splay.\""""
    caveat = "It is too early to say whether that lasts." if problem.early else name_alike(problem)
    return f"{state_problem(problem, counts)}. {caveat}".rstrip()


def name_state(problem: Problem) -> str:
    if problem.standing or problem.long_held:
        return "Standing"
    return "Early alarm" if problem.early else "Open" if problem.open else "Over"


def label_problems(problems: Sequence[Problem], counts: Counts) -> dict[str, Problem]:
    """By short names to choose from. One that comes up twice has its time too."""
    titles = [title_problem(problem) for problem in problems]
    return {
        title if titles.count(title) == 1 else f"{title}, {name_time(problem, counts)}": problem
        for title, problem in zip(titles, problems, strict=True)
    }
