"""Tests saved beside passes given up."""

from collections.abc import Sequence

import plotly.graph_objects as go

from qcanalysis.present import theme
from qcanalysis.retest.charts import parts
from qcanalysis.retest.models.policy import LimitEffect

PASSES_LOST = "Passes given up"


def trade_off(rows: Sequence[tuple[str, LimitEffect]]) -> tuple[go.Figure, int]:
    """Each row has a label ready for Plotly. Forecasts are hatched."""
    labels, effects = [label for label, _ in rows], [effect for _, effect in rows]
    forecast = [effect.tests_saved < 0 for effect in effects]
    tests, units = [effect.tests_saved for effect in effects], [effect.passes_lost for effect in effects]
    test_texts = [f"{-n:,} more<br>(forecast)" if n < 0 else f"{n:,}" for n in tests]
    unit_texts = [
        f"up to {-n:,} won<br>back (forecast)" if ahead else f"{n:,}" for n, ahead in zip(units, forecast, strict=True)
    ]
    figure = theme.figure(
        [_bars(tests, test_texts, theme.BETTER), _bars(units, unit_texts, theme.WORSE) | {"xaxis": "x2"}],
        bargap=max(0.3, 1 - len(rows) / 5),
        xaxis=_axis(tests, [0, 0.48]),
        xaxis2=_axis(units, [0.52, 1]),
        yaxis=parts.row_axis(labels),
        annotations=[
            parts.heading("<b>Tests saved</b>", ""),
            parts.heading(f"<b>{PASSES_LOST}</b>", "") | {"xref": "x2 domain"},
        ],
        margin={"t": 28},
    )
    return figure, parts.rows_height(labels, row=38, rest=40)


def _axis(values: list[int], domain: list[float]) -> parts.Part:
    return {"visible": False, "domain": domain, "range": [0, max(1.2 * max(values), -2.2 * min(values), 1)]}


def _bars(values: list[int], texts: list[str], colour: str) -> parts.Part:
    return {
        "type": "bar",
        "orientation": "h",
        "x": [abs(value) for value in values],
        "y": list(range(len(values))),
        "text": texts,
        "textposition": "outside",
        "constraintext": "none",
        "cliponaxis": False,
        "marker": {
            "color": [theme.MUTED if value < 0 else colour for value in values],
            "pattern": {"shape": ["/" if value < 0 else "" for value in values]},
        },
        "hoverinfo": "skip",
    }
