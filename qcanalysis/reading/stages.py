"""Daily counts in which the same units go through several stages, each with a row of its own."""

import re
from collections import Counter

from qcanalysis.reading.records import DailyCounts
from qcanalysis.reading.vocabulary import heading_words, names_stages, plain

_LOOKED_AT = 2_000  # rows, which show the pattern as well as all would
_FEWEST = 5  # different numbers of units handed on. Fewer may fit by chance


def find_stages(daily: DailyCounts) -> str | None:
    """The heading of the stages: by its name, or because one stage takes in what another found good."""
    several = [heading for heading, labels in daily.attributes.items() if len(labels.names) > 1]
    found = [heading for heading in several if names_stages(heading) or _are_unlike_stations(daily, heading)]
    return next(iter(found or [heading for heading in several if _hands_units_on(daily, heading)]), None)


def _are_unlike_stations(daily: DailyCounts, heading: str) -> bool:
    """ICT and FCT may follow each other, whereas Tester 1 and Tester 2 share the work."""
    kinds = {re.sub(r"\d+|\b\w\b", "", plain(name)).strip() for name in daily.attributes[heading].names}
    return "station" in heading_words(heading) and len(kinds) > 1


def _hands_units_on(daily: DailyCounts, heading: str) -> bool:
    """Whether, in most periods, the good units of one value are the units inspected of one and the same other."""
    columns = (daily.time.ticks, daily.attributes[heading].codes, daily.inspected, daily.defective)
    rows = list(zip(*(column[:_LOOKED_AT].tolist() for column in columns), strict=True))
    taking_in = {(tick, units): stage for tick, stage, units, _ in rows}
    handed: dict[tuple[int, int], list[int]] = {}
    for tick, stage, units, bad in rows:
        following = taking_in.get((tick, units - bad), stage)
        if bad and following != stage:
            handed.setdefault((stage, following), []).append(units - bad)
    with_defects = Counter(stage for _, stage, _, bad in rows if bad)
    return any(len({*good}) >= _FEWEST and len(good) > with_defects[stage] / 2 for (stage, _), good in handed.items())
