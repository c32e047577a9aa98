"""Hands jobs to the sampling process and keeps the answers. Asking never waits."""

import logging
import platform
import sys
import threading

from cachetools import LRUCache

from qcanalysis.retest.bayes.jobs import MODELS, Answer, Fits, Job, Model, Posterior, plan
from qcanalysis.retest.bayes.worker import Worker
from qcanalysis.retest.results import RetestResults

KEPT_MODES = 12_000  # about 100 MB of draws
WAITING_JOBS = 2000
TRIES = 3

log = logging.getLogger(__name__)


class Sampler:
    def __init__(self) -> None:
        self._worker: Worker | None = None
        self._missing = ""
        self._answers: LRUCache[Job, Answer] = LRUCache(KEPT_MODES, getsizeof=lambda answer: len(answer) or 1)
        self._waiting: dict[Job, None] = {}  # the last is the most urgent: someone is looking at it now
        self._changed = threading.Condition()
        threading.Thread(target=self._serve, name="sampler", daemon=True).start()

    def fits(self, results: RetestResults) -> Fits:
        """What is ready for these results. The rest is queued."""
        jobs = plan(results)
        answers = self._request([job for job, _ in jobs])
        posteriors: dict[Model, dict[str, Posterior | None]] = {model: {} for model in MODELS}
        for (job, names), answer in zip(jobs, answers, strict=True):
            if answer:
                posteriors[job.model].update(zip(names, answer, strict=True))
        return Fits(posteriors, len(jobs) - answers.count(None), len(jobs), answers.count(()), self._missing)

    def forget_failures(self) -> None:
        with self._changed:
            for job in [job for job, answer in self._answers.items() if not answer]:
                del self._answers[job]

    def stop(self) -> None:
        """Ends the process. The next job starts another."""
        if worker := self._worker:
            self._worker = None
            worker.stop()

    def _request(self, jobs: list[Job]) -> list[Answer | None]:
        with self._changed:
            for job in reversed(jobs):
                if job not in self._answers:
                    self._waiting[job] = self._waiting.pop(job, None)
            for stale in list(self._waiting)[:-WAITING_JOBS]:
                del self._waiting[stale]
            self._changed.notify()
            return [self._answers.get(job) for job in jobs]

    def _serve(self) -> None:
        while True:
            with self._changed:
                self._changed.wait_for(lambda: self._waiting)
                job, _ = self._waiting.popitem()
            answer = () if self._missing else self._answer(job)
            with self._changed:
                self._answers[job] = answer
                self._waiting.pop(job, None)

    def _answer(self, job: Job) -> Answer:
        """Empty if the sampler cannot be loaded, or failed on every try."""
        for _ in range(TRIES):
            try:
                worker = self._worker = self._worker or Worker()
                return worker.ask(job)
            except ImportError as error:
                log.warning("The sampler could not be loaded: %s", error)
                self._missing = explain_missing(error)
                break
            except (OSError, EOFError) as error:
                log.warning("The sampling process stopped (%r).", error)
                self.stop()
        return ()


def explain_missing(error: ImportError) -> str:
    if isinstance(error, ModuleNotFoundError):
        return (
            f"PyMC's sampler is not installed. It is made for Python 3.11 to 3.14 on Linux, Intel or AMD Windows and "
            f"Apple-silicon Macs, and this is Python {platform.python_version()} on {platform.machine()}."
        )
    remedy = "Installing Microsoft's Visual C++ Redistributable usually mends that. " * (sys.platform == "win32")
    return f"PyMC's sampler is installed but does not load. {remedy}The window that started the dashboard has details."
