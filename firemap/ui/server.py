"""Starting the dashboard."""

import json
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

from firemap.errors import InputError
from firemap.store.folder import dashboard_folder, demo_folder, whole_manifest
from firemap.ui.sharing import LOOPBACK, LOOPBACK_IPV4, SHARED_VARIABLE

FOLDERS_VARIABLE = "FIREMAP_RESULTS"
USUAL_PORTS = range(8501, 8601)
READINESS_CHECKS = 600
SECONDS_BETWEEN_CHECKS = 0.1


def served_folders() -> list[Path]:
    """The variable holds one folder, or a JSON list of them. With none, the demo is served."""
    given = os.environ.get(FOLDERS_VARIABLE) or "[]"
    names = json.loads(given) if given.startswith("[") else [given]
    return [Path(name) for name in names] or [demo_folder()]


def makes_studies() -> bool:
    """Uploads are only for a server that nobody else can reach, whether directly or through a proxy."""
    import streamlit as st

    allowed_hosts = st.get_option("server.allowedHosts") or ["*"]
    is_local = {st.get_option("server.address"), *allowed_hosts} <= set(LOOPBACK)
    is_shared = st.get_option("server.baseUrlPath") or os.environ.get(SHARED_VARIABLE)
    return is_local and not is_shared


def run(folders: list[Path], host: str, port: int | None, open_browser: bool, options: list[str]) -> None:
    for folder in folders:
        whole_manifest(folder)  # refuses what is not a folder of results
    port = _free_port(host, port)
    os.environ[FOLDERS_VARIABLE] = json.dumps([str(folder.resolve()) for folder in folders])
    if open_browser:  # Streamlit would do it only in a mode that also prompts and prints advice of its own
        threading.Thread(target=_open_when_ready, args=[port], daemon=True).start()

    from streamlit.web.cli import main

    arguments = ["run", str(dashboard_folder() / "app.py"), f"--server.port={port}", *options]
    main(arguments, prog_name="streamlit", standalone_mode=False)


def _free_port(host: str, wanted: int | None) -> int:
    family = socket.AF_INET6 if ":" in host else socket.AF_INET
    ports = [wanted] if wanted else USUAL_PORTS
    for port in ports:
        try:
            # Bound but not listening, or whoever waits for the server could take this for it.
            with socket.socket(family) as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
                probe.bind((host, port))
            return port
        except OSError as error:
            reason = error.strerror
    raise InputError(
        f"Port {port} cannot be used at {host} ({reason}).", setting="--port", remedy="Choose another with --port."
    )


def _open_when_ready(port: int) -> None:
    for _ in range(READINESS_CHECKS):
        with socket.socket() as probe:
            is_ready = probe.connect_ex((LOOPBACK_IPV4, port)) == 0
        if is_ready:
            webbrowser.open(f"http://{LOOPBACK_IPV4}:{port}")
            return
        time.sleep(SECONDS_BETWEEN_CHECKS)
