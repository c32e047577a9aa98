"""The section on how soon a given change would be found."""

from qcanalysis.defects import wording
from qcanalysis.defects.charts.models import power_figure
from qcanalysis.defects.charts.trend import main_figure
from qcanalysis.defects.models.power import RUNS, Power
from qcanalysis.defects.situation import classify
from qcanalysis.present import words
from qcanalysis.present.section import Chart, Section, Stamp, Verdict

USUALLY = 0.8


def power_section(power: Power) -> Section:
    scenario, example = power.scenario, classify(power.example)
    move = words.move(scenario.before, scenario.after, scenario.counted)
    size = f"{words.count(scenario.sample_size)} inspected per {scenario.period}"
    stamp = Stamp(("Simulated data",), scope=f"{move} at {scenario.period} {scenario.change} · {size}")
    finding, verdict = _power_words(power, move)
    reading = f"The share of {RUNS} simulated lines in which it had been reported as a lasting change."
    title, figure = f"One simulated line. {wording.title(example)}", main_figure(example, power.example.counts)
    charts = (
        Chart("detection", finding, power_figure(power), stamp, reading, 220),
        Chart("simulated-line", title, figure, stamp, height=335),
    )
    return Section("simulator", "Are we sampling enough?", verdict, charts=charts)


def _power_words(power: Power, move: str) -> tuple[str, Verdict]:
    counts = power.example.counts
    found, longest = f"{power.found[-1]:.0%}", counts.length(power.waits[-1])
    if power.scenario.before == power.scenario.after:
        finding = f"With no change at all, a rise was reported at some point in {found} of runs"
        return finding, Verdict(f"{finding}.")
    if usually := power.wait_for(USUALLY):
        finding = f"A change {move} is usually found within {counts.length(usually)}"
        half = power.wait_for(0.5)
        sooner = f", and half the time within {half}" if half != usually else ""
        return finding, Verdict(f"{finding}{sooner}. After {longest} it was found in {found} of runs.")
    finding = f"A change {move} is found in only {found} of runs after {longest}"
    return finding, Verdict(f"{finding}: the sample is too small for it.", "unsure", "Try a larger sample.")
