"""What a problem is called, the same in every sentence and chart."""

from qcanalysis.present import words
from qcanalysis.problems.problem import Problem


def name_problem(problem: Problem) -> str:
    """Such as "machine M3, shift Night" or "Crack"; empty for all the defects of the whole line."""
    place = ", ".join(f"{heading} {words.listed(values)}" for heading, values in problem.where)
    return " at ".join(filter(None, [problem.mode, place]))
