"""Every benchmark runs to its end at a tiny size. No timing is asserted."""

import os
import re
import subprocess
import sys

import pytest

import benchmarks
from tests.browser.driver import chromium_path
from tests.conftest import ROOT


@pytest.mark.release
@pytest.mark.parametrize("name", benchmarks.names())
def test_a_benchmark_ends_well_and_prints_its_figures(name):
    needs_browser = "chromium" in (ROOT / "benchmarks" / f"{name}.py").read_text(encoding="utf-8")
    if needs_browser and not chromium_path() and not os.environ.get("CI"):
        pytest.skip("no Chromium on PATH, and CHROMIUM names none")
    done = subprocess.run(
        [sys.executable, "-m", f"benchmarks.{name}"],
        cwd=ROOT,
        env=os.environ | {"FIREMAP_BENCHMARK_TINY": "1"},
        capture_output=True,
        encoding="utf-8",
        timeout=600,
        check=False,
    )
    assert done.returncode == 0, done.stdout + done.stderr
    assert re.search(r"\d", done.stdout), done.stdout
