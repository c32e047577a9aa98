import pandas as pd
import pytest

from tests.reading.reading_helpers import DAYS, DEFECTS, TRUTH, by_day, by_step, month, read, refusal, workbook

CLEAN = month("date,inspected,defective", lambda d, y: f"{d},200,{y}")
HEADER, *ROWS = CLEAN.splitlines(True)
CELLS = [["Date", "Inspected", "Defective"], *([d, 200, y] for d, y in zip(DAYS, DEFECTS, strict=True))]
MONTHS = "Jan Feb Mar Apr May Jun Jul Aug Sep Oct Nov Dec".split()  # noqa: SIM905


def so_far(day):
    return sum(DEFECTS[: DAYS.index(day) + 1])


def week_to(day):
    return sum(DEFECTS[DAYS.index(day) - 6 : DAYS.index(day) + 1])


def shifts(total):
    return month("date,shift,n,ng", lambda d, y: f"{d},A,120,{y // 2}\n{d},B,80,{y - y // 2}\n{total(d, y)}")


SAME = {
    "metadata above": "Plant:,North\nLine,3\nPrinted,2026-03-01\nProduct,Model X\n\n" + CLEAN,
    "footer": CLEAN + "\nAverage,200,5.5\nPrinted by the night shift\nEnd of report\n",
    "unlabelled total": CLEAN + ",6000,165\n",
    "weekly subtotals": month(HEADER[:-1], lambda d, y: f"{d},200,{y}" + "\nWeek total,1400,38" * (d.weekday() == 6)),
    "units row": HEADER + "yyyy-mm-dd,pcs,pcs\n" + "".join(ROWS),
    "page headings": HEADER + "".join(ROWS[:9]) + "\n" + HEADER + "".join(ROWS[9:]),
    "pasted twice": CLEAN + "".join(ROWS),
    "two-row headings": month("Date,Units,\n,Inspected,Defective", lambda d, y: f"{d},200,{y}"),
    "separator line": "sep=;\n" + CLEAN.replace(",", ";"),
    "trailing separators": month(HEADER[:-1], lambda d, y: f"{d},200,{y},"),
    "old Mac line ends": CLEAN.replace("\n", "\r"),
    "pipes": month("| Date | Checked | Bad |\n|---|---|---|", lambda d, y: f"| {d} | 200 | {y} |"),
    "aligned": month("Date         Qty inspected   Qty rejected", lambda d, y: f"{d}   {200:13}   {y:12}"),
    "row names": month("date\tn\tdefects", lambda d, y: f"{DAYS.index(d) + 1}\t{d}\t200\t{y}"),
    "utf-16 without a mark": CLEAN.encode("utf-16-le"),
    "spanish": month("Fecha;Piezas inspeccionadas;Rechazos", lambda d, y: f"{d:%d-%m-%y};200;{y}"),
    "polish": month("Data;Ilość sprawdzona;Ilość wadliwych", lambda d, y: f"{d};200;{y}"),
    "russian": month("Дата;Проверено;Брак", lambda d, y: f"{d:%d.%m.%Y};200;{y}").encode("cp1251"),
    "chinese": month("日期,检验数量,不良数量", lambda d, y: f"{d.year}年{d.month}月{d.day}日,200,{y}").encode("gbk"),
    "japanese": month("日付,検査数,不良数,不良率", lambda d, y: f"{d:%y/%m/%d},200,{y},{y / 2}%").encode("cp932"),
    "korean": month("날짜,검사수량,불량수량", lambda d, y: f"{d:%Y. %m. %d.},200,{y}"),
    "camel case": month("ProdDate,QtyInspected,QtyNOK", lambda d, y: f"{d:%Y%m%d},200,{y}"),
    "nouns": month("Day,Boards tested,Boards failed", lambda d, y: f'"{d:%A, %B %d, %Y}",200,{y}'),
    "hashes": month("Date,# Inspected,# Defective,% Defective", lambda d, y: f"{d:%d-%b-%y},200,{y},{y / 2}"),
    "serial dates": month(HEADER[:-1], lambda d, y: f"{d.toordinal() - 693594},200.0,{y}.0"),
    "three decimals": month(HEADER[:-1], lambda d, y: f"{d},200.000,{y}.000"),
    "date in three columns": month("Year,Month,Day,Tested,Failed", lambda d, y: f"{d.year},{d.month},{d.day},200,{y}"),
    "decoys": month(
        "Week,Date,Produced,Inspected,Target defects,Defect cost,Rejected,Temp",
        lambda d, y: f"{d:%W},{d},5000,200,4,{y * 12},{y},21.{y}",
    ),
    "defects and defectives": month("date,n,defects,defective units", lambda d, y: f"{d},200,{3 * y},{y}"),
    "total, good and bad": month("Date,Total,Good,Bad", lambda d, y: f"{d},200,{200 - y},{y}"),
    "running total first": month("date,defects,checked,rejects", lambda d, y: f"{d},{so_far(d)},200,{y}"),
    "fraction": month("date,n,reject rate", lambda d, y: f"{d},200,{y / 200}"),
    "percent without a sign": month("date;n;Ausschuss %", lambda d, y: f"{d};200;{y / 2}".replace(".", ",")),
    "yield": month("date,tested,FPY", lambda d, y: f"{d},200,{100 - y / 2}%"),
    "ppm": month("date,tested,ppm", lambda d, y: f'{d},200,"{y * 5000:,}"'),
    "column per type": month("date,inspected,scratch,dent,logo", lambda d, y: f"{d},200,{y // 2},{y - y // 2},0"),
    "types and their sum": month("date,n,A,B,total defects", lambda d, y: f"{d},200,{y // 2},{y - y // 2},{y}"),
    "merged cells": month("date,inspected,defect,qty", lambda d, y: f"{d},200,burr,{y // 2}\n,,dent,{y - y // 2}"),
    "types with a severity": month(
        "date,inspected,defect type,severity,count",
        lambda d, y: f"{d},200,burr,low,{y // 2}\n{d},200,dent,high,{y - y // 2}",
    ),
    "types on two lines": month(
        "date,line,inspected,reason,rejects", lambda d, y: f"{d},1,100,burr,{y}\n{d},1,100,dent,0\n{d},2,100,dent,0"
    ),
    "count per result": month("date,result,qty", lambda d, y: f"{d},OK,{200 - y}\n{d},NOK,{y}"),
    "total per day": month("date,line,n,ng", lambda d, y: f"{d},A,120,{y}\n{d},B,80,0\n{d},Total,200,{y}"),
    "all lines": month("date,line,n,ng", lambda d, y: f"{d},A,120,{y}\n{d},B,80,0\n{d},All,200,{y}"),
    "lots with a verdict": month("date,lot id,sample size,defects,result", lambda d, y: f"{d},L{d:%j},200,{y},Accept"),
    "commas in a note": month("date,n,defects,notes", lambda d, y: f"{d},200,{y}," + "jam, cleared" * (y == 11)),
    "days across": "\n".join(",".join(map(str, row)) for row in zip(*CELLS, strict=True)),
    "negated headings": month("Tag;Geprüfte Teile;n.i.O. Teile", lambda d, y: f"{d:%a %d.%m.%Y};200;{y}"),
    "not passed": month("Date,Tested,Boards not passed", lambda d, y: f"{d},200,{y}"),
    "number good": month("Date,# Tested,# Good", lambda d, y: f"{d},200,{200 - y}"),
    "no good": month("Date,Tested,No Good Qty", lambda d, y: f"{d},200,{y}"),
    "run together": month("testdate,qtyinspected,qtyrejected", lambda d, y: f"{d},200,{y}"),
    "turkish": month("Tarih;Kontrol Edilen Adet;Hatalı Adet", lambda d, y: f"{d:%d.%m.%Y};200;{y}").encode("cp1254"),
    "taiwanese": month("日期,檢驗數量,不良數量", lambda d, y: f"{d:%Y/%m/%d},200,{y}").encode("cp950"),
    "ERP export": month("Date|Yield Qty|Scrap Qty|UoM", lambda d, y: f"{d:%d.%m.%Y}|{200 - y},000|{y},000|PC"),
    "parts and a total": month("date,n,scrap,rework,total rejects", lambda d, y: f"{d},200,{y // 2},{y - y // 2},{y}"),
    "a dash for none": month(HEADER[:-1], lambda d, y: f"{d},200,{y or ' - '}"),
    "cells kept as text": month(HEADER[:-1], lambda d, y: f'="{d}",="200",="{y}"'),
    "an id and a verdict": month("ID,Date,Good,Bad,Status", lambda d, y: f"{d:%j},{d},{200 - y},{y},OK"),
    "retests alongside": month("Date,Tested,Failed,Retests,Reason", lambda d, y: f"{d},200,{y},{y // 3},burr"),
    "a side table": month(HEADER[:-1] + ",,x", lambda d, y: f"{d},200,{y},," + "Average" * (d == DAYS[1])),
    "a total under each date": shifts(lambda d, y: f"{d} Total,,200,{y}"),
    "a daily total": shifts(lambda d, y: f"{d},Daily total,200,{y}"),
    "a total by any name": shifts(lambda d, y: f"{d},A+B,200,{y}"),
    "a total with no name": shifts(lambda d, y: f",,200,{y}"),
    "totals in a block": shifts(lambda d, y: "") + month("", lambda d, y: f"{d},Plant,200,{y}"),
    "a grand total under merged dates": month("date,shift,n,ng", lambda d, y: f"{d},A,120,{y}\n,B,80,0") + ",,6000,165",
    "weeks added up": month(
        HEADER[:-1], lambda d, y: f"{d},200,{y}" + f"\nWeek {d:%W},1400,{week_to(d)}" * (d.weekday() == 6)
    ),
    "a month among the days": HEADER + "".join(ROWS[:27]) + f"Jan 2026,5400,{so_far(DAYS[26])}\n" + "".join(ROWS[27:]),
    "types and their total in rows": month(
        "date,n,defect,qty", lambda d, y: f"{d},200,burr,{y}\n{d},200,dent,0\n{d},200,Total defects,{y}"
    ),
    "OK among the types": month("date,n,defect,qty", lambda d, y: f"{d},200,OK,{200 - y}\n{d},200,dent,{y}"),
    "good units beside each type": month(
        "date,good,reason,scrap", lambda d, y: f"{d},{200 - y},burr,{y // 2}\n{d},{200 - y},dent,{y - y // 2}"
    ),
    "types and a bare total": month("date,qty,scratch,dent,total", lambda d, y: f"{d},200,{y // 2},{y - y // 2},{y}"),
    "a type called a defect": month("date,n,scratch,dent,print defect", lambda d, y: f"{d},200,{y},0,0"),
    "a tally sheet without zeros": month("date,n,scratch,dent", lambda d, y: f"{d},200,{y or ''},"),
    "a blank beside all good": month("date,n,OK,NG", lambda d, y: f"{d},200,{200 - y},{y or ''}"),
    "nil": month(HEADER[:-1], lambda d, y: f"{d},200,{y or 'nil'}"),
    "days off": CLEAN + "".join(f"2026-02-{day},Weekend,/\n" for day in (14, 15, 21, 22)),
    "defect free": month("Date,Tested,Defect free", lambda d, y: f"{d},200,{200 - y}"),
    "tested OK": month("Date,Tested OK,Tested NG", lambda d, y: f"{d},{200 - y},{y}"),
    "input and output": month("Date,Input,Output,NG", lambda d, y: f"{d},200,{200 - y},{y}"),
    "lot and sample": month("Date,Lot size,Sample qty,Rejects", lambda d, y: f"{d},9000,200,{y}"),
    "numbers that are no sample": month(
        "Inspection No,Date,Checked by,Size,Qty,Rejects,Retest OK", lambda d, y: f"4{d:%j},{d},471,42,200,{y},{y // 2}"
    ),
    "first pass and final": month("Date,Tested,First pass fail,Final fail", lambda d, y: f"{d},200,{y},{y // 2}"),
    "rows numbered S/N": month("S/N,Date,Inspected,NG,Result", lambda d, y: f"{DAYS.index(d) + 1},{d},200,{y},OK"),
    "quantity and share": month("Date,OK,,NG,\n,Qty,%,Qty,%", lambda d, y: f"{d},{200 - y},{100 - y / 2},{y},{y / 2}"),
    "key figures above": "Inspected,Defective,Defect rate,Target\n6000,165,2.75%,1%\n\n" + CLEAN,
    "entered later": month("Timestamp,Production date,n,ng", lambda d, y: f"2026-03-01 08:{y:02},{d},200,{y}"),
    "yield loss": month("date,n,Yield loss %", lambda d, y: f"{d},200,{y / 2}%"),
    "per mille": month("date,n,Defect rate (‰)", lambda d, y: f"{d},200,{y * 5}"),
    "a yield headed %": month("date,n,%", lambda d, y: f"{d},200,{100 - y / 2}%"),
    "packed day first": month(HEADER[:-1], lambda d, y: f"{d:%d%m%Y},200,{y}"),
    "packed short": month(HEADER[:-1], lambda d, y: f"{d:%y%m%d},200,{y}"),
    "japanese era": month("日付,生産台数,不良台数", lambda d, y: f"令和8年{d.month}月{d.day}日,200,{y}"),
    "taiwanese era": month(HEADER[:-1], lambda d, y: f"115/{d:%m/%d},200,{y}"),
    "dates half converted": workbook(
        Data=[
            CELLS[0],
            *([d.replace(2026, d.day, d.month) if d.day < 13 else f"{d:%d/%m/%Y}", *r] for d, *r in CELLS[1:]),
        ]
    ),
    "workbook": workbook(Cover=[["Monthly report"], ["Defects", "see Data"]], Data=[["QC"], [], *CELLS], Empty=[]),
    "percent cells": workbook(Data=[["Date", "Inspected", "Defect %"], *([d, n, y / n] for d, n, y in CELLS[1:])]),
    "frame": pd.DataFrame({"inspected": 200.0, "defects": DEFECTS}, index=pd.DatetimeIndex(DAYS, tz="Asia/Tokyo")),
}


