"""Headings and values looked up in vocabulary.toml."""

import functools
import re
import tomllib
import unicodedata
from collections.abc import Mapping, Sequence
from importlib.resources import files

from qcanalysis.reading.cells.errors import is_error

EXACT, PADDED, PART = 3, 2, 1  # a heading is the phrase; is the phrase with filler words; or merely contains it
COUNT_ROLES = ("inspected", "defective", "good", "count")
GROUP_ROLES = ("group", "station", "equipment", "operation")
ABOUT_A_REPAIR = ("time", "group", "station", "note")  # "Repair date" shows that there was one, but not what was done

_RUN_TOGETHER = 7  # letters. A longer phrase is also known without its spaces; a shorter one would spell other words
_DATA = tomllib.loads(files(__package__).joinpath("vocabulary.toml").read_text(encoding="utf-8"))
_UNSPACED = re.compile("[\u0e00-\u0e7f\u1100-\u11ff\u3040-\u9fff]")  # scripts written without spaces between words
_PIVOT_COUNT = re.compile(r"(?i)(distinct )?(count of|anzahl von|cuenta de|nombre de|计数项|個数 /)\W*")


def fold(text: str) -> str:
    """The same for spellings that differ only in case, spacing or character width."""
    return " ".join(unicodedata.normalize("NFKC", text).split()).casefold()


def plain(text: str) -> str:
    """Folded, and without accents or punctuation, unless punctuation is all there is."""
    text = text.casefold()
    if not text.isascii():
        text = "".join(char for char in unicodedata.normalize("NFKD", text) if not unicodedata.combining(char))
    return " ".join(re.findall(r"[^\W_]+", text)) or text.strip()


def _phrases(listing: str) -> list[str]:
    return [" ".join(phrase.split()) for phrase in listing.split(",")]


SPELLINGS = {name: _phrases(listing) for name, listing in _DATA["values"].items()}
VALUES = {name: frozenset(map(plain, phrases)) for name, phrases in SPELLINGS.items()}
MONTHS = {plain(name): month for month, names in enumerate(_DATA["calendar"]["months"], 1) for name in _phrases(names)}
TOTAL_WORDS = r"(?i)(^|[^\pL])(" + "|".join(map(re.escape, SPELLINGS["total"])) + r")($|[^\pL])"  # for Arrow
_ORDINALS = {word: str(number) for number, word in enumerate(SPELLINGS["ordinals"], 1)} | {"initial": "1"}


def _index_headings() -> dict[str, list[tuple[str, bool, float]]]:
    """For each phrase: its role, whether it also matches within a longer heading, and its preference from 1 down."""
    index: dict[str, list[tuple[str, bool, float]]] = {}
    for role, listing in _DATA["headings"].items():
        for place, written in enumerate(_phrases(listing)):
            phrase = plain(written)
            run_together = phrase.replace(" ", "") if len(phrase) > _RUN_TOGETHER else phrase
            for spelling in {phrase, run_together}:
                index.setdefault(spelling, []).append((role, not written.startswith("="), 1 - place / 1000))
    return index


_BY_PHRASE = _index_headings()
_UNSPACED_PHRASES = [phrase for phrase in _BY_PHRASE if _UNSPACED.search(phrase)]


def is_missing(text: str) -> bool:
    return not text or (plain(text) in VALUES["missing"] and not is_error(text))


def names_no_defect(text: str) -> bool:
    """A placeholder in a column of defects, where "Missing" is a part that is not there."""
    return is_missing(text) and plain(text) != "missing"


def comparable(value: str) -> str:
    """The same for a value as the user gave it and as a file has it."""
    return re.sub(r"(?<=\d)[.,]0+$", "", fold(str(value))) or "(blank)"


def is_pass(text: str, also: Sequence[str] = ()) -> bool:
    """A known word, "OK after rework" or the like, or one of the user's own."""
    if also and comparable(text) in map(comparable, also):
        return True
    text = plain(text[:60])
    words = {*re.findall(r"[a-z]+|[^\W\da-z]+", text)} - VALUES["qualifiers"]
    return text in VALUES["pass"] or (bool(words) and words <= VALUES["plain_pass"])


