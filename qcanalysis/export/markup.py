"""The HTML of verdicts, figures and tables, shared by the pages and the report. Every value is escaped."""

from pathlib import Path
from typing import Any

import jinja2

from qcanalysis.present import words


def _printable(value: Any) -> Any:
    """A browser draws a control character as nothing or as a box. Markup is left as it is."""
    return words.printable(value) if type(value) is str else value


ASSETS = Path(__file__).parent / "assets"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    finalize=_printable,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
PARTS: Any = TEMPLATES.get_template("parts.html").module
