"""Making a line, adding to it, and taking from it."""

from concurrent.futures import ThreadPoolExecutor
from datetime import date

import pytest

from qcanalysis.lines import adding, derived, store
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source
from tests.lines.exports import counts, export, text, totals, truth


@pytest.fixture
def line():
    return adding.create("Press", [export(range(10))], {"target": ["2.5"]}).line


def on_disk(home):
    return {path: path.read_bytes() for path in home.rglob("*") if path.is_file() and "derived" not in path.parts}


def test_nothing_is_on_disk_until_a_line_is_saved(home):
    assert (store.all_lines(), store.find("Press")) == ([], None)
    with pytest.raises(InputError, match="empty"):
        adding.create("Press", [Source("export.csv", b"")], {})
    assert not home.exists()


def test_the_original_is_kept_byte_for_byte():
    content = text(range(5)).replace("\n", "\r\n").encode("utf-16")
    (file,) = adding.create("Press", [Source("../CON: März?.csv", content)], {}).line.files
    assert (file.name, file.path.read_bytes(), file.path.parent.name) == ("../CON: März?.csv", content, "originals")


def test_a_later_export_says_what_it_changed_and_can_be_taken_out(line):
    added = adding.add(line, [export(range(5, 13), changed={7: (1049, 90)})])
    assert added.describe() == "3 new days: 11 Mar – 13 Mar 2026. 8 Mar 2026 changed from 21 in 1,049 to 90 in 1,049."
    assert added.line.files[-1].effect == added.describe()
    assert totals() == (truth(range(13))[0], truth(range(13))[1] + 69)
    store.take_out(line, added.line.files[-1])
    assert (totals(), added.line.files[-1].path.exists()) == (truth(range(10)), False)


def test_what_a_delivery_changed_is_told_for_each_kind_of_data(line):
    log = Source("log.csv", b"date,serial,result\n2026-03-13,A,PASS\n2026-03-14,B,Leak\n")
    assert adding.add(line, [export([10], "monday.csv"), log]).describe() == (
        "In the daily counts: 1 new day: 11 Mar 2026. In the test log: 2 new days: 13 Mar – 14 Mar 2026."
    )


def test_the_same_file_again_is_not_kept_twice(line):
    added = adding.add(line, [export(range(10))])
    assert (added.files, len(added.line.files), added.line.revision) == ((), 1, line.revision)


def test_a_file_that_has_grown_shares_one_copy_with_its_earlier_edition(line):
    first, second = adding.add(line, [export(range(14))]).line.files
    assert (first.path, totals()) == (second.path, truth(range(14)))
    (left,) = store.take_out(line, second).files
    assert (left.path.read_bytes(), totals()) == (export(range(10)).content, truth(range(10)))


@pytest.mark.parametrize("content", [text([10], {10: (7, 100)}), "", "%PDF-1.4"])
def test_a_file_that_cannot_be_read_changes_nothing(line, home, content):
    before = on_disk(home)
    with pytest.raises(InputError, match=r"bad\.csv") as caught:
        adding.add(line, [export([11], "good.csv"), Source("bad.csv", content.encode())], ReadOptions(day_first=True))
    assert (caught.value.source, on_disk(home)) == (1, before)


def test_an_export_without_rows_is_refused_unless_it_comes_with_others(line):
    with pytest.raises(InputError, match=r"export\.csv has no data rows"):
        adding.add(line, [export([])])
    assert adding.add(line, [export([], "sunday.csv"), export([10], "monday.csv")]).describe() == (
        "1 new day: 11 Mar 2026."
    )


def test_another_lines_file_is_asked_about_and_the_answer_kept(line):
    other = [export(range(10), "lathe.csv", {n: (500 + n, 9) for n in range(10)})]
    with pytest.raises(InputError) as caught:
        adding.add(line, other)
    assert caught.value.question.option == "overlap"
    added = adding.add(line, other, ReadOptions(overlap="add"))
    assert (totals()[1], added.line.answers().overlap) == (truth(range(10))[1] + 90, None)
    assert added.effect.changed[0].day == date(2026, 3, 1)


