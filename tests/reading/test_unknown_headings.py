"""Where the headings say little, the question's first answer is the true one, and none is absurd."""

import random

import pytest

from qcanalysis.reading.totals import add_up
from tests.reading.reading_helpers import DAYS, DEFECTS, month, read, refusal, workbook

SIZES = {day: 180 + day.day * 7 % 41 for day in DAYS}
COUNTS = (sum(SIZES.values()), sum(DEFECTS))


def order(day):
    return 4100200300 + DAYS.index(day) * 7919 % 1000


def shots(header, row):
    """Three hundred, of which every tenth is bad."""
    rng = random.Random(2)
    times = [f"2026-03-{2 + n // 30:02} 08:{n % 30:02}:11" for n in range(300)]
    return "\n".join([header, *(row(n, time, n % 10 == 3, rng) for n, time in enumerate(times))])


def ticks(n, bad):
    return ",".join(str(int(bad and n // 10 % 4 == place)) for place in range(4))


FIRST = {
    "an order number before the units": (
        month("date,Zakazka,Kusy,rejects", lambda day, bad: f"{day},{order(day)},{SIZES[day]},{bad}"),
        COUNTS,
    ),
    "no headings, and a yield that bears two columns out": (
        month(
            "",
            lambda d, bad: f"{d},{order(d)},0,{SIZES[d]},{bad % 3},{SIZES[d] - bad},{100 - 100 * bad / SIZES[d]:.2f}",
        ),
        COUNTS,
    ),
    "three columns that add up, beside kinds of defect": (
        month(
            "date,Aa,Bb,Cc,paint,label",
            lambda day, bad: f"{day},{SIZES[day]},{SIZES[day] - bad},{bad},{bad % 2},{bad % 3}",
        ),
        COUNTS,
    ),
    "a flag beside a shot counter": (
        shots("time,count,q", lambda n, time, bad, _: f"{time},{n % 70 + 1},{float(bad)}"),
        (300, 30),
    ),
    "a tick box for each type of defect": (
        shots(
            "time,Gate,Cold lap,Blister,Drag,Crack",
            lambda n, time, bad, rng: f"{time},{rng.randrange(200, 260)},{ticks(n, bad)}",
        ),
        (300, 30),
    ),
    "a machine's state beside the result": (
        shots(
            "time,Inspection result,Maintenance status",
            lambda n, time, bad, rng: f"{time},{'Fail' if bad else 'Pass'},{rng.choice(['Good', 'Warning'])}",
        ),
        (300, 30),
    ),
    "a barcode that is seldom read": (
        shots(
            "time,Barcode,Status", lambda n, time, bad, _: f"{time},{f'B{n}' * (n % 4 == 0)},{'NG' if bad else 'OK'}"
        ),
        (300, 30),
    ),
}


@pytest.mark.parametrize("form", FIRST)
def test_the_first_answer_gives_the_true_totals(form):
    text, expected = FIRST[form]
    question = refusal(text).question
    found = add_up(read(text, columns=question.choices[0][1], pass_values=("0",)).datasets[0])
    assert (found.units, found.failed) == expected


def test_codes_measurements_and_constants_are_not_offered_as_counts():
    text = month(
        "date,Zakazka,Loop number,Wall thickness,Spare,Setting,Aa,Bb",
        lambda day, bad: f"{day},{order(day)},{bad % 3 + 1},{20 + bad},0,5,{SIZES[day]},{bad}",
    )
    offered = {heading for _, answer in refusal(text).question.choices for role, heading in answer if role != "result"}
    assert offered - {""} == {"Aa", "Bb"}


def answers(text, **options):
    found = (add_up(read(text, columns=answer, **options).datasets[0]) for _, answer in refusal(text).question.choices)
    return [(each.units, each.failed) for each in found]


def test_one_size_beside_unknown_names_may_be_one_sample_or_several():
    text = month(
        "date,Vika,inspected,defective",
        lambda day, bad: "\n".join(f"{day},{name},200,{bad}" for name in ("Naarmu", "Lommo", "Vuoto")),
    )
    assert answers(text) == [(6000, 495), (18000, 495)]


def test_a_status_without_passes_does_not_hide_the_error_codes():
    text = shots(
        "time,Status,Error code",
        lambda n, time, bad, _: f"{time},{'Setup' if n % 50 == 7 else 'Auto'},{'E4' * bad}",
    )
    assert answers(text, pass_values=("Auto",))[-1] == (300, 30)


@pytest.mark.parametrize("heading", ["Produced by OP", "Checked by operator no", "Passed by", "#"])
def test_a_persons_or_a_rows_number_is_not_taken_for_the_units(heading):
    text = month(f"date,{heading},defective", lambda day, bad: f"{day},{300 + day.day % 4},{bad}")
    assert refusal(text).question.option == "sample_size"


def test_the_inspectors_of_a_short_log_are_not_its_units():
    text = month("date,inspector_id,result", lambda day, bad: f"{day},I{day.day % 8},{'NG' if bad > 8 else 'OK'}")
    found = add_up(read(text).log)
    assert (found.units, found.failed) == (30, 6)


def test_words_under_a_heading_for_defects_are_their_types():
    text = month("date,ng_topic,amount", lambda day, bad: f"{day},Haze,{bad}\n{day},Streak,1")
    types = read(text, sample_size=200).daily.defect_types
    assert {name: counts.sum() for name, counts in types.items()} == {"Haze": 165, "Streak": 30}


def test_defective_chips_are_no_type_of_defect_and_a_shifts_start_is_no_filter():
    text = month(
        "date,Shift start,Chips produced,Defective chips", lambda day, bad: f"{day},{day} 06:00,{SIZES[day]},{bad}"
    )
    daily = read(text).daily
    assert (daily.inspected.sum(), daily.defective.sum(), daily.attributes) == (*COUNTS, {})


def test_a_heading_in_two_languages_is_known():
    header = "Data/Date,Total piese Total parts,Total piese OK Total parts OK"
    found = add_up(read(month(header, lambda day, bad: f"{day},{SIZES[day]},{SIZES[day] - bad}")).daily)
    assert (found.units, found.failed) == COUNTS


def test_grades_and_measurements_are_no_filters_or_operations():
    def row(n, time, bad, _):
        return f"{time},{'Dent' * bad},{'Scrap' if n % 20 == 3 else 'AB'[n % 2]},{250 + n % 3},{n % 2 + 5},{n % 3}"

    log = read(shots("time,defect type,Grade,Clamping force,Pump operation time,line", row)).log
    assert (list(log.attributes), log.operation) == (["line"], None)


def test_a_broken_column_is_placed_in_its_sheet():
    rows = [["date", "inspected", "defective"], *([day, "#N/A", 3] for day in DAYS)]
    assert 'sheet "Daily"' in str(refusal(workbook(Cover=[["Scrap report"]], Daily=rows)))


def prober_export(tests):
    limits = [f"T{n},Leakage {n},V,1.2 V,1.1 V,,," for n in range(tests)]
    dies = [f"{n % 20},{n // 20},{n},{n % 4},{'NG' if n % 10 == 3 else 'GO'},7,0,0" for n in range(600)]
    return "\n".join(["TESTNO,COMMENT,MODE,HILIMIT,LOLIMIT,,,", *limits, "X,Y,INDEX,DUT,G/N,C1,FT,ET", *dies])


def test_a_list_of_tests_above_the_results_is_not_counted():
    found = add_up(read(prober_export(tests=20)).log)
    assert (found.units, found.failed) == (600, 60)
    assert "Another table begins in row 152" in str(refusal(prober_export(tests=150)))


def test_a_stock_list_with_no_defects_entered_does_not_hide_the_other_sheets():
    stock = [["date", "serial", "defect"], *([DAYS[n % 30], f"R{n}", None] for n in range(90))]
    counts = [["date", "inspected", "defective"], *([day, 200, bad] for day, bad in zip(DAYS, DEFECTS, strict=True))]
    assert refusal(workbook(Stock=stock, Daily=counts)).question.option == "sheet"
