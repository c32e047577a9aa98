"""Whatever a supervisor does from day to day, the line holds each test once, as it was last exported."""

import os
import tempfile
from collections import Counter
from datetime import datetime, timedelta
from unittest import mock

from hypothesis import settings
from hypothesis import strategies as st
from hypothesis.stateful import RuleBasedStateMachine, initialize, invariant, precondition, rule

from qcanalysis.lines import adding, derived, store
from qcanalysis.lines.effect import sum_days
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source

START = datetime(2026, 3, 13, 6)
STYLES = {  # how far back an export reaches, and its name
    "today only": (1, "press {}.csv"),
    "the last week": (7, "export.csv"),
    "the last week, dated": (7, "press {}.csv"),
    "from the start": (999, "export.csv"),
    "from the start, dated": (999, "press {}.csv"),
}


class DailyUse(RuleBasedStateMachine):
    @initialize(kind=st.sampled_from(["counts", "log", "log of dates"]), style=st.sampled_from([*STYLES]))
    def begin(self, kind, style):
        self.home = tempfile.TemporaryDirectory()
        self.environment = mock.patch.dict(os.environ, QCANALYSIS_HOME=self.home.name)
        self.environment.start()
        self.kind, (self.reach, self.name) = kind, STYLES[style]
        self.failed = {}  # by day and unit, in the plant's own records
        self.days, self.sent, self.before = 0, [], None
        self.line = store.create_empty("Press")
        for _ in range(3):
            self.next_morning(half_written=False)

    def teardown(self):
        if hasattr(self, "home"):
            self.environment.stop()
            self.home.cleanup()

    def export(self):
        shown = {key: failed for key, failed in self.failed.items() if key[0] >= self.days - self.reach}
        if self.kind == "counts":
            rows = [f"{START + timedelta(day):%Y-%m-%d},{size},{bad}" for day, size, bad in by_day(shown)]
            return "\n".join(["date,inspected,defective", *rows, ""])
        rows = ["time,serial,result"]
        for (day, unit), failed in shown.items():
            when = START + timedelta(day, 1207 * unit + 1)
            rows.append(
                f"{when if self.kind == 'log' else when.date()},SN{day:03}X{unit:02},{'Leak' if failed else 'PASS'}"
            )
        return "\n".join([*rows, ""])

    def deliver(self, name, text):
        """The supervisor answers truly: there is one line, and what an export lacks was deleted."""
        files = [Source(name, text.encode())]
        try:
            return adding.add(self.line, files)
        except InputError as error:
            assert error.question.option == "overlap"
            return adding.add(self.line, files, ReadOptions(overlap="replace"))

    def send_export(self):
        name = self.name.format((START + timedelta(self.days)).date())
        self.sent.append((name, self.export()))
        return self.deliver(*self.sent[-1])

    @rule(half_written=st.booleans())
    def next_morning(self, half_written):
        day, self.days = self.days, self.days + 1
        self.failed |= {(day, unit): (3 * day + unit) % 7 == 0 for unit in range(21 + 5 * day % 13)}
        if half_written and self.kind != "counts":
            self.deliver(
                self.name.format((START + timedelta(self.days)).date()), self.export()[:-70].rpartition("\n")[0]
            )
        self.send_export()

    @precondition(lambda self: self.reach > 1)
    @rule(unit=st.integers(2, 19), delete=st.booleans(), undo=st.booleans())
    def mend_yesterday(self, unit, delete, undo):
        key, before = (self.days - 2, unit), dict(self.failed)
        if key not in self.failed:
            return
        self.failed[key] = not self.failed[key]
        if delete:
            del self.failed[key]
        if self.export() in [text for _, text in self.sent]:  # dropping an old export again changes nothing
            self.failed = before
            return
        added = self.send_export()
        if undo:
            store.take_out(self.line, added.line.files[-1])
            self.failed = before
            self.sent.pop()

    @rule(choice=st.integers(0, 99), how=st.sampled_from(["as it was", "renamed", "saved anew"]))
    def drop_an_old_export(self, choice, how):
        name, text = self.sent[choice % len(self.sent)]
        if how == "as it was":
            self.deliver(name, text)
        elif how == "renamed":
            self.deliver(f"archive {choice}.csv", text)
        else:
            self.deliver(f"Copy of {name}", text.replace("\n", "\r\n"))

    @invariant()
    def holds_the_plants_figures(self):
        first_day = (START - datetime(1970, 1, 1)).days
        (found,) = sum_days(derived.read_line(store.current(self.line))).values()
        assert (found - [first_day, 0, 0]).tolist() == by_day(self.failed)


def by_day(failed):
    sizes, bad = Counter(day for day, _ in failed), Counter(day for (day, _), is_bad in failed.items() if is_bad)
    return [[day, size, bad[day]] for day, size in sizes.items()]


TestDailyUse = DailyUse.TestCase
TestDailyUse.settings = settings(max_examples=6, stateful_step_count=6)
