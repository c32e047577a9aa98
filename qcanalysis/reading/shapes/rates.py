"""Defective units worked out from a defect rate or a yield."""

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading.cells.labels import distinct, having
from qcanalysis.reading.cells.numbers import read_numbers
from qcanalysis.reading.errors import InputError, Question
from qcanalysis.reading.table import Fault, Table
from qcanalysis.reading.vocabulary import VALUES, heading_words

_LOWEST_YIELD = 50  # percent. A rate above this is likelier to be a yield than a defect rate
_NEARLY_ALWAYS = 0.9  # of the rows; the rest may be bad days
_SLIPS = 0.05  # of the rows may be mistyped
_ROUNDING = 0.501  # of the last decimal place, with room for floating-point error
_DECIMALS = 9  # a rate with more was not rounded


def defective_from_rate(
    table: Table, inspected: NDArray, in_percent: bool | None, remarks: list[str]
) -> tuple[NDArray[np.float64], Fault]:
    texts, words = distinct(table.column("rate")), {*heading_words(table.roles["rate"])}
    in_ppm = bool(words & {"ppm", "dppm"}) or any("ppm" in text.lower() for text in texts.names)
    values = read_numbers(table.column("rate"), whole=in_ppm)
    signed = having(texts, lambda text: "%" in text or "％" in text)
    if gives_defects_per_unit(table.roles["rate"]):
        defects = np.round(values / (100 if "dhu" in words else 1) * inspected)
        return defects, table.fault("rate", np.isinf(values) | (values < 0), "Rate is not a number", "a number")
    if in_ppm:
        share = values / 1e6
    elif "permille" in words or any("‰" in text for text in texts.names):
        share = values / 1000
    elif signed.any() or _is_percent(table, values, inspected, in_percent):
        share = np.where(_are_fractions(values, signed), values, values / 100)
    else:
        share = values
    unusable = (share < 0) | (share > 1)
    units = np.round(np.where(unusable, np.nan, share) * inspected)
    fault = table.fault("rate", unusable, "Rate is not between 0 and 100%", "a rate between 0 and 100%")
    return inspected - units if _is_yield(table, share, remarks) else units, fault


def _are_fractions(percentages: NDArray, signed: NDArray[np.bool_]) -> NDArray[np.bool_]:
    """Among yields such as 97.5, a 0.975 is from a cell that a spreadsheet formats as a percentage."""
    high = percentages > _LOWEST_YIELD
    yields = np.count_nonzero(high) > np.count_nonzero((percentages > 1) & ~high)
    return yields & ~signed & (percentages > _LOWEST_YIELD / 100) & (percentages <= 1)


def gives_defects_per_unit(heading: str) -> bool:
    words = heading_words(heading)
    return words[-2:] == ["per", "unit"] or not VALUES["per_unit"].isdisjoint(words)


def _is_yield(table: Table, share: NDArray, remarks: list[str]) -> bool:
    """Under a heading that does not say, such as "%", 98% is a yield."""
    heading, named = table.roles["rate"], table.meanings("rate")
    bare = {*heading_words(heading)} <= VALUES["percent"] | {"rate"}
    if "yield" in named or ("rate" in named and not bare):
        return "yield" in named
    if ("good" in named) != ("defective" in named):
        return "good" in named
    high = np.count_nonzero(share > _LOWEST_YIELD / 100) > _NEARLY_ALWAYS * np.count_nonzero(~np.isnan(share))
    if high:
        remarks.append(f'The column "{heading}" was read as the share of good units, as it is nearly always over half.')
    return bool(high)


def _is_percent(table: Table, values: NDArray, inspected: NDArray, told: bool | None) -> bool:
    """Whether 0.5 means 0.5%. A spreadsheet stores 50% as 0.5, so a heading with % does not settle it."""
    known = np.isfinite(values) & (inspected > 0)
    values, inspected, heading = values[known], inspected[known], table.roles["rate"]
    if np.count_nonzero(values > 1) > _SLIPS * len(values) or not values.any():
        return True
    if told is not None:
        return told
    if "yield" in table.meanings("rate") or {"fraction", "proportion", "p"} & {*heading_words(heading)}:
        return False
    as_percent, as_fraction = (_gives_whole_units(values, inspected / scale) for scale in (100, 1))
    if as_fraction and not as_percent:
        return False
    if {*heading_words(heading)} & VALUES["percent"] and table.sheets[0].encoding:  # a text file, not a workbook
        return True
    example = values[values > 0][0] if (values > 0).any() else 0
    choices = ((f"{example:g}%", True), (f"{100 * example:g}%", False))
    question = Question("rate_in_percent", f'What does {example:g} in the column "{heading}" mean?', choices)
    raise InputError(
        f'The rates in "{heading}" could be percentages or fractions. Say which, or add % signs.', question
    )


def _gives_whole_units(values: NDArray, units_per_point: NDArray) -> bool:
    """Whether the rates, as far as their decimals go, work out to whole numbers of units."""
    exact = (places for places in range(_DECIMALS) if np.allclose(values, values.round(places), 0, 1e-12))
    decimals = next(exact, _DECIMALS)
    units = values * units_per_point
    return bool(np.mean(np.abs(units - units.round()) <= _ROUNDING * 10.0**-decimals * units_per_point) > 1 - _SLIPS)
