"""The trend of each line, shift, product or station."""

from dataclasses import dataclass

import numpy as np

from qcanalysis.defects.cost import extra_defects
from qcanalysis.defects.inspections import Inspections
from qcanalysis.defects.trend import Trend, find_trend
from qcanalysis.reading.records import Labels


@dataclass(frozen=True, eq=False)
class Group:
    name: str
    trend: Trend
    extra: float  # defects among its inspected units beyond its own earlier rate


def break_down(inspections: Inspections, column: Labels, only: str | None = None) -> tuple[Group, ...]:
    """Most extra defects first, and among equals the highest rate."""
    labels = inspections.labels(column)
    order = np.argsort(labels.codes, kind="stable")
    members = np.split(order, np.cumsum(np.bincount(labels.codes, minlength=len(labels.names)))[:-1])
    present = {name: rows for name, rows in zip(labels.names, members, strict=True) if len(rows)}
    groups = []
    for name, rows in present.items() if only is None else [(only, present[only])]:
        trend = find_trend(inspections.count(rows), looks=len(present))
        extra = extra_defects(trend, trend.counts.inspected)
        groups.append(Group(name, trend, extra.units.value if extra else 0.0))
    return tuple(sorted(groups, key=lambda group: (-group.extra, -group.trend.counts.pooled)))
