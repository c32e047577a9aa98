"""Which settings a saved line keeps: those that are true of the line, and not those that only say where one looks."""

from fnmatch import fnmatchcase

from qcanalysis.settings.setting import Stored

_VIEW_KEYS = (
    *(
        "only.*",
        "from",
        "to",
        "dates",
        "period",
        "by",
        "*_tab",
        "list",
        "review*",
        "appendix",
        "suspect*",
        "cost_of",
        "fix_shown",
    ),
    *("first", "second", "drawn", "try_limit", "mode_limit", "equipment", "station_mode", "sim_*"),
)


def is_lasting(key: str) -> bool:
    return not any(fnmatchcase(key, pattern) for pattern in _VIEW_KEYS)


def split(stored: Stored) -> tuple[dict[str, list[str]], dict[str, list[str]]]:
    """The lasting settings, and the others."""
    lasting = {key: list(texts) for key, texts in stored.items() if is_lasting(key)}
    return lasting, {key: list(texts) for key, texts in stored.items() if key not in lasting}
