"""One run's data and view, with their results cached."""

import threading
from collections.abc import Callable, Hashable
from dataclasses import dataclass, field
from typing import TYPE_CHECKING, TypeVar

import streamlit as st

from qcanalysis.analysis import Analysis, View, analyze_defects, analyze_retests, by_period, combine
from qcanalysis.reading.records import Records
from qcanalysis.ui.state.cache import Shelf

if TYPE_CHECKING:
    from qcanalysis.defects.results import DefectResults
    from qcanalysis.retest.results import RetestResults

T = TypeVar("T")


@dataclass(frozen=True)
class Workspace:
    records: Records
    view: View
    shelf: Shelf
    page_thread: threading.Thread = field(default_factory=threading.current_thread)  # downloads are built on others

    def cached(self, function: Callable[..., T], *args: Hashable) -> T:
        """`function(*args)`, worked out once for these files.

        The function is part of the key, so it cannot be a lambda or be defined in a page. It must not call Streamlit.
        Records and results are hashed by identity, so they may be arguments. The value is shared: never change it.
        """
        if self.shelf.holds(function, *args) or threading.current_thread() is not self.page_thread:
            return self.shelf.result(function, *args)
        with st.spinner("Working it out…", show_time=True):
            return self.shelf.result(function, *args)

    def defects(self) -> "DefectResults | None":
        return self.cached(by_period, self.cached(analyze_defects, self.records, self.view.selection), self.view.period)

    def retests(self) -> "RetestResults | None":
        view = self.view
        return self.cached(analyze_retests, self.records, view.selection, view.max_attempts, view.repairs)

    def analysis(self) -> Analysis:
        return self.cached(combine, self.records, self.view, self.defects(), self.retests())
