"""A build of a made-up study with all the FWI codes: `python -m benchmarks.scale [FOLDER CELLS SEASONS [MODEL ...]]`.

By default it builds 25,000 cells and 6 seasons in a temporary folder.
"""

import sys
import tempfile
import time
from pathlib import Path

import firemap
from benchmarks.common import FEWEST_CELLS, peak_gigabytes, sized, write_square
from firemap.names import ADAPTIVE, BASELINE

CELLS = sized(25_000, FEWEST_CELLS)
TEST_SEASONS = sized(4, 1)
SEASONS = TEST_SEASONS + 2
MODELS = sized((BASELINE, "gam", ADAPTIVE), (BASELINE, "logistic"))


def measure(folder: Path, cells: int, seasons: int, models: tuple[str, ...]) -> None:
    if folder.exists():
        sys.exit(f"{folder} exists. Name a new folder, so that the build starts from nothing.")
    study = write_square(folder, cells, seasons - TEST_SEASONS, TEST_SEASONS, models, fwi=True)
    expected = firemap.check_study(study)
    start = time.perf_counter()

    def print_step(words: str) -> None:
        print(f"{time.perf_counter() - start:5.0f} s, {peak_gigabytes():.2f} GB at the peak: {words}", flush=True)

    firemap.build_study(study, folder / "results", progress=print_step)
    print_step(f"done. `check` expected {expected.seconds:.0f} s and {expected.gigabytes:.1f} GB")


def main(*arguments: str) -> None:
    if arguments:
        folder, cells, seasons, *models = arguments
        measure(Path(folder), int(cells), int(seasons), tuple(models) or MODELS)
        return
    with tempfile.TemporaryDirectory() as scratch:
        measure(Path(scratch, "study"), CELLS, SEASONS, MODELS)


if __name__ == "__main__":
    main(*sys.argv[1:])
