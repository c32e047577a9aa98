"""A question's choices as the command line's options."""

from typing import Any

from qcanalysis.reading.errors import Question


def describe_choices(question: Question | None) -> list[str]:
    """For each, what it means and what to type."""
    if question is None:
        return []
    if not question.choices:
        return [f"  {_flag(question.option)} NUMBER"]
    return [f"  {label}\n      {_options(question.option, value)}" for label, value in question.choices]


def _options(option: str, value: Any) -> str:
    if option == "columns":
        return " ".join(f"--column {_quoted(f'{role}={column}')}" for role, column in value)
    if option == "pass_values":
        return " ".join(f"--pass-value {_quoted(word)}" for word in value)
    if option == "count_rows":
        return " ".join(f"--count-rows {kind}={'yes' if counts else 'no'}" for kind, counts in value)
    if isinstance(value, bool):
        return _flag(option if value else f"no_{option}")
    return f"{_flag(option)} {_quoted(str(value))}"


def _flag(option: str) -> str:
    return "--" + option.replace("_", "-")


def _quoted(text: str) -> str:
    """Double quotes are the ones that Windows' shells know too."""
    return text if text.replace("=", "").replace("_", "").isalnum() else '"' + text.replace('"', '\\"') + '"'
