"""The report that every export is made from: a short story for a manager, and then the detail."""

from collections.abc import Iterator
from dataclasses import replace

from qcanalysis.analysis import Analysis, analyze_groups, stamp_all, stamp_defects, stamp_retests
from qcanalysis.defects.chapter import defect_chapter
from qcanalysis.defects.sections import workings
from qcanalysis.defects.settings import DailySettings
from qcanalysis.overview.briefing import overview
from qcanalysis.present.section import Briefing, Chapter, Report, Stamp, Topic
from qcanalysis.retest import chapters as retest_chapters
from qcanalysis.retest.settings import RetestSettings
from qcanalysis.review.briefing import review, usual_choice
from qcanalysis.selection import has_attribute

MOST_SLIDES = 6
# The keys of the sections that may join the story, in the order in which they are let in.
HIGHLIGHTS = ("verdict", "suspects", "retests", "fix-1", "cost", "policy", "repairs", "types")


def build_report(
    analysis: Analysis, daily: DailySettings | None = None, retest: RetestSettings | None = None
) -> Report:
    daily = daily or DailySettings()
    briefings = tuple(_briefings(analysis, daily))
    topics = [
        Topic(chapter.title, section, stamp)
        for chapter, stamp in _chapters(analysis, daily, retest or RetestSettings())
        for section in chapter.sections
    ]
    chosen = _highlights(topics, briefings)
    method = (*(workings.METHOD if analysis.defects else ()), *(retest_chapters.METHOD if analysis.retests else ()))
    return Report(
        stamp_all(analysis.records, analysis.view),
        briefings,
        tuple(_opening(topic) for topic in topics if topic in chosen),
        tuple(_rest(topic) if topic in chosen else topic for topic in topics),
        method,
    )


def _briefings(analysis: Analysis, daily: DailySettings) -> Iterator[Briefing]:
    yield overview(analysis, daily)
    if not (defects := analysis.defects):
        return
    stamp = stamp_defects(analysis.records, analysis.view)
    if lead_up := defects.lead_up:
        defects, stamp = lead_up.results, lead_up.restamp(stamp)
    if choice := usual_choice(defects):
        weekly = review(defects, stamp, daily, choice)
        if weekly.lead.charts:  # a first week has nothing to be compared with
            yield weekly


def _chapters(analysis: Analysis, daily: DailySettings, retest: RetestSettings) -> Iterator[tuple[Chapter, Stamp]]:
    records, view = analysis.records, analysis.view
    if defects := analysis.defects:
        chosen = view.by if view.by and has_attribute(defects.inspections.data.attributes, view.by) else None
        by, stamp = chosen or defects.telling_column, stamp_defects(records, view)
        yield defect_chapter(defects, stamp, daily, by, analyze_groups(defects, by) if by else ()), stamp
    if retests := analysis.retests:
        stamp = stamp_retests(records, view)
        yield from ((chapter, stamp) for chapter in retest_chapters.retest_chapters(retests, stamp, retest))


def _highlights(topics: list[Topic], briefings: tuple[Briefing, ...]) -> list[Topic]:
    """The topics that join the briefings in the story: those whose first chart is not in a briefing already."""
    shown = {chart.key for briefing in briefings for chart in briefing.lead.charts}
    charted = {topic.section.key: topic for topic in topics if topic.section.charts}
    if "retests" in charted and "types" in charted and charted["retests"].stamp == charted["types"].stamp:
        del charted["types"]  # a log's types of defect are its failure modes
    new = [charted[key] for key in HIGHLIGHTS if key in charted and charted[key].section.charts[0].key not in shown]
    return new[: MOST_SLIDES - len(briefings)]


def _opening(topic: Topic) -> Topic:
    """The part of a highlight that goes into the story."""
    return replace(topic, section=replace(topic.section, charts=topic.section.charts[:1], tables=(), notes=()))


def _rest(topic: Topic) -> Topic:
    """The part that is left for the appendix."""
    return replace(topic, section=replace(topic.section, verdict=None, figures=(), charts=topic.section.charts[1:]))
