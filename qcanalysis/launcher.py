"""Starts the dashboard, from a checkout or from an installed wheel."""

import socket
import threading
import time
import webbrowser
from collections.abc import Sequence
from pathlib import Path

from filelock import BaseFileLock, FileLock, Timeout
from platformdirs import user_cache_path

from qcanalysis.reading.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)
LONGEST_START = 120  # seconds


def serve(port: int | None, open_browser: bool) -> None:
    """Starts the dashboard or, if this user already runs one, shows that."""
    candidates = [port] if port else USUAL_PORTS
    if running := _find_running(candidates):
        print("The dashboard is already running.", flush=True)
        _show(running, open_browser)
        return
    free = next(filter(_is_free, candidates), None)
    if free is None:
        taken = f"Port {port} is" if port else f"Each port from {USUAL_PORTS[0]} to {USUAL_PORTS[-1]} is"
        raise InputError(f"{taken} in use or not allowed. Give another with --port.")
    try:
        with _claim(free):
            _run(free, open_browser)
    except Timeout:  # another start claimed this port a moment ago
        _show(free, open_browser)


def _run(port: int, open_browser: bool) -> None:
    print("Starting the dashboard. To stop it, close this window or press Ctrl+C.", flush=True)
    threading.Thread(target=_show, args=(port, open_browser), daemon=True).start()
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(_script()), f"--server.port={port}"], prog_name="streamlit")


def _claim(port: int) -> BaseFileLock:
    """A lock that the running dashboard holds, so a second start can find it without contacting unknown programs."""
    return FileLock(user_cache_path("qcanalysis", appauthor=False) / f"port-{port}.lock", blocking=False)


def _find_running(ports: Sequence[int]) -> int | None:
    for port in ports:
        if Path((claim := _claim(port)).lock_file).exists():
            try:
                with claim:
                    continue
            except Timeout:
                return port
    return None


def _script() -> Path:
    """Streamlit finds pages/ and .streamlit/ beside this file. A wheel carries all three inside the package."""
    package = Path(__file__).resolve().parent
    return (package / "app" if (package / "app").is_dir() else package.parent) / "dashboard.py"


def _is_free(port: int) -> bool:
    try:
        socket.create_server((LOOPBACK, port)).close()
    except (OSError, OverflowError):
        return False
    return True


def _show(port: int, open_browser: bool) -> None:
    deadline = time.monotonic() + LONGEST_START
    while not _is_listening(port):
        if time.monotonic() > deadline:
            return
        time.sleep(0.05)
    address = f"http://localhost:{port}"
    print(f"It is at {address}", flush=True)
    if open_browser:
        webbrowser.open(address)


def _is_listening(port: int) -> bool:
    with socket.socket() as probe:
        return probe.connect_ex((LOOPBACK, port)) == 0
