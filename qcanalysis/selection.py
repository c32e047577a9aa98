"""Which part of the data the user is looking at."""

import functools
from collections.abc import Iterable, Mapping
from dataclasses import dataclass
from datetime import date, timedelta

import numpy as np
from numpy.typing import NDArray

from qcanalysis.present import words
from qcanalysis.problems.problem import WEEKDAY, WEEKDAYS
from qcanalysis.reading.cells.labels import look_up
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.records import DAY, Labels, Timeline
from qcanalysis.reading.vocabulary import fold


@dataclass(frozen=True)
class Selection:
    """Filters shared by every page. In a log they pick whole histories, by the first attempt."""

    where: tuple[tuple[str, tuple[str, ...]], ...] = ()  # (heading, the values to keep)
    start: date | None = None
    end: date | None = None
    excluded: tuple[date, ...] = ()

    def describe(self) -> tuple[str, ...]:
        filters = [f"{heading}: {words.listed(values)}" for heading, values in self.where]
        if self.start and self.end:
            filters.append(words.day_range(self.start, self.end))
        elif day := self.start or self.end:
            filters.append(f"{'from' if self.start else 'up to'} {words.day(day)}")
        if self.excluded:
            filters.append("excluding " + words.listed([words.day(day) for day in sorted(self.excluded)]))
        return tuple(filters)

    def keep(
        self, attributes: Mapping[str, Labels], time: Timeline | None, rows: NDArray | slice
    ) -> NDArray[np.bool_] | None:
        """Which of `rows` are chosen, or None for all of them."""
        masks = [_matching(_column(attributes, time, name), name, values) for name, values in self.where]
        if time is not None and (self.start or self.end or self.excluded):
            moments = time.ticks.view("datetime64[ms]")
            if self.start:
                masks.append(moments >= np.datetime64(self.start))
            if self.end:
                masks.append(moments < np.datetime64(self.end + timedelta(days=1)))
            if self.excluded:
                masks.append(~np.isin(time.ticks // DAY, np.array(self.excluded, "datetime64[D]").astype(int)))
        if not masks:
            return None
        keep = functools.reduce(np.logical_and, masks)[rows]
        if not keep.any():
            raise InputError("No rows are left under these filters. Widen the dates or remove a filter.")
        return keep


def _column(attributes: Mapping[str, Labels], time: Timeline | None, heading: str) -> Labels:
    if heading == WEEKDAY and time is not None and not has_attribute(attributes, heading):
        return Labels((time.ticks // DAY + date(1970, 1, 1).weekday()) % 7, WEEKDAYS)
    return find_attribute(attributes, heading)


def has_attribute(attributes: Iterable[str], heading: str) -> bool:
    return fold(heading) in map(fold, attributes)


def find_attribute(attributes: Mapping[str, Labels], heading: str) -> Labels:
    for name, labels in attributes.items():
        if fold(name) == fold(heading):
            return labels
    offer = f"Choose from {words.listed(list(attributes), most=12)}." if attributes else "The file has no such columns."
    raise InputError(f'There is no column "{heading}" to filter or group by. {offer}')


def _matching(labels: Labels, heading: str, values: tuple[str, ...]) -> NDArray[np.bool_]:
    wanted = {fold(value) for value in values}
    chosen = np.array([fold(name) in wanted for name in labels.names])
    if not chosen.any():
        found = words.listed(labels.names, most=8)
        raise InputError(f'No row has {words.listed(values)} in the column "{heading}", which holds {found}.')
    return look_up(chosen, labels.codes)
