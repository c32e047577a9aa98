"""Testers, fixtures and sockets as they are now: which to service, and which were mended."""

from collections.abc import Iterable
from dataclasses import dataclass
from typing import Literal

import numpy as np
import pandas as pd

from qcanalysis.present import theme
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Tone, Verdict
from qcanalysis.problems.naming import describe_problem, name_slice
from qcanalysis.problems.problem import Problem
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.heat_map import MOST_PERIODS, heat_map
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.grids import Grid, count_by_station
from qcanalysis.retest.models.histories import Histories
from qcanalysis.retest.models.modes import Mode
from qcanalysis.retest.models.problems import Search, mode_of, stations_of
from qcanalysis.retest.models.stations import Moved, count_moved, failed_within
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections.trends import PROBLEM_FORMATS, problem_columns, search_notes
from qcanalysis.retest.wording import percent, quoted

State = Literal["Service now", "Watch", "Always worse", "Not in use", "Was mended"]

FEWEST_FAILURES = 10  # for stations to be compared, on first tests or on the retests of one mode
STATES: dict[State, tuple[Tone, str]] = {  # the most urgent first
    "Service now": ("worse", theme.WORSE),
    "Watch": ("unsure", theme.UNSURE_INK),
    "Always worse": ("worse", theme.WORSE),
    "Not in use": ("neutral", theme.NEUTRAL),
    "Was mended": ("better", theme.BETTER),
}

_PAST: dict[State, str] = {
    "Not in use": "Failing when last used, so check before it runs again",
    "Was mended": "Mended after a bad spell",
}
_NOTE = (
    "A station is pointed out by the search for problems, which compares it with the others on the same days and with "
    "its own past, and names a product or lot instead where that fits better. “Was mended” means that it is back to "
    "its usual rate: the log does not say why."
)


@dataclass(frozen=True)
class _Trouble:
    problem: Problem
    heading: str
    stations: tuple[str, ...]
    moved: Moved

    @property
    def state(self) -> State:
        return _state(self.problem)

    @property
    def name(self) -> str:
        return _name(self.heading, self.stations)


def _name(heading: str, stations: Iterable[str]) -> str:
    """Such as "Socket 5", as a bare number could be any kind of equipment."""
    return name_slice(((heading, tuple(dict.fromkeys(stations))),))


def _state(problem: Problem) -> State:
    if problem.stopped:
        return "Not in use"
    if problem.standing:
        return "Always worse"
    if not problem.open:
        return "Was mended"
    return "Watch" if problem.early else "Service now"


def equipment_states(results: RetestResults) -> dict[str, State | None]:
    """Each column that names equipment, with the most urgent state in it. The most urgent column comes first."""
    found = {
        heading: {_state(problem) for problem in results.search.problems if stations_of(problem, heading)}
        for heading in results.equipment
    }
    worst = {heading: next((state for state in STATES if state in own), None) for heading, own in found.items()}
    return dict(sorted(worst.items(), key=lambda pair: [*STATES, None].index(pair[1])))


def station_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    """One for each column that names equipment, over all modes."""
    return tuple(station_section(results, stamp, heading, None) for heading in equipment_states(results))


def station_section(results: RetestResults, stamp: Stamp, heading: str, mode_name: str | None) -> Section:
    histories, stamp = results.histories, wording.scoped(results, stamp)
    assert histories
    mode = next((mode for mode in results.modes if mode.name == mode_name), None)
    place = results.equipment.index(heading)
    suffix, troubles = f"-{place + 1}" if place else "", _troubles(histories, results.search, heading, mode)
    grid = count_by_station(histories, histories.log.attributes[heading], mode.code if mode else None)
    charts = [_heat_chart(f"stations{suffix}", grid, _noun(results, heading), troubles, mode, stamp)]
    helped = [trouble for trouble in troubles if trouble.moved.helps()]
    charts += [_moved_chart(f"moved-units{suffix}", trouble, stamp) for trouble in helped[:1]]
    tables = [_trouble_table(f"station-problems{suffix}", troubles, results.search)] if troubles else []
    moves = _moves_by_mode(results, heading, mode)
    if any(moved.moved for moved in moves.values()):
        tables.append(_moved_table(f"moved-units{suffix}", moves))
    tables.append(_failure_table(f"stations{suffix}", grid, heading))
    told = {mode_of(trouble.problem) for trouble in helped}
    notes = (*_where_moving_helps(moves, told), *search_notes(results.search), _NOTE)
    title = "Stations" if len(results.equipment) == 1 else f"Stations, by {heading}"
    verdict = _verdict(results, heading, troubles, grid)
    return Section(f"stations{suffix}", title, verdict, (), tuple(charts), tuple(tables), notes)


