"""The sampling process. A process pool would not do: it cannot end a hung fit, and waits for a running one on exit."""

import multiprocessing
import os
import shutil
import signal
import sys
import tempfile
import threading
import time
import warnings
from multiprocessing.connection import Connection, wait
from pathlib import Path
from typing import NoReturn

import psutil
from threadpoolctl import threadpool_limits

from qcanalysis.retest.bayes.jobs import Answer, Job

PATIENCE = 600  # seconds, after which a job counts as hung
CLEAN_UP_SECONDS = 5
LOW_PRIORITY = psutil.BELOW_NORMAL_PRIORITY_CLASS if sys.platform == "win32" else 10


class Worker:
    def __init__(self) -> None:
        context = multiprocessing.get_context("spawn")
        self._pipe, far_end = context.Pipe()
        # PyTensor writes a temporary file for each function that it compiles, and never deletes them.
        self._scratch = tempfile.TemporaryDirectory(prefix="qcanalysis-", ignore_cleanup_errors=True)
        self._process = context.Process(target=_serve, args=(far_end, self._scratch.name), daemon=True)
        self._process.start()
        far_end.close()

    def ask(self, job: Job) -> Answer:
        """Raises ImportError where the sampler does not load, and OSError or EOFError if the process hangs or dies."""
        self._pipe.send(job)
        # On Windows the pipe stays open if the process dies while starting, so the process is watched too.
        if self._pipe not in wait([self._pipe, self._process.sentinel], PATIENCE):
            raise EOFError("It hung or died.")
        answer = self._pipe.recv()
        if isinstance(answer, ImportError):
            raise answer
        return answer

    def stop(self) -> None:
        self._process.kill()
        self._process.join()
        self._scratch.cleanup()


def _serve(pipe: Connection, scratch: str) -> None:
    tempfile.tempdir = scratch
    signal.signal(signal.SIGINT, signal.SIG_IGN)  # Ctrl+C is for the dashboard alone
    threading.Thread(target=_end_with_the_dashboard, args=(scratch,), daemon=True).start()
    psutil.Process().nice(LOW_PRIORITY)
    warnings.simplefilter("ignore")
    os.environ["PYTENSOR_FLAGS"] = ",".join(filter(None, [os.environ.get("PYTENSOR_FLAGS"), "cxx="]))
    while True:
        try:
            job = pipe.recv()
        except EOFError:
            _exit(scratch)
        pipe.send(_fit(job))


def _fit(job: Job) -> Answer | ImportError:
    try:
        from qcanalysis.retest.bayes.models import fit
    except ImportError as error:
        return error
    except OSError as error:  # as llvmlite reports a missing DLL
        return ImportError(str(error))
    with threadpool_limits(1, "blas"):
        return fit(job)


def _end_with_the_dashboard(scratch: str) -> NoReturn:
    """However it dies, and even in the middle of a fit."""
    dashboard = multiprocessing.parent_process()
    assert dashboard
    dashboard.join()
    _exit(scratch)


def _exit(scratch: str) -> NoReturn:
    """A compile that is still running can add a file while the folder is being deleted, so that is tried again."""
    deadline = time.monotonic() + CLEAN_UP_SECONDS
    while Path(scratch).exists() and time.monotonic() < deadline:
        shutil.rmtree(scratch, ignore_errors=True)
    os._exit(0)