@pytest.mark.parametrize("form", SAME)
def test_every_form_gives_the_same_counts(form):
    assert by_day(read(SAME[form])) == TRUTH


ASKED = {
    "no headings": month("", lambda d, y: f"{d},200,{y}"),
    "unknown headings": month("when,foo,bar", lambda d, y: f"{d},200,{y}"),
    "shifts side by side": month(
        "Date,Day tested,Day failed,Night tested,Night failed", lambda d, y: f"{d},120,{y // 2},80,{y - y // 2}"
    ),
    "good and bad side by side": month(
        "Date,Day,,Night,\n,OK,NG,OK,NG", lambda d, y: f"{d},{120 - y // 2},{y // 2},{80 - y + y // 2},{y - y // 2}"
    ),
    "two sheets": workbook(North=CELLS, South=[*CELLS[:5], *CELLS[9:]]),
}


@pytest.mark.parametrize("form", ASKED)
def test_one_click_answers_the_question(form):
    question = refusal(ASKED[form]).question
    assert by_day(read(ASKED[form], **{question.option: question.choices[0][1]})) == TRUTH


def test_small_rates_in_large_samples_are_asked_about():
    text = month("date,n,defect rate", lambda d, y: f"{d},10000,{y / 100}")
    assert refusal(text).question.option == "rate_in_percent"
    assert read(text, rate_in_percent=True).daily.defective.tolist() == DEFECTS


