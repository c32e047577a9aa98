"""The user's choice among a workbook's sheets, and its spelling as the `sheet` option."""

from collections.abc import Iterable
from dataclasses import dataclass

ALL_SHEETS = "*"  # no sheet's name can hold *, / or :


@dataclass(frozen=True)
class SheetChoice:
    """Spelt "Week 11", "North/South", or "Week 11:Week 9/Week 10" with the sheets that were passed over.

    An answer is remembered for later files. Knowing what it was chosen from tells a new sheet from an unwanted one.
    """

    chosen: tuple[str, ...] = ()
    passed_over: tuple[str, ...] | None = None  # None: every other sheet, whatever its name

    @classmethod
    def parse(cls, option: str | None) -> "SheetChoice":
        chosen, colon, others = (option or "").partition(":")
        return cls(_titles(chosen), _titles(others) if colon else None)

    def __str__(self) -> str:
        return "/".join(self.chosen) + ("" if self.passed_over is None else ":" + "/".join(self.passed_over))

    @property
    def takes_all(self) -> bool:
        return self.chosen == (ALL_SHEETS,)

    def describe(self) -> str:
        return "All of them" if self.takes_all else ", ".join(self.chosen)

    def takes(self, title: str | None) -> bool:
        return _is_among(title, self.chosen)

    def is_new(self, title: str | None) -> bool:
        return self.passed_over is not None and not _is_among(title, (*self.chosen, *self.passed_over))

    def choosing(self, picked: Iterable[str], titles: Iterable[str]) -> "SheetChoice":
        """This choice with an answer about a workbook of these titles. What it says of other workbooks stays."""
        titles = tuple(titles)
        chosen = (*(title for title in self.chosen if not _is_among(title, (*titles, ALL_SHEETS))), *picked)
        others = dict.fromkeys((*(self.passed_over or ()), *titles))
        return SheetChoice(chosen, tuple(title for title in others if not _is_among(title, chosen)))


def _titles(text: str) -> tuple[str, ...]:
    return tuple(filter(None, text.split("/")))


def _is_among(title: str | None, titles: Iterable[str]) -> bool:
    return (title or "").strip().casefold() in (each.strip().casefold() for each in titles)
