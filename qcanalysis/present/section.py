"""A finding as one value, made once and shown by every output.

All text here is plain: each output escapes it in its own way. Text inside a Plotly figure is the exception, and goes
through `theme.plain` where the figure is built.
"""

import re
from collections.abc import Mapping
from dataclasses import dataclass, field
from functools import cached_property
from typing import TYPE_CHECKING, Any, Literal

from qcanalysis.present import words

if TYPE_CHECKING:
    import pandas as pd
    import plotly.graph_objects as go

Tone = Literal["worse", "better", "neutral", "unsure"]
Format = Literal["count", "rate", "per_unit", "chance", "decimal", "reading", "date", "datetime"]

SAMPLE_MARK = "SAMPLE DATA"
NAME_PART_BYTES = 60  # three such parts keep a file's name within every system's limit of 255


@dataclass(frozen=True)
class Stamp:
    """Where the data of a chart or a download came from, printed inside it and in its file name."""

    files: tuple[str, ...]
    filters: tuple[str, ...] = ()  # only those that were applied to these data, dates included
    sample: bool = False
    scope: str = ""  # dates and counts, such as "1 Jan – 1 Mar 2026 · 6,000 inspected"
    line: str = ""  # the name of a saved line, which stands in for its files

    @property
    def source(self) -> str:
        return self.line or words.listed(self.files)

    def describe(self) -> str:
        parts = [SAMPLE_MARK * self.sample, self.source, *self.filters, *self.scope.split(" · ")]
        return " · ".join(filter(None, dict.fromkeys(parts)))  # the dates chosen may be the dates found

    def file_name(self, subject: str, extension: str) -> str:
        """Such as "SAMPLE-boards-Shift-Night-report.html"."""
        source = self.line or words.listed([name.rsplit(".", 1)[0] for name in self.files], most=1)
        parts = ("SAMPLE" * self.sample, source, " ".join(self.filters), subject)
        return "-".join(filter(None, map(_name_part, parts))) + f".{extension}"


def _name_part(text: str) -> str:
    return re.sub(r"[\W_]+", "-", text).encode()[:NAME_PART_BYTES].decode(errors="ignore").strip("-")


@dataclass(frozen=True)
class Verdict:
    text: str
    tone: Tone = "neutral"
    next_step: str = ""
    prompt: str = ""  # what to enter or open next: for the dashboard's user, so left out of exports


@dataclass(frozen=True)
class KeyFigure:
    label: str
    value: str
    detail: str = ""
    remark: str = ""  # a judgement in a few words, coloured by `tone`
    tone: Tone = "neutral"


@dataclass(frozen=True, eq=False)
class Chart:
    """A figure with no title or footer of its own: `frame` adds both, wrapped to the size at which it is shown."""

    key: str  # a slug, unique in the product; names the saved picture
    finding: str
    figure: "go.Figure"
    stamp: Stamp
    reading: str = ""  # one line under the title on how to read it
    height: int = 300  # of the plot with its axes, in pixels on a page
    half: bool = False  # fits beside another half chart

    @cached_property
    def plain_figure(self) -> Mapping[str, Any]:
        """Converted once, as a page frames each chart several times. It is shared: never change it."""
        return self.figure.to_plotly_json()


@dataclass(frozen=True, eq=False)
class Table:
    """Numbers and dates stay numbers and dates; `formats` says how a column is printed."""

    key: str
    title: str
    rows: "pd.DataFrame"
    formats: Mapping[str, Format] = field(default_factory=dict)
    listing: bool = False  # a working list of any length: downloadable and in the workbook, but not on slides


@dataclass(frozen=True, eq=False)
class Section:
    key: str
    title: str
    verdict: Verdict | None = None
    figures: tuple[KeyFigure, ...] = ()
    charts: tuple[Chart, ...] = ()
    tables: tuple[Table, ...] = ()
    notes: tuple[str, ...] = ()
    technical: bool = False  # fits and diagnostics: folded away on pages, and last in the exports


@dataclass(frozen=True)
class Finding:
    tag: str  # a word or a figure that stands before it, such as "New" or "456 lost"
    verdict: Verdict


@dataclass(frozen=True)
class FindingList:
    title: str
    findings: tuple[Finding, ...]
    page: Literal["daily_defects", "retest_summary"] | None = None  # where the dashboard has the detail


@dataclass(frozen=True, eq=False)
class Briefing:
    """All that fits on one screen or one slide: a lead, with short lists beside its small charts and its table."""

    lead: Section
    lists: tuple[FindingList, ...]
    stamp: Stamp


@dataclass(frozen=True, eq=False)
class Chapter:
    title: str
    sections: tuple[Section, ...]


@dataclass(frozen=True, eq=False)
class Topic:
    """A section in an export, with the chapter and the data that it comes from."""

    chapter: str
    section: Section
    stamp: Stamp


@dataclass(frozen=True, eq=False)
class Report:
    """The briefings and the highlights are the short story for a manager. The detail is everything else."""

    stamp: Stamp
    briefings: tuple[Briefing, ...]
    highlights: tuple[Topic, ...]
    detail: tuple[Topic, ...]
    method: tuple[str, ...]  # a paragraph each

    @property
    def sections(self) -> tuple[Section, ...]:
        return tuple(topic.section for topic in (*self.highlights, *self.detail))
