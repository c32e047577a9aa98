"""A tab's uploads. They are held in memory outside its session, so that they outlast a reload."""

import hashlib
import itertools
import secrets
import threading
from collections.abc import Iterable
from dataclasses import dataclass, field
from pathlib import PurePath

import cachetools

from qcanalysis.reading.errors import InputError
from qcanalysis.reading.source import ReadOptions, Source
from qcanalysis.ui.state.cache import MEGABYTE, LockedCache

LIMIT = 1024 * MEGABYTE  # for all trays together
KEPT_SECONDS = 24 * 3600  # since the last use: long enough for a laptop that sleeps overnight
MOST_TRAYS = 1000


@dataclass(frozen=True)
class Upload:
    name: str
    digest: str
    content: bytes = field(compare=False, repr=False)

    @staticmethod
    def of(name: str, content: bytes) -> "Upload":
        return Upload(name, hashlib.sha256(content).hexdigest(), content)

    @property
    def handle(self) -> "Upload":
        """An equal value without the bytes, for a widget's callback, which Streamlit keeps until the tab closes."""
        return Upload(self.name, self.digest, b"")

    @property
    def source(self) -> Source:
        return Source(self.name, self.content)


@dataclass(eq=False)
class PendingFiles:
    """Files on their way into a saved line. Their answers join the line's only once the files do."""

    files: tuple[Upload, ...]
    answers: ReadOptions = field(default_factory=ReadOptions)
    vouched: frozenset[Upload] = frozenset()  # those that the user says are this line's, whatever they look like
    error: InputError | None = None  # why they wait
    error_was_shown: bool = False
    lock: threading.Lock = field(default_factory=threading.Lock)

    @property
    def at_fault(self) -> Upload | None:
        """The file that the error is about, if that is known."""
        if len(self.files) == 1:
            return self.files[0]
        return self.files[self.error.source] if self.error and self.error.source is not None else None


@dataclass(eq=False)
class Tray:
    token: str = field(default_factory=lambda: secrets.token_hex(4))  # its name in the address, which is public
    files: dict[Upload, bool] = field(default_factory=dict)  # whether each is in use
    settings: dict[str, list[str]] = field(default_factory=dict)  # kept here while a sample or a line is on show
    deliveries: dict[str, PendingFiles] = field(default_factory=dict)  # by the line's id

    def in_use(self) -> tuple[Upload, ...]:
        return tuple(file for file, used in self.files.copy().items() if used)

    def left_out(self) -> tuple[Upload, ...]:
        return tuple(file for file, used in self.files.copy().items() if not used)

    def everything(self) -> list[Upload]:
        return [*self.files, *(file for delivery in [*self.deliveries.values()] for file in delivery.files)]

    def add(self, upload: Upload) -> Upload:
        """Returns the file as listed: renamed if its name is taken, or the earlier file that has the same bytes."""
        listed = next((file for file in self.files if file.digest == upload.digest), None)
        listed = listed or named_apart(upload, self.files)
        self.files[listed] = True
        return listed

    def use(self, upload: Upload, used: bool) -> None:
        if upload in self.files:
            self.files[upload] = used

    def empty(self) -> None:
        self.files.clear()

    def discard(self, *uploads: Upload) -> None:
        for upload in uploads:
            self.files.pop(upload, None)


def named_apart(upload: Upload, others: Iterable[Upload]) -> Upload:
    """A second data.csv becomes "data (2).csv", so that messages and lists can tell them apart."""
    taken, path = {other.name for other in others}, PurePath(upload.name)
    numbered = (f"{path.stem} ({number}){path.suffix}" for number in itertools.count(2))
    name = next(name for name in itertools.chain([upload.name], numbered) if name not in taken)
    return Upload(name, upload.digest, upload.content)


def _weight(tray: Tray) -> int:
    return max(sum(len(file.content) for file in tray.everything()), LIMIT // MOST_TRAYS)


_TRAYS: LockedCache[Tray] = LockedCache(cachetools.TTLCache(LIMIT, KEPT_SECONDS, getsizeof=_weight))


def find(browser: str | None, token: str) -> Tray | None:
    return _TRAYS.get((browser, token))


def keep(browser: str | None, tray: Tray) -> None:
    """A browser without cookies gets no tray kept, since anyone with the address could then open it."""
    if browser and tray.everything():
        _TRAYS.put((browser, tray.token), tray)
    else:
        _TRAYS.drop((browser, tray.token))
