"""Stations that fail more than their share."""

import numpy as np
import pandas as pd

from qcanalysis.present import theme, words
from qcanalysis.present.section import Chart, Format, Section, Stamp, Table, Verdict
from qcanalysis.retest import wording
from qcanalysis.retest.charts import parts
from qcanalysis.retest.charts.outcomes import bars
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.stations import Hotspot, Moved, Stations
from qcanalysis.retest.wording import percent, quoted

MOST_HOTSPOTS = 3
MOST_BARS = 12
TITLE = "Stations"


def station_sections(results: RetestResults, stamp: Stamp) -> tuple[Section, ...]:
    if not (stations := results.stations):
        return ()
    stamp, spots = wording.scoped(results, stamp), stations.hotspots
    helped = [(mode, moved) for mode, moved in stations.moved if moved.helps(looks=len(stations.moved))]
    if spots:
        verdict = station_verdict(stations, spots[0])
    elif not (stations.comparable and stations.moved):
        verdict = Verdict(
            "There are too few failures, or no stations doing the same test on the same days, to compare."
        )
    else:
        verdict = Verdict("No mode concentrates on one station by more than chance would explain.", "better")
    charts = [station_chart(stations, spot, stamp, MOST_BARS) for spot in spots[:MOST_HOTSPOTS]]
    if spots and spots[0].moved.helps():
        charts.insert(1, _moved_chart(stations, spots[0], stamp))
    notes = [
        f"{quoted(mode.name)} units pass more often after a move to another station: {_moved_rates(moved)}."
        for mode, moved in helped
    ]
    tables = [_hotspot_table(stations)] * bool(spots) + [_moved_table(stations)] * bool(stations.moved)
    tables.append(_failure_table(stations))
    return (Section("stations", TITLE, verdict, charts=tuple(charts), tables=tuple(tables), notes=(*notes, _FAIR)),)


_FAIR = (
    "A station is compared only with others doing the same operation on the same day. It is pointed out at 1.5 times "
    "their rate or more, allowing for the number of modes and stations looked at."
)


def station_verdict(stations: Stations, spot: Hotspot) -> Verdict:
    here, elsewhere = words.rates(spot.failures / spot.units, spot.expected / spot.units)
    rates = f"{here} of units against {elsewhere} elsewhere"
    text = f"{quoted(spot.mode.name)} concentrates on {_name(stations, spot)}: {rates}."
    if spot.moved.helps():
        text += f" Moving them helps: {_moved_rates(spot.moved)}."
    return Verdict(text, "worse", station_step(stations, spot))


def station_step(stations: Stations, spot: Hotspot) -> str:
    """A station that fails good units is at fault itself; one that finds real defects may only be fed them."""
    station, extra = _name(stations, spot), f"about {words.about(spot.excess)} extra {quoted(spot.mode.name)} failures"
    if spot.moved.helps() or spot.mode.label == "recovers":
        return f"Check the contacts and fixture on {station}, which has {extra}."
    return f"Check {station} and what feeds it: it has {extra}."


def station_chart(stations: Stations, spot: Hotspot, stamp: Stamp, most: int) -> Chart:
    failures, active = stations.failures[spot.mode.code], np.flatnonzero(stations.units).tolist()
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
    times = (
        f"{spot.failures / spot.expected:,.1f} times as often as the others"
        if spot.expected
        else "and the others do not"
    )
    finding = f"{_name(stations, spot)} fails units for {quoted(spot.mode.name)} {times}"
    reading = "Share of first tests" + (f", for {most} of {len(active):,} stations" if len(active) > most else "")
    return Chart(f"station-{stations.hotspots.index(spot) + 1}", finding, figure, stamp, reading, height, half=True)


def _name(stations: Stations, spot: Hotspot) -> str:
    return quoted(stations.names[spot.station])


def _moved_rates(moved: Moved) -> str:
    away, same = percent(moved.moved_passed / moved.moved), percent(moved.stayed_passed / moved.stayed)
    return f"{away} pass a retest on another station, against {same} on the same one"


def _moved_chart(stations: Stations, spot: Hotspot, stamp: Stamp) -> Chart:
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
    height = station_chart(stations, spot, stamp, MOST_BARS).height
    return Chart("moved-units", finding, figure, stamp, reading, height, half=True)


def _hotspot_table(stations: Stations) -> Table:
    rows = [
        (
            spot.mode.name,
            stations.names[spot.station],
            spot.units,
            spot.failures,
            round(spot.expected),
            round(spot.excess),
        )
        for spot in stations.hotspots
    ]
    headings = ["Mode", "Station", "Units", "First failures", "At the others' rate", "Extra"]
    return Table("station-hotspots", "Differences beyond chance", pd.DataFrame(rows, columns=headings))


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
