"""The one error that a user is meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass

from qcanalysis.reading.source import Overlap


@dataclass(frozen=True)
class Question:
    """A decision that only the user can make. The answer becomes the value of one reading option."""

    option: str  # a field of ReadOptions
    prompt: str
    choices: tuple[tuple[str, object], ...] = ()  # (label, value); none where the answer is a typed number


class InputError(ValueError):
    """Input that is unusable or needs a decision. The message says where, what was found and what to do."""

    def __init__(self, message: str, question: Question | None = None, source: int | None = None) -> None:
        super().__init__(message)
        self.question = question
        self.source = source  # the place among the sources, from 0, of the one file at fault


@dataclass(frozen=True)
class Origin:
    """The source that a sheet came from."""

    place: int = 0  # two sources may share a name
    name: str | None = None  # None where it is the only source, which a message need not name
    delivery: int = 0  # as in Source
    overlap: Overlap | None = None  # as in Source
    overlap_for_all: Overlap | None = None  # as in ReadOptions


@contextmanager
def blaming(*origins: Origin) -> Iterator[None]:
    """Marks an error with the file being worked on, if that is one file."""
    try:
        yield
    except InputError as error:
        if error.source is not None or len({*origins}) != 1:
            raise
        raise blame(error, origins[0]) from error


def blame(error: InputError, origin: Origin) -> InputError:
    """The same error, marked with this file and naming it."""
    needs_name = origin.name is not None and origin.name not in str(error)
    return InputError(f"{origin.name}: {error}" if needs_name else str(error), error.question, origin.place)
