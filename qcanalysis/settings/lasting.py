"""Which settings a saved line keeps: those that are true of the line, and not those that only say where one looks."""

from fnmatch import fnmatchcase

from qcanalysis.settings.setting import Stored

_FILTERS = ("only.*", "from", "to", "dates")
_LAYOUT = ("*_tab", "period", "by", "review*", "appendix")
_PICKS = ("suspect*", "cost_of", "fix_shown", "list", "first", "second", "drawn", "equipment", "station_mode")
_TRIALS = ("try_limit", "mode_limit", "sim_*")


def is_lasting(key: str) -> bool:
    return not any(fnmatchcase(key, pattern) for pattern in (*_FILTERS, *_LAYOUT, *_PICKS, *_TRIALS))


def split(stored: Stored) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The lasting settings, and the others."""
    lasting = {key: list(texts) for key, texts in stored.items() if is_lasting(key)}
    return lasting, {key: list(texts) for key, texts in stored.items() if key not in lasting}
