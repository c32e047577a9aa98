"""Has the defect rate changed, and which failures survive a retest? `analyze` gives the dashboard's answers."""

from typing import TYPE_CHECKING, Any

from qcanalysis.reading.errors import InputError

if TYPE_CHECKING:
    from qcanalysis.analysis import analyze

__all__ = ["InputError", "analyze"]


def __getattr__(name: str) -> Any:
    """Loads the numerical libraries on first use, so that the dashboard's first page does not wait for them."""
    if name != "analyze":
        raise AttributeError(f"module 'qcanalysis' has no attribute {name!r}")
    from qcanalysis.analysis import analyze

    return analyze
