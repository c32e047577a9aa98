"""The notes, the target, the fixes and the prices of the Daily defects page."""

import json
from datetime import date
from functools import partial

from qcanalysis.changes.counts import PERIODS, Event
from qcanalysis.defects.settings import DailySettings, Fix, Volume
from qcanalysis.defects.subjects import Subject
from qcanalysis.settings.setting import Number, Setting, Stored, day

_WHOLE = Number(1, whole=True)


def _parse_note(text: str) -> Event:
    when, note = text.split(" ", 1)
    return date.fromisoformat(when), note


def _parse_scoped(text: str) -> tuple[str, Subject, str]:
    """A value, which a space and a JSON object may follow to say what it is for: its subject and a note."""
    value, _, scope = text.partition(" ")
    try:
        given = json.loads(scope or "{}")
        where = tuple((heading, tuple(map(str, values))) for heading, values in given.get("where", {}).items())
        return value, Subject(where, str(given["mode"]) if "mode" in given else None), str(given.get("note", ""))
    except (AttributeError, TypeError, RecursionError) as error:
        raise ValueError(f"{text} names no part of the plant") from error


def _write_scoped(value: object, subject: Subject, note: str = "") -> str:
    scope = {"where": dict(subject.where), "mode": subject.mode, "note": note}
    given = {key: part for key, part in scope.items() if part}
    return f"{value} {json.dumps(given, ensure_ascii=False)}" if given or not value else str(value)


def _parse_fix(text: str) -> Fix:
    when, subject, note = _parse_scoped(text)
    return Fix(day(when) if "-" in when else int(_WHOLE(when)), note, *subject)


def _write_fix(fix: Fix) -> str:
    return _write_scoped(fix.when, Subject(fix.where, fix.mode), fix.note)


def _parse_volume(period: str, text: str) -> Volume:
    units, subject, _ = _parse_scoped(text)
    return Volume(period, int(_WHOLE(units)), subject.where)


def _write_volume(volume: Volume) -> str:
    return _write_scoped(volume.units, Subject(volume.where))


NOTES = Setting("note", _parse_note, many=True, write=lambda note: f"{note[0]} {note[1]}")
TARGET = Setting("target", Number(0, 100))
TARGET_YIELD = Setting("target_yield", Number(0, 100))
TARGET_PER_UNIT = Setting("target_per_unit", Number())
FIXES = Setting("fix", _parse_fix, many=True, write=_write_fix)
UNDATED_FIXES = Setting("fix_at", _parse_fix, many=True, write=_write_fix)
# One for each period, so that a figure given per day is never taken for one per week.
VOLUMES = {
    period: Setting(f"made_per_{period}", partial(_parse_volume, period), many=True, write=_write_volume)
    for period in (*PERIODS, "sample", "batch")
}
FIX_SHOWN = Setting("fix_shown", _parse_fix, write=_write_fix)
COST_OF = Setting("cost_of", lambda text: _parse_scoped(text)[1], write=lambda subject: _write_scoped("", subject))
PRICE = Setting("price", Number())


def daily_settings(stored: Stored) -> DailySettings:
    return DailySettings(
        events=tuple(sorted(NOTES.read(stored))),
        target=_target(stored),
        target_is_yield=TARGET_YIELD.read(stored) is not None,
        fixes=FIXES.read(stored) + UNDATED_FIXES.read(stored),
        volumes=tuple(volume for setting in VOLUMES.values() for volume in setting.read(stored)),
        price=PRICE.read(stored),
    )


def _target(stored: Stored) -> float | None:
    """As a defect rate, whichever way it was given."""
    good, bad = TARGET_YIELD.read(stored), TARGET.read(stored)
    if good is not None:
        return round(1 - good / 100, 12)  # so that a yield of 97 gives exactly 0.03
    return TARGET_PER_UNIT.read(stored) if bad is None else bad / 100
