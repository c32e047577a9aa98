"""Signs that a file belongs to another line than the one it was dropped on."""

import re
from collections.abc import Iterator, Mapping, Sequence
from contextlib import suppress
from itertools import chain
from typing import NamedTuple

import numpy as np

from qcanalysis.lines.adding import with_answers
from qcanalysis.lines.derived import read_line
from qcanalysis.lines.line import Line
from qcanalysis.present import words
from qcanalysis.reading.errors import InputError
from qcanalysis.reading.joining.names import names_apart
from qcanalysis.reading.read import read_sources
from qcanalysis.reading.records import KIND_NAMES, Labels, Records, Timeline
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.reading.vocabulary import fold
from qcanalysis.settings.answers import read_options

_MOST_READ = 20  # each is read once more, so a long backlog is judged by its first files


class Stranger(NamedTuple):
    place: int  # among the files
    why: str


def find_stranger(line: Line, files: Sequence[Source], answers: ReadOptions, lines: Sequence[Line]) -> Stranger | None:
    """The first dropped file that may not be this line's. `lines` are all the saved ones."""
    for place, signs in _compare(line, dict(enumerate(files)), answers):
        name = files[place].name
        for sign in chain(signs, _by_name(line, name, lines)):
            return Stranger(place, f"{name} {sign}.")
    return None


def refuse_strangers(line: Line, files: Sequence[Source], answers: ReadOptions) -> None:
    """For a followed folder, where nobody may be there to ask: both the name and the contents must be unfamiliar."""
    unfamiliar = {place: file for place, file in enumerate(files) if not _is_named_like(line, file.name)}
    for place, signs in _compare(line, unfamiliar, answers):
        if signs:
            why = f"{files[place].name} {signs[0]}. If it does belong to this line, drop it on the page."
            raise InputError(why, source=place)


def _compare(line: Line, files: Mapping[int, Source], answers: ReadOptions) -> Iterator[tuple[int, tuple[str, ...]]]:
    """How the contents of each file that can be read by itself differ from the line's."""
    if not files:
        return
    try:
        own = read_line(line)
    except InputError:  # a line without results has nothing to compare with
        return
    options = read_options(with_answers(line, answers))
    for place in list(files)[:_MOST_READ]:
        with suppress(InputError):  # adding it will say what is wrong
            yield place, tuple(_by_contents(own, read_sources([files[place]], options)))


def home_of(name: str, lines: Sequence[Line]) -> Line | None:
    """The one line whose exports are named like this file.

    The name must share a word with the line's, as any line may write an export.csv.
    """
    match [line for line in lines if _is_named_like(line, name)]:
        case [line] if {*_words(line.name)} & {*_words(name)}:
            return line
    return None


def _words(text: str) -> list[str]:
    return re.findall(r"[^\W\d_]+", text.casefold())


def _is_named_like(line: Line, name: str) -> bool:
    return any(not names_apart(name, file.name) for file in line.files)


def _by_name(line: Line, name: str, lines: Sequence[Line]) -> Iterator[str]:
    if _is_named_like(line, name):
        return
    yield from (f"is named like the exports of “{other.name}”" for other in lines if _is_named_like(other, name))
    if len(line.files) > 1 and not names_apart(line.files[-2].name, line.files[-1].name):
        yield f"is not named like this line's exports, such as {line.files[-1].name}"


def _by_contents(own: Records, new: Records) -> Iterator[str]:
    if not own.names.keys() & new.names.keys():
        yield f"is read as {_kinds(new)}, and this line has only {_kinds(own)}"
    for known, arriving in ((own.daily, new.daily), (own.log, new.log)):
        if not (known and arriving):
            continue
        columns = {fold(heading): labels for heading, labels in arriving.attributes.items()}
        for heading, labels in known.attributes.items():
            found = columns.get(fold(heading))
            if found and _are_unknown(found.names, labels.names) and _is_settled(labels, known.time):
                had, has = words.listed(labels.names), words.listed(found.names)
                yield f"has {has} in the column “{heading}”, where this line has {had}"
    if not any(_share_most(one.headings, other.headings) for one in new.files for other in own.files):
        yield "has other columns than this line's exports"


def _kinds(records: Records) -> str:
    return words.listed([KIND_NAMES[kind] for kind in records.names])


def _are_unknown(names: Sequence[str], known: Sequence[str]) -> bool:
    return {*map(fold, names)}.isdisjoint(map(fold, known))


def _is_settled(labels: Labels, time: Timeline) -> bool:
    """Whether no value first appeared in the later half of the time, as with machines but not with lots."""
    is_early = time.ticks <= (time.ticks.min() + time.ticks.max()) // 2
    return not is_early.all() and bool(np.isin(labels.codes[~is_early], labels.codes[is_early]).all())


def _share_most(headings: Sequence[str], others: Sequence[str]) -> bool:
    return 2 * len({*map(fold, headings)} & {*map(fold, others)}) > min(len(headings), len(others))