def test_gaps_are_not_zeros_and_do_not_stop_the_reading():
    records = read(month(HEADER[:-1], lambda d, y: f"{d},200,{y if d.weekday() < 5 else 'n/a'}"))
    assert by_day(records) == {str(day): TRUTH[str(day)] for day in DAYS if day.weekday() < 5}
    assert records.rows.set_aside == {"No count (a gap)": 8}


def test_a_row_set_aside_has_its_spreadsheet_number():
    records = read("Title\n\n" + HEADER + "".join(ROWS[:3]) + "\nshift change\n2026-02-31,200,1\n" + "".join(ROWS[3:]))
    assert [(row.number, row.reason) for row in records.set_aside] == [
        (8, "Heading, comment or footer"),
        (9, "No readable date or time"),
    ]


@pytest.mark.parametrize(
    ("text", "cause"),
    [
        (
            month("date,inspected,defects", lambda d, y: f"{d},5,{y}"),
            "Row 3 has 8 defects but only 5.*not defective units",
        ),
        (month("date,inspected,defects", lambda d, y: f"{d},1,200,{y}"), "Row 2 has more cells"),
        (month("date,n,defects,notes", lambda d, y: f"{d},200,{y}," + '"jam' * (d == DAYS[4])), "Row 6 has a quote"),
        (month("date,n,ng,,date,n,ng", lambda d, y: f"{d},200,{y},,{d.replace(2027)},200,{y}"), "its own dates"),
        (month("Row Labels,n,ng", lambda d, y: f"{d},200,{y}\nLine A,120,{y}\nLine B,80,0"), 'Row 3 has "Line A"'),
        ("defect,count\nburr,12\ndent,5\n", "Add the dates"),
        (month("date,n,cumulative defects", lambda d, y: f"{d},200,{so_far(d)}"), "running total"),
        (month("date,n,defects", lambda d, y: f"{d},{200 * (DAYS.index(d) + 1)},{so_far(d)}"), "running total"),
    ],
)
def test_refusals_name_the_cause(text, cause):
    with pytest.raises(ValueError, match=cause):
        read(text)


