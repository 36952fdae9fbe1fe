"""A shared site on loopback, set up as the manual says."""

import os
import re
import shutil
import subprocess
import sys
from contextlib import contextmanager
from pathlib import Path
from typing import NamedTuple

import pytest

from tests.conftest import ROOT

SERVE = (sys.executable, "-m", "firemap", "serve")
SHARING = (ROOT / "docs/sharing.md").read_text(encoding="utf-8")
CLIENT_SECRET = "secret-of-the-client"


class Tls(NamedTuple):
    certificate: Path
    key: Path


def installed(name):
    if not (program := shutil.which(name) or shutil.which(f"/usr/sbin/{name}")):
        (pytest.fail if os.environ.get("CI") else pytest.skip)(f"{name} is not installed")
    return program


def certificate(folder):
    """Self-signed, for 127.0.0.1."""
    tls = Tls(folder / "certificate.pem", folder / "key.pem")
    request = "req -x509 -newkey rsa:2048 -nodes -days 2 -subj /CN=firemap -addext subjectAltName=IP:127.0.0.1"
    command = [installed("openssl"), *request.split(), "-out", tls.certificate, "-keyout", tls.key]
    subprocess.run(command, check=True, capture_output=True)
    return tls


@contextmanager
def nginx(folder, port, behind, tls=None):
    """With the manual's own settings."""
    program = installed("nginx")
    location = re.search(r"(?s)```nginx\n(.*?)```", SHARING)[1].replace("8501", str(behind))
    paths = "".join(f"{name}_temp_path {folder};" for name in ("client_body", "proxy", "fastcgi", "uwsgi", "scgi"))
    listen = f"listen 127.0.0.1:{port}"
    if tls:
        listen += f" ssl; ssl_certificate {tls.certificate}; ssl_certificate_key {tls.key}"
    settings = f"http {{ access_log off; {paths} server {{ {listen}; {location} }} }}"
    (folder / "nginx.conf").write_text(f"daemon off; master_process off; pid {folder}/pid; events {{}} {settings}")
    with subprocess.Popen([program, "-e", folder / "log", "-c", folder / "nginx.conf"]) as process:
        try:
            yield
        finally:
            process.kill()


def login_file(folder, site, metadata):
    """The manual's, for this site."""
    text = re.search(r"(?s)```toml\n(.*?)```", SHARING)[1].replace("https://fire.example.org/firemap", site)
    values = {"cookie_secret": "0123456789" * 4, "client_secret": CLIENT_SECRET, "server_metadata_url": metadata}
    for key, value in values.items():
        text = re.sub(f'{key} = ".*"', f'{key} = "{value}"', text)
    (folder / "login.toml").write_text(text)
    return folder / "login.toml"
