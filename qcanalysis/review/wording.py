"""A review in words."""

from collections.abc import Iterator
from datetime import date, timedelta

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import group_name
from qcanalysis.defects.models.recent import span_of
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.verdict import gather_events
from qcanalysis.defects.settings import DailySettings
from qcanalysis.overview import agenda
from qcanalysis.overview.basis import Basis
from qcanalysis.present import words
from qcanalysis.present.section import Finding, Stamp, Tone, Verdict
from qcanalysis.review.chance import Judgement
from qcanalysis.review.comparison import Comparison, Move
from qcanalysis.review.history import Length

MOST_FIXES, MOST_NOTES = 3, 3
CHANGES: dict[Judgement, str] = {
    "worse": "Worse",
    "better": "Better",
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


def verdict(comparison: Comparison, basis: Basis, heading: str | None, open_problems: str) -> Verdict:
    total, partial = comparison.total, bool(comparison.covered)
    text = (
        f"{'So far the' if partial else 'The'} {basis.name} {'is' if partial else 'was'} {basis.show(total.now.rate)}"
    )
    if total.before.inspected:
        text += f" against {basis.show(total.before.rate)} {before(comparison)}: {_AGAINST_CHANCE[total.judgement]}"
    else:
        text += f", with no earlier {comparison.length} to compare"
    if heading and comparison.is_mostly_mix(heading):
        text += f", but mostly through the mix by {heading}"
    tone = TONES[total.judgement] if "the mix" not in text else "neutral"
    if basis.target is not None:
        text += f". That {'meets' if basis.meets(total.now.rate) else 'misses'} the target of {basis.goal}"
    return Verdict(f"{text}.", tone, open_problems)


def still_open(results: DefectResults, first: date, last: date) -> str:
    """Two equally bad weeks differ only by chance, so a problem that covers both must be named apart."""
    counts = results.trend.counts
    names = [
        f"{each.name} (since {counts.name(each.start)})"
        for each in agenda.open_problems(results)
        if counts.when(each.start).date() <= last
    ]
    return f"Follow up what is still open: {words.listed(names, most=2)}." if names else ""


def mover(move: Move, basis: Basis) -> Finding:
    part, counted = move.part, basis.counted
    if part.heading:
        name, rates = group_name(part.heading, part.name), (basis.value(move.before.rate), basis.value(move.now.rate))
    else:
        name, rates = f"“{part.name}”", (move.before.rate, move.now.rate)
    measure = "yield " if basis.as_yield and part.heading else "defects " if basis.as_yield else ""
    amount = f"{words.about(abs(move.extra))} {'more' if move.extra > 0 else 'fewer'} {words.DEFECT[counted]}"
    amount += "s" * (round(abs(move.extra)) != 1)
    text = f"{name[0].upper()}{name[1:]}: {measure}{words.move(*rates, counted)}, or about {amount}"
    text += ". Beyond chance." if move.is_beyond_chance else "."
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


def notes(comparison: Comparison) -> tuple[str, ...]:
    if not comparison.total.before.inspected:
        return ()
    parts = sum(bool(move.now.inspected and move.before.inspected) for move in comparison.moves[1:])
    looked = f", and for looking at {parts:,} parts of it at once" if parts > 1 else ""
    return (f"“Chance” allows for the usual scatter of this line{looked}.",)