def _where_moving_helps(moves: dict[str, Moved], told: set[str | None]) -> list[str]:
    helps = {name: moved for name, moved in moves.items() if name not in told and moved.helps(len(moves))}
    return [f"Moving {quoted(name)} units helps: {_moved_rates(moved)}." for name, moved in helps.items()]


def _troubles(histories: Histories, search: Search, heading: str, mode: Mode | None) -> list[_Trouble]:
    stations = histories.log.attributes[heading]
    troubles = [
        _Trouble(problem, heading, names, count_moved(histories, stations, failed_within(histories, search, problem)))
        for problem in search.problems
        if (names := stations_of(problem, heading)) and (mode is None or mode_of(problem) in (mode.name, None))
    ]
    return sorted(troubles, key=lambda trouble: list(STATES).index(trouble.state))


def _moves_by_mode(results: RetestResults, heading: str, only: Mode | None) -> dict[str, Moved]:
    """Without the failures put down to other equipment: a unit that changes tester also leaves a bad fixture."""
    histories = results.histories
    assert histories
    chosen = np.ones(len(histories.failed.mode), bool)
    for problem in results.search.problems:
        if not stations_of(problem, heading) and any(stations_of(problem, other) for other in results.equipment):
            chosen &= ~failed_within(histories, results.search, problem)
    stations = histories.log.attributes[heading]
    return {
        mode.name: count_moved(histories, stations, chosen & (histories.failed.mode == mode.code))
        for mode in results.measurable
        if mode.units >= FEWEST_FAILURES and only in (None, mode)
    }


def _verdict(results: RetestResults, heading: str, troubles: list[_Trouble], grid: Grid) -> Verdict:
    failing = [trouble for trouble in troubles if trouble.state not in _PAST]
    past = _on_the_past(heading, troubles)
    if failing:
        top = failing[0]
        others = [name for trouble in failing for name in trouble.stations if name not in top.stations]
        also = f" Look at {_name(heading, others)} too." if others else ""
        text = describe_problem(top.problem, results.search.counts)
        return Verdict(f"{text}{also}{past}", STATES[top.state][0], _next_step(results, top))
    noun = _noun(results, heading)
    if obstacle := _why_not_compared(grid, noun):
        return Verdict(f"{obstacle}.{past}")
    return Verdict(f"No {noun} stands out now.{past}", STATES[troubles[0].state][0] if troubles else "better")


def _on_the_past(heading: str, troubles: list[_Trouble]) -> str:
    """Sentences on the stations whose troubles are all over, each with a space before it."""
    states = _station_states(troubles)
    names = {past: [name for name, state in states.items() if state == past] for past in _PAST}
    return "".join(f" {_PAST[past]}: {_name(heading, own)}." for past, own in names.items() if own)


def _station_states(troubles: list[_Trouble]) -> dict[str, State]:
    """Each station's most urgent state. The `troubles` come in that order."""
    states: dict[str, State] = {}
    for trouble in troubles:
        for name in trouble.stations:
            states.setdefault(name, trouble.state)
    return states


def _why_not_compared(grid: Grid, noun: str) -> str:
    """Empty where the stations can be compared."""
    if np.count_nonzero(grid.units.any(1)) < 2:
        return f"There is only one {noun}, so there is none to compare it with"
    return "There are too few failures to compare the stations" if grid.failures.sum() < FEWEST_FAILURES else ""


def _noun(results: RetestResults, heading: str) -> str:
    """With several kinds of equipment, "no station stands out" would seem to clear them all."""
    return "station" if len(results.equipment) == 1 else quoted(heading)


