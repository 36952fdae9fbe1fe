"""How a build's time grows with the number of weather stations, beside one spline through all of them."""

import tempfile
from pathlib import Path

import numpy as np
import pandas as pd

import firemap
from benchmarks.common import FEWEST_CELLS, TRAINING_SEASONS, seconds, sized, write_square

COUNTS = sized((20, 200, 2000), (4, 40))
CELLS = sized(2500, FEWEST_CELLS)
SEASONS = sized(TRAINING_SEASONS, 2)  # for training
MOST_FOR_ONE_SPLINE = sized(200, 4)
MISSING_SHARE = 0.03


def write_stations(folder: Path, count: int) -> None:
    """Weather that varies smoothly over the region of the folder's study, with a few reports missing."""
    random = np.random.default_rng(count)
    usual = pd.read_csv(folder / "weather.csv")
    month = usual["date"].str[5:7]
    dates = usual["date"][month.between("04", "10")].unique()
    lat = random.uniform(usual["lat"].min(), usual["lat"].max(), count)
    lon = random.uniform(usual["lon"].min(), usual["lon"].max(), count)
    patterns = np.array([np.ones(count), np.sin(lat), np.cos(lon / 2), np.sin(lat + lon)])
    heat = random.normal(0, 0.6, (len(dates), len(patterns))) @ patterns
    damp = random.normal(0, 0.6, (len(dates), len(patterns))) @ patterns
    readings = {
        "temp": 18 + 4 * heat + random.normal(0, 1, heat.shape),
        "rh": (50 - 6 * heat + 6 * damp + random.normal(0, 5, heat.shape)).clip(5, 100),
        "wind": random.gamma(5, 2.5, heat.shape),
        "rain": np.maximum(damp - 0.5, 0) * random.gamma(3, 2, heat.shape),
    }
    table = pd.DataFrame({name: values.ravel().round(1) for name, values in readings.items()})
    table = table.assign(date=dates.repeat(count), lat=np.tile(lat, len(dates)), lon=np.tile(lon, len(dates)))
    table[random.random(len(table)) > MISSING_SHARE].round(4).to_csv(folder / "stations.csv", index=False)


def build_seconds(study: Path, weather_settings: str) -> float:
    changed = study.with_name("changed.toml")
    changed.write_text(study.read_text().replace('"weather.csv"', f'"stations.csv"{weather_settings}'))
    with tempfile.TemporaryDirectory() as out:
        return seconds(lambda: firemap.build_study(changed, out), 1)


def main() -> None:
    with tempfile.TemporaryDirectory() as folder:
        study = write_square(Path(folder), CELLS, SEASONS, test_seasons=1, models=("constant",))
        write_stations(study.parent, COUNTS[0])
        build_seconds(study, "")  # compiles
        with_a_tenth = None
        for count in COUNTS:
            write_stations(study.parent, count)
            took = build_seconds(study, "")
            line = f"{count:,} stations: {took:.1f} s"
            if with_a_tenth:
                line += f", {took / with_a_tenth:.1f} times a tenth as many"
            if count <= MOST_FOR_ONE_SPLINE:
                plain = build_seconds(study, ', interpolation = "plain"')
                line += f"; with one spline through all, {plain:.1f} s"
            print(line)
            with_a_tenth = took


if __name__ == "__main__":
    main()
