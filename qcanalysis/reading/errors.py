"""The one error that a user is meant to see."""

from collections.abc import Iterator
from contextlib import contextmanager
from dataclasses import dataclass


@dataclass(frozen=True)
class Question:
    """A decision that only the user can make. The answer becomes the value of one reading option."""

    option: str  # a field of ReadOptions
    prompt: str
    choices: tuple[tuple[str, object], ...] = ()  # (label, value); none where the answer is a typed number


class InputError(ValueError):
    """Input that is unusable or needs a decision. The message says where, what was found and what to do."""

    def __init__(self, message: str, question: Question | None = None) -> None:
        super().__init__(message)
        self.question = question


@contextmanager
def naming(file: str | None) -> Iterator[None]:
    """Says which of several files an error is about."""
    try:
        yield
    except InputError as error:
        if file is None or file in str(error):
            raise
        raise InputError(f"{file}: {error}", error.question) from error
