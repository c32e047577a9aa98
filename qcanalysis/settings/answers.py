"""The user's answers about how files are to be read."""

from typing import get_args

from qcanalysis.reading.source import ReadOptions, RowKind
from qcanalysis.settings.setting import Number, Setting, Stored, flag, one_of


def _parse_column(text: str) -> tuple[str, str | int]:
    """The text "unit:Board Name" names a heading, and "unit#2" a column by its number."""
    role, named, heading = text.partition(":")
    if named:
        return role, heading
    role, position = text.split("#")
    return role, int(position)


def _write_column(choice: tuple[str, str | int]) -> str:
    role, column = choice
    return f"{role}{'#' if isinstance(column, int) else ':'}{column}"


def parse_count_rows(text: str) -> tuple[RowKind, bool]:
    """As in "cancelled=no"."""
    kind, _, answer = text.partition("=")
    return one_of(*get_args(RowKind))(kind), one_of("no", "yes")(answer) == "yes"


def _write_count_rows(choice: tuple[RowKind, bool]) -> str:
    return f"{choice[0]}={'yes' if choice[1] else 'no'}"


# By the name of the field in ReadOptions.
ANSWERS = {
    "columns": Setting("column", _parse_column, many=True, write=_write_column),
    "pass_values": Setting("pass", many=True),
    "sample_size": Setting("sample_size", Number(1, whole=True)),
    "day_first": Setting("day_first", flag),
    "rate_in_percent": Setting("rate_in_percent", flag),
    "blank_is_zero": Setting("blank_is_zero", flag),
    "count_rows": Setting("count_rows", parse_count_rows, many=True, write=_write_count_rows),
    "counts": Setting("counts", one_of("units", "defects")),
    "overlap": Setting("overlap", one_of("replace", "add")),
    "sheet": Setting("sheet"),
    "encoding": Setting("encoding"),
}


def read_options(stored: Stored) -> ReadOptions:
    return ReadOptions(**{option: setting.read(stored) for option, setting in ANSWERS.items()})


def as_texts(options: ReadOptions) -> dict[str, list[str]]:
    """The answers that were given, ready to be stored."""
    texts = {setting.key: setting.texts(getattr(options, option)) for option, setting in ANSWERS.items()}
    return {key: given for key, given in texts.items() if given}
