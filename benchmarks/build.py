"""A whole build of a study, and a rebuild that finds its stages: `python -m benchmarks.build [STUDY DATA_DIR OUT]`.

By default it builds a made-up study.
"""

import sys
import tempfile
from functools import partial
from pathlib import Path

import firemap
from benchmarks.common import CELLS, MODELS, TRAINING_SEASONS, peak_gigabytes, report, seconds, write_square


def measure(study: Path, data_dir: Path, out: Path) -> None:
    if out.exists():
        sys.exit(f"{out} exists. Name a new folder, so that the first build starts from nothing.")
    build = partial(firemap.build_study, study, out, data_dir=data_dir)
    first = seconds(build, 1)
    print(f"Build: {first:.0f} s, {peak_gigabytes():.1f} GB at the peak")
    report("Rebuild", seconds(build, 1), first, "against the first build")


def main(*paths: str) -> None:
    if paths:
        measure(*map(Path, paths))
        return
    with tempfile.TemporaryDirectory() as scratch:
        study = write_square(Path(scratch), CELLS, TRAINING_SEASONS, test_seasons=1, models=MODELS)
        measure(study, study.parent, study.parent / "results")


if __name__ == "__main__":
    main(*sys.argv[1:])
