"""Daily counts with a row for each type of defect, in which the sample must count once."""

from dataclasses import replace

import numpy as np
from numpy.typing import NDArray

from qcanalysis.reading import limits
from qcanalysis.reading.cells.labels import BLANK, last_written
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.ledger import Ledger
from qcanalysis.reading.rows import Rows, groups, occurrence
from qcanalysis.reading.vocabulary import names_samples

TYPE = "type:"  # before a type's name among a row's numbers
_TYPE_CELLS = 50_000_000


def one_row_per_sample(rows: Rows, ledger: Ledger, outnumber: str, several: bool) -> Rows:
    """`inspected` is 0 where a row leaves it blank, and negative where the row is its own share of the sample."""
    rows = replace(rows, attributes={heading: rows.attributes[heading] for heading in _sample_attributes(rows)})
    sample, stated = _samples(rows), rows.numbers["inspected"]
    inspected = np.bincount(sample, np.maximum(-stated, 0)).astype(np.int64)
    np.maximum.at(inspected, sample, stated)
    defective = np.bincount(sample, rows.numbers["defective"]).astype(np.int64)
    excess = (defective > inspected) & (inspected > 0) & (not several)
    if excess.mean() > limits.UNUSABLE_SHARE:
        first = np.flatnonzero(excess[sample])[0]
        raise InputError(
            f"The defects of the sample in {ledger.name_row(rows.ids[first])} add up to {defective[sample[first]]:,}, "
            f"but only {inspected[sample[first]]:,} units were inspected. {outnumber}"
        )
    ledger.set_aside(rows.ids[excess[sample]], "More defects than units inspected")
    ledger.set_aside(rows.ids[(inspected == 0)[sample]], "No number inspected")
    if not (usable := (inspected > 0) & ~excess).any():
        raise ledger.nothing_left()
    if len(inspected) < len(rows) and stated.max() > 0:
        ledger.remarks.append("Each sample has a row for each type of defect, so its units were counted once.")
    merged = rows.take(np.unique(sample, return_index=True)[1])
    numbers = {**merged.numbers, "inspected": inspected, "defective": defective} | _by_type(rows, sample)
    return replace(merged, numbers=numbers).take(usable)


def _sample_attributes(rows: Rows) -> list[str]:
    """Those that tell samples apart, such as the line, and not those that describe a defect, such as its severity."""
    chosen = [heading for heading in rows.attributes if names_samples(heading)]
    key = groups(rows.time.ticks, rows.labels["defect_type"].codes, *(rows.attributes[name].codes for name in chosen))
    for heading, labels in rows.attributes.items():
        finer = groups(key, labels.codes)
        if heading not in chosen and finer.max() > key.max():
            chosen, key = [*chosen, heading], finer
    key = groups(rows.time.ticks, *(rows.attributes[name].codes for name in chosen))
    return [heading for heading, labels in rows.attributes.items() if groups(key, labels.codes).max() == key.max()]


def _samples(rows: Rows) -> NDArray[np.intp]:
    """A new sample begins where the size differs, or where a type comes up again."""
    stated = rows.numbers["inspected"]
    key = groups(rows.files, rows.time.ticks, *(labels.codes for labels in rows.attributes.values()))
    above = last_written(stated == 0)
    size = np.where(key[above] == key, np.maximum(stated[above], 0), 0)
    if (stated == 0).mean() > 0.2 and stated.min() == 0:  # only each sample's first row gives the size
        return groups(key, np.where(size > 0, above, -1))
    return groups(key, size, occurrence(key, size, rows.labels["defect_type"].codes) * (size > 0))


def _by_type(rows: Rows, sample: NDArray[np.intp]) -> dict[str, NDArray]:
    types, samples = rows.labels["defect_type"], int(sample.max()) + 1
    most = min(limits.MODES, _TYPE_CELLS // samples)
    limits.check(len(types.names), most, "different types of defect", "Choose a column of defect codes, not free text.")
    counts = np.zeros((len(types.names), samples), np.int64)
    np.add.at(counts, (types.codes, sample), rows.numbers["defective"])
    names = ["No type given" if name == BLANK else name for name in types.names]
    return {TYPE + name: row for name, row in zip(names, counts, strict=True) if row.any()}
