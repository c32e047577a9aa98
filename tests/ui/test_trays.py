import cachetools
import pytest

from qcanalysis.ui.state import trays
from qcanalysis.ui.state.cache import MEGABYTE, LockedCache
from qcanalysis.ui.state.trays import Tray, Upload


def holding(content):
    tray = Tray()
    tray.add(Upload.of("data.csv", content))
    return tray


def test_a_tray_opens_only_for_its_own_browser_and_never_without_one():
    tray, cookieless = holding(b"a"), holding(b"b")
    trays.keep("mine", tray)
    trays.keep(None, cookieless)
    assert trays.find("mine", tray.token) is tray
    assert [trays.find(browser, each.token) for browser in ("other", None) for each in (tray, cookieless)] == [None] * 4


@pytest.fixture
def small_store(monkeypatch):
    monkeypatch.setattr(trays, "_TRAYS", LockedCache(cachetools.LRUCache(5 * MEGABYTE, trays._weight)))


@pytest.mark.usefixtures("small_store")
def test_past_the_limit_the_oldest_goes_and_one_too_large_pushes_out_none():
    held = [holding(bytes(size * MEGABYTE)) for size in (2, 2, 2, 6)]
    for tray in held:
        trays.keep("mine", tray)
    assert [trays.find("mine", tray.token) is not None for tray in held] == [False, True, True, False]


def test_the_same_bytes_are_listed_once_and_dropping_them_again_puts_them_back():
    tray = holding(b"a")
    (file,) = tray.in_use()
    tray.use(file, False)
    assert tray.add(Upload.of("copy.csv", b"a")) == file
    assert tray.in_use() == (file,)
