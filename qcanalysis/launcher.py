"""Starts the dashboard, from a checkout or from an installed wheel."""

import socket
import threading
import time
import webbrowser
from pathlib import Path

from qcanalysis.reading.errors import InputError

LOOPBACK = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)


def serve(port: int | None, open_browser: bool) -> None:
    if port is not None and not _is_free(port):
        raise InputError(f"Port {port} is in use or not allowed. Give another with --port, or leave --port out.")
    port = port or next(filter(_is_free, USUAL_PORTS), None)
    if port is None:
        raise InputError(f"Ports {USUAL_PORTS[0]} to {USUAL_PORTS[-1]} are all in use. Give a free one with --port.")
    if open_browser:
        threading.Thread(target=_open_when_ready, args=(port,), daemon=True).start()
    from streamlit.web.cli import main as streamlit

    streamlit(["run", str(_script()), f"--server.port={port}"], prog_name="streamlit")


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


def _open_when_ready(port: int) -> None:
    while True:
        with socket.socket() as probe:
            if probe.connect_ex((LOOPBACK, port)) == 0:
                break
        time.sleep(0.1)
    webbrowser.open(f"http://localhost:{port}")
