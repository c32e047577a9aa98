"""The Where tab of the Daily defects page."""

from qcanalysis.analysis import analyze_groups
from qcanalysis.defects.results import DefectResults
from qcanalysis.defects.sections.groups import groups_section
from qcanalysis.defects.sections.types import pareto_section
from qcanalysis.present.section import Stamp
from qcanalysis.settings.view import BY
from qcanalysis.ui import controls, display
from qcanalysis.ui.text import write
from qcanalysis.ui.workspace import Workspace

_QUICK_BREAKDOWN = 30  # groups that are analysed without being asked for


def where(space: Workspace, results: DefectResults, stamp: Stamp) -> None:
    sizes = {name: len(column.names) for name, column in results.inspections.data.attributes.items()}
    headings = [name for name, size in sizes.items() if size > 1]
    if headings:
        usual = results.telling_column or headings[0]
        offered = usual if sizes[usual] <= _QUICK_BREAKDOWN else None
        by = controls.select("Break down by", BY, headings, offered, width=280)
        if by:
            groups = space.cached(analyze_groups, results, by)
            display.show(space.cached(groups_section, results, by, groups, stamp))
    if pareto := space.cached(pareto_section, results, stamp):
        display.show(pareto)
    if not (headings or pareto):
        write(
            "note", "Add a column such as line, shift, product or defect type to the file to see where the defects are."
        )
