"""The settings in force. They survive a page switch and can be read on any page.

They are kept in the page's address, except for those that a saved line keeps itself.
"""

from collections.abc import Callable, Collection, Iterable
from typing import Any

from qcanalysis.lines import store
from qcanalysis.lines.database import StoreError
from qcanalysis.settings.lasting import is_lasting
from qcanalysis.settings.setting import Setting, Stored
from qcanalysis.ui.state import visits
from qcanalysis.ui.state.visits import Notice


def stored() -> Stored:
    visit = visits.current()
    return {**(visit.line.settings if visit.line else {}), **visit.address_settings()}


def get(setting: Setting, among: Collection[Any] | None = None) -> Any:
    return setting.read(stored(), among)


def put(setting: Setting, value: Any) -> None:
    """None empties it."""
    _change(setting.key, lambda _: setting.texts(value))


def edit(setting: Setting, add: Iterable[Any] = (), remove: Iterable[Any] = ()) -> None:
    """Changes some of many values, and leaves the rest, which another tab may have entered."""
    added, removed = setting.texts(add), setting.texts(remove)
    _change(setting.key, lambda texts: [*(text for text in texts if text not in {*added, *removed}), *added])


def _change(key: str, change: Callable[[list[str]], list[str]]) -> None:
    visit = visits.current()
    if visit.line and is_lasting(key):
        try:
            visit.take_line(store.change_setting(visit.line, key, change))
        except StoreError as error:
            visit.notice = Notice(str(error), "worse")
    elif texts := change(visit.address_settings().pop(key, [])):
        visit.address_settings()[key] = texts
    visit.write_address()
