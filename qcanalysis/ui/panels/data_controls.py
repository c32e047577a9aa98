"""The controls that override how files are read. Each choice is kept as a setting."""

from collections.abc import Callable, Mapping
from typing import Any

import streamlit as st

from qcanalysis.reading.files.encodings import ENCODINGS, name_encoding
from qcanalysis.reading.files.sheet_choice import ALL_SHEETS, SheetChoice
from qcanalysis.reading.records import KIND_NAMES, FileReport, Kind
from qcanalysis.reading.roles.plan import OUTCOMES, PLUS, ROLES, UNUSED, find_headings, unused_in
from qcanalysis.reading.source import ReadOptions
from qcanalysis.settings.answers import ANSWERS
from qcanalysis.ui.state import session, settings, visits
from qcanalysis.ui.widgets import controls

ROLE_NAMES = {
    "time": "Date or time",
    "clock": "Time of day",
    "am_pm": "AM or PM",
    "year": "Year",
    "month": "Month",
    "inspected": "Units inspected",
    "defective": "Defective units",
    "good": "Good units",
    "rate": "Defect rate or yield",
    "defect_type": "Type of defect",
    "note": "Notes",
    "unit": "Serial number",
    "result": "Result",
    "mode": "Failure mode",
    "attempt": "Attempt number",
    "operation": "Operation",
    "station": "Station",
    "repair": "Repair",
    "step": "Measurement step",
    "step_result": "Result of the step",
    "value": "Measured value",
    "low": "Low limit",
    "high": "High limit",
    "count": "Count",
}
WIDTH = 190
# Every other role is shown at first only if the file has it.
_MAIN_ROLES = {
    "daily": ("time", "inspected", "defective"),
    "log": ("time", "unit", "result", "mode", "attempt"),
    "summary": ROLES["summary"],
}


def name_role(role: str) -> str:
    return ROLE_NAMES.get(role, role.replace("_", " ").capitalize())


def show_roles(file: FileReport) -> None:
    with st.container(horizontal=True, vertical_alignment="bottom"):
        kinds = list(KIND_NAMES)
        kind = st.selectbox(
            "Choose the columns of",
            kinds,
            kinds.index(file.kind),
            KIND_NAMES.__getitem__,
            f"kind:{file.kind}",
            width=WIDTH,
        )
        others = [role for role in ROLES[kind] if role not in _MAIN_ROLES[kind] and role not in file.roles]
        for role in ROLES[kind]:
            if role not in others:
                _show_role(file, kind, role)
        if others:
            with st.popover("Other roles"), st.container(horizontal=True, width=3 * WIDTH + 40):
                for role in others:
                    _show_role(file, kind, role)


def _show_role(file: FileReport, kind: Kind, role: str) -> None:
    def choose(heading: str) -> None:
        settings.put(ANSWERS["columns"], _with_role(file, kind, role, heading))

    current = file.roles.get(role, UNUSED)
    if role == "unit":
        shown = find_headings(file.headings, current) if current else []
        binding = controls.bind("role:unit", shown, lambda headings: choose(PLUS.join(headings)))
        hint = "Choose several columns if they name a unit together, such as wafer, X and Y."
        appearance: dict[str, Any] = {
            "placeholder": "(none)",
            "select_all": False,
            "width": 2 * WIDTH + 15,
            "help": hint,
        }
        st.multiselect(name_role(role), file.headings, shown, **appearance, **binding)
    else:
        choices = {UNUSED: "(none)"} | {heading: heading for heading in (*file.headings, current) if heading}
        _select(name_role(role), choices, current, f"role:{role}", choose)


