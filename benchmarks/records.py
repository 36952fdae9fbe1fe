"""How the rules for records do on real fires: planted holes that are found, and fires doubled or lost over mornings.

`python -m benchmarks.records STUDY.toml DATA` measures a real study. With no arguments it takes a made-up one.
"""

import sys
import tempfile
from itertools import islice
from pathlib import Path

import numpy as np
import pandas as pd

from benchmarks.common import CELLS, FEWEST_MODELS, TRAINING_SEASONS, sized, write_square
from firemap.inputs.audit import Audit
from firemap.inputs.reports import read_reports
from firemap.operations.forecast.matching import Matching
from firemap.sources.known.records import blank_holes
from firemap.sources.known.silence import count_by_zone
from firemap.sources.reading import Sources, read_sources
from firemap.study import load_study

HOLE_DAYS = (14, 28, 70)
TRIALS = sized(20, 1)
MORNINGS = sized(None, 10)  # of the last season
LATE_SHARE = 0.2  # of the fires, that come in the next day's file


def planted_holes(sources: Sources, random: np.random.Generator) -> None:
    """Each hole starts on the day of a random fire, so they fall where the fires do."""
    day = sources.fires["day"].to_numpy()
    zone = sources.land.zone[sources.fires["cell"]]
    counts = count_by_zone(day, zone, *sources.known.shape)
    print(f"Days unknown in any zone as it is: {np.count_nonzero(~sources.whole_days)} of {len(counts):,}")
    for length in HOLE_DAYS:
        lost = 0
        found = 0
        for first in random.choice(day, TRIALS):
            holed = counts.copy()
            holed[first : first + length] = 0
            known = sources.known.copy()
            blank_holes(known, holed, sources.conditions, sources.calendar)
            lost += (counts - holed).sum()
            found += (counts - holed)[~known].sum()
        print(f"Holes of {length} days: {found / lost:.0%} of their fires lie on days that become unknown")


def exports_without_ids(sources: Sources, random: np.random.Generator) -> None:
    study = sources.study
    reports = read_reports(study.fires, study, sources.files, sources.land.in_grid, Audit(), is_update=False)
    season = reports[reports["date"].isin(sources.calendar.days_of(sources.calendar.test[-1]))]
    season = season.dropna(subset=["lat", "lon"]).assign(id="")
    other_rows = [row[:4] + b"\0\0\0\0" + row[8:] for row in season["row"]]  # as a column of export times makes them
    again = season.assign(size_ha=season["size_ha"] * 2, row=other_rows)
    again["lat"] += random.normal(0, 2e-4, len(again))
    doubled = np.count_nonzero(Matching(season, again).with_revisions() < 0)
    print(f"The season again, with new sizes and positions: {doubled} of {len(season):,} fires doubled")

    days_late = np.where(random.random(len(season)) < LATE_SHARE, 1, 0)
    arrives = season["date"] + pd.to_timedelta(days_late, "D")
    lost = 0
    for morning, new in islice(season.groupby(arrives), MORNINGS):
        lost += np.count_nonzero(Matching(season[arrives < morning], new).with_revisions() >= 0)
    print(f"New fires only, day by day: {lost} taken for corrections")


def measure(study: Path, data_dir: Path) -> None:
    sources = read_sources(load_study(study), study, data_dir)
    planted_holes(sources, np.random.default_rng(0))
    exports_without_ids(sources, np.random.default_rng(0))


def main(*paths: str) -> None:
    if paths:
        measure(*map(Path, paths))
        return
    with tempfile.TemporaryDirectory() as scratch:
        study = write_square(Path(scratch), CELLS, TRAINING_SEASONS, test_seasons=1, models=FEWEST_MODELS)
        measure(study, study.parent)


if __name__ == "__main__":
    main(*sys.argv[1:])