def gives_no_verdict(text: str) -> bool:
    """Of one step of a test: it was skipped, or only logged something."""
    return not is_error(text) and (is_missing(text) or not text.strip(".*-_ ") or plain(text) in VALUES["neutral"])


def booked_as(text: str, passes: Sequence[str] = ()) -> str | None:
    """Whether a row with this label counts the "good" units or all those "inspected". None for defective ones."""
    if is_pass(text, passes) or plain(text) in VALUES["booked_good"]:
        return "good"
    return "inspected" if plain(text) in VALUES["booked_all"] else None


def is_bad(text: str) -> bool:
    """Such as NG, Scrap or Rework."""
    return plain(text) in VALUES["fail"] or plain(text) in VALUES["disposals"]


def is_other_booking(text: str) -> bool:
    """Such as Downtime, Target or Shipped, among bookings of good and scrapped units."""
    return plain(text) in VALUES["moved"] or plain(text) in VALUES["planned"]


def heading_words(heading: str) -> list[str]:
    spaced = re.sub(r"(?<=[a-z]{2})(?=[A-Z])|(?<=[A-Z]{2})(?=[A-Z][a-z]{2})", " ", heading[:200])
    spaced = re.sub("(?i)qty", " qty ", spaced).replace("‰", " permille ")
    return plain(re.sub("[%％]", " percent ", spaced).replace("#", " no ")).split()


@functools.lru_cache(maxsize=4096)
def meanings(heading: str) -> Mapping[str, float]:
    """The roles that a heading may name. The whole part of a score is the kind of match; the rest is preference."""
    heading = re.sub(r"(?i)^(#|no\.)\s*(?=\w)", "nr ", heading)  # "No. good" is not "no good"
    words = heading_words(heading)
    if _PIVOT_COUNT.match(heading) and "unit" in meanings(_PIVOT_COUNT.sub("", heading)):
        return meanings("count")
    scores: dict[str, float] = {}
    for phrase, match in _phrases_in(heading, words):
        for role, within, preference in _BY_PHRASE.get(phrase, ()):
            if match > PART or within:
                scores[role] = max(scores.get(role, 0), match + 0.9 * preference)
    scores = _implied(scores, words)
    if {*words} & (VALUES["percent"] | VALUES["ratio"]) or "率" in heading:
        return _as_share(scores, words)
    if "count" in scores and len(words) > 1 and words[-1] in ("no", "nr", "number"):
        del scores["count"]  # "unit no" numbers the units; it does not count them
    return scores


def _implied(scores: dict[str, float], words: list[str]) -> dict[str, float]:
    """Corrected for the words that turn a meaning round, as in "defect free" and "not passed"."""
    if "flawless" in scores:
        return {"good": scores["flawless"]}
    if "by" in words[1:]:  # "Produced by" holds a person's number, whereas "Rejected by customer" counts
        named = {"produced", "inspected", "good"} | ({"defective"} if words[-1] == "by" else set())
        scores = {"group": PART} | {role: score for role, score in scores.items() if role not in named}
    if "good" in scores and {*words} & VALUES["negations"]:
        scores.setdefault("defective", scores.pop("good"))
    if "inspected" in scores:
        scores.pop("produced", None)
    elif "produced" in scores:
        scores["inspected"] = scores["produced"] - 0.5  # as good a match, but less preferred
    return scores


def _phrases_in(heading: str, words: list[str]) -> list[tuple[str, int]]:
    """Each with the kind of match that it would be."""
    whole = " ".join(words)
    unbracketed = heading_words(re.sub(r"[(\[（].*?[)\]）]", " ", heading[:200]))
    readings = [(whole, EXACT), (plain(heading), EXACT), (" ".join(unbracketed), PADDED)]
    readings.append((_without_filler(unbracketed), PADDED))
    if words and {*words} <= VALUES["filler"]:
        readings.append(("count", PADDED))
    readings += [(" ".join(words[start : start + size]), PART) for size in (1, 2, 3) for start in range(len(words))]
    if not whole.isascii():
        readings += [(phrase, PART) for phrase in _UNSPACED_PHRASES if phrase in whole]
    return readings


