"""The modes, limits and prices chosen on the retest pages."""

from qcanalysis.retest.settings import RetestSettings
from qcanalysis.settings.setting import Number, Setting, Stored

LARGEST_PRICE = 1e12
_ATTEMPTS = Number(1, whole=True)


def _parse_mode_limit(text: str) -> tuple[str, float]:
    """ "2:Solder short" gives that mode two attempts."""
    limit, _, mode = text.partition(":")
    return mode, _ATTEMPTS(limit)


FIRST, SECOND = Setting("first"), Setting("second")
DRAWN = Setting("drawn", many=True)
LIMIT = Setting("try_limit", _ATTEMPTS)
LIMITS = Setting("mode_limit", _parse_mode_limit, many=True, write=lambda pair: f"{pair[1]}:{pair[0]}")
PRICES = {
    name: Setting(name, Number(0, LARGEST_PRICE))
    for name in ("unit_value", "test_cost", "test_minutes", "hourly_cost", "escape_cost")
} | {"faulty_percent": Setting("faulty_percent", Number(0, 100))}
EQUIPMENT, STATION_MODE = Setting("equipment"), Setting("station_mode")


def retest_settings(stored: Stored) -> RetestSettings:
    return RetestSettings(
        first=FIRST.read(stored),
        second=SECOND.read(stored),
        drawn=DRAWN.read(stored),
        limit=LIMIT.read(stored),
        limits=tuple(dict(LIMITS.read(stored)).items()),
        **{name: price.read(stored) or 0.0 for name, price in PRICES.items()},
    )
