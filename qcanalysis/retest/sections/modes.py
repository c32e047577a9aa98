"""Each mode's verdict, with the counts behind it."""

from collections.abc import Sequence

import pandas as pd

from qcanalysis.present import words
from qcanalysis.present.section import Format, Section, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.models.modes import Label, Mode
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import Kind, quoted

MOST_SPLITS = 3
FORMATS: dict[str, Format] = {"Share": "rate"}

_TERMS = "The verdict goes by the share of a mode's units that a retest alone did not clear."
_MEANINGS: dict[Kind, str] = {
    "needs_repair": "{names} need{s} a repair, which confirms a real defect.",
    "persistent": "{names} keep{s} failing, which points to a real defect.",
    "recovers": "{names} usually clear{s} on retest, which points to the test or an intermittent fault.",
    "mixed": "{names} clear{s} on some units and not on others.",
    "clears_late": "{names} often clear{s} only beyond the attempt limit, so check that the limit is right.",
    "maybe_repaired": "{names} may clear by {itself} or be repaired: the file does not say.",
    "seldom_retested": "{names} may be either: most of {its} lost units got no retest.",
}
_DOES: dict[Label, str] = {"persistent": "keeps failing", "recovers": "usually clears", "mixed": "is mixed"}
_CAUTIONS: dict[Kind, str] = {
    "too_few": "the range is still too wide to tell which kind of failure it is",
    "not_retested": "hardly any of its units got a second test, so the data cannot tell what one would do",
    "unclear": "the counts do not show whether its units passed, changed code or left; a log would settle it",
}


def modes_section(results: RetestResults) -> Section:
    kinds = set(map(wording.kind, results.modes))
    cautions = [f"{wording.KINDS[kind][0]}: {text}." for kind, text in _CAUTIONS.items() if kind in kinds]
    return Section(
        "modes",
        "Real defect or false failure?",
        _verdict(results),
        tables=(Table("failure-modes", "Failure modes, most units lost first", mode_rows(results.modes), FORMATS),),
        notes=(_TERMS, *cautions, *_basis(results)),
    )


def mode_rows(modes: Sequence[Mode]) -> pd.DataFrame:
    """Without the endings that no unit had."""
    rows = pd.DataFrame([_row(mode) for mode in modes])
    return rows.drop(columns=[name for name in ("Passed after repair", "Open", "Unclear") if not rows[name].any()])


def on_splits(results: RetestResults) -> list[str]:
    """Sentences on the modes whose verdict differs between operations, which added up would only read as mixed."""
    said = []
    for mode, verdicts in list(results.split_modes.items())[:MOST_SPLITS]:
        places = [f"{_DOES[label]} at {wording.listed(list(map(quoted, names)))}" for label, names in verdicts.items()]
        said.append(f"{quoted(mode.name)} {', but '.join(places)}.")
    return said


def _verdict(results: RetestResults) -> Verdict:
    said = on_splits(results)
    for kind, meaning in _MEANINGS.items():
        own = [mode for mode in results.modes if wording.kind(mode) == kind and mode not in results.split_modes]
        if own:
            s, its, itself = ("s", "its", "itself") if len(own) == 1 else ("", "their", "themselves")
            said.append(meaning.format(names=wording.named_or_counted(own), s=s, its=its, itself=itself))
    if not said:
        return Verdict("The counts cannot yet show which modes are real defects and which false failures.", "unsure")
    return Verdict(" ".join(said))


def _row(mode: Mode) -> dict[str, object]:
    evidence, share = mode.evidence, mode.not_cleared
    return {
        "Mode": mode.name,
        "Verdict": wording.label(mode),
        "First failures": mode.units,
        **wording.endings(mode.outcomes),
        "Not cleared": f"{evidence.not_cleared:,} of {evidence.decided:,}" if share else None,
        "Share": share.value if share else float("nan"),
        "95% range": wording.interval(share) if share else None,
    }


def _basis(results: RetestResults) -> list[str]:
    """Why a share may not be of all the first failures."""
    notes = list(wording.differing_limits(results)) if results.histories else _summary_notes(results)
    if waiting := results.outcomes.awaiting_retest:
        units = words.how_many(waiting, "open unit")
        notes.append(f"The shares leave out {units} still awaiting a retest, and the ranges allow for either result.")
    if by_age := [mode for mode in results.modes if mode.evidence.counted < mode.units]:
        notes.append(
            f"Many recent units of {wording.named(by_age)} are still open, so only the older units are counted: "
            "among recent ones, the quick passes finish first."
        )
    if late := results.outcomes.passed_beyond_limit:
        limit = "the limit" if results.differing_rules else f"the limit of {wording.attempts(results.max_attempts)}"
        notes.append(f"{words.how_many(late, 'unit')} passed only beyond {limit}, and so did not clear.")
    return notes


def _summary_notes(results: RetestResults) -> list[str]:
    note = "A summary follows codes, not units: a unit that changes code looks as if it had cleared."
    if not results.yields:
        return [f"{note} With no count of passes, a unit scrapped early also looks cleared."]
    by_code, in_all = results.outcomes.lost, results.yields.outcomes.lost
    if by_code != in_all:
        note += f" Passes carry no code, so the modes show {by_code:,} lost units and the totals {in_all:,}."
    return [note]
