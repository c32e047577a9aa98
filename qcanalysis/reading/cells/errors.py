"""What a spreadsheet shows in place of a value that it could not work out."""

import re

UNCALCULATED = "#NOT_CALCULATED!"  # our own, for a formula that was saved without its result
# In any language: #REF!, #BEZUG!, #¡VALOR!, #DIV/0!, #NAME?, #N/A, and the #### of a column that is too narrow.
_ERROR = re.compile(r"#[^\s\d!?/]{2,20}(/0)?[!?]|#(N/[ABDV]|NV|Н/Д|GETTING_DATA)|#{3,}", re.IGNORECASE)


def is_error(text: str) -> bool:
    return text.startswith("#") and bool(_ERROR.fullmatch(text))


def is_division_by_zero(text: str) -> bool:
    return text.endswith("/0!") and is_error(text)


def describe_error(text: str, heading: str) -> str:
    """Completes "Row 3 ..." or "The file ..."."""
    if text == UNCALCULATED:
        return f'has a formula in the column "{heading}" that was never calculated. Open the file in Excel and save it.'
    if not text.strip("#"):
        return f'has {text[:8]} in the column "{heading}". Widen that column in the spreadsheet and save it again.'
    return f'has {text} in the column "{heading}": a formula there is broken. Mend it and save the file again.'
