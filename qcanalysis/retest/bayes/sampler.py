"""Hands jobs to the sampling process and keeps the answers. Asking never waits."""

import contextlib
import logging
import os
import pickle
import subprocess
import sys
import threading
from pathlib import Path

from cachetools import LRUCache

from qcanalysis.retest.bayes.jobs import MODELS, Answer, Fits, Job, Model, Posterior, plan
from qcanalysis.retest.results import RetestResults

KEPT_MODES = 12_000  # about 100 MB of draws
WAITING_JOBS = 2000
TRIES = 3
PATIENCE = 600  # seconds, after which a job counts as hung

if sys.platform == "win32":
    _WINDOWS_FLAGS = subprocess.BELOW_NORMAL_PRIORITY_CLASS | subprocess.CREATE_NEW_PROCESS_GROUP
else:
    _WINDOWS_FLAGS = 0

log = logging.getLogger(__name__)


class Sampler:
    def __init__(self) -> None:
        self.process: subprocess.Popen[bytes] | None = None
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
        return Fits(posteriors, len(jobs) - answers.count(None), len(jobs), failed=answers.count(()))

    def forget_failures(self) -> None:
        with self._changed:
            for job in [job for job, answer in self._answers.items() if not answer]:
                del self._answers[job]

    def stop(self) -> None:
        """Ends the process. The next job starts another."""
        if process := self.process:
            self.process = None
            process.kill()
            with contextlib.suppress(OSError), process:
                pass  # leaving the block closes its pipes and collects it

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
            answer = self._answer(job)
            with self._changed:
                self._answers[job] = answer
                self._waiting.pop(job, None)

    def _answer(self, job: Job) -> Answer:
        """Empty if the process died on every try."""
        for _ in range(TRIES):
            try:
                return self._ask(job)
            except (OSError, EOFError, ValueError, pickle.UnpicklingError) as error:
                log.warning("The sampling process stopped (%r).", error)
                self.stop()
        return ()

    def _ask(self, job: Job) -> Answer:
        process = self.process = self.process or _start()
        assert process.stdin and process.stdout
        watchdog = threading.Timer(PATIENCE, process.kill)
        watchdog.daemon = True
        watchdog.start()
        try:
            pickle.dump(pickle.dumps(job), process.stdin)
            process.stdin.flush()
            return pickle.load(process.stdout)
        finally:
            watchdog.cancel()


def _start() -> subprocess.Popen[bytes]:
    flags = ",".join(filter(None, [os.environ.get("PYTENSOR_FLAGS"), "cxx="]))
    return subprocess.Popen(
        [sys.executable, "-W", "ignore", "-m", "qcanalysis.retest.bayes.worker"],
        stdin=subprocess.PIPE,
        stdout=subprocess.PIPE,
        cwd=Path(__file__).parents[3],  # so that it finds this very package, installed or not
        env=os.environ | {"PYTENSOR_FLAGS": flags, "OPENBLAS_NUM_THREADS": "1"},
        process_group=None if _WINDOWS_FLAGS else 0,  # Ctrl+C is for the dashboard alone
        creationflags=_WINDOWS_FLAGS,
    )
