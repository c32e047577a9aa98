"""A simulated board-test line, with the truth behind its data."""

from dataclasses import dataclass
from datetime import date, timedelta
from functools import cache

import numpy as np
import pandas as pd
from numpy.typing import NDArray

START = date(2026, 1, 5)
DAYS = 120
LIMIT = 4
LINES = ("Line A", "Line B", "Line C")
SHIFTS = ("Night", "Early", "Late")
STATIONS = tuple(f"Tester {number}" for number in range(1, 7))
DAY = 86_400  # seconds


@dataclass(frozen=True)
class SimulatedMode:
    name: str
    rate: float  # of first failures
    dead: float  # the share that can never pass
    again: float  # the chance that a sound board fails again


MODES = (
    SimulatedMode("Solder short", 0.013, 0.90, 0.30),
    SimulatedMode("Probe contact", 0.018, 0.0, 0.12),
    SimulatedMode("RF power low", 0.011, 0.33, 0.35),
    SimulatedMode("Boot timeout", 0.006, 0.40, 0.40),
    SimulatedMode("Firmware checksum", 0.002, 0.75, 0.30),
    SimulatedMode("LED colour", 0.0002, 0.50, 0.30),
)
_SHORT, _CONTACT, _POWER, _BOOT, _CHECKSUM = range(5)
_PASS = len(MODES)
_BAD_STATION, _BAD_LINE = 3, 1
_RISE, _FIX = 56, 91  # days from the start


@dataclass(frozen=True)
class Truth:
    persistent: str = MODES[_SHORT].name
    false_failure: str = MODES[_CONTACT].name
    mixed: str = MODES[_POWER].name  # also the mode that rises
    changes_code: tuple[str, str] = MODES[_BOOT].name, MODES[_CHECKSUM].name
    bad_station: str | None = STATIONS[_BAD_STATION]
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
    second = np.sort(rng.integers(0, DAYS * DAY, units))
    line, station = rng.integers(len(LINES), size=units), rng.integers(len(STATIONS), size=units)
    mode = _first_results(second // DAY, line, station, troubled, rng)
    tests = pd.DataFrame({"second": second, "unit": np.arange(units), "line": line, "station": station, "code": mode})
    attempts = [tests.assign(attempt=1)]
    dead = rng.random(units) < np.array([*(kind.dead for kind in MODES), 0])[mode]
    for _ in range(LIMIT - 1):
        attempts.append(_retest(attempts[-1], mode, dead, troubled, rng))
    rows = pd.concat(attempts).sort_values("second", kind="stable")
    truth = Truth() if troubled else Truth(bad_station=None, bad_line=None, rise=None, fix=None)
    return BoardLine(_as_exported(rows[rows.second < DAYS * DAY]), truth)


@cache
def board_line_csv() -> bytes:
    return simulate_board_line().log.to_csv(index=False, lineterminator="\n").encode()


def _first_results(day: NDArray, line: NDArray, station: NDArray, troubled: bool, rng: np.random.Generator) -> NDArray:
    factors = {
        _CONTACT: np.where(station == _BAD_STATION, 6, 1),
        _POWER: np.where((line == _BAD_LINE) & (day >= _RISE) & (day < _FIX), 9, 1),
    }
    draw, mode = rng.random(len(day)), np.zeros(len(day), np.int8)
    for index, kind in enumerate(MODES):
        draw -= kind.rate * (factors.get(index, 1) if troubled else 1)
        mode += draw >= 0
    return mode


def _retest(last: pd.DataFrame, mode: NDArray, dead: NDArray, troubled: bool, rng: np.random.Generator) -> pd.DataFrame:
    due = last[last.code != _PASS]
    due = due[~(dead[due.unit] & (due.attempt > 1) & (rng.random(len(due)) < 0.05))]  # pulled for repair
    size, first = len(due), mode[due.unit]
    station = np.where(rng.random(size) < 0.5, due.station, rng.integers(len(STATIONS), size=size))
    again = np.array([kind.again for kind in MODES])[first]
    again[troubled & (first == _CONTACT) & (station == _BAD_STATION)] = 0.5
    code = np.where((first == _BOOT) & (rng.random(size) < 0.6), _CHECKSUM, due.code)
    return due.assign(
        second=due.second + 120 + rng.exponential(2 * 3600, size).astype(np.int64),
        station=station,
        code=np.where(dead[due.unit] | (rng.random(size) < again), code, _PASS),
        attempt=due.attempt + 1,
    )


def _as_exported(rows: pd.DataFrame) -> pd.DataFrame:
    second = rows.second.to_numpy()
    return pd.DataFrame(
        {
            "timestamp": np.datetime64(START, "s") + second,
            "serial": "SIM" + pd.Series(rows.unit.to_numpy() + 10_000_000).astype("int64[pyarrow]").astype("str"),
            "line": pd.Categorical.from_codes(rows.line, LINES),
            "shift": pd.Categorical.from_codes((second + 2 * 3600) % DAY // (8 * 3600), SHIFTS),
            "station": pd.Categorical.from_codes(rows.station, STATIONS),
            "attempt": rows.attempt.to_numpy(),
            "result": pd.Categorical.from_codes(rows.code, [*(kind.name for kind in MODES), "PASS"]),
        }
    )
