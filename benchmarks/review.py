"""How often the weekly review calls chance a change, and how often it sees a real one."""

import numpy as np

from benchmarks.measuring import heading, row
from qcanalysis.changes.sampling import SAMPLING
from qcanalysis.review.briefing import review_span
from qcanalysis.review.chance import judge_parts
from qcanalysis.review.history import Part, gather_rows
from qcanalysis.review.spans import spans_offered
from tests.review.plants import by_week, inspections_of, simulate_plant

UNCHANGED = {
    "Steady": {},
    "30 products": {"products": 30},
    "Rare defects": {"rate": 0.0005},
    "Large samples that scatter by day": {"units": 5000, "spread": 0.25},
    "Scatter that lasts for days": {"units": 2000, "spread": 0.25, "carry_over": 0.6},
    "The same, with 3 weeks of data": {"units": 2000, "spread": 0.25, "carry_over": 0.6, "days": 21},
    "Scatter by day, with 2 weeks of data": {"units": 2000, "spread": 0.25, "days": 14},
    "Bad Mondays, reviewed on a Monday": {"monday": 2, "days": 85},
    "A weekly file that scatters": {"units": 2000, "spread": 0.25, "carry_over": 0.6, "weekly": True},
}
CHANGED = {
    "The whole line up by a third": {"last_week": 1.33},
    "One product of 4 doubled": {"last_week": 2, "product": 1},
    "One product of 30 doubled": {"last_week": 2, "product": 15, "products": 30},
    "One product doubled, with scatter by day": {"last_week": 2, "product": 1, "units": 5000, "spread": 0.25},
}


def judgements(seed, weekly=False, **plant):
    table = simulate_plant(seed, **plant)
    inspections = inspections_of(by_week(table) if weekly else table)
    history = gather_rows(inspections, "week", spans_offered(inspections, "week")[0]).history()
    return dict(zip(history.parts, judge_parts(history, SAMPLING["units"]), strict=True))


def blamed(seed, **plant):
    """The movers that are called beyond chance."""
    inspections = inspections_of(simulate_plant(seed, **plant))
    movers = review_span(inspections, "week", spans_offered(inspections, "week")[0]).movers
    return {mover.move.part for mover in movers if mover.move.is_beyond_chance}


def review(folder, runs=1000):
    heading("Nothing changed", "Reviews that call anything beyond chance")
    for name, plant in UNCHANGED.items():
        claims = [bool({"worse", "better"} & set(judgements(seed, **plant).values())) for seed in range(runs)]
        row(name, f"{np.mean(claims):.1%}")
    heading("In the last week", "Reviews that call it beyond chance", "That name another part as a clear mover")
    for name, plant in CHANGED.items():
        part = Part("product", f"P{plant['product'] + 1}") if "product" in plant else Part()
        found = np.mean([judgements(seed, **plant)[part] == "worse" for seed in range(runs)])
        others = np.mean([bool(blamed(seed, **plant) - {part, Part()}) for seed in range(runs)])
        row(name, f"{found:.1%}", f"{others:.1%}")
