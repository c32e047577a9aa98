"""The question that settles which reading is meant, with what each answer would give."""

from collections.abc import Sequence

from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.records import Records
from qcanalysis.reading.roles.plan import OUTCOMES, PLUS, ROLES, Plan, unused_in
from qcanalysis.reading.totals import add_up, describe_totals

# The roles on which the totals, or the modes, depend.
_DECISIVE = {
    "daily": ("inspected", "defective", "good", "rate", "defect_type", "result"),
    "log": ("result", "unit", "step", "operation", "mode", "value"),
    "summary": ("mode", "result", "attempt", "count"),
}
_MOST_NAMED = 4  # of the columns that share a role
_LOG_PHRASES = {  # with the role, and without it
    "step": ('each row is one measurement, named in "{}"', ""),
    "operation": ('"{}" names the operation', ""),
    "unit": ('"{}" names the unit', "each row is a different unit"),
    "result": ('"{}" is the result', "only the rows with a reason failed"),
    "mode": ('"{}" gives the reason', "no column gives the reason"),
    "value": ('"{}" is held to its limits', ""),
}


def ask_which(
    readings: Sequence[tuple[Plan, Records | InputError]], tried: Sequence[Plan], headings: Sequence[str], reason: str
) -> InputError:
    """An answer must also rule out the readings that were tried and are not offered."""
    plans = [plan for plan, _ in readings]
    choices = []
    for plan, outcome in readings:
        answer = _answer(plan, tried, unused_in(headings))
        log = outcome.log if isinstance(outcome, Records) else None
        retested = log is not None and log.has_retests
        wording = _describe_log(plan, plans, retested) if plan.kind == "log" else _describe_counts(plan, plans)
        choices.append((wording[0].upper() + wording[1:] + _totals(plan, outcome), answer))
    message = f"{reason or 'The table can be read in more than one way.'} Say how to read it."
    return InputError(message, Question("columns", "Which of these is right?", tuple(choices)))


def _totals(plan: Plan, outcome: Records | InputError) -> str:
    if isinstance(outcome, InputError):
        return ""
    data = outcome.datasets[0]
    return f": {add_up(data).units:,}" if plan.row == "output" else f": {describe_totals(data)}"


def _differing(plan: Plan, plans: Sequence[Plan]) -> list[str]:
    alike = [other for other in plans if other.kind == plan.kind]
    return [role for role in _DECISIVE[plan.kind] if any(o.roles.get(role) != plan.roles.get(role) for o in alike)]


def _answer(plan: Plan, plans: Sequence[Plan], unused: str) -> tuple[tuple[str, str], ...]:
    """The fewest choices of columns under which this reading is the only one. Others may not suit tomorrow's file."""
    roles = _differing(plan, plans)
    settled_by_differences = {*roles} & {*plan.roles} and all(other.kind == "log" for other in plans)
    if not settled_by_differences:
        roles = list(dict.fromkeys([*roles, *_defining_roles(plan)]))
    if "inspected" in plan.roles:  # one chosen outcome rules out the others
        roles = [role for role in roles if role in plan.roles or role not in OUTCOMES]
    return tuple((role, plan.roles.get(role, unused)) for role in roles if role in ROLES[plan.kind])


def _defining_roles(plan: Plan) -> list[str]:
    """Those that, once chosen, settle which kind of table it is."""
    if plan.kind == "log":
        return [role for role in ("result", "mode", "value") if role in plan.roles][:1]
    optional = {"defect_type"} if "defective" in plan.roles else set()
    return [role for role in _DECISIVE[plan.kind] if role in plan.roles and role not in optional]


def _shortened(headings: Sequence[str]) -> str:
    return PLUS.join(headings if len(headings) <= _MOST_NAMED else [*headings[:2], "…", headings[-1]])


def _describe_log(plan: Plan, plans: Sequence[Plan], retested: bool) -> str:
    differing = _differing(plan, plans) or (["result"] if plan.guessed else [])
    if {"step", "operation"} & {*differing} and len(plan.parts.get("unit", ())) == 1:
        differing = [role for role in differing if role != "unit"]
    phrases = [
        having.format(_shortened(plan.parts[role])) if role in plan.roles else lacking
        for role, (having, lacking) in _LOG_PHRASES.items()
        if role in differing
    ]
    if described := ", and ".join(filter(None, phrases)):
        return described
    row = "each row is one test" if "unit" in plan.roles else "each row is one unit"
    if retested:
        return f"{row}, and a unit's further rows are retests"
    return f'{row} with its result in "{plan.roles["result"]}"' if "result" in plan.roles else row


def _describe_counts(plan: Plan, plans: Sequence[Plan]) -> str:
    roles = {role: f'"{_shortened(headings)}"' for role, headings in plan.parts.items()}
    out_of = f" out of {roles['inspected']}" if "inspected" in roles else ""
    if plan.row == "output":
        return f"{roles['inspected']} counts the units made"
    if plan.kind == "summary":
        return f"{roles['count']} counts the units at the attempt in {roles['attempt']}"
    if _differing(plan, plans) == ["defect_type"]:
        types = roles.get("defect_type")
        return f"one sample, with a row for each type of defect in {types}" if types else "each row is its own sample"
    if "result" in roles and "defective" in roles:
        return f"{roles['defective']} counts the units with each {roles['result']}"
    if "defective" in roles:
        good = f" and {roles['good']} the good" if "good" in roles else ""
        unsized = "; no column gives the units inspected" * (plan.output_headings is None)
        return f"{roles['defective']} counts the defective units{out_of or good or unsized}"
    if "good" in roles:
        return f"{roles['good']} counts the good units{out_of}"
    if "rate" in roles:
        return f"{roles['rate']} is the defect rate or yield{out_of}"
    return "each row is one defect found" + (f", among the units in {roles['inspected']}" if out_of else "")
