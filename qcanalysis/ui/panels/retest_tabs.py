"""What each tab of the retest pages shows."""

from dataclasses import dataclass
from functools import partial

from qcanalysis.analysis import stamp_retests
from qcanalysis.present.section import Stamp
from qcanalysis.retest.results import RetestResults
from qcanalysis.retest.sections import (
    attempts,
    bayes,
    escapes,
    modes,
    pair,
    policy,
    ranking,
    repairs,
    stations,
    trends,
    units,
    yields,
)
from qcanalysis.settings.setting import Setting
from qcanalysis.ui.panels import fits, retest_controls
from qcanalysis.ui.panels.retest_controls import retest_settings
from qcanalysis.ui.state.workspace import Workspace
from qcanalysis.ui.widgets import controls, display, welcome
from qcanalysis.ui.widgets.text import write

LIST = Setting("list")


@dataclass(frozen=True)
class RetestTabs:
    workspace: Workspace
    results: RetestResults
    stamp: Stamp

    def modes(self) -> None:
        display.show(self.workspace.cached(modes.modes_section, self.results))

    def yields(self) -> None:
        display.show_all(self.workspace.cached(yields.yield_sections, self.results, self.stamp))

    def attempts(self) -> None:
        retest_controls.modes_to_draw(self.results)
        display.show_all(
            self.workspace.cached(attempts.attempt_sections, self.results, self.stamp, retest_settings().drawn)
        )

    def repairs(self) -> None:
        display.show_all(self.workspace.cached(repairs.repair_sections, self.results, self.stamp))

    def escapes(self) -> None:
        display.show_all(self.workspace.cached(escapes.escape_sections, self.results, self.stamp))

    def stations(self) -> None:
        results = self._searched()
        heading, mode = retest_controls.station_view(results)
        display.show(self.workspace.cached(stations.station_section, results, self.stamp, heading, mode))

    def trends(self) -> None:
        display.show_all(self.workspace.cached(trends.trend_sections, self._searched(), self.stamp))

    def _searched(self) -> RetestResults:
        """The results with the problems that the other pages have found."""
        results = self.workspace.analysis().retests
        assert results
        return results

    def units(self) -> None:
        histories = self.results.histories
        assert histories
        if serial := retest_controls.serial_to_look_up():
            tests = units.serial_history(histories, serial)
            if len(tests.rows):
                display.show_table(tests)
            if note := units.note_on_serial(self.workspace.records, serial, found=bool(len(tests.rows))):
                write("body", note)
        sizes = self.workspace.cached(units.list_sizes, histories)
        labels = {name: f"{units.LISTS[name][0]} ({size:,})" for name, size in sizes.items() if size}
        if not labels:
            write("body", "There are no units to act on.")
            return
        usual = next(iter(labels))
        name = controls.pills("Units to act on", LIST, labels, usual, format_func=labels.__getitem__, required=True)
        display.show_table(self.workspace.cached(units.unit_list, histories, name))

    def policy(self) -> None:
        retest_controls.policy(self.results)
        display.show_all(policy.policy_sections(self.results, self.stamp, retest_settings()))

    def pair(self) -> None:
        retest_controls.pair(self.results)
        chosen = retest_settings()
        display.show(pair.pair_section(self.results, self.stamp, chosen.first, chosen.second))
        if both := pair.choose_pair(self.results, chosen.first, chosen.second):
            build = partial(bayes.bayes_pair_section, self.results, self.stamp, pair=both)
            display.folded("pair-fits", lambda: fits.show(self.results, build))

    def models(self) -> None:
        display.show(self.workspace.cached(ranking.agreement_section, self.results, self.stamp))
        display.folded("model-fits", self.bayesian_fits)

    def workings(self) -> None:
        for section in self.workspace.cached(attempts.count_fit_sections, self.results, self.stamp):
            display.show_open(section)
        self.bayesian_fits()

    def bayesian_fits(self) -> None:
        fits.show(self.results, partial(bayes.bayes_section, self.results, self.stamp))


def open_retests() -> RetestTabs:
    """Stops the page if there is no log or summary."""
    workspace = welcome.require("retests")
    results = workspace.retests()
    assert results
    return RetestTabs(workspace, results, stamp_retests(workspace.records, workspace.view))
