"""A build of a made-up study with all the FWI codes: `python -m benchmarks.scale FOLDER CELLS SEASONS [MODEL ...]`."""

import resource
import sys
import time
from pathlib import Path

import firemap
from benchmarks.common import write_square
from firemap.names import ADAPTIVE, BASELINE


def main(folder: str, cells: str, seasons: str, *models: str) -> None:
    if Path(folder).exists():
        sys.exit(f"{folder} exists. Name a new folder, so that the build starts from nothing.")
    study = write_square(Path(folder), int(cells), int(seasons) - 4, 4, models or (BASELINE, "gam", ADAPTIVE), fwi=True)
    expected, start = firemap.check_study(study), time.perf_counter()

    def step(words: str) -> None:
        peak = resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6
        print(f"{time.perf_counter() - start:5.0f} s, {peak:.2f} GB at the peak: {words}", flush=True)

    firemap.build_study(study, Path(folder, "results"), progress=step)
    step(f"done. `check` expected {expected.seconds:.0f} s and {expected.gigabytes:.1f} GB")


if __name__ == "__main__":
    main(*sys.argv[1:])
