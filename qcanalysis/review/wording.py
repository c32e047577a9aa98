"""A review in words."""

from collections.abc import Iterator
from dataclasses import dataclass
from datetime import date, timedelta

from qcanalysis.changes.counts import Counts
from qcanalysis.changes.naming import unusual
from qcanalysis.changes.trend import Trend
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
from qcanalysis.review.comparison import Move, SpanComparison
from qcanalysis.review.history import WHOLE_LINE, Part
from qcanalysis.review.movers import Mover
from qcanalysis.review.spans import Length

MOST_FIXES, MOST_NOTES, MOST_OPEN, MOST_HOLDERS = 3, 3, 2, 2  # that fit on one slide
CHANGES: dict[Judgement, str] = {
    "worse": "Clearly worse",
    "better": "Clearly better",
    "chance": "Within chance",
    "unknown": "Cannot tell",
    "mix": "Mostly its mix",
}
TONES: dict[Judgement, Tone] = {
    "worse": "worse",
    "better": "better",
    "chance": "neutral",
    "unknown": "neutral",
    "mix": "neutral",
}
_AGAINST_CHANCE: dict[Judgement, str] = {
    "worse": "worse beyond chance",
    "better": "better beyond chance",
    "chance": "within chance",
    "unknown": "too little data to tell that from chance",
}


@dataclass(frozen=True, eq=False)
class Review:
    """All that was found about the week or month."""

    length: Length
    comparison: SpanComparison
    movers: list[Mover]
    is_partial: bool  # the data begin or end within it

    @property
    def start(self) -> date:
        return self.comparison.history.starts[-1]

    @property
    def has_earlier(self) -> bool:
        return len(self.comparison.history.starts) > 1


def span_name(start: date, length: Length) -> str:
    return f"{start:%B %Y}" if length == "month" else words.day_range(*span_of(start, length))


def title(review: Review, counts: Counts) -> str:
    length, history = review.length, review.comparison.history
    text = f"{length.capitalize()}ly review, {span_name(review.start, length)}"
    if not review.is_partial:
        return text
    days = history.days[history.span == history.span[-1]].astype("datetime64[D]").tolist()
    dates = words.day_range(days[0], days[-1])
    return f"{text} · part of a {length}: data for {f'the weeks of {dates}' if counts.period == 'week' else dates} only"


def earlier_span(review: Review) -> str:
    """Such as "the week before", or "in the week of 16 Mar" where a gap lies between."""
    earlier, length = review.comparison.history.starts[-2], review.length
    if span_of(earlier, length)[1] + timedelta(1) == review.start:
        return f"the {length} before"
    return f"in {earlier:%B}" if length == "month" else f"in the week of {words.day(earlier, year=False)}"


def both_rates(review: Review, basis: Basis) -> tuple[str, str]:
    """Those of this span and the one before. They never read alike where they differ beyond chance."""
    total = review.comparison.total
    apart = (total.now.rate, total.before.rate) if total.is_beyond_chance else ()
    return basis.show(total.now.rate, *apart), basis.show(total.before.rate, *apart) if review.has_earlier else ""


def verdict(review: Review, basis: Basis, trend: Trend, next_step: str) -> Verdict:
    total, now = review.comparison.total, both_rates(review, basis)[0]
    text = f"So far the {basis.name} is {now}" if review.is_partial else f"The {basis.name} was {now}"
    against, tone = _against_earlier(review, basis, trend)
    text += against
    if basis.target is not None:
        text += f". That {'meets' if basis.meets(total.now.rate) else 'misses'} the target of {basis.goal}"
    worse = [mover.move.part for mover in review.movers if mover.move.judgement == "worse"]
    if worse and tone != "worse":
        name = "the rest of the line" if worse[0] == WHOLE_LINE else _name(worse[0])
        text, tone = f"{text}. {_capitalised(name)} got clearly worse", "worse"
    return Verdict(f"{text}.", tone, next_step)


def _against_earlier(review: Review, basis: Basis, trend: Trend) -> tuple[str, Tone]:
    if not review.has_earlier:
        return f", with no earlier {review.length} on show to compare", "neutral"
    judgement = review.comparison.total.judgement
    text = f" against {both_rates(review, basis)[1]} {earlier_span(review)}: {_AGAINST_CHANCE[judgement]}"
    if heading := review.comparison.mix_heading():
        return f"{text}, but mostly through the mix by {heading}", "neutral"
    # One very bad day widens the scatter that its week is judged by, and so would pass for chance.
    bad = _unusually_bad_periods(review, trend) if judgement == "chance" else []
    return (f"{text}, apart from {unusual(trend.counts, bad)}", "unsure") if bad else (text, TONES[judgement])


def _unusually_bad_periods(review: Review, trend: Trend) -> list[int]:
    counts, last = trend.counts, span_of(review.start, review.length)[1]
    periods = range(counts.index_from(review.start), counts.index_from(last + timedelta(1)))
    return [at for at in trend.left_out(periods) if len(periods) > 1 and counts.rates[at] > trend.curve()[at]]


def _name(part: Part) -> str:
    return name_slice(((part.heading, (part.name,)),)) if part.heading else f"“{part.name}”"


def _capitalised(text: str) -> str:
    return text[0].upper() + text[1:]


