"""Long names cut to fit, without two of them becoming one."""

import re
from collections import Counter
from collections.abc import Iterable, Sequence

from qcanalysis.present import frame

_WORD = re.compile(r"[^\W_]{1,14}[\W_]*|[\W_]+")  # with what follows it; a longer one is taken in pieces


def fit_names(names: Sequence[str], width: float, size: float, lines: int) -> list[list[str]]:
    """The lines of each name. One that is too long keeps the words that tell it from the others."""
    split = {name: _WORD.findall(name) for name in names}
    shown = {name: _shortened(name, own, split.values(), width, size, lines) for name, own in split.items()}
    for label, count in Counter(map(tuple, shown.values())).items():
        alike = [name for name in shown if tuple(shown[name]) == label] if count > 1 else []
        shown |= {name: [*label[:-1], f"{label[-1]} ({number})"] for number, name in enumerate(alike, 1)}
    return [shown[name] for name in names]


def _shortened(
    name: str, own: list[str], others: Iterable[list[str]], width: float, size: float, lines: int
) -> list[str]:
    """Keeps the words at which other names first differ from this one, then as many opening words as fit."""

    def wrapped(kept: set[int], most: int) -> list[str]:
        text = "".join(word if at in kept else "…" for at, word in enumerate(own))
        return frame.wrap(re.sub(r" ?…+", "…", text), width, size, most)

    if len(best := frame.wrap(name, width, size, lines + 1)) > lines:
        telling = {at for other in others for at in _first_difference(own, other)}
        rest = sorted({*range(len(own))} - telling, key=lambda at: (at > 0, at + 1 not in telling, at))
        order = [*sorted(telling, reverse=True), *rest]
        kept = set(order[:1])
        for at in order[1:]:
            if len(wrapped(kept | {at}, lines + 1)) <= lines:
                kept.add(at)
            elif at and not telling & {at, at + 1}:
                break
        best = wrapped(kept, lines)
    return best or [""]


def _first_difference(words: list[str], other: list[str]) -> list[int]:
    return [at for at, (one, two) in enumerate(zip(words, [*other, ""], strict=False)) if one != two][:1]
