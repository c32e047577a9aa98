"""The screens of saved lines, run without a browser. Each `start` is a new tab."""

import os
from datetime import date

import pytest
import streamlit as st
from streamlit import config

from qcanalysis.lines import adding, following, store
from qcanalysis.lines.database import home
from qcanalysis.reading.source import Source
from qcanalysis.samples.templates import TEMPLATES
from tests.browser import files
from tests.ui.test_pages import NO_SAMPLE_SIZE, charts, checked, click, control, start, text, upload, visit

NEXT_DAY = b"date,inspected,defective\n2026-03-02,200,21\n"


def saved(name="Press 3", content=None, **settings):
    return adding.create(name, [Source("history.csv", content or files.daily())], settings).line


def fill(app, label, value):
    control(app.text_input, label).set_value(value)
    return app


def file_names(name="Press 3"):
    return [file.name for file in store.find(name).files]


def labels(app):
    return [button.label for button in app.button] + [field.label for field in app.text_input]


def test_nothing_is_saved_until_asked_and_then_the_dashboard_opens_on_the_line():
    address = {"sample_size": "100", "target": "4", "note": "2026-01-12 New ink", "period": "week"}
    app = upload(start("daily_defects", **address), **{"Press_3 2026-01-30": NO_SAMPLE_SIZE})
    assert not home().exists()
    click(app, "Save as a line")
    assert store.find("Press 3").settings == {"sample_size": ["100"], "target": ["4"], "note": ["2026-01-12 New ink"]}
    assert set(app.query_params) == {"line", "period"}
    tomorrow = start("daily_defects")
    assert all("Press 3" in chart and ".csv" not in chart for chart in charts(tomorrow))
    assert "New ink" in charts(tomorrow)[0]


def test_one_click_saves_under_a_free_name_which_can_be_changed_on_the_spot():
    saved()
    app = click(upload(start(target="4"), **{"Press 3": files.daily(after=5)}), "Save as a line")
    assert "Saved as “Press 3 (2)”" in text(app)
    click(fill(app, "New name", "Lathe"), "Save the name")
    assert "Saved as “Lathe”" in text(app)
    assert [line.name for line in store.all_lines()] == ["Lathe", "Press 3"]


def test_another_lines_export_waits_until_the_user_says_whose_it_is():
    saved()
    adding.create("Lathe", [Source("lathe 2026-03-01.csv", files.daily(after=5))], {})
    app = upload(start(line=store.find("Press 3").id), **{"lathe 2026-03-02": NEXT_DAY})
    assert "named like the exports of “Lathe”" in text(app)
    click(app, "add to “Lathe”")
    assert (file_names(), file_names("Lathe")[-1]) == (["history.csv"], "lathe 2026-03-02.csv")
    app = upload(start(line=store.find("Press 3").id), **{"lathe 2026-03-02": NEXT_DAY})
    click(app, "Yes")
    assert file_names() == ["history.csv", "lathe 2026-03-02.csv"]


def test_on_the_list_of_lines_exports_find_their_own_lines_by_name():
    for name in ("Press", "Lathe"):
        adding.create(f"{name} shop", [Source(f"{name} 2026-03-01.csv", files.daily())], {})
    app = upload(start(), **{"Press 2026-03-02": NEXT_DAY, "Lathe 2026-03-02": NEXT_DAY})
    assert "Added Lathe 2026-03-02.csv to “Lathe shop”. 1 new day" in text(app)
    assert file_names("Press shop") == ["Press 2026-03-01.csv", "Press 2026-03-02.csv"]
    upload(app, **{"Press 2026-03-03": NEXT_DAY.replace(b"-02", b"-03"), "Lathe 2026-03-03": b"\0\1"})
    assert "Not added: Lathe 2026-03-03.csv" in text(app)
    assert (len(file_names("Press shop")), len(file_names("Lathe shop"))) == (3, 2)


def test_a_dropped_export_says_what_it_changed_and_can_be_undone():
    saved()
    app = upload(start(), today=NEXT_DAY + b"2026-03-01,200,30\n")
    assert "1 new day: 2 Mar 2026. 1 Mar 2026 changed from 20 in 200 to 30 in 200" in text(app)
    assert file_names() == ["history.csv", "today.csv"]
    click(app, "Undo")
    assert file_names() == ["history.csv"]


@pytest.mark.parametrize("bad", [b"%PDF-1.7\n\x00\x01", TEMPLATES["daily"]], ids=["no table", "template"])
def test_a_file_that_cannot_be_added_leaves_the_line_on_show_and_the_others_can_go_on(bad):
    saved()
    app = upload(start("daily_defects"), today=NEXT_DAY, bad=bad)
    assert "Not added" in text(app)
    assert charts(app)
    assert file_names() == ["history.csv"]
    click(app, "Go on without bad")
    assert file_names() == ["history.csv", "today.csv"]


def test_an_answer_about_a_dropped_file_is_kept_with_the_line():
    saved()
    app = upload(start(), april=b"date,defective\n2026-04-13,4\n")
    assert store.find("Press 3").settings == {}
    app.text_input(key="typed:delivery").set_value("1,200")
    click(app, "Use this number")
    assert store.find("Press 3").settings == {"sample_size": ["1200"]}
    tomorrow = upload(start(), next=b"date,defective\n2026-04-14,4\n")
    assert "1 new day: 14 Apr" in text(tomorrow)
    click(tomorrow, "Undo")
    click(app, "Undo")
    assert (file_names(), store.find("Press 3").settings) == (["history.csv"], {})


