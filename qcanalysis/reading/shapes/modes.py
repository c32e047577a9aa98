"""Results and reasons as passes and failure modes."""

import difflib
import re
from collections import Counter
from collections.abc import Mapping, Sequence

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.errors import is_error
from qcanalysis.reading.cells.labels import BLANK, frequencies, having, look_up, tidy
from qcanalysis.reading.cells.reasons import without_measurements
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.records import PASSED, Labels
from qcanalysis.reading.table import Table
from qcanalysis.reading.vocabulary import (
    VALUES,
    comparable,
    fold,
    gives_no_verdict,
    heading_words,
    is_bad,
    is_missing,
    is_pass,
    meanings,
    names_no_defect,
    plain,
)

NO_VERDICT = -2  # the code of a tester status, such as Aborted
NO_REASON = "No reason given"
_COMMON = 0.2  # of the results. Beside plain FAIL, an unknown word on so many rows is hardly a failure mode
_FEWEST = 20  # rows, for that share to show anything
_LIKE_A_PASS = re.compile(r"\b(\w{0,2}pass(ed)?|ok|i o|good)\b|(?<!不)合格")
_ABOUT_FAILURES = {"flaw", "defective", "mode"}
_MOST_TEXTS = 200 * limits.MODES  # as a reason may hold a measured value until modes are merged
_LISTED = 8  # values in a remark or a question
_OFFERED = 4  # results that may be a pass
_LETTERS = 60  # of a value are shown, or searched for known words
_MISTYPED = 0.8  # alike to "pass": one letter is missing or added


def read_modes(table: Table, pass_values: Sequence[str], ledger: Ledger) -> Labels:
    """PASSED, NO_VERDICT or a mode for each row. The mode is blank where the row has no result."""
    if "result" not in table.roles:
        return read_verdicts(table, "mode", table.roles["mode"], pass_values, ledger)
    checks = {
        heading: read_verdicts(table, "result", heading, pass_values, ledger) for heading in table.plan.parts["result"]
    }
    modes = _first_failed(table, checks) if len(checks) > 1 else checks[table.roles["result"]]
    return _with_reasons(modes, table.labels("mode")) if "mode" in table.roles else modes


def read_verdicts(table: Table, role: str, heading: str, pass_values: Sequence[str], ledger: Ledger) -> Labels:
    results = table.labels_under(heading)
    limits.check(len(results.names), _MOST_TEXTS, f'different values of "{heading}"', "Check its role.")
    passes = _passes(table, role, heading, results, pass_values)
    statuses = _statuses(results, passes) if role == "result" else set()
    _state_rules(heading, passes, statuses, ledger)
    special = dict.fromkeys(passes, PASSED) | dict.fromkeys(statuses, NO_VERDICT)
    codes = np.array([special.get(name, code) for code, name in enumerate(results.names)], results.codes.dtype)
    repeated_heading = "" if plain(heading) in VALUES["fail"] else fold(heading)
    blanks = _no_results(results.names, role)
    names = tuple("" if fold(name) == repeated_heading or name in blanks else name for name in results.names)
    return Labels(look_up(codes, results.codes), names)


def _says_plain_fail(names: Sequence[str]) -> bool:
    """Whether failures are written as FAIL or the like. If not, the results name the failure modes."""
    return any(plain(name) in VALUES["fail"] for name in names)


def _statuses(results: Labels, passes: set[str]) -> set[str]:
    """The results that are neither a pass nor a failure. "Load" or "Start" is one only if most tests begin with it."""
    names, known = results.names, VALUES["status"]
    opening = having(results, lambda name: plain(name) in VALUES["opening"])
    if _says_plain_fail(names) and np.count_nonzero(opening) > _COMMON * len(opening):
        known |= VALUES["opening"]
    statuses = {name for name in names if plain(name) in known} - passes
    if all(not name or name in passes or name in statuses for name in names):  # OK or Error, and nothing else
        return {name for name in statuses if plain(name) != "error"}
    return statuses


def _no_results(names: Sequence[str], role: str) -> set[str]:
    is_blank = is_missing if _says_plain_fail(names) else names_no_defect
    return {name for name in names if is_error(name) or (role == "result" and is_blank(name))}


