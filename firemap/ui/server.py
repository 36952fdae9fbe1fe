"""Starting the dashboard."""

import json
import os
import socket
import threading
import time
import webbrowser
from pathlib import Path

from firemap.errors import InputError
from firemap.store.folder import dashboard_folder, demo_folder, read_manifest

FOLDERS_VARIABLE = "FIREMAP_RESULTS"
ADDRESS = "127.0.0.1"
USUAL_PORTS = range(8501, 8601)


def served_folders() -> list[Path]:
    return [Path(name) for name in json.loads(os.environ.get(FOLDERS_VARIABLE, "[]"))] or [demo_folder()]


def makes_studies() -> bool:
    """Uploads are only for a server that nobody else can reach, whether directly or through a proxy."""
    import streamlit as st

    names = {st.get_option("server.address"), *(st.get_option("server.allowedHosts") or ["*"])}
    return names <= {ADDRESS, "localhost", "::1"} and not st.get_option("server.baseUrlPath")


def _free_port(wanted: int | None) -> int:
    for port in [wanted] if wanted else USUAL_PORTS:
        try:
            # Bound but not listening, or whoever waits for the server could take this for it.
            with socket.socket() as probe:
                probe.setsockopt(socket.SOL_SOCKET, socket.SO_REUSEADDR, os.name == "posix")
                probe.bind((ADDRESS, port))
            return port
        except OSError as error:
            reason = os.strerror(error.errno or 0)
    raise InputError(f"Port {port} cannot be used ({reason}). Choose another with --port.")


def _open_when_ready(port: int) -> None:
    for _ in range(600):
        with socket.socket() as probe:
            ready = probe.connect_ex((ADDRESS, port)) == 0
        if ready:
            webbrowser.open(f"http://{ADDRESS}:{port}")
            return
        time.sleep(0.1)


def run(folders: list[Path], port: int | None, open_browser: bool) -> None:
    for folder in folders:
        read_manifest(folder)
    port = _free_port(port)
    os.environ[FOLDERS_VARIABLE] = json.dumps([str(folder.resolve()) for folder in folders])
    if open_browser:  # Streamlit would do it only in a mode that also prompts and prints advice of its own
        threading.Thread(target=_open_when_ready, args=[port], daemon=True).start()

    from streamlit.web.cli import main

    arguments = ["run", str(dashboard_folder() / "app.py"), f"--server.port={port}"]
    main(arguments, prog_name="streamlit", standalone_mode=False)
