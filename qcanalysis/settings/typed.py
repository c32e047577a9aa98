"""Numbers as the user types them into a field."""

from qcanalysis.settings.setting import LARGEST_NUMBER, Number

CURRENCIES = "$€£¥₹ "


def read_typed(text: str, limits: Number) -> float | None:
    """None for an empty field. Raises ValueError, with words for the user, rather than guess."""
    from qcanalysis.reading.cells.numbers import parse_number  # loads numpy, which the first page does not wait for

    bare = text.strip(CURRENCIES)
    if not bare:
        return None
    readings = {parse_number(bare, whole=marks_thousands) for marks_thousands in (True, False)}
    allowed = sorted(filter(limits.allows, readings))
    if not allowed:
        raise ValueError(f"“{text}” was not used. Type {_describe(limits)}.")
    if limits.whole:
        return int(allowed[-1])
    if len(allowed) > 1:
        raise ValueError(f"“{text}” can be read two ways. Type {write_typed(allowed[1])} or {allowed[0]:.4f}.")
    return allowed[0]


def write_typed(value: float | None) -> str:
    return "" if value is None else f"{value:.15g}"


def _describe(limits: Number) -> str:
    kind, low = "a whole number" if limits.whole else "a number", write_typed(limits.low)
    return f"{kind} of {low} or more" if limits.high == LARGEST_NUMBER else f"{kind} from {low} to {limits.high:,.0f}"
