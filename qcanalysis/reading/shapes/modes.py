"""Results and reasons as passes and failure modes."""

import re
from collections import Counter
from collections.abc import Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import BLANK, distinct, frequencies, tidy
from qcanalysis.reading.cells.measurements import without_measurements
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED, Labels
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import VALUES, fold, heading_words, is_missing, plain

NO_VERDICT = -2  # the code of a tester status, such as Aborted
NO_REASON = "No reason given"
_LIKE_A_PASS = re.compile(r"\b(\w{0,2}pass(ed)?|ok|i o|good)\b|(?<!不)合格")


def read_modes(table: Table, pass_values: Sequence[str], ledger: Ledger) -> Labels:
    """PASSED, NO_VERDICT or a mode for each row. The mode is blank where the row has no result."""
    role = "result" if "result" in table.roles else "mode"
    results, heading = distinct(table.column(role)), table.roles[role]
    limits.check(len(results.names), 200 * limits.MODES, f'different values of "{heading}"', "Check its role.")
    passes = _passes(table, role, results, pass_values)
    statuses = {name for name in results.names if role == "result" and plain(name) in VALUES["status"]} - passes
    if all(not name or name in passes or name in statuses for name in results.names):  # OK or Error, and nothing else
        statuses = {name for name in statuses if plain(name) != "error"}
    _state_rules(heading, passes, statuses, ledger)
    special = dict.fromkeys(passes, PASSED) | dict.fromkeys(statuses, NO_VERDICT)
    codes = np.array([special.get(name, code) for code, name in enumerate(results.names)], np.int32)
    repeated_heading = "" if plain(heading) in VALUES["fail"] else fold(heading)
    modes = Labels(
        codes[results.codes], tuple("" if fold(name) == repeated_heading else name for name in results.names)
    )
    return _with_reasons(modes, distinct(table.column("mode"))) if role == "result" and "mode" in table.roles else modes


def _state_rules(heading: str, passes: set[str], statuses: set[str], ledger: Ledger) -> None:
    if passes:
        shown = ", ".join(sorted(name or BLANK for name in passes)[:8])
        ledger.remarks.append(f'Read as a pass in the column "{heading}": {shown}.')
    if statuses:
        shown = ", ".join(sorted({fold(name): name for name in statuses}.values()))
        ledger.remarks.append(f"A result that is only a tester status ({shown}) is neither a pass nor a failure.")


def unnamed(modes: Labels) -> NDArray[np.bool_]:
    """The rows with no result."""
    return np.array([*(not name for name in modes.names), False, False])[modes.codes]


def finish_modes(modes: Labels, ledger: Ledger) -> Labels:
    names = without_measurements(modes.names, frequencies(modes).tolist())
    if merged := next((new for old, new in zip(modes.names, names, strict=True) if old != new), None):
        ledger.remarks.append(f'Reasons that differ only in a measured value are one mode, as in "{merged}".')
    modes = tidy(Labels(modes.codes, names))
    limits.check(
        len(modes.names), limits.MODES, "different failure modes", "Choose a column of failure codes, not free text."
    )
    return modes


def _comparable(value: str) -> str:
    return re.sub(r"(?<=\d)[.,]0+$", "", fold(str(value))) or BLANK


