"""What the names of two files say about whether they come from the same export."""

import re

NUMBER = "#"  # stands for any number of three digits or more, which may be a time of day or a running number
_EDITION_MARKS = re.compile(
    r"(?<!\d)(20\d\d[-_. ]?[01]\d[-_. ]?[0-3]\d|[0-3]?\d[-_.][0-3]?\d[-_.]20\d\d)"  # the day of the export
    r"|\.(csv|tsv|txt|xls[xmb]?|ods)\b"
    r"|\(\d+\)|(?<![a-z])(copy|corrected|fixed|updated|final|new|(v|rev|week|wk|kw)[-_ ]?\d\d?)(?![a-z\d])"
)


def names_apart(one: str, other: str) -> frozenset[str]:
    """The words that only one of the names has, such as "line1" and "line2".

    Dates, extensions and marks such as "(1)" or "corrected" do not count, so two editions of one export have none.
    """
    differing = _words(one) ^ _words(other)
    return frozenset(NUMBER if word.isdecimal() and len(word) > 2 else word for word in differing)


def _words(name: str) -> set[str]:
    return set(re.findall(r"[^\W_]+", _EDITION_MARKS.sub(" ", name.lower())))
