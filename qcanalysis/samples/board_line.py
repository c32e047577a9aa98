"""A simulated board-test line with a repair loop, and the truth behind its data."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

START = date(2026, 1, 5)
DAYS = 117  # to a Friday, so that the last week is a working week
LIMIT = 3  # tests of an untouched board; it then goes to repair, or is scrapped
LINES = ("Line A", "Line B", "Line C")
SHIFTS = ("Night", "Early", "Late")
STATIONS = tuple(f"Tester {number}" for number in range(1, 7))
POWER_LIMITS = 17.0, 21.0  # dBm
HOUR = 3600  # seconds
DAY = 24 * HOUR


@dataclass(frozen=True)
class SimulatedMode:
    name: str
    rate: float  # of first failures
    faulty: float  # the share that cannot pass without a repair
    again: float  # the chance that a sound board fails again
    repairs: tuple[str, str]  # the usual one, and another
    mended: float  # the share of faulty boards that end up passing


MODES = (
    SimulatedMode("Solder short", 0.011, 0.90, 0.30, ("Remove bridge", "Replace IC"), 0.65),
    SimulatedMode("Probe contact", 0.018, 0.0, 0.12, ("Clean pads", "Clean pads"), 1.0),
    SimulatedMode("RF power low", 0.011, 0.30, 0.35, ("Replace amplifier", "Retune filter"), 0.80),
    SimulatedMode("Boot timeout", 0.006, 0.35, 0.35, ("Replace crystal", "Replace IC"), 0.60),
    SimulatedMode("Firmware checksum", 0.002, 0.75, 0.30, ("Reflash", "Replace IC"), 0.80),
    SimulatedMode("Missing component", 0.005, 1.0, 0.0, ("Add part", "Add part"), 0.97),
    SimulatedMode("LED colour", 0.0002, 0.50, 0.30, ("Replace LED", "Replace LED"), 0.90),
)
_SHORT, _CONTACT, _POWER, _BOOT, _CHECKSUM, _MISSING = range(6)
_PASS = len(MODES)
_REPAIRS = tuple(dict.fromkeys(repair for mode in MODES for repair in mode.repairs))
_BAD_STATION, _MENDED_STATION, _BAD_LINE = 3, 1, 1
# Days from the start.
_RISE, _FIX = 21, 42  # of RF power on the bad line
_WORN, _MENDED = 56, 70  # the probes of the mended station
_FAILING = 105  # those of the bad station, to the end


@dataclass(frozen=True)
class Truth:
    persistent: str = MODES[_SHORT].name
    always_repaired: str = MODES[_MISSING].name
    false_failure: str = MODES[_CONTACT].name
    mixed: str = MODES[_POWER].name  # also the mode that rises
    changes_code: tuple[str, str] = MODES[_BOOT].name, MODES[_CHECKSUM].name
    bad_station: str | None = STATIONS[_BAD_STATION]
    failing_since: date | None = START + timedelta(_FAILING)
    mended_station: str | None = STATIONS[_MENDED_STATION]
    bad_line: str | None = LINES[_BAD_LINE]
    rise: date | None = START + timedelta(_RISE)
    fix: date | None = START + timedelta(_FIX)


@dataclass(frozen=True, eq=False)
class BoardLine:
    log: pd.DataFrame  # a row per test, about 1.13 per board
    truth: Truth


def simulate_board_line(units: int = 36_000, seed: int = 7, troubled: bool = True) -> BoardLine:
    """An untroubled line has the same modes, but no bad station and no rise."""
    rng = np.random.default_rng(seed)
    tests = pd.DataFrame({"second": np.sort(rng.integers(0, DAYS * DAY, units)), "unit": np.arange(units)})
    tests["line"], tests["station"] = rng.integers(len(LINES), size=units), rng.integers(len(STATIONS), size=units)
    tests["mode"] = _first_results(tests, troubled, rng)
    tests["faulty"] = rng.random(units) < np.array([*(mode.faulty for mode in MODES), 0])[tests["mode"]]
    rounds = [tests.assign(attempt=1, code=tests["mode"], repair=-1)]
    for _ in range(LIMIT - 1):
        rounds.append(_retest(rounds[-1], troubled, rng))
    untouched = pd.concat(rounds)
    rows = pd.concat([untouched, _repair(untouched.drop_duplicates("unit", keep="last"), rng)])
    rows = rows[rows.second < DAYS * DAY].sort_values("second", kind="stable")
    calm = Truth(bad_station=None, failing_since=None, mended_station=None, bad_line=None, rise=None, fix=None)
    return BoardLine(_as_exported(rows, rng), Truth() if troubled else calm)


@cache
def board_line_csv() -> bytes:
    return simulate_board_line().log.to_csv(index=False, lineterminator="\n").encode()


def _worn_probes(second: pd.Series, station: NDArray | pd.Series) -> pd.Series:
    day = second // DAY
    return ((station == _BAD_STATION) & (day >= _FAILING)) | (
        (station == _MENDED_STATION) & day.between(_WORN, _MENDED - 1)
    )


def _first_results(tests: pd.DataFrame, troubled: bool, rng: np.random.Generator) -> NDArray:
    factors = {
        _CONTACT: np.where(_worn_probes(tests.second, tests.station), 14, 1),
        _POWER: np.where((tests.line == _BAD_LINE) & tests.second.between(_RISE * DAY, _FIX * DAY), 9, 1),
    }
    draw, mode = rng.random(len(tests)), np.zeros(len(tests), np.int8)
    for index, kind in enumerate(MODES):
        draw -= kind.rate * (factors.get(index, 1) if troubled else 1)
        mode += draw >= 0
    return mode


def _retest(last: pd.DataFrame, troubled: bool, rng: np.random.Generator) -> pd.DataFrame:
    """A missing part is plain to see, so that board goes straight to repair."""
    due = last[(last.code != _PASS) & (last["mode"] != _MISSING)]
    size, first = len(due), due["mode"].to_numpy()
    station = np.where(rng.random(size) < 0.5, due.station, rng.integers(len(STATIONS), size=size))
    again = np.array([mode.again for mode in MODES])[first]
    again[troubled & (first == _CONTACT) & _worn_probes(due.second, station)] = 0.6
    code = np.where((first == _BOOT) & (rng.random(size) < 0.6), _CHECKSUM, due.code)
    return due.assign(
        second=due.second + 60 + rng.exponential(240, size).astype(np.int64),
        station=station,
        code=np.where(due.faulty | (rng.random(size) < again), code, _PASS),
        attempt=due.attempt + 1,
    )


def _repair(last: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    """Of the boards that cannot be mended, half are scrapped at once, and half fail once more after a repair."""
    due = last[last.code != _PASS]
    mended = ~due.faulty | (rng.random(len(due)) < np.array([mode.mended for mode in MODES])[due["mode"]])
    choices = np.array([[_REPAIRS.index(repair) for repair in mode.repairs] for mode in MODES])
    repaired = due.assign(
        second=due.second + HOUR + rng.exponential(10 * HOUR, len(due)).astype(np.int64),
        station=rng.integers(len(STATIONS), size=len(due)),
        code=np.where(mended, _PASS, due.code),
        attempt=due.attempt + 1,
        repair=choices[due["mode"], (rng.random(len(due)) < 0.25).astype(int)],
    )
    return repaired[mended | (rng.random(len(due)) < 0.5)]


def _power_readings(rows: pd.DataFrame, rng: np.random.Generator) -> NDArray[np.float64]:
    """A board that fails on power and then passes untouched only just does. Other failures end the test sooner."""
    size, (low, high) = len(rows), POWER_LIMITS
    marginal = (rows["mode"] == _POWER) & (rows.repair < 0)
    passing = np.where(marginal, low + rng.exponential(0.25, size), rng.normal((low + high) / 2, 0.55, size))
    failing = low - 0.01 - rng.exponential(np.where(rows.faulty, 1.5, 0.2))
    return np.select([rows.code == _PASS, rows.code == _POWER], [passing.clip(low, high), failing], np.nan).round(2)


def _as_exported(rows: pd.DataFrame, rng: np.random.Generator) -> pd.DataFrame:
    second = rows.second.to_numpy()
    return pd.DataFrame(
        {
            "timestamp": np.datetime64(START, "s") + second,
            "serial": "SIM" + pd.Series(rows.unit.to_numpy() + 10_000_000).astype("int64[pyarrow]").astype("str"),
            "line": pd.Categorical.from_codes(rows.line, LINES),
            "shift": pd.Categorical.from_codes((second + 2 * HOUR) % DAY // (8 * HOUR), SHIFTS),
            "station": pd.Categorical.from_codes(rows.station, STATIONS),
            "attempt": rows.attempt.to_numpy(),
            "result": pd.Categorical.from_codes(rows.code, [*(mode.name for mode in MODES), "PASS"]),
            "repair": pd.Categorical.from_codes(rows.repair, _REPAIRS),
            "reading": _power_readings(rows, rng),
            "low limit": POWER_LIMITS[0],
            "high limit": POWER_LIMITS[1],
        }
    )