def _passes(table: Table, role: str, results: Labels, pass_values: Sequence[str]) -> set[str]:
    """The user's values where the column has any of them; otherwise the words that can only mean a pass."""
    wanted = {*map(_comparable, pass_values)}
    if chosen := {name for name in results.names if wanted and _comparable(name) in wanted}:
        return chosen
    words = {name: plain(name) for name in results.names}
    counts = Counter(dict(zip(results.names, frequencies(results).tolist(), strict=True)))
    passes = {name for name, word in words.items() if word in VALUES["pass"]} or _yes_or_no(table.roles[role], words)
    passes |= {name for name, word in words.items() if _is_qualified_pass(word)}
    if role == "result" and passes and not wanted:
        _ask_about_lookalikes(table.roles[role], words, passes)
    if role == "mode" and table.kind == "log":  # with no result column, a row without a failure mode is a pass
        blanks = {name for name in words if is_missing(name)}
        passes |= blanks if passes or sum(counts[name] for name in blanks) > counts.total() / 2 else set()
    only_failures = all(word in VALUES["fail"] | VALUES["status"] or not word for word in words.values())
    if (
        passes
        or ((table.kind == "summary" or only_failures) and not wanted)
        or (table.kind == "summary" and role == "mode")
    ):
        return passes
    raise _ask_pass(table.roles[role], counts)


def _is_qualified_pass(text: str) -> bool:
    """ "PASS (2nd)" or "OK after rework"."""
    words = {*re.findall(r"[a-z]+|[^\W\da-z]+", text[:60])} - VALUES["qualifiers"]
    return bool(words) and words <= VALUES["plain_pass"]


def _ask_about_lookalikes(heading: str, words: dict[str, str], passes: set[str]) -> None:
    """Where failures are written as plain FAIL, a result such as RPASS is unlikely to be the name of a mode."""
    if not {*words.values()} & VALUES["fail"]:
        return
    negative = VALUES["fail"] | VALUES["negations"] | {"no"}
    unsure = [
        name
        for name, word in words.items()
        if name not in passes and word not in negative and _LIKE_A_PASS.search(word) and not {*word.split()} & negative
    ]
    if unsure:
        shown = ", ".join(f'"{name[:60]}"' for name in unsure[:4])
        choices = (("A pass", (*sorted(passes), *unsure)), ("A failure", tuple(sorted(passes))))
        question = Question("pass_values", f'What does {shown} in "{heading}" mean?', choices)
        raise InputError(f'The column "{heading}" also holds {shown}. Say which values mean a pass.', question)


def _yes_or_no(heading: str, words: dict[str, str]) -> set[str]:
    """TRUE under "Passed" is a pass, and so is FALSE under "Failed"."""
    named = {*heading_words(heading)}
    says_pass, says_fail = bool(named & VALUES["pass"]), bool(named & VALUES["fail"])
    answer = VALUES["yes" if says_pass else "no"]
    return {name for name, word in words.items() if word in answer} if says_pass != says_fail else set()


def _ask_pass(heading: str, counts: Counter[str]) -> InputError:
    common = [(name or BLANK, count) for name, count in counts.most_common(8)]
    choices = tuple((f"{name[:60]} ({count:,} rows)", (name,)) for name, count in common)
    found = ", ".join(f'"{name[:60]}"' for name, _ in common)
    question = Question("pass_values", f'Which value of "{heading}" means a pass?', choices)
    return InputError(f'The column "{heading}" holds {found}. Say which of these means a pass.', question)


def _names_no_mode(text: str) -> bool:
    """ "NG", "Scrap" or "FAIL (retest)"."""
    words = " ".join(word for word in re.findall(r"[^\W\d]+", text[:60]) if word not in VALUES["qualifiers"] | {"pass"})
    return text in VALUES["fail"] or text in VALUES["disposals"] or (words in VALUES["fail"] and not text[-1].isdigit())


def _with_reasons(results: Labels, reasons: Labels) -> Labels:
    """A result that only says "failed" takes the reason as its mode. One that names the mode keeps it."""
    failing = {fold(name) for name, count in zip(results.names, frequencies(results), strict=True) if count and name}
    bare = [bool(name) and (len(failing) == 1 or _names_no_mode(plain(name))) for name in results.names]
    explained = np.array([*bare, False, False])[results.codes]
    names = tuple(NO_REASON if is_missing(name) and not name.isalpha() else name for name in reasons.names)
    return Labels(np.where(explained, reasons.codes + len(results.names), results.codes), results.names + names)
