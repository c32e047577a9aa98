"""The notes, the target, the fix and the prices of the Daily defects page."""

from datetime import date

from qcanalysis.changes.counts import PERIODS, Event
from qcanalysis.defects.settings import DailySettings
from qcanalysis.settings.setting import Number, Setting, Stored, day


def _parse_note(text: str) -> Event:
    when, note = text.split(" ", 1)
    return date.fromisoformat(when), note


NOTES = Setting("note", _parse_note, many=True, write=lambda note: f"{note[0]} {note[1]}")
TARGET = Setting("target", Number(0, 100))
FIX_DAY = Setting("fix", day)
FIX_POSITION = Setting("fix_at", Number(1, whole=True))
# One for each period, so that a figure given per day is never taken for one per week.
VOLUMES = {period: Setting(f"made_per_{period}", Number(1, whole=True)) for period in (*PERIODS, "sample", "batch")}
PRICE = Setting("price", Number())


def daily_settings(stored: Stored) -> DailySettings:
    target = TARGET.read(stored)
    return DailySettings(
        events=tuple(sorted(NOTES.read(stored))),
        target=None if target is None else target / 100,
        fix_day=FIX_DAY.read(stored),
        fix_position=FIX_POSITION.read(stored),
        volumes=tuple((period, made) for period, volume in VOLUMES.items() if (made := volume.read(stored))),
        price=PRICE.read(stored),
    )
