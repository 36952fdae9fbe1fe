"""Rebuilding the bundled demo: `python -m firemap.simulate.demo FOLDER`."""

import sys
import tempfile
from pathlib import Path

from firemap.build.pipeline import build
from firemap.simulate.district import write_district
from firemap.store.folder import strip


def build_demo(out: Path) -> None:
    with tempfile.TemporaryDirectory() as scratch:
        study = write_district(Path(scratch), seed=1, seasons=21, troubles=True)
        with study.open("a", encoding="utf-8") as file:
            file.write("compact = true\n")  # [occurrence] is the file's last table
        build(study, out, study.parent, {}, lambda step: None)
    strip(out)


if __name__ == "__main__":
    build_demo(Path(sys.argv[1]))
