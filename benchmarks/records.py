"""How the rules for records do on real fires: planted holes that are found, and fires doubled or lost over mornings.

python -m benchmarks.records STUDY.toml DATA
"""

import sys
from pathlib import Path

import numpy as np
import pandas as pd

from firemap.inputs.audit import Audit
from firemap.inputs.reports import read_reports
from firemap.operations.forecast.matching import Matching
from firemap.sources.known.records import blank_holes
from firemap.sources.known.silence import count_by_zone
from firemap.sources.reading import Sources, read_sources
from firemap.study import load_study

HOLE_DAYS = (14, 28, 70)
TRIALS = 20


def planted_holes(sources: Sources, random: np.random.Generator) -> None:
    """Each hole starts on the day of a random fire, so they fall where the fires do."""
    day, zone = sources.fires["day"].to_numpy(), sources.land.zone[sources.fires["cell"]]
    counts = count_by_zone(day, zone, *sources.known.shape)
    print(f"Real days unknown in any zone: {np.count_nonzero(~sources.whole_days)} of {len(counts):,}")
    for length in HOLE_DAYS:
        lost = found = 0
        for first in random.choice(day, TRIALS):
            holed, known = counts.copy(), sources.known.copy()
            holed[first : first + length] = 0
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

    # Each file has yesterday's fires, less a fifth that come in the next day's.
    arrives = season["date"] + pd.to_timedelta((random.random(len(season)) < 0.2).astype(int), "D")
    lost = 0
    for morning, new in season.groupby(arrives):
        lost += np.count_nonzero(Matching(season[arrives < morning], new).with_revisions() >= 0)
    print(f"New fires only, day by day: {lost} taken for corrections")


if __name__ == "__main__":
    path = Path(sys.argv[1])
    real = read_sources(load_study(path), path, Path(sys.argv[2]))
    planted_holes(real, np.random.default_rng(0))
    exports_without_ids(real, np.random.default_rng(0))
