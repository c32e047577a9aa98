"""Stations that fail more than their share."""

import pandas as pd

from qcanalysis.changes.naming import group_name
from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.models.stations import WORTH_SAYING, Hotspot, Moved, Stations
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.wording import percent, quoted

MOST_HOTSPOTS = 3
MOST_BARS = 12
TITLE = "Stations"


def station_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (stations := results.stations):
        return ()
    stamp, spots = wording.scoped(results, stamp), stations.hotspots
    charts = [station_chart(stations, spot, stamp, MOST_BARS) for spot in spots[:MOST_HOTSPOTS]]
    if spots and spots[0].moved.helps():
        charts.insert(1, _moved_chart(stations, spots[0], stamp, charts[0].height))
    tables = [_hotspot_table(stations)] if len(spots) > 1 else []
    if stations.moved:
        tables.append(_moved_table(stations))
    tables.append(_failure_table(stations))
    verdict, notes = _verdict(stations), _side_findings(stations)
    if notes and not spots:
        verdict = Verdict(f"{verdict.text} {notes.pop(0)}")
    return (Section("stations", TITLE, verdict, charts=tuple(charts), tables=tuple(tables), notes=(*notes, _FAIR)),)


_FAIR = (
    "A station is compared only with others doing the same operation on the same day, and then within each of the "
    f"file's other columns. It is pointed out at {WORTH_SAYING} times their rate or more, allowing for the number of "
    "modes and stations looked at."
)


def _verdict(stations: Stations) -> Verdict:
    if stations.hotspots:
        return station_verdict(stations, stations.hotspots[0])
    if not stations.comparable:
        return Verdict("No two stations did the same test on the same day, so they cannot be compared.")
    if not stations.moved:
        return Verdict("There are too few failures to compare the stations.")
    return Verdict("No station stands out for any mode.", "better")


def _side_findings(stations: Stations) -> list[str]:
    explained = [
        f"{_name(stations, spot)} has more {quoted(spot.mode.name)} failures, but they go with {_rival(spot)}: "
        "like for like, most of the gap disappears."
        for spot in stations.explained[:MOST_HOTSPOTS]
    ]
    told = [spot.mode for spot in stations.hotspots[:1] if spot.moved.helps()]
    return explained + [
        f"Moving {quoted(mode.name)} units helps: {_moved_rates(moved)}."
        for mode, moved in stations.moved
        if mode not in told and moved.helps(looks=len(stations.moved))
    ]


def station_verdict(stations: Stations, spot: Hotspot) -> Verdict:
    here, elsewhere = words.rates(spot.failures / spot.units, spot.expected / spot.units)
    rates = f"{here} of units against {elsewhere} elsewhere"
    text = f"{quoted(spot.mode.name)} concentrates on {_name(stations, spot)}: {rates}."
    if spot.moved.helps():
        text += f" Moving them helps: {_moved_rates(spot.moved)}."
    if spot.rival:
        text += f" No other station has {_rival(spot)}, so the cause may lie there instead."
    return Verdict(text, "unsure" if spot.rival else "worse", station_step(stations, spot))


def station_step(stations: Stations, spot: Hotspot) -> str:
    """A station that fails good units is at fault itself; one that finds real defects may only be fed them."""
    station, extra = _name(stations, spot), f"about {words.about(spot.excess)} extra {quoted(spot.mode.name)} failures"
    if spot.rival:
        return f"Check {station} and {_rival(spot)}, which go together and have {extra}."
    if spot.moved.helps() or spot.mode.label == "recovers":
        return f"Check the contacts and fixture on {station}, which has {extra}."
    return f"Check {station} and what feeds it: it has {extra}."


def station_chart(stations: Stations, spot: Hotspot, stamp: Stamp, most: int) -> Chart:
    failures, active = stations.failures[spot.mode.code], stations.peers(spot.station)
    rates = failures / stations.units.clip(1)
    shown = sorted(active, key=lambda at: (at != spot.station, -rates[at]))[:most]
    flagged = {other.station for other in stations.hotspots if other.mode is spot.mode}
    rows = [
        (
            parts.label(stations.names[at], 140),
            rates[at],
            f"<b>{words.rate(rates[at])}</b>  {failures[at]:,} of {stations.units[at]:,}",
            theme.WORSE if at in flagged else theme.MUTED,
        )
        for at in shown
    ]
    figure, height = bars(rows)
    name, mode = _name(stations, spot), quoted(spot.mode.name)
    finding = f"Only {name} fails units for {mode}"
    if spot.expected:
        finding = f"{mode} is {spot.failures / spot.expected:,.1f} times as common on {name}"
    reading = "Share of first tests" + (f", for {most} of {len(active):,} stations" if len(active) > most else "")
    return Chart(f"station-{stations.hotspots.index(spot) + 1}", finding, figure, stamp, reading, height, half=True)


def _name(stations: Stations, spot: Hotspot) -> str:
    return quoted(stations.names[spot.station])


def _rival(spot: Hotspot) -> str:
    assert spot.rival
    return group_name(spot.rival.heading, spot.rival.name)


def _moved_rates(moved: Moved) -> str:
    away, same = percent(moved.moved_passed / moved.moved), percent(moved.stayed_passed / moved.stayed)
    return f"{away} pass a retest on another station, against {same} on the same one"


def _moved_chart(stations: Stations, spot: Hotspot, stamp: Stamp, height: int) -> Chart:
    moved = spot.moved
    groups = [
        ("Same station", moved.stayed_passed, moved.stayed, theme.MUTED),
        ("Another station", moved.moved_passed, moved.moved, theme.BETTER),
    ]
    figure, _ = bars(
        [(name, n / of, f"<b>{percent(n / of)}</b>  {n:,} of {of:,}", fill) for name, n, of, fill in groups], full=1
    )
    finding = f"Units that fail on {_name(stations, spot)} pass more often once moved"
    reading = f"Share of {quoted(spot.mode.name)} units that pass their first retest"
    return Chart("moved-units", finding, figure, stamp, reading, height, half=True)


def _hotspot_table(stations: Stations) -> Table:
    rows = [
        {
            "Mode": spot.mode.name,
            "Station": stations.names[spot.station],
            "Units": spot.units,
            "First failures": spot.failures,
            "At the others' rate": round(spot.expected),
            "Extra": round(spot.excess),
        }
        for spot in stations.hotspots
    ]
    return Table("station-hotspots", "Differences beyond chance", pd.DataFrame(rows))


def _moved_table(stations: Stations) -> Table:
    table = pd.DataFrame([moved for _, moved in stations.moved])
    columns = {
        "Mode": [mode.name for mode, _ in stations.moved],
        "Retested in place": table.stayed,
        "Passed in place": table.stayed_passed / table.stayed,
        "Moved": table.moved,
        "Passed once moved": table.moved_passed / table.moved,
    }
    formats: dict[str, Format] = {"Passed in place": "rate", "Passed once moved": "rate"}
    return Table("moved-units", "First retests, on the same station or another", pd.DataFrame(columns), formats)


def _failure_table(stations: Stations) -> Table:
    table = pd.DataFrame(
        {"Station": stations.names, "Units": stations.units, "First failures": stations.failures.sum(0)}
    )
    table = table[table.Units > 0].assign(Rate=lambda rows: rows["First failures"] / rows.Units)
    return Table(
        "stations", "First failures at each station", table.sort_values("Rate", ascending=False), {"Rate": "rate"}
    )
