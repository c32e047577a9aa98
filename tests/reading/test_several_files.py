"""Overlapping exports count once, different lines add up, and what could be either is a question."""

from datetime import date, datetime, timedelta
from itertools import pairwise

import numpy as np
import pytest
from hypothesis import given, settings
from hypothesis import strategies as st

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.records import PASSED
from qcanalysis.reading.source import ReadOptions, Source
from tests.reading.reading_helpers import histories, read, refusal

COUNTS, LOG = "date,inspected,defective", "time,serial,result"


def day(number):
    return date(2026, 3, 1) + timedelta(number)


def csv(header, rows):
    return "".join(",".join(map(str, row)) + "\n" for row in [[header], *rows])


def line_of(seed, days=40, size=None, rate=0.04):
    rng = np.random.default_rng(seed)
    sizes = [size] * days if size else rng.integers(800, 1200, days).tolist()
    return [(day(n), units, int(rng.binomial(units, rate))) for n, units in enumerate(sizes)]


def half_of(row):
    return (row[0], row[1] // 2, row[2] // 2, *row[3:])


def added(*lines):
    return tuple(sum(row[column] for line in lines for row in line) for column in (1, 2))


def totals(records):
    if records.daily:
        return records.daily.inspected.sum(), records.daily.defective.sum()
    failed = records.log.mode.codes[records.log.starts[:-1]] != PASSED
    return len(failed), failed.sum()


def joined(*files, header=COUNTS, **options):
    return totals(read(*(csv(header, rows) for rows in files), **options))


def delivered(*deliveries, header=COUNTS):
    """As in a saved line: each delivery is {name: rows}, with its answer under "overlap"."""
    sources = [
        Source(name, csv(header, rows).encode(), number, files.get("overlap"))
        for number, files in enumerate(deliveries, 1)
        for name, rows in files.items()
        if name != "overlap"
    ]
    return totals(read_sources(sources, ReadOptions()))


A, B = line_of(1), line_of(2)
ONE_LINE = {
    "a half-finished last day": [[*A[:20], half_of(A[20])], A[17:]],
    "only that day shared": [A[20:], [*A[:20], half_of(A[20])]],
    "that day finished in a short file": [[*A[:39], half_of(A[39])], A[37:]],
    "a half-begun first day": [A[:25], [half_of(A[20]), *A[21:]]],
    "each export from the start": [A[:10], A[:20], A, A[:30]],
    "single days and their month": [*([row] for row in A), A],
    "a corrected day": [[*A[:22], (*A[22][:2], 300), *A[23:30]], A[18:]],
    "the same file twice": [A, A],
}


@pytest.mark.parametrize("case", ONE_LINE)
def test_exports_of_one_line_count_once(case):
    assert joined(*ONE_LINE[case]) == added(A)


def test_lines_add_up_whole_while_each_counts_once():
    assert joined(A[:25], B[:12], B[30:], A[20:], B[8:33], A[:25]) == added(A, B)


def test_a_working_week_tells_lines_apart():
    assert joined(A[10:15], B[10:15]) == added(A[10:15], B[10:15])


def test_a_file_a_day_from_each_of_two_lines_adds_up():
    assert joined(*([row] for row in A[:20] + B[:20])) == added(A[:20], B[:20])
    assert (
        refusal(*(csv(COUNTS, [part]) for row in A[:20] for part in (half_of(row), row))).question.option == "overlap"
    )


def test_lines_that_mostly_agree_only_because_defects_are_rare_add_up():
    one, other = (line_of(seed, 90, size=50, rate=0.003) for seed in (3, 4))
    assert np.mean([a == b for a, b in zip(one, other, strict=True)]) > 0.7
    assert joined(one, other) == added(one, other)


EITHER = {
    "two days of another line": (A, B[10:12]),
    "one day each": (A[:1], B[:1]),
    "a whole day at the edge": (A[:21], B[20:]),
    "a morning and an afternoon": ([*A[:20], half_of(A[20])], [(day(20), 620, 30), *A[21:]]),
    "the same samples with other defects": (A, [(when, size, bad + 1) for when, size, bad in A]),
    "a quiet week inside a quiet month": (line_of(0, 30, 50, 0), line_of(0, 30, 50, 0)[10:15]),
}


@pytest.mark.parametrize("case", EITHER)
def test_what_could_be_either_is_asked_with_both_totals(case):
    question = refusal(*(csv(COUNTS, rows) for rows in EITHER[case])).question
    assert question.option == "overlap"
    for label, answer in question.choices:
        assert "({1:,} defective of {0:,})".format(*joined(*EITHER[case], overlap=answer)) in label
    assert joined(*EITHER[case], overlap="add") == added(*EITHER[case]) != joined(*EITHER[case], overlap="replace")


def test_an_answer_settles_only_what_was_in_doubt():
    assert joined(A[:25], A[20:], B[:2], overlap="add") == added(A, B[:2])
    assert joined(A, B, overlap="replace") == added(A, B)


def test_a_column_that_names_the_export_is_neither_a_line_nor_a_filter():
    files = [(*row, "Week 10") for row in A[:9]], [(*row, "Week 11") for row in A[5:]]
    records = read(*(csv(COUNTS + ",report", rows) for rows in files))
    assert (totals(records), dict(records.daily.attributes)) == (added(A), {})
    assert joined(*([(*row, name) for row in A] for name in "XY"), header=COUNTS + ",line") == added(A, A)


def test_an_order_number_that_starts_again_in_each_export_parts_nothing():
    def numbered(rows):
        return [(*row, 7000 + place // 3) for place, row in enumerate(rows)]

    assert joined(numbered(A[:25]), numbered(A[22:]), header=COUNTS + ",order no") == added(A)
    twice = [row for pair in zip(A, B, strict=True) for row in pair]
    assert joined(numbered(twice[:50]), numbered(twice[44:]), header=COUNTS + ",order no") == added(A, B)
    first, second = ([(*row, "PO-" + str(n // 3)) for n, row in enumerate(part)] for part in (TESTS[:90], TESTS[60:]))
    assert read(*(csv(LOG + ",order no", rows) for rows in (first, second))).rows.used == len(TESTS)


def test_exports_that_part_a_day_between_its_shifts_add_up():
    rows = [(when, 100, 3, shift) for when, *_ in A for shift in ("Early", "Late")]
    assert joined(rows[:41], rows[41:], header=COUNTS + ",shift") == added(rows)


def test_a_row_whose_shift_was_mistyped_in_the_earlier_export_counts_once():
    right = [(*row, shift) for line, shift in ((A, "Day"), (B, "Night")) for row in line]
    wrong = [(*row[:3], "Nigth") if row[:3] == B[9] else row for row in right if row[0] < day(20)]
    assert joined(wrong, right, header=COUNTS + ",shift") == added(right)


def test_hourly_counts_match_though_one_file_lost_its_seconds_or_its_hours():
    hourly = [(datetime(2026, 3, 1, 6, 0, 7 + n) + timedelta(hours=6 * n), *row[1:]) for n, row in enumerate(A[:39])]
    assert joined(hourly[:25], [(f"{row[0]:%Y-%m-%d %H:%M}", *row[1:]) for row in hourly[20:]]) == added(hourly)
    days = [(day(n), *added([row for row in hourly if row[0].date() == day(n)])) for n in range(10)]
    assert joined(hourly, days) == added(hourly)


def test_summaries_add_up_unless_they_are_the_same():
    one, other = ([("PASS", 1, n * 20), ("Leak", 1, n), ("Leak", 2, n // 2)] for n in (44, 31))
    records = read(*(csv("mode,attempt,count", rows) for rows in (one, other, one)))
    assert records.summary.count.sum() == sum(row[2] for row in one + other)


STEADY = line_of(5, size=100)
LATER = {
    "every day, under the same name": ({"export.csv": B}, {"export (1).csv": A}, A),
    "under the next day's name": ({"Export 2026-03-01.csv": B[:1]}, {"Export 2026-03-02.csv": A[:2]}, A[:2]),
    "a smaller sample": ({"one.csv": [*A[:9], (day(9), 9000, 70)]}, {"two.csv": A[:10]}, A[:10]),
    "one day's defects": ({"march.csv": [(day(0), 100, 71), *STEADY[1:]]}, {"fix.csv": STEADY[:1]}, STEADY),
    "the day that was half done": ({"mon.csv": [half_of(A[0])]}, {"tue.csv": A[:2]}, A[:2]),
    "once that was the answer": (
        {"a.csv": B[:2]},
        {"b.csv": line_of(7)[:2], "overlap": "replace"},
        {"c.csv": A[:2]},
        A[:2],
    ),
    "but not by an older, unfinished one": ({"now.csv": A[15:]}, {"then.csv": [*A[:20], half_of(A[20])]}, A),
}


@pytest.mark.parametrize("case", LATER)
def test_in_a_saved_line_a_later_export_replaces(case):
    *deliveries, truth = LATER[case]
    assert delivered(*deliveries) == added(truth)


def test_a_row_moved_to_another_shift_does_not_count_under_both():
    right = [(*row, "Day") for row in A] + [(*row, "Night") for row in B if row is not B[9]]
    wrong = [(*row[:3], "Night") if row[0] == day(9) else row for row in right]
    assert delivered({"one.csv": wrong}, {"two.csv": right}, header=COUNTS + ",shift") == added(right)


def test_another_lines_later_file_wipes_nothing_out():
    with pytest.raises(InputError, match=r"press\.csv and lathe\.csv both have counts for 1 Mar 2026 to 9 Apr 2026"):
        delivered({"press.csv": A}, {"lathe.csv": B})


def test_a_correction_that_could_be_for_either_of_two_lines_is_asked_about():
    with pytest.raises(InputError, match=r"fix\.csv"):
        delivered({"press.csv": STEADY, "lathe.csv": line_of(6, size=100)}, {"fix.csv": [(day(9), 100, 40)]})


def test_a_later_doubt_does_not_reopen_what_the_figures_settled():
    history = {f"{name} {row[0]}.csv": [row] for name, line in (("press", A), ("lathe", B)) for row in line[:20]}
    fix = (day(9), A[9][1], 90)
    with pytest.raises(InputError, match=r"and fix\.csv both have counts for 10 Mar"):
        delivered(history, {"fix.csv": [fix]})
    assert delivered(history, {"fix.csv": [fix], "overlap": "replace"}) == added(A[:9], [fix], A[10:20], B[:20])


def test_an_answer_about_one_file_of_a_delivery_leaves_the_others_alone():
    second = {"press.csv": A[:2], "lathe.csv": B[5:7], "overlap": "add"}
    assert delivered({"press.csv": [*line_of(7)[:2], *A[2:]]}, second) == added(A, B[5:7])
    assert delivered({"export.csv": A}, {"export.csv": B, "overlap": "add"}) == added(A, B)


def test_an_answer_settles_a_doubt_about_earlier_files_too():
    assert delivered({"a.csv": A[:2], "b.csv": B[:2]}, {"c.csv": A[2:], "overlap": "add"}) == added(A, B[:2])


def test_sheets_for_different_lines_are_not_editions_of_one_export():
    with pytest.raises(InputError, match="different lines"):
        delivered({"book.xlsx (Press)": A}, {"book.xlsx (Lathe)": B})


def test_one_answer_serves_for_all_files_named_alike():
    def morning(n):
        return {f"line_1 {day(n)}.csv": A[n : n + 1]}, {f"line_2 {day(n)}.csv": B[n : n + 1]}

    first, second = morning(0)
    corrected = {f"line_1 {day(2)} corrected.csv": [(day(2), B[2][1], 5)]}
    deliveries = first, second | {"overlap": "add"}, *morning(1), *morning(2), corrected
    assert delivered(*deliveries) == added(A[:2], B[:3], [(day(2), B[2][1], 5)])


def log_of(seed, units=120, prefix="S"):
    rng, rows, now = np.random.default_rng(seed), [], datetime(2026, 3, 2, 6)
    for unit in range(units):
        for result in ["Leak"] * rng.choice(3, p=[0.8, 0.15, 0.05]) + ["PASS"]:
            now += timedelta(seconds=int(rng.integers(5, 90)))
            rows.append((now, f"{prefix}{unit:03}", result))
    return rows


def without_seconds(rows):
    return [(f"{row[0]:%Y-%m-%d %H:%M}", *row[1:]) for row in rows]


TESTS = log_of(1)


def test_a_log_counts_once_though_a_column_names_the_export():
    files = [(*row, "Monday") for row in TESTS[:90]], [(*row, "Tuesday") for row in TESTS[60:]]
    assert histories(read(*(csv(LOG + ",report", rows) for rows in files))) == histories(read(csv(LOG, TESTS)))


def test_a_long_log_and_a_short_one_read_as_their_whole():
    rows = log_of(3, 1600)
    assert histories(read(csv(LOG, rows[:-50]), csv(LOG, rows[-60:]))) == histories(read(csv(LOG, rows)))


def test_a_result_corrected_in_a_later_log_is_no_retest():
    wrong = [(*row[:2], "Noise") if row is TESTS[70] else row for row in TESTS[:90]]
    assert histories(read(csv(LOG, wrong), csv(LOG, TESTS[60:]))) == histories(read(csv(LOG, TESTS)))


def test_a_file_of_retests_with_the_same_dates_corrects_nothing():
    first = [(day(n % 5), f"S{n}", "Leak" if n < 20 else "PASS") for n in range(60)]
    again = [(when, serial, "PASS") for when, serial, _ in first[:20]]
    assert read(csv(LOG, first), csv(LOG, again)).rows.used == 80


@pytest.mark.parametrize("clock", [list, without_seconds])
def test_logs_without_serials_overlap_or_add_up(clock):
    one, other = ([(when, result) for when, _, result in log_of(seed, 400)] for seed in (1, 2))
    expected = len(one + other), sum(result != "PASS" for _, result in one + other)
    assert joined(clock(one[:300]), clock(other), one[200:], header="time,result") == expected


def test_lines_that_number_their_units_alike_are_asked_about():
    files = TESTS, log_of(2)
    question = refusal(*(csv(LOG, rows) for rows in files)).question
    assert [label[-11:] for label, _ in question.choices] == ["(240 units)", "(120 units)"]
    assert joined(*files, header=LOG, overlap="add") == joined(TESTS, log_of(2, prefix="T"), header=LOG)


@st.composite
def windows(draw, length):
    """Parts that cover 0 to `length`, each reaching back into the one before."""
    cuts = [0, *sorted(draw(st.sets(st.integers(1, length - 1), max_size=3))), length]
    return [(max(start - draw(st.integers(0, 8)), 0), stop) for start, stop in pairwise(cuts)]


@st.composite
def plant_exports(draw):
    size = draw(st.sampled_from([None, 200]))
    lines = [line_of(draw(st.integers(0, 999)) * 3 + n, 30, size) for n in range(draw(st.integers(1, 3)))]
    files = []
    for line in lines:
        parts = draw(windows(len(line)))
        for (start, stop), (following, _) in zip(parts, [*parts[1:], (len(line), 0)], strict=True):
            unfinished = following < stop and draw(st.booleans())
            files += [[*line[start : stop - 1], half_of(line[stop - 1]) if unfinished else line[stop - 1]]]
    files += draw(st.lists(st.sampled_from(files), max_size=1))
    return draw(st.permutations(files)), added(*lines)


@settings(max_examples=150)
@given(plant_exports())
def test_any_split_of_counts_gives_the_true_totals_or_a_question(plant):
    files, truth = plant
    try:
        assert joined(*files) == truth
    except InputError as error:
        assert error.question.option == "overlap"


@settings(max_examples=40)
@given(st.integers(0, 99), st.data())
def test_any_split_of_a_log_gives_the_same_histories(seed, data):
    rows = log_of(seed, 40)
    files = [rows[start:stop] for start, stop in data.draw(windows(len(rows)))]
    rounded = without_seconds(files[0])
    if len({*rounded}) == len(rounded) > 9 and files[0][-5] in files[-1]:  # equal rows would be taken for copies
        files[0] = rounded
    parts = [csv(LOG, part) for part in data.draw(st.permutations(files))]
    assert histories(read(*parts)) == histories(read(csv(LOG, rows)))


@pytest.mark.parametrize("name", ["week 10.csv", "archive.csv"])
def test_an_old_export_that_comes_again_undoes_no_correction(name):
    wrong = [*A[:8], (*A[8][:2], 300), A[9]]
    assert delivered({"week 10.csv": wrong}, {"week 11.csv": A[5:]}, {name: wrong}) == added(A)
    assert delivered({"week 10.csv": [*wrong, *A[10:12]]}, {"week 11.csv": A[5:]}, {name: wrong}) == added(A)


def test_a_file_that_is_changed_back_counts_as_it_is_now():
    wrong = [*A[:8], (*A[8][:2], 300), *A[9:]]
    assert delivered({"log.csv": A}, {"log.csv": wrong}, {"log.csv": A}) == added(A)


MENDED = {
    "a day deleted": (A[:10], [*A[:5], *A[6:12]], A[5]),
    "a date mistyped into the future": ([*A[:9], (day(50), *A[9][1:])], A[:12], A[9]),
    "or into the past": ([*A[:9], (day(9 - 365), *A[9][1:])], A[:12], A[9]),
    "with samples of one size": ([*STEADY[:19], (day(50), *STEADY[19][1:])], STEADY[:22], STEADY[19]),
}


@pytest.mark.parametrize("case", MENDED)
def test_a_day_that_a_later_export_lacks_is_asked_about(case):
    earlier, later, row = MENDED[case]
    with pytest.raises(InputError, match="lacks counts for") as caught:
        delivered({"log.csv": earlier}, {"log.csv": later})
    assert f"take out {row[2]} defective of {row[1]:,}" in caught.value.question.choices[0][0]
    assert delivered({"log.csv": earlier}, {"log.csv": later, "overlap": "replace"}) == added(later)
    assert delivered({"log.csv": earlier}, {"log.csv": later, "overlap": "add"}) == added(later, [row])


@pytest.mark.parametrize("line", [A, STEADY], ids=["any size", "one size"])
def test_the_days_that_a_moving_export_leaves_behind_stay(line):
    assert delivered(*({"log.csv": line[start : start + 10]} for start in range(0, 31, 2))) == added(line)


def test_a_lone_working_day_in_the_past_is_not_taken_for_a_mistyped_date():
    earlier = [A[0], *A[3:20]]
    later = [*A[10:20], (day(20), *A[0][1:])]
    assert delivered({"log.csv": earlier}, {"log.csv": later}) == added(earlier, later[-1:])


def test_a_list_of_corrections_deletes_no_day_between_them():
    assert delivered({"log.csv": A}, {"some.csv": A[::2]}) == added(A)


def labelled(rows, label):
    return [(*row, label) for row in rows]


def test_a_line_or_product_that_is_renamed_counts_once():
    files = (
        {"a.csv": labelled(A[:20], "L1")},
        {"b.csv": labelled(A[15:30], "Line 1")},
        {"c.csv": labelled(A[28:], "Line 1")},
    )
    assert delivered(*files, header=COUNTS + ",line") == added(A)
    first, second = labelled(A[:9], "Nut") + labelled(B[:9], "Bolt"), labelled(A, "Nut") + labelled(B, "Screw")
    assert delivered({"a.csv": first}, {"a.csv": second}, header=COUNTS + ",product") == added(A, B)


def test_a_new_line_with_as_few_defects_is_no_renamed_one():
    one, other = (line_of(seed, 60, size=50, rate=0.002) for seed in (3, 4))
    files = {"a.csv": labelled(one, "L1")}, {"b.csv": labelled(other, "L2")}
    assert delivered(*files, header=COUNTS + ",line") == added(one, other)


def test_a_log_counts_once_though_its_tester_was_renamed():
    files = labelled(TESTS[:90], "T1"), labelled(TESTS[60:], "Tester 1")
    assert histories(read(*(csv(LOG + ",station", rows) for rows in files))) == histories(read(csv(LOG, TESTS)))


def test_a_log_counts_once_though_one_file_has_rounded_its_times():
    exact = [(f"{when - timedelta(seconds=1)}.700", *rest) for when, *rest in TESTS]
    assert histories(read(csv(LOG, exact[:90]), csv(LOG, TESTS[60:]))) == histories(read(csv(LOG, TESTS)))


def test_two_lots_with_the_same_figures_on_one_day_are_no_renamed_lot():
    lots = [[(*row, f"L{number}")] for number, row in enumerate([*line_of(1, 300), line_of(1, 300)[-1]])]
    files = [{"a.csv": [lot[0] for lot in lots[:-2]]}, {"b.csv": lots[-2]}, {"c.csv": lots[-1]}]
    assert delivered(*files, header=COUNTS + ",lot") == added(*lots)


def test_a_lone_day_that_no_recent_export_had_is_not_taken_for_a_mistyped_date():
    pilot, later = [(day(-30), *STEADY[21][1:])], STEADY[10:22]
    assert delivered(
        {"pilot.csv": [*pilot, *STEADY[:8]]}, {"a.csv": STEADY[:8]}, {"a.csv": STEADY[5:20]}, {"a.csv": later}
    ) == added(pilot, STEADY[:22])