def test_a_later_export_replaces_half_a_day():
    early = HEADER + "".join(ROWS[:14]) + f"{DAYS[14]},90,1\n"
    assert by_day(read(HEADER + "".join(ROWS[14:]), early)) == TRUTH


def test_overlap_counts_once_across_layouts():
    other = month("Datum;Linie;Gut;Schlecht", lambda d, y: f"{d:%d.%m.%Y};1;{200 - y};{y}")
    records = read(HEADER + "".join(ROWS[:20]), other)
    assert (by_day(records), records.rows.set_aside) == (TRUTH, {"Also in another file": 20})


def test_files_for_different_lines_add_up_even_where_they_agree():
    other = month(HEADER[:-1], lambda d, y: f"{d},200,5")
    assert by_day(read(CLEAN, other)) == {day: (400, y + 5) for day, (_, y) in TRUTH.items()}


@pytest.mark.parametrize(
    "names",
    [
        [MONTHS[(n + 8) % 12] for n in range(30)],
        [f"{MONTHS[n % 12]}-{24 + n // 12}" for n in range(30)],
        [f"{day.day}-{day:%b}" for day in DAYS],
        [f"W{(n + 40) % 52 + 1}" for n in range(30)],
        [str(n + 1) for n in range(30)],
        [f"2026-{n + 1:02}" for n in range(30)],
    ],
)
@pytest.mark.parametrize("direction", [1, -1])
def test_named_periods_come_in_order_for_each_line(names, direction):
    rows = [f"{name},{line},200,{y}\n" for line in "AB" for name, y in zip(names, DEFECTS, strict=True)]
    assert by_step(read("period,line,n,defects\n" + "".join(rows[::direction]))) == [2 * y for y in DEFECTS]