def _next_step(results: RetestResults, trouble: _Trouble) -> str:
    """A station that fails good units is at fault itself; one that finds real defects may only be fed them."""
    problem, name = trouble.problem, trouble.name
    if trouble.moved.helps():
        return f"Service {name}: of the units that fail there, {_moved_rates(trouble.moved)}."
    if problem.alike:
        places = [name_slice(where) for where in (problem.where, *problem.alike)]
        return f"Check {wording.listed(places)}, which the data cannot tell apart."
    if any(mode.name == mode_of(problem) and wording.kind(mode) == "recovers" for mode in results.modes):
        return f"Check the contacts and fixture on {name}: these failures usually clear on retest."
    return f"Check {name} and what feeds it."


def _heat_chart(key: str, grid: Grid, noun: str, troubles: list[_Trouble], mode: Mode | None, stamp: Stamp) -> Chart:
    states = {grid.names.index(name): state for name, state in _station_states(troubles).items()}
    ran = np.flatnonzero(grid.units.any(1)).tolist()
    lately = (grid.failures - grid.units * grid.usual[:, None])[:, -MOST_PERIODS:].sum(1)
    ranks = {station: list(STATES).index(state) for station, state in states.items()}
    chosen = sorted(ran, key=lambda station: (ranks.get(station, len(STATES)), -lately[station]))[: parts.MOST_ROWS]
    shown = sorted(chosen, key=lambda station: (len(grid.names[station]), grid.names[station]))
    marks = {station: parts.mark(f"<b>{state}</b>", STATES[state][1]) for station, state in states.items()}
    figure, height, scale = heat_map(grid, shown, marks)
    failing = f"with {quoted(mode.name)}" if mode else "for any reason"
    reading = f"First tests that fail {failing} at each {noun}, {scale}"
    if len(shown) < len(ran):
        reading += f"; the worst {len(shown)} of {len(ran):,}"
    finding = wording.by_state(_station_states(troubles), STATES) or _why_not_compared(grid, noun)
    return Chart(key, finding or f"No {noun} stands out", figure, stamp, reading, height)


def _moved_rates(moved: Moved) -> str:
    away, same = percent(moved.moved_passed / moved.moved), percent(moved.stayed_passed / moved.stayed)
    return f"{away} pass a retest on another station, against {same} on the same one"


def _moved_chart(key: str, trouble: _Trouble, stamp: Stamp) -> Chart:
    moved, mode = trouble.moved, mode_of(trouble.problem)
    groups = [
        ("Same station", moved.stayed_passed, moved.stayed, theme.MUTED),
        ("Another station", moved.moved_passed, moved.moved, theme.BETTER),
    ]
    rows = [(name, n / of, f"<b>{percent(n / of)}</b>  {n:,} of {of:,}", fill) for name, n, of, fill in groups]
    finding = f"Units that failed on {trouble.name} passed more often once moved"
    reading = f"Share of {quoted(mode) if mode else 'its failed'} units that pass their first retest, in the bad spell"
    return Chart(key, finding, bars(rows, full=1)[0], stamp, reading, 130)


def _trouble_table(key: str, troubles: list[_Trouble], search: Search) -> Table:
    rows = [
        {
            "State": trouble.state,
            "Where": name_slice(trouble.problem.where),
            **problem_columns(trouble.problem, search.counts),
        }
        for trouble in troubles
    ]
    return Table(key, "Differences beyond chance", pd.DataFrame(rows), PROBLEM_FORMATS)


def _moved_table(key: str, moves: dict[str, Moved]) -> Table:
    table = pd.DataFrame(moves.values())
    columns = {
        "Mode": list(moves),
        "Retested in place": table.stayed,
        "Passed in place": table.stayed_passed / table.stayed,
        "Moved": table.moved,
        "Passed once moved": table.moved_passed / table.moved,
    }
    formats: dict[str, Format] = {"Passed in place": "rate", "Passed once moved": "rate"}
    return Table(key, "First retests, on the same station or another", pd.DataFrame(columns), formats)


def _failure_table(key: str, grid: Grid, heading: str) -> Table:
    table = pd.DataFrame({"Station": grid.names, "Units": grid.units.sum(1), "First failures": grid.failures.sum(1)})
    table = table[table.Units > 0].assign(Rate=lambda rows: rows["First failures"] / rows.Units)
    title = f"First failures by {heading}, over the dates on show"
    return Table(key, title, table.sort_values("Rate", ascending=False), {"Rate": "rate"})