def _without_filler(words: list[str]) -> str:
    """In "n.i.O. qty" and "no good qty", the first word is no filler. A heading in two languages may repeat a word."""
    once = dict.fromkeys(words)
    negated = " ".join(word for word in once if word not in VALUES["filler"] - {"n", "no"})
    return negated if negated in _BY_PHRASE else " ".join(word for word in once if word not in VALUES["filler"])


def _as_share(scores: dict[str, float], words: list[str]) -> dict[str, float]:
    """ "% defective" is a rate and "OK %" a yield; neither is a count."""
    rest = [word for word in words if word not in VALUES["percent"] | VALUES["ratio"]]
    counted = meanings(" ".join(rest)) if rest and rest != words else {}
    shares = {role: score for role, score in scores.items() if role not in COUNT_ROLES}
    if "defective" in counted:
        shares.setdefault("rate", counted["defective"])
    elif "good" in counted:
        shares.setdefault("yield", counted["good"])
    if "rate" in shares and "yield" in shares:  # 不良率 contains 良率
        del shares["yield" if shares["rate"] >= shares["yield"] or "不" in "".join(words) else "rate"]
    return shares


def attempt_number(heading: str) -> int | None:
    """The attempt that a pivot table's heading stands for: "2", "Attempt 2", "2nd test", "Retest 1"."""
    text = " ".join(_ORDINALS.get(word, word) for word in plain(heading[:200]).split())
    text = re.sub("(?<=第)[一二三四五]", lambda digit: str("一二三四五".index(digit[0]) + 1), text)
    found = re.fullmatch(r"(\D*?) ?(\d{1,3})(?: 0|(?:st|nd|rd|th|er|e)\b)? ?(\D*)", text)
    if not found or "%" in heading:
        return None
    word = " ".join(word for word in f"{found[1]} {found[3]}".split() if word not in VALUES["filler"])
    named = not word or word in VALUES["tests"] or {"attempt", "retest"} & {*meanings(word)}
    return int(found[2]) if named and not {*word.split()} & (VALUES["percent"] | VALUES["ratio"]) else None


def is_retest(name: str) -> bool:
    return "retest" in meanings(re.sub(r"\d+", " ", name))


def is_final(name: str) -> bool:
    """ "Final" or "Last test", in place of an attempt's number."""
    words = {*plain(name).split()} - VALUES["tests"] - VALUES["filler"] - {"attempt"}
    return bool(words) and words <= VALUES["last"]


def retests_among(names: Sequence[str]) -> list[bool]:
    """Which names count the retests only, as in "Test 1, Retest 1, Retest 2". None does where all are retests."""
    retests = [is_retest(name) for name in names]
    return [False] * len(names) if all(retests) else retests


def is_total(text: str) -> bool:
    """ "Total", "Daily total" or "Total defects", but not "Total current"."""
    words = plain(text[:60]).split()
    rest = " ".join(word for word in words if word not in VALUES["total"])
    if rest == " ".join(words):
        return rest in VALUES["total"]
    named = {role for role, score in meanings(rest).items() if score >= PADDED}
    return plain(text) in VALUES["total"] or ("mode" not in named and bool(named & {*COUNT_ROLES, "time", "group"}))


def names_stages(heading: str) -> bool:
    """Whether the heading, such as Stage or Process, is one for the places that a unit goes through in turn."""
    return meanings(heading).get("operation", 0) >= PADDED


def names_samples(heading: str) -> bool:
    """Whether the heading is one, such as line or station, that tells a period's samples apart."""
    return bool({*GROUP_ROLES} & {*meanings(heading)})
