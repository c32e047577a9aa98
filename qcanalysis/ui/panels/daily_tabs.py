"""The tabs of the Daily defects page, other than Where. Only the open one runs."""

from qcanalysis.defects.models.power import measure_power
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.control import control_section
from qcanalysis.defects.sections.cost import cost_section
from qcanalysis.defects.sections.fix import fix_section
from qcanalysis.defects.sections.simulator import power_section
from qcanalysis.defects.subjects import list_subjects
from qcanalysis.present.section import Stamp
from qcanalysis.ui.panels import daily_controls
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import display
from qcanalysis.ui.widgets.text import write


def control(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    chosen = daily_controls.daily_settings()
    display.show(workspace.cached(control_section, results, stamp, chosen.events, chosen.target))


def fix(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    daily_controls.add_fix(results, workspace.cached(list_subjects, results))
    if chosen := daily_controls.choose_fix(results.trend.counts):
        display.show(workspace.cached(fix_section, results, stamp, chosen))
    else:
        write("note", "The time since the fix is compared with both the bad stretch and the level before it.")


def cost(workspace: Workspace, results: DefectResults, stamp: Stamp) -> None:
    subject = daily_controls.ask_for_cost(results, workspace.cached(list_subjects, results))
    display.show(workspace.cached(cost_section, results, stamp, daily_controls.daily_settings(), subject))


def simulator(workspace: Workspace, results: DefectResults, _: Stamp) -> None:
    power = workspace.cached(measure_power, daily_controls.ask_for_scenario(results.trend))
    display.show(workspace.cached(power_section, power))