def _first_failed(table: Table, checks: Mapping[str, Labels]) -> Labels:
    """With a column for each check, a test fails with the first of them that does."""
    failed = np.array(
        [(each.codes >= 0) & ~having(table.labels_under(h), gives_no_verdict) for h, each in checks.items()]
    )
    passed = np.logical_or.reduce([each.codes == PASSED for each in checks.values()])
    broken = np.logical_or.reduce([having(table.labels_under(heading), is_error) for heading in checks])
    codes = np.where(failed.any(axis=0), failed.argmax(axis=0), np.where(passed, PASSED, len(checks)))
    return Labels(np.where(broken, len(checks), codes), (*checks, ""))


def failing_rows(table: Table) -> NDArray[np.bool_]:
    """Of all the table's rows, roughly. Where no word for a pass is known, the commonest value is taken for one."""
    results = table.labels(next(role for role in ("result", "mode", "value") if role in table.roles))
    usual = results.names[frequencies(results).argmax()]
    known = any(map(is_pass, results.names))
    return having(results, lambda name: not (is_pass(name) or gives_no_verdict(name) or (name == usual and not known)))


def _state_rules(heading: str, passes: set[str], statuses: set[str], ledger: Ledger) -> None:
    if passes:
        shown = ", ".join(sorted(name or BLANK for name in passes)[:_LISTED])
        ledger.remarks.append(f'Read as a pass in the column "{heading}": {shown}.')
    if statuses:
        shown = ", ".join(sorted({fold(name): name for name in statuses}.values()))
        ledger.remarks.append(f"A result that is only a tester status ({shown}) is neither a pass nor a failure.")


def unnamed(modes: Labels) -> NDArray[np.bool_]:
    """The rows with no result."""
    return _for_each_row([not name for name in modes.names], modes)


def _for_each_row(by_mode: Sequence[bool], modes: Labels) -> NDArray[np.bool_]:
    """False for a pass and for no verdict, whose codes of -1 and -2 pick the two values added here."""
    return np.array([*by_mode, False, False])[modes.codes]


def finish_modes(modes: Labels, ledger: Ledger) -> Labels:
    names = without_measurements(modes.names, frequencies(modes).tolist())
    if merged := next((new for old, new in zip(modes.names, names, strict=True) if old != new), None):
        ledger.remarks.append(f'Reasons that differ only in a measured value are one mode, as in "{merged}".')
    modes = tidy(Labels(modes.codes, names))
    limits.check(
        len(modes.names), limits.MODES, "different failure modes", "Choose a column of failure codes, not free text."
    )
    return modes


def _passes(table: Table, role: str, heading: str, results: Labels, pass_values: Sequence[str]) -> set[str]:
    """The user's values, and the words that can only mean a pass."""
    words = {name: plain(name) for name in results.names if not is_error(name)}
    answered = {name for name in words if pass_values and comparable(name) in map(comparable, pass_values)}
    passes = (answered | {name for name in words if is_pass(name)}) or _yes_or_no(heading, words)
    if role == "result" and passes and _says_plain_fail(results.names):
        of_steps = table.plan.row == "measurement" or len(table.plan.parts.get("result", ())) > 1  # may be just "Done"
        neither = {name for name in words if of_steps and gives_no_verdict(name)}
        ask_about_other_results(heading, results, passes, neither, pass_values)
    if role == "mode" and table.kind == "log":  # with no result column, a row without a failure mode is a pass
        blanks = {name for name in words if names_no_defect(name)}
        passes |= blanks if passes or having(results, blanks.__contains__).mean() > 0.5 else set()
    only_failures = all(word in VALUES["fail"] | VALUES["status"] or not word for word in words.values())
    if passes or only_failures or (table.kind == "summary" and (role == "mode" or not pass_values)):
        return passes
    raise ask_pass(heading, results, pass_values)


