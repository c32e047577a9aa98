"""The rate before and since a fix."""

from dataclasses import astuple

import numpy as np
import plotly.graph_objects as go

from qcanalysis.defects.models.fix import FixCheck, Stretch
from qcanalysis.drawing.axis import positions
from qcanalysis.drawing.rate_plot import RatePlot, rate_plot
from qcanalysis.present import theme, words


def fix_figure(check: FixCheck, when: str) -> go.Figure:
    counts, stretches = check.counts, list(filter(None, [check.baseline, check.bad, check.after]))
    plot = rate_plot(counts, *(edge for each in stretches for edge in astuple(each.level.estimate)))
    plot.add_points()
    was_bad = check.baseline or check.clearly_lower
    _add_stretch(plot, check.bad, "Before", theme.WORSE if was_bad else theme.NEUTRAL, "right")
    if check.baseline:
        _add_stretch(plot, check.baseline, "Old level", theme.NEUTRAL, "left")
    if check.after:
        still_bad = check.outcome == "worse" or (check.outcome == "no_better" and was_bad)
        colour = theme.BETTER if check.clearly_lower else theme.WORSE if still_bad else theme.NEUTRAL
        near_the_end = check.after.periods.start > 0.85 * len(counts)
        _add_stretch(plot, check.after, "After", colour, "right" if near_the_end else "left")
        plot.add_marker(float(positions(counts, -0.5)[check.index]), theme.plain(f"Fix, {when}"), theme.INK)
    plot.add_flags(check.left_out, np.full(len(counts), counts.pooled), "left out, ")
    return plot.figure(margin={"t": 24})


def _add_stretch(plot: RatePlot, stretch: Stretch, name: str, colour: str, anchor: str) -> None:
    periods, level = stretch.periods, stretch.level
    plot.add_level(slice(periods.start, periods.stop), np.outer(astuple(level.estimate), np.ones(len(periods))), colour)
    text = f"{name} <b>{words.rate(level.value, plot.top, level.counted)}</b>"
    plot.name_level(text, level, colour, periods[0 if anchor == "left" else -1], anchor)