def test_answers_add_to_the_lines_own():
    def log(day, word):
        return [
            Source("log.csv", f"date,serial,result\n2026-03-0{day},A{day},{word}\n2026-03-0{day},B{day},x\n".encode())
        ]

    line = adding.create("Press", log(1, "foo"), {"pass": ["foo"]}).line
    assert adding.add(line, log(2, "bar"), ReadOptions(pass_values=("bar",))).line.settings == {"pass": ["foo", "bar"]}


def test_names_are_unique_whatever_their_case(line):
    other = adding.create("Lathe", [export(range(3))], {}).line
    for name, problem in ((" PRESS ", "already a line"), ("\t", "1 to 80"), ("x" * 81, "1 to 80")):
        with pytest.raises(InputError, match=problem):
            store.rename(other, name)
    assert store.rename(line, "PRESS").settings == {"target": ["2.5"]}
    assert [each.name for each in store.all_lines()] == ["Lathe", "PRESS"]


def test_deleting_leaves_nothing_of_the_line_and_all_of_the_others(line, home):
    adding.create("Lathe", [export(range(20, 23))], {})
    store.change_setting(line, "note", lambda _: ["2026-03-02 Secret"])
    store.delete(line)
    assert totals("Lathe") == truth(range(20, 23))
    assert not any(word in content for content in on_disk(home).values() for word in (b"Secret", b"2026-03-01,"))
    with pytest.raises(InputError, match="deleted"):
        adding.add(line, [export([11])])
    adding.create("Press", [export([1])], {})


def test_tabs_working_at_once_lose_nothing(line):
    def work(n):
        store.change_setting(line, "note", lambda notes: [*notes, str(n)])
        adding.add(line, [export([10 + n], f"{n}.csv")])

    with ThreadPoolExecutor(4) as tabs:
        list(tabs.map(work, range(6)))
    assert (sorted(store.get(line.id).settings["note"]), totals()) == (list("012345"), truth(range(16)))


def test_a_line_without_files_says_so(line):
    with pytest.raises(InputError, match="has no files"):
        derived.read_line(store.take_out(line, *line.files))


def test_exports_that_each_start_from_the_first_day_are_kept_and_read_once(line):
    for day in range(11, 15):
        line = adding.add(line, [export(range(day), f"export 2026-03-{day}_06{day}.csv")]).line
    assert (len(line.files), len(line.sources()), totals()) == (5, 1, truth(range(14)))
    assert len(list(line.files[0].path.parent.iterdir())) == 1


def test_a_log_that_has_only_grown_undoes_no_correction(line):
    adding.add(line, [export([4], "export corrected.csv", {4: (counts(4)[0], 0)})])
    assert adding.add(line, [export(range(11))]).effect.changed == ()
    assert totals()[1] == truth(range(11))[1] - counts(4)[1]


def test_two_lines_whose_exports_are_named_alike_both_go_on_growing():
    def other(days):
        return export(range(days), "export (1).csv", {n: (500 + n, 9) for n in range(days)})

    line = adding.create("Press", [export(range(10)), other(10)], {}).line
    for file in (export(range(11)), other(11)):
        adding.add(line, [file])
    assert totals()[1] == truth(range(11))[1] + 99


def test_old_exports_that_come_with_an_answer_about_a_new_one_stay_as_they_were(line):
    corrected = export(range(10), "export (1).csv", {n: (counts(n)[0] + 1, 0) for n in range(10)})
    adding.add(line, [corrected])
    lathe = export([3, 4], "lathe.csv", {3: (400, 7), 4: (410, 8)})
    added = adding.add(line, [export(range(10)), corrected, lathe], ReadOptions(overlap="add"))
    assert (added.files, totals()[1]) == (("lathe.csv",), 15)


def test_an_answer_is_changed_by_adding_the_file_again(line):
    lathe = [export([3, 4], "lathe.csv", {3: (400, 7), 4: (410, 8)})]
    adding.add(line, lathe, ReadOptions(overlap="replace"))
    adding.add(line, lathe, ReadOptions(overlap="add"))
    assert totals()[1] == truth(range(10))[1] + 15