def test_filters_are_codes_and_labels_but_not_measurements():
    text = month(
        "date,line,crew,ok to ship,weight,n,ng", lambda d, y: f"{d},{y % 2},{'NA' * (y > 4)},TRUE,4.{y},200,{y}"
    )
    attributes = {heading: labels.names for heading, labels in read(text).daily.attributes.items()}
    assert attributes == {"line": ("1", "0"), "crew": ("(blank)", "NA"), "ok to ship": ("TRUE",)}


def test_types_and_notes_are_kept():
    assert {name: sum(counts) for name, counts in read(SAME["merged cells"]).daily.defect_types.items()} == {
        "burr": 75,
        "dent": 90,
    }
    assert [*read(SAME["commas in a note"]).daily.notes.values()] == ["jam, cleared"] * 3


def test_a_line_as_large_as_the_others_together_is_no_total():
    text = month("date,line,n,ng", lambda d, y: f"{d},A,50,{int(y == 3)}\n{d},B,50,0\n{d},C,100,{int(y in (3, 8, 9))}")
    assert read(text).daily.inspected.sum() == 6000


def test_a_sample_repeated_beside_each_type_counts_once_under_any_heading():
    text = month("date,n,problem,rejects", lambda d, y: f"{d},{200 + y},housing,{y}\n{d},{200 + y},cable,0")
    assert by_day(read(text)) == {day: (n + y, y) for day, (n, y) in TRUTH.items()}


def test_samples_of_one_unit_need_no_pass_value():
    records = read(month(HEADER[:-1], lambda d, y: f"{d},1,{y % 2}"))
    assert by_day(records) == {day: (1, y % 2) for day, (_, y) in TRUTH.items()}


def test_weekdays_within_weeks_and_days_of_the_month_across():
    assert by_step(read(month("week,day,n,ng", lambda d, y: f"{d:%W},{d:%a},200,{y}"))) == DEFECTS
    across = [["Item", *range(1, 31)], ["Inspected", *[200] * 30], ["Defects", *DEFECTS]]
    assert by_step(read(workbook(March=across))) == DEFECTS