def still_open(results: DefectResults, basis: Basis, last: date) -> str:
    """Two equally bad weeks differ only by chance, so a problem that covers both must be named apart."""
    counts = results.trend.counts
    names = [
        f"{each.name} since {counts.name(each.start)}"
        for each in agenda.open_problems(results, basis)
        if counts.when(each.start).date() <= last
    ]
    if len(names) > MOST_OPEN:
        names[MOST_OPEN:] = [f"{len(names) - MOST_OPEN} more"]
    return f"Follow up what is still open: {'; '.join(names)}." if names else ""


def spells_over(results: DefectResults, basis: Basis, review: Review) -> list[Finding]:
    """The largest problem that ran in either of the two spans and has ended, which "within chance" would hide."""
    counts, last = results.trend.counts, span_of(review.start, review.length)[1]
    start, stop = counts.index_from(review.comparison.history.starts[-2:][0]), counts.index_from(last + timedelta(1))
    ended = [each for each in results.problems if not (each.open or each.standing)]
    within = sorted((each for each in ended if each.start < stop and start < each.stop), key=lambda each: -each.extra)
    return [Finding("Now over", Verdict(agenda.describe(results, each, basis))) for each in within[:1]]


def movers(review: Review, basis: Basis, line: str) -> Iterator[Finding]:
    """`line` is the name of all that is reviewed."""
    if heading := review.comparison.mix_heading():
        yield _mix(review.comparison, heading, basis)
    for place, mover in enumerate(review.movers):
        move = mover.move
        if mover.line_without:
            yield _came_or_went(review, move, mover.line_without, basis)
        elif move.part == WHOLE_LINE:
            name = "the rest of the line" if place else line
            yield _moved(name, move, basis, ", with no one part clearly behind it")
        else:
            holders = words.listed([_name(part) for part in mover.mostly[:MOST_HOLDERS]])
            yield _moved(_name(move.part), move, basis, f", mostly {holders}" if holders else "")


def _moved(name: str, move: Move, basis: Basis, ending: str) -> Finding:
    amount = words.found(words.two_figures(abs(move.extra)), basis.counted)
    amount = amount.replace(" ", " more " if move.extra > 0 else " fewer ", 1)
    text = f"{_capitalised(name)}: {_from_to(move, basis)}, about {amount}{ending}."
    return Finding(CHANGES[move.judgement], Verdict(text, TONES[move.judgement]))


def _from_to(move: Move, basis: Basis) -> str:
    """A failure mode has no yield, so it is told by its defect rate whatever the basis."""
    rates = move.before.rate, move.now.rate
    if not basis.as_yield:
        return words.move(*rates, basis.counted)
    if move.part.name and not move.part.heading:
        return f"{words.move(*rates)} of units"
    return f"yield {basis.move(*rates)}"


def _came_or_went(review: Review, move: Move, rest: Move, basis: Basis) -> Finding:
    """`rest` is the line without this part."""
    is_new = move.now.inspected > 0
    rate = basis.show(move.now.rate if is_new else move.before.rate)
    when = f"this {review.length} but not {earlier_span(review)}" if is_new else f"{earlier_span(review)} but not since"
    text = f"{_capitalised(_name(move.part))} ran {when}, at {rate}{' yield' if basis.as_yield else ''}."
    text += f" Without it the line went {basis.move(rest.before.rate, rest.now.rate)}."
    judgement = review.comparison.total.judgement
    return Finding("Came in" if is_new else "Gone", Verdict(text, TONES[judgement]))


def _mix(comparison: SpanComparison, heading: str, basis: Basis) -> Finding:
    """Names the value with many defects whose changed share of the units moved the total most."""
    total = comparison.total

    def shares(move: Move) -> tuple[float, float]:
        return move.before.inspected / total.before.inspected, move.now.inspected / total.now.inspected

    def push(move: Move) -> float:
        before, now = shares(move)
        return (now - before) * max(move.before.rate - total.before.rate, 0) * total.extra

    values = [move for part, move in comparison.moves.items() if part.heading == heading and move.before.inspected]
    move = max(values, key=push)
    own, line = basis.show(move.before.rate, total.before.rate), basis.show(total.before.rate, move.before.rate)
    text = f"{_capitalised(_name(move.part))} went {words.move(*shares(move))} of the units."
    text += f" Its {basis.measure} was already {own}, against {line} for the line."
    return Finding("Mix", Verdict(text))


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
    return [Finding(words.day(day, year=False), Verdict(text)) for day, text in noted]


def notes(review: Review, heading: str | None, any_fix: bool) -> Iterator[str]:
    if not any_fix:
        yield f"No fix was recorded in this {review.length}."
    if heading and any(move.judgement == "mix" for move in review.comparison.of_column(heading)):
        yield "“Mostly its mix” marks a part that moved with what it was run on or with, such as a worse machine."
    if len(review.movers) > 1:
        yield "A part that only repeats a mover above it is not listed."
    if review.has_earlier:
        parts = sum(move.ran_in_both for part, move in review.comparison.moves.items() if part != WHOLE_LINE)
        looked = f" and for looking at {parts:,} parts of it" if parts > 1 else ""
        yield f"Clearly worse or better means beyond chance, allowing for this line's usual scatter{looked}."
