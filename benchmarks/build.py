"""A whole build of a study, and a rebuild that finds its stages: `python -m benchmarks.build STUDY DATA_DIR OUT`."""

import resource
import sys
from functools import partial
from pathlib import Path

import firemap
from benchmarks.common import report, seconds


def main() -> None:
    study, data_dir, out = sys.argv[1:]
    if Path(out).exists():
        sys.exit(f"{out} exists. Name a new folder, so that the first build starts from nothing.")
    build = partial(firemap.build_study, study, out, data_dir=data_dir)
    first = seconds(build, 1)
    print(f"Build: {first:.0f} s, {resource.getrusage(resource.RUSAGE_SELF).ru_maxrss / 1e6:.1f} GB at the peak")
    report("Rebuild", seconds(build, 1), first, "against the first build")


if __name__ == "__main__":
    main()
