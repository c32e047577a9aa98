"""The sampling process: pickled jobs in, pickled answers out.

It is started as a module, since multiprocessing would run the page script again. It ends when its input does, which
the operating system sees to however the dashboard dies.
"""

import os
import pickle
import queue
import sys
import threading
from typing import BinaryIO

NICENESS = 10


def main() -> None:
    if sys.platform != "win32":
        os.nice(NICENESS)
    # The pipes get private descriptors, so that no library's output or input can touch them.
    incoming, outgoing = os.fdopen(os.dup(0), "rb"), os.fdopen(os.dup(1), "wb")
    os.dup2(os.open(os.devnull, os.O_RDONLY), 0)
    os.dup2(os.open(os.devnull, os.O_WRONLY), 1)
    messages: queue.SimpleQueue[bytes] = queue.SimpleQueue()
    threading.Thread(target=_listen, args=(incoming, messages), daemon=True).start()

    from qcanalysis.retest.bayes.models import fit

    while True:
        pickle.dump(fit(pickle.loads(messages.get())), outgoing)
        outgoing.flush()


def _listen(incoming: BinaryIO, messages: queue.SimpleQueue[bytes]) -> None:
    """Jobs stay wrapped in bytes here, as unpickling one would import modules in a race with the main thread."""
    try:
        while True:
            messages.put(pickle.load(incoming))
    finally:
        os._exit(0)


if __name__ == "__main__":
    main()
