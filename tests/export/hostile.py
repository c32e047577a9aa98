"""A small report whose every label tries to be something other than text."""

from dataclasses import replace
from datetime import date

import pandas as pd

from qcanalysis.present import theme
from qcanalysis.present.section import (
    Briefing,
    Chart,
    Finding,
    FindingList,
    KeyFigure,
    Report,
    Section,
    Stamp,
    Table,
    Topic,
    Verdict,
)

FORMULA = "=SUM(A1)"
IMAGE = '<img src="/leak-html">'
MARKDOWN = "![x](/leak-md) **bold**"
SCRIPT = "</script><script>window.broken=1</script>"
CONTROL = "Le\x1bak\uffff"
LABELS = [FORMULA, IMAGE, MARKDOWN, SCRIPT, "{=1+1}", "<r>x</r>", "007", "焊点不良"]

STAMP = Stamp((f"{IMAGE}.csv",), (f"Line: {SCRIPT}",), sample=True, scope="1 Jan – 1 Mar 2026")
TABLE = Table(
    "modes",
    f"Modes: {FORMULA}",
    pd.DataFrame(
        {
            FORMULA: LABELS,
            "Units": range(1200, 1208),
            "Rate": [0.055, 0.00002, None, 0, 1, 0.5, 0.25, 0.125],
            "Since": [date(2026, 2, day) for day in range(1, 9)],
        }
    ),
    {"Rate": "rate", "Since": "date"},
)


def chart(key="modes", finding=f"{IMAGE} fails most", height=300):
    bars = {"type": "bar", "x": [theme.plain(label) for label in LABELS], "y": list(range(1, 9))}
    figure = theme.figure([bars], xaxis={"type": "category", "title": {"text": "Failure mode"}})
    return Chart(key, finding, figure, STAMP, reading="Each bar is one mode.", height=height)


def report():
    verdict, figure = Verdict(f"{SCRIPT} rose.", "worse", f"Check {MARKDOWN}."), KeyFigure(IMAGE, "8.6%", FORMULA)
    main = Section(
        "main", "Modes", verdict, (figure,), (chart(), chart("more", "A second finding")), (TABLE,), (IMAGE,)
    )
    serials = Table("serials", "Scrapped units", pd.DataFrame({"Serial": ["000123"] * 60}), listing=True)
    lists = Section("lists", "By mode", tables=(serials, TABLE))
    fits = Section("fits", "Fits", charts=(chart("fit", "The fit is close"),), technical=True)
    lead = Section("overview", IMAGE, verdict, (figure,), (chart("small", "Small", 150),), (TABLE,), (CONTROL,))
    briefing = Briefing(lead, (FindingList(MARKDOWN, (Finding(CONTROL, verdict),)),), STAMP)
    opening, more = replace(main, charts=main.charts[:1], tables=()), Section("main", "Modes", charts=main.charts[1:])
    highlight, *detail = (Topic("Retests", section, STAMP) for section in (opening, fits, more, lists))
    return Report(STAMP, (briefing,), (highlight,), tuple(detail), ("The method in brief.",))
