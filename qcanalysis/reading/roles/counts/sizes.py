"""Which columns say how many units a sample had."""

from collections.abc import Sequence

from qcanalysis.reading.columns import Column
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.roles.counts.arithmetic import add_up, count_excesses, fits_in, stated_shares, sums_of
from qcanalysis.reading.roles.counts.outcomes import defective_columns
from qcanalysis.reading.roles.counts.start import good_columns, rate_columns
from qcanalysis.reading.roles.draft import Draft
from qcanalysis.reading.vocabulary import EXACT

_WORTH_ASKING = 0.01  # between the defect rates that two readings of "Output" give, as at 11% and 10%
_PROOF = 3  # rows that only one of the two readings explains
_MOST = 0.9  # of the rows; the rest may be slips or totals


def size_columns(draft: Draft) -> list[Column]:
    """The likeliest first. The units produced serve only where the file does not say how many were inspected."""
    sizes = [
        c for c in draft.named_counts("inspected") if int(c.score("inspected")) > int(c.score("defective", "good"))
    ]
    sizes = [column for column in sizes if not column.mentions("retest")]
    sizes = [column for column in sizes if not column.is_row_numbers] or sizes
    bare = [column for column in draft.named_counts("count") if not column.mentions("defective", "good")]
    bare = [column for column in bare if not column.is_row_numbers and column.words not in (["no"], ["nr"])]
    sizes = [column for column in sizes if column.score("vague") < EXACT] or bare or sizes
    sizes = [column for column in sizes if not column.mentions("produced")] or sizes
    return [column for column in sizes if column.is_headed("inspected", "count")] or sizes


def with_sizes(draft: Draft) -> list[Draft]:
    """A draft for each column that could give the units inspected. Without one, they are the good and the bad."""
    sizes = size_columns(draft) if draft.is_open("inspected") else []
    if not draft.has("inspected") and not any(column.mentions("inspected") for column in sizes):
        paired = _with_good_and_bad(draft)
        if paired.has_all("good", "defective"):
            return [paired]
    if not (sizes and draft.has("defective")):
        return draft.each("inspected", sizes)
    bad = draft["defective"]
    sizes = [column for column in sizes if not _has_total(column, bad, among=sizes)]  # "Output" beside "Input"
    sizes = _of_the_same_things(sizes, draft)
    sizes = [column for column in sizes if fits_in(bad, column)] or sizes[:1]
    return [each for size in sizes for each in _readings_of(size, draft)] or [draft]


def _of_the_same_things(sizes: list[Column], draft: Draft) -> list[Column]:
    """Defective pieces cannot be set against boxes or panels."""
    bad = draft["defective"]
    of_pieces = bad.has_word("pieces") and not bad.has_word("amounts")  # a "Qty" could be of anything
    if draft.wants_defects or not of_pieces or bad.has_word("containers"):
        return sizes
    same = [column for column in sizes if not column.has_word("containers")]
    if sizes and not same:
        raise InputError(
            f'The columns "{bad.heading}" and "{sizes[0].heading}" seem to count different things. Give both in '
            f'single units or, if they do count the same, give "{sizes[0].heading}" the role inspected.'
        )
    return same


def _with_good_and_bad(draft: Draft) -> Draft:
    if draft.chose("good") and (defective := defective_columns(draft)):
        return draft.giving("defective", defective[0])
    return draft.giving("good", good_columns(draft)[:1]) if draft.has("defective") else draft


def _readings_of(size: Column, draft: Draft) -> list[Draft]:
    """Units produced include the defective, unless the table shows that they are the good ones alone."""
    as_all, as_good = draft.giving("inspected", [size]), draft.giving("good", [size])
    if not (size.mentions("produced") and draft.is_open("good")):
        return [as_all]
    made, bad = size.numbers, sums_of(draft.all_of("defective"))
    by_rate = _rate_divides_by_sum(made, bad, rate_columns(draft))
    if by_rate or _counts_good_units(size, bad, as_all):
        return [as_good]
    left_open = by_rate is None and size.has_word("output") and not draft.wants_defects and _matters(made, bad)
    return [as_all, as_good] if left_open or count_excesses(draft["defective"], size) else [as_all]


def _has_total(column: Column, bad: Column, among: Sequence[Column]) -> bool:
    """Whether another column holds the sum of this one and the defective."""
    return any(other.cells != column.cells and add_up([column, bad], other) for other in among)


def _counts_good_units(size: Column, bad: Sequence[float], draft: Draft) -> bool:
    """With the defective it gives another column or a few fixed lot sizes; or a column of good units repeats it."""
    rows = [row for row, made in enumerate(size.numbers) if made > 0 and bad[row] > 0]
    if len(rows) < _PROOF:
        return False
    made, with_bad = [size.numbers[row] for row in rows], [size.numbers[row] + bad[row] for row in rows]

    def holds(column: Column, numbers: Sequence[float]) -> bool:
        return sum(column.numbers[row] == number for row, number in zip(rows, numbers, strict=True)) > _MOST * len(rows)

    return (
        any(column.is_whole and holds(column, with_bad) for column in draft.free())
        or any(holds(column, made) for column in good_columns(draft))
        or len({*made}) > _PROOF * len({*with_bad})
    )


def _rate_divides_by_sum(made: Sequence[float], bad: Sequence[float], rates: Sequence[Column]) -> bool | None:
    """Whether the file's own rate is of the units made plus the defective, or of those made. None if neither shows."""
    rows = [row for row, units in enumerate(made) if units > 0 and bad[row] > 0]
    for stated in (shares for column in rates for shares in stated_shares(column)):
        of_sum = {row for row in rows if _rounds_to(bad[row] / (made[row] + bad[row]), *stated[row])}
        of_made = {row for row in rows if _rounds_to(bad[row] / made[row], *stated[row])}
        for answer, fitting, other in ((True, of_sum, of_made), (False, of_made, of_sum)):
            if len(fitting) > _MOST * len(rows) and len(fitting - other) >= len(other - fitting) + _PROOF:
                return answer
    return None


def _rounds_to(share: float, stated: float, last_place: float) -> bool:
    return abs(share - stated) <= last_place / 2 + 1e-9


def _matters(made: Sequence[float], bad: Sequence[float]) -> bool:
    units, defective = sum(number for number in made if number > 0), sum(bad)
    return units > 0 and defective > 0 and defective / units - defective / (units + defective) >= _WORTH_ASKING
