"""A review in words."""

from collections.abc import Iterator
from datetime import date, timedelta

from qcanalysis.changes.counts import Counts
from qcanalysis.defects.models.recent import span_of
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.verdict import gather_events
from qcanalysis.defects.settings import DailySettings
from qcanalysis.overview import agenda
from qcanalysis.overview.basis import Basis
from qcanalysis.present import words
from qcanalysis.present.section import Finding, Stamp, Tone, Verdict
from qcanalysis.problems.naming import name_slice
from qcanalysis.review.chance import Judgement
from qcanalysis.review.comparison import Comparison, Move
from qcanalysis.review.history import Length, Part

MOST_FIXES, MOST_NOTES, MOST_OPEN = 3, 3, 2
CHANGES: dict[Judgement, str] = {
    "worse": "Clearly worse",
    "better": "Clearly better",
    "chance": "Within chance",
    "unknown": "Cannot tell",
}
TONES: dict[Judgement, Tone] = {"worse": "worse", "better": "better", "chance": "neutral", "unknown": "neutral"}
_AGAINST_CHANCE: dict[Judgement, str] = {
    "worse": "worse beyond chance",
    "better": "better beyond chance",
    "chance": "within chance",
    "unknown": "too little data to tell that from chance",
}


def span_name(start: date, length: Length) -> str:
    return f"{start:%B %Y}" if length == "month" else words.day_range(*span_of(start, length))


def title(comparison: Comparison, counts: Counts) -> str:
    length = comparison.length
    text = f"{length.capitalize()}ly review, {span_name(comparison.history.starts[-1], length)}"
    if not comparison.covered:
        return text
    dates = words.day_range(*comparison.covered)
    return f"{text} · part of a {length}: data for {'the weeks of ' * (counts.period == 'week')}{dates} only"


def before(comparison: Comparison) -> str:
    """The span compared with, by name where a gap lies between."""
    (earlier, start), length = comparison.history.starts[-2:], comparison.length
    if span_of(earlier, length)[1] + timedelta(1) == start:
        return f"the {length} before"
    return f"in {earlier:%B}" if length == "month" else f"in the week of {words.day(earlier, year=False)}"


def both_rates(comparison: Comparison, basis: Basis) -> tuple[str, str]:
    """Those of this span and the one before. They never read alike where they differ beyond chance."""
    total = comparison.total
    apart = (total.now.rate, total.before.rate) if total.is_beyond_chance else ()
    return basis.show(total.now.rate, *apart), basis.show(total.before.rate, *apart) if total.before.inspected else ""


def verdict(comparison: Comparison, basis: Basis, heading: str | None, open_problems: str) -> Verdict:
    total, partial, (now, earlier) = comparison.total, bool(comparison.covered), both_rates(comparison, basis)
    text = f"{'So far the' if partial else 'The'} {basis.name} {'is' if partial else 'was'} {now}"
    if total.before.inspected:
        text += f" against {earlier} {before(comparison)}: {_AGAINST_CHANCE[total.judgement]}"
    else:
        text += f", with no earlier {comparison.length} on show to compare"
    tone, parts = TONES[total.judgement], comparison.movers()
    if heading and comparison.is_mostly_mix(heading):
        text, tone = f"{text}, but mostly through the mix by {heading}", "neutral"
        parts = comparison.of_column(heading)  # the mix moves every other part too
    if basis.target is not None:
        text += f". That {'meets' if basis.meets(total.now.rate) else 'misses'} the target of {basis.goal}"
    if tone != "worse" and (worse := next((move for move in parts if move.judgement == "worse"), None)):
        text, tone = f"{text}. {_name(worse.part)} got clearly worse", "worse"
    return Verdict(f"{text}.", tone, open_problems)


def _name(part: Part) -> str:
    name = name_slice(((part.heading, (part.name,)),)) if part.heading else f"“{part.name}”"
    return name[0].upper() + name[1:]


def still_open(results: DefectResults, last: date) -> str:
    """Two equally bad weeks differ only by chance, so a problem that covers both must be named apart."""
    counts = results.trend.counts
    names = [
        f"{each.name} since {counts.name(each.start)}"
        for each in agenda.open_problems(results)
        if counts.when(each.start).date() <= last
    ]
    more = [f"{len(names) - MOST_OPEN} more"] * (len(names) > MOST_OPEN)
    return f"Follow up what is still open: {'; '.join(names[:MOST_OPEN] + more)}." if names else ""


def mover(move: Move, basis: Basis) -> Finding:
    """A failure mode has no yield, so it is told by its defect rate whatever the basis."""
    part, rates = move.part, (move.before.rate, move.now.rate)
    measure = "" if not basis.as_yield else "yield " if part.heading else "defects "
    if part.heading:
        rates = basis.value(rates[0]), basis.value(rates[1])
    amount = words.found(float(f"{abs(move.extra):.2g}"), basis.counted)
    amount = amount.replace(" ", " more " if move.extra > 0 else " fewer ", 1)
    text = f"{_name(part)}: {measure}{words.move(*rates, basis.counted)}, about {amount}."
    return Finding(CHANGES[move.judgement], Verdict(text, TONES[move.judgement]))


def fixes(results: DefectResults, stamp: Stamp, settings: DailySettings, first: date, last: date) -> Iterator[Finding]:
    """Each is judged on all the data since it."""
    made = [
        fix
        for fix in settings.fixes_for(results.trend.counts)
        if isinstance(fix.when, date) and first <= fix.when <= last
    ]
    for fix in reversed(made[:MOST_FIXES]):
        judged = fix_section(results, stamp, fix).verdict
        assert judged and isinstance(fix.when, date)
        text = f"{fix.note.rstrip('.')}. {judged.text}" if fix.note else judged.text
        yield Finding(words.day(fix.when, year=False), Verdict(text, judged.tone))


def events(results: DefectResults, settings: DailySettings, first: date, last: date) -> list[Finding]:
    noted = [(day, text) for day, text in gather_events(results, settings.events) if first <= day <= last]
    return [Finding(words.day(day, year=False), Verdict(text)) for day, text in noted[-MOST_NOTES:]]


def notes(comparison: Comparison, any_fix: bool) -> Iterator[str]:
    if not any_fix:
        yield f"No fix was recorded in this {comparison.length}."
    if len({move.part.heading for move in comparison.movers() if move.is_beyond_chance}) > 1:
        yield "These movers share units, so one fault can show in several, and they do not add up."
    if comparison.total.before.inspected:
        parts = sum(bool(move.now.inspected and move.before.inspected) for move in comparison.moves[1:])
        looked = f" and for looking at {parts:,} parts of it" if parts > 1 else ""
        yield f"Clearly worse or better means beyond chance, allowing for this line's usual scatter{looked}."