def _with_role(file: FileReport, kind: Kind, role: str, heading: str) -> tuple[tuple[str, str | int], ...]:
    """Earlier choices stay, unless they are about this file and clash with the new one."""
    chosen = find_headings(file.headings, heading) if heading else []
    unused = unused_in(file.headings)

    def clashes(other: str, wanted: str | int) -> bool:
        found = find_headings(file.headings, wanted)
        if wanted in (UNUSED, unused):
            return other == role
        is_replaced = other == role or (role == "rate" and other in OUTCOMES and heading != UNUSED)
        return bool(found) and (is_replaced or bool({*found} & {*chosen}) or other not in ROLES[kind])

    return *(pair for pair in session.read_options().columns if not clashes(*pair)), (role, heading or unused)


def show_options(file: FileReport | None, has_several: bool) -> None:
    """`file` is None where not even the headings could be read."""
    options = session.read_options()
    with st.container(horizontal=True, vertical_alignment="bottom"):
        if file is None or file.encoding:
            guess = (
                f"{name_encoding(file.encoding)}, detected" if file and file.encoding and not options.encoding else ""
            )
            _option("Encoding", "encoding", {None: guess or "Detect"} | ENCODINGS, width=WIDTH + 60)
        if file and len(file.worksheets) > 1:
            found = "Find the data" if options.sheet else f"{file.worksheet}, found"
            _option("Sheet", "sheet", {None: found} | _sheet_choices(file, options.sheet))
        if file:
            _show_meanings(file)
        if options.overlap or (has_several and not visits.current().line):  # a line asks with each delivery
            ways = {None: "Work it out", "replace": "The later one counts", "add": "Add them up"}
            _option("Files of the same days", "overlap", ways)
        if options != ReadOptions() and not session.read_error():
            st.button("Forget my choices", on_click=session.set_read_options, args=(ReadOptions(),))


def _sheet_choices(file: FileReport, current: str | None) -> dict[str, str]:
    answers = {title: str(SheetChoice().choosing([title], file.worksheets)) for title in file.worksheets}
    answers["All of them"] = ALL_SHEETS
    if current:
        answers[SheetChoice.parse(current).describe()] = current
    return {answer: label for label, answer in answers.items()}


def _show_meanings(file: FileReport) -> None:
    if "time" in file.roles:
        _option("Dates such as 03/04", "day_first", {None: "Work it out", True: "Day first", False: "Month first"})
    if file.kind == "daily":
        _option("The counts are of", "counts", {None: "Work it out", "units": "Defective units", "defects": "Defects"})
    if "defective" in file.roles:
        _option("A blank count means", "blank_is_zero", {None: "Work it out", True: "No defects", False: "Not counted"})
    if "rate" in file.roles:
        _option("A rate of 0.5 means", "rate_in_percent", {None: "Work it out", True: "0.5%", False: "50%"})
    if file.kind == "daily" and "inspected" not in file.roles and not {"good", "defective"} <= {*file.roles}:
        controls.number("Units in each sample", ANSWERS["sample_size"], width=WIDTH)
    if file.kind != "daily":
        values = list(dict.fromkeys([*session.read_options().pass_values, *file.results]))
        controls.select_many(
            "Results that mean a pass",
            ANSWERS["pass_values"],
            values,
            placeholder="The usual words",
            accept_new_options=True,
            width=WIDTH + 60,
        )


def _option(label: str, option: str, choices: Mapping[Any, str], width: int = WIDTH) -> None:
    def choose(value: Any) -> None:
        settings.put(ANSWERS[option], value)

    current = getattr(session.read_options(), option)
    _select(label, {**choices, current: choices.get(current, str(current))}, current, f"option:{option}", choose, width)


def _select(
    label: str, choices: Mapping[Any, str], current: Any, key: str, choose: Callable[[Any], None], width: int = WIDTH
) -> None:
    """Shows what is in force, however that came about. Options are labels, as a select box reads None as empty."""
    values, labels = list(choices), list(choices.values())
    shown = labels[values.index(current)]
    binding = controls.bind(key, shown, lambda chosen: choose(values[labels.index(chosen)]))
    st.selectbox(label, labels, labels.index(shown), width=width, **binding)
