"""Results to what is told: the overview's findings, and the report that every export is made from."""

from qcanalysis.analysis import Analysis, analyze_groups, stamp_all, stamp_defects, stamp_retests
from qcanalysis.defects.chapter import defect_chapter
from qcanalysis.defects.findings import defect_findings
from qcanalysis.defects.sections import workings as model_sections
from qcanalysis.defects.settings import DailySettings
from qcanalysis.present.section import Chapter, Finding, Report
from qcanalysis.retest import chapters as retest_chapters
from qcanalysis.retest.findings import retest_findings
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.selection import has_attribute

MOST_FINDINGS = 5


def top_findings(analysis: Analysis, daily: DailySettings) -> tuple[Finding, ...]:
    findings: list[Finding] = []
    if defects := analysis.defects:
        findings += defect_findings(defects, stamp_defects(analysis.records, analysis.view), daily)
    if retests := analysis.retests:
        findings += retest_findings(retests, stamp_retests(analysis.records, analysis.view))
    return tuple(sorted(findings, key=lambda finding: -finding.weight)[:MOST_FINDINGS])


def build_report(
    analysis: Analysis, daily: DailySettings | None = None, retest: RetestSettings | None = None
) -> Report:
    records, view, daily = analysis.records, analysis.view, daily or DailySettings()
    chapters: list[Chapter] = []
    method: list[str] = []
    if defects := analysis.defects:
        chosen = view.by if view.by and has_attribute(defects.inspections.data.attributes, view.by) else None
        by = chosen or defects.telling_column
        groups = analyze_groups(defects, by) if by else ()
        chapters.append(defect_chapter(defects, stamp_defects(records, view), daily, by, groups))
        method += model_sections.METHOD
    if retests := analysis.retests:
        chapters += retest_chapters.retest_chapters(retests, stamp_retests(records, view), retest or RetestSettings())
        method += retest_chapters.METHOD
    findings = top_findings(analysis, daily)
    return Report(stamp_all(records, view), findings, tuple(chapters), tuple(method))
