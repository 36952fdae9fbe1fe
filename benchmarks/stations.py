"""How a build's time grows with the number of weather stations, beside one spline through all of them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import firemap
from benchmarks.common import seconds, write_square

COUNTS = (20, 200, 2000)
MOST_FOR_ONE_SPLINE = 200


def write_stations(folder: Path, count: int) -> None:
    """Weather that varies smoothly over the region, with 3% of the reports missing."""
    random = np.random.default_rng(count)
    ten = pd.read_csv(folder / "weather.csv")
    dates = ten["date"][ten["date"].str[5:7].between("04", "10")].unique()
    lat, lon = (random.uniform(*ten[name].agg(["min", "max"]), count) for name in ("lat", "lon"))
    waves = np.array([np.ones(count), np.sin(lat), np.cos(lon / 2), np.sin(lat + lon)])
    heat, damp = (random.normal(0, 0.6, (len(dates), len(waves))) @ waves for _ in range(2))
    readings = {
        "temp": 18 + 4 * heat + random.normal(0, 1, heat.shape),
        "rh": (50 - 6 * heat + 6 * damp + random.normal(0, 5, heat.shape)).clip(5, 100),
        "wind": random.gamma(5, 2.5, heat.shape),
        "rain": np.maximum(damp - 0.5, 0) * random.gamma(3, 2, heat.shape),
    }
    table = pd.DataFrame({name: values.ravel().round(1) for name, values in readings.items()})
    table = table.assign(date=dates.repeat(count), lat=np.tile(lat, len(dates)), lon=np.tile(lon, len(dates)))
    table[random.random(len(table)) > 0.03].round(4).to_csv(folder / "stations.csv", index=False)


def build_seconds(study: Path, settings: str) -> float:
    changed = study.with_name("changed.toml")
    changed.write_text(study.read_text().replace('"weather.csv"', f'"stations.csv"{settings}'))
    with tempfile.TemporaryDirectory() as out:
        return seconds(lambda: firemap.build_study(changed, out), 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = write_square(Path(folder), 2500, 4, 1, ("constant",))
        write_stations(study.parent, COUNTS[0])
        build_seconds(study, "")  # compiles
        before = None
        for count in COUNTS:
            write_stations(study.parent, count)
            took = build_seconds(study, "")
            line = f"{count:,} stations: {took:.1f} s" + (
                f", {took / before:.1f} times a tenth as many" if before else ""
            )
            if count <= MOST_FOR_ONE_SPLINE:
                plain = build_seconds(study, ', interpolation = "plain"')
                line += f"; with one spline through all, {plain:.1f} s"
            print(line)
            before = took


if __name__ == "__main__":
    main()
