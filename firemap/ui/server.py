"""Starting the dashboard."""

import json
import os
import socket
from pathlib import Path

from firemap.errors import InputError
from firemap.store.folder import read_manifest

FOLDERS_VARIABLE = "FIREMAP_RESULTS"


def dashboard_folder() -> Path:
    """Where `app.py` and the demo are: inside the package once installed, beside it in a checkout."""
    package = Path(__file__).parents[1]
    return package / "dashboard" if (package / "dashboard").is_dir() else package.parent


def served_folders() -> list[Path]:
    return [Path(name) for name in json.loads(os.environ.get(FOLDERS_VARIABLE, "[]"))] or [dashboard_folder() / "data"]


def run(folders: list[Path], port: int | None, open_browser: bool) -> None:
    for folder in folders:
        read_manifest(folder)
    if port:
        try:
            socket.create_server(("127.0.0.1", port)).close()
        except OSError as error:
            reason = os.strerror(error.errno or 0)
            raise InputError(f"Port {port} cannot be used ({reason}). Choose another with --port.") from None
    os.environ[FOLDERS_VARIABLE] = json.dumps([str(folder.resolve()) for folder in folders])

    from streamlit.web.cli import main

    options = [f"--server.port={port}"] if port else []
    if open_browser:
        options += ["--server.headless=false", "--server.showEmailPrompt=false"]
    main(["run", str(dashboard_folder() / "app.py"), *options], prog_name="streamlit", standalone_mode=False)
