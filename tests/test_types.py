"""A user's type checker sees the types of the built wheel."""

import os
import shutil
import subprocess
import sys
import zipfile
from pathlib import Path

import pytest

from tests.conftest import ROOT

PROGRAM = """
import xarray as xr

import firemap
from firemap.estimators import GAMClassifier
from firemap.scoring import log_score

reveal_type(firemap.open_results("results"))
reveal_type(GAMClassifier().fit([[1.0]], [1]))
reveal_type(log_score([1], [0.5]))
reveal_type(log_score(xr.DataArray(), xr.DataArray(), keep="date"))
GAMClassifier(n_splines="many")
"""


@pytest.mark.release
def test_mypy_sees_the_wheels_types(tmp_path):
    uv = shutil.which("uv", path=f"{Path(sys.executable).parent}{os.pathsep}{os.environ['PATH']}")
    subprocess.run([uv, "build", "--quiet", "--wheel", "--out-dir", tmp_path, ROOT], check=True)
    with zipfile.ZipFile(next(tmp_path.glob("*.whl"))) as wheel:
        wheel.extractall(tmp_path / "installed")
    (tmp_path / "program.py").write_text(PROGRAM)

    # mypy takes what is on PYTHONPATH as installed, and reads its types only if it has py.typed.
    environment = os.environ | {"PYTHONPATH": str(tmp_path / "installed")}
    command = [sys.executable, "-m", "mypy", "program.py"]
    printed = subprocess.run(command, cwd=tmp_path, env=environment, capture_output=True, text=True, check=False).stdout
    for expected in ('.Results"', '.GAMClassifier"', 'float"', '.DataArray"', '"n_splines"', "Found 1 error"):
        assert expected in printed, printed
