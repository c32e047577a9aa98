"""The HTML of verdicts, figures and tables, shared by the pages and the report. Every value is escaped."""

from pathlib import Path
from typing import Any

import jinja2

ASSETS = Path(__file__).parent / "assets"
TEMPLATES = jinja2.Environment(
    loader=jinja2.FileSystemLoader(ASSETS),
    autoescape=True,
    trim_blocks=True,
    lstrip_blocks=True,
    undefined=jinja2.StrictUndefined,
)
PARTS: Any = TEMPLATES.get_template("parts.html").module
