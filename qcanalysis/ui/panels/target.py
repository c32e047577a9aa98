"""The target, which every page that shows a defect rate can set."""

from functools import partial

import streamlit as st

from qcanalysis.estimates import Counted
from qcanalysis.settings.daily import TARGET, TARGET_PER_UNIT, TARGET_YIELD, daily_settings
from qcanalysis.settings.setting import Number, Setting
from qcanalysis.ui.state import settings
from qcanalysis.ui.widgets import controls


def show(counted: Counted) -> None:
    chosen = daily_settings(settings.stored())
    with st.popover("Target", icon=":material/flag:"):
        if counted == "defects":
            _field("Target defects per unit", TARGET_PER_UNIT, chosen.target)
        else:
            percent = None if chosen.target is None or chosen.target_is_yield else round(chosen.target * 100, 10)
            _field("Target defect rate (%)", TARGET, percent)
            _field("Or target yield (%)", TARGET_YIELD, settings.get(TARGET_YIELD) if chosen.target_is_yield else None)


def _field(label: str, setting: Setting, shown: float | None) -> None:
    assert isinstance(setting.parse, Number)
    controls.number_field(label, setting.key, setting.parse, shown, partial(_keep, setting), width=220)


def _keep(chosen: Setting, value: float | None) -> None:
    """A line has one target, so each way of giving it replaces the others."""
    for setting in (TARGET, TARGET_YIELD, TARGET_PER_UNIT):
        settings.put(setting, value if setting is chosen else None)