def test_two_tabs_keep_each_others_notes():
    saved()
    tabs = {"Ink": start("daily_defects"), "Mould": start("daily_defects")}
    for note, app in tabs.items():
        click(fill(app, "What happened", note), "Add to the chart")
    checked(tabs["Ink"].run())
    assert store.find("Press 3").settings["note"] == ["2026-03-01 Ink", "2026-03-01 Mould"]


def test_another_file_can_be_looked_at_without_touching_the_line():
    saved(target=["4"])
    app = start("daily_defects")
    checked(control(app.selectbox, "Line").select("Other files, not saved").run())
    upload(app, other=files.daily(before=20, after=5))
    assert all("other.csv" in chart and "Target" not in chart for chart in charts(app))
    assert file_names() == ["history.csv"]


def test_a_bookmark_for_uploads_still_opens_whole_once_there_is_a_line():
    saved()
    app = upload(start("daily_defects", sample_size="100"), counts=NO_SAMPLE_SIZE)
    assert "sample size 100" in text(app)
    assert file_names() == ["history.csv"]


def test_a_file_is_taken_out_and_the_line_renamed_and_deleted():
    adding.add(saved(), [Source("today.csv", NEXT_DAY)])
    app, other_tab = start("saved_line"), start()
    chooser = control(app.multiselect, "Files to take out")
    click(checked(chooser.select(chooser.options[0]).run()), "Take out")
    click(fill(app, "New name", "Press 4"), "Save the name")
    assert file_names("Press 4") == ["history.csv"]
    click(app, "Delete for good")
    assert store.all_lines() == []
    assert "may have been deleted" in text(checked(other_tab.run()))


def test_a_line_made_from_a_folder_takes_its_exports_and_reports_one_that_it_cannot_read(tmp_path):
    (folder := tmp_path / "exports").mkdir()
    for name, content in {"history.csv": files.daily(), "broken.csv": b"\x00\x01\x02\n"}.items():
        (folder / name).write_bytes(content)
        os.utime(folder / name, (0, 1e9))
    app = click(fill(start(), "Folder", str(tmp_path / "nowhere")), "Follow")
    assert "There is no folder" in "".join(element.proto.body for element in app.sidebar.get("html"))
    click(fill(app, "Folder", f'"{folder}"'), "Follow")
    assert file_names("exports") == ["history.csv"]
    assert "1 file in the folder not added" in [link.proto.label for link in app.get("page_link")]
    assert "broken.csv" in text(visit(app, "saved_line"))


def test_a_question_about_a_folders_files_is_asked_on_the_page(tmp_path):
    (tmp_path / "counts.csv").write_bytes(NO_SAMPLE_SIZE)
    os.utime(tmp_path / "counts.csv", (0, 1e9))
    following.follow(store.create_empty("Press 3"), tmp_path)
    app = start("daily_defects")
    app.text_input(key="typed:folder").set_value("100")
    assert charts(click(app, "Use this number"))
    assert file_names() == ["counts.csv"]


def test_several_lines_have_a_row_each_the_worst_first_and_a_drop_asks_for_which():
    saved("Calm", files.daily(after=5))
    saved("Troubled")
    app = start()
    assert [button.label for button in app.main.button] == ["Troubled", "Calm"]
    upload(app, today=NEXT_DAY)
    checked(app.button(key="action:0").click().run())
    assert (file_names("Calm"), file_names("Troubled")) == (["history.csv", "today.csv"], ["history.csv"])


@pytest.mark.parametrize(
    ("option", "value"),
    [("server.address", "0.0.0.0"), ("server.allowedHosts", ["quality.plant.example"]), ("server.allowedHosts", [])],
)
def test_open_to_the_network_lines_are_off_until_turned_on_and_no_folder_can_be_named(option, value, monkeypatch):
    line = saved()
    options = config.get_config_options()
    monkeypatch.setattr(options[option], "_get_val_func", lambda: value)
    app = start(line=line.id)
    assert "Press 3" not in text(app)
    assert "Saved lines are turned off" in text(app)
    assert not {"Save as a line", "Folder"} & {*labels(app), *labels(upload(app, counts=files.daily()))}
    monkeypatch.setenv("QCANALYSIS_SAVED_LINES", "on")
    app = start("saved_line")
    assert "Press 3" in text(app)
    assert "Folder" not in labels(app)


def test_filters_stay_in_the_address_and_out_of_the_line():
    saved()
    app = start("daily_defects")
    checked(control(app.date_input, "From").set_value(date(2026, 2, 1)).run())
    assert (store.find("Press 3").settings, set(app.query_params)) == ({}, {"line", "from"})


def test_a_visitor_who_came_through_a_proxy_sees_no_lines(monkeypatch):
    saved()
    monkeypatch.setattr(type(st.context), "headers", {"X-Forwarded-For": "192.0.2.7"})
    assert "Drop a CSV" in text(start())