def ask_about_other_results(
    heading: str, results: Labels, passes: set[str], neither: set[str], pass_values: Sequence[str]
) -> None:
    """Beside PASS and FAIL, a result that looks like a pass or is very common is unlikely to name a failure mode."""
    settled = passes | neither
    others = [name for name in results.names if name not in settled and not _is_no_pass(name)]
    if not others or {*map(comparable, pass_values)} & {*map(comparable, results.names)}:  # or it has been answered
        return
    rows = dict(zip(results.names, frequencies(results).tolist(), strict=True))
    common = max(_FEWEST, _COMMON * len(results.codes))
    unknown = {name for name in others if rows[name] >= common and _ABOUT_FAILURES.isdisjoint(meanings(name))}
    unsure = [name for name in others if name in unknown or _looks_like_a_pass(plain(name))]
    if not unsure:
        return
    known = tuple(sorted(passes | {*pass_values}))
    singly = [(f'Only "{name[:_LETTERS]}" is a pass', (*known, name)) for name in unsure[:_OFFERED] if len(unsure) > 1]
    choices = (("A pass", (*known, *unsure)), *singly, ("A failure", known))
    shown = ", ".join(f'"{name[:_LETTERS]}"' for name in unsure[:_OFFERED])
    question = Question("pass_values", f'What does {shown} in "{heading}" mean?', choices)
    raise InputError(f'The column "{heading}" also holds {shown}. Say which values mean a pass.', question)


def _is_no_pass(name: str) -> bool:
    word = plain(name)
    if word in VALUES["maybe_pass"]:
        return False
    negative = not {*word.split()}.isdisjoint(VALUES["fail"] | VALUES["negations"] | {"no"})
    known = any(word in VALUES[each] for each in ("fail", "status", "opening", "disposals"))
    return negative or known or is_missing(name) or is_error(name)


def _looks_like_a_pass(word: str) -> bool:
    """RPASS, a mistyped PAS, "Waived", or the 1 or TRUE that another tester writes."""
    if word in VALUES["maybe_pass"] | VALUES["yes"] | {"0", "1"} or _LIKE_A_PASS.search(word):
        return True
    return bool(difflib.get_close_matches(word, ["pass", "passed"], cutoff=_MISTYPED))


def _yes_or_no(heading: str, words: dict[str, str]) -> set[str]:
    """TRUE under "Passed" is a pass, and so is FALSE under "Failed"."""
    named = {*heading_words(heading)}
    says_pass, says_fail = bool(named & VALUES["pass"]), bool(named & (VALUES["fail"] | VALUES["about_defects"]))
    answer = VALUES["yes" if says_pass else "no"]
    return {name for name, word in words.items() if word in answer} if says_pass != says_fail else set()


def ask_pass(heading: str, results: Labels, earlier: Sequence[str]) -> InputError:
    """Each answer keeps the earlier ones, which other files may need."""
    counts = Counter(dict(zip(results.names, frequencies(results).tolist(), strict=True)))
    common = [(name or BLANK, count) for name, count in counts.most_common(_LISTED)]
    choices = tuple((f"{name[:_LETTERS]} ({count:,} rows)", (*earlier, name)) for name, count in common)
    found = ", ".join(f'"{name[:_LETTERS]}"' for name, _ in common)
    question = Question("pass_values", f'Which value of "{heading}" means a pass?', choices)
    return InputError(f'The column "{heading}" holds {found}. Say which of these means a pass.', question)


def names_no_mode(text: str) -> bool:
    """ "NG", "Scrap" or "FAIL (retest)"."""
    words = [word for word in re.findall(r"[^\W\d]+", text[:_LETTERS]) if word not in VALUES["qualifiers"] | {"pass"}]
    return is_bad(text) or (" ".join(words) in VALUES["fail"] and not text[-1].isdigit())


def _with_reasons(results: Labels, reasons: Labels) -> Labels:
    """A result that only says "failed" takes the reason as its mode. One that names the mode keeps it."""
    failing = {fold(name) for name, count in zip(results.names, frequencies(results), strict=True) if count and name}
    bare = [bool(name) and (len(failing) == 1 or names_no_mode(plain(name))) for name in results.names]
    explained = _for_each_row(bare, results)
    names = tuple(
        NO_REASON if is_error(name) or (is_missing(name) and not name.isalpha()) else name for name in reasons.names
    )
    return Labels(
        np.where(explained, reasons.codes + np.int32(len(results.names)), results.codes), results.names + names
    )
