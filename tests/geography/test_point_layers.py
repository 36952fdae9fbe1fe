"""Layers of points that come as tables, and sums of their columns nearby."""

import numpy as np
import pandas as pd
import pytest
import shapely

import firemap
from firemap import InputError
from firemap.analyses.susceptibility.tables import evidence_classes
from firemap.geography.nearby import NearbySum
from tests.geography.test_grid import GRID, measure
from tests.inputs.test_inputs import zipped
from tests.tiny import CELL, CRS, SOUTH, WEST, degrees, write_shapes

COLUMN = np.array([0.5, 3.2])
ROW = np.array([0.5, 4.4])  # the second town lies outside the region
PEOPLE = np.array([1000, 50_000])


@pytest.fixture
def towns():
    lon, lat = degrees(COLUMN, ROW)
    return pd.DataFrame({"Nombre": ["Alba", "Brío"], "Latitud": lat, "Longitud": lon, "Población": PEOPLE})


def km_to_towns():
    return np.hypot(GRID.x[:, None] - WEST - COLUMN * CELL, GRID.y[:, None] - SOUTH - ROW * CELL) / 1000


def test_sums_agree_with_adding_up_every_point():
    random = np.random.default_rng(1)
    points = random.uniform(-30_000, 130_000, (300, 2))
    amounts = random.lognormal(6, 1, 300)
    x, y = random.uniform(0, 100_000, (2, 500))
    km = np.hypot(x[:, None] - points[:, 0], y[:, None] - points[:, 1]) / 1000
    exact = (1 + (km / 10) ** 2) ** -2 @ amounts
    assert NearbySum(points, amounts, 10, (0, 0, 100_000, 100_000)).at(x, y) == pytest.approx(exact, rel=0.02)


def test_every_form_of_table_gives_what_a_map_does(tmp_path, towns):
    towns.to_csv(tmp_path / "a.csv", sep=";", decimal=",", index=False, encoding="latin-1")
    towns.to_excel(tmp_path / "a.xlsx", index=False)
    towns.to_parquet(tmp_path / "a.parquet")
    zipped(tmp_path / "a.zip", {"towns.csv": towns.to_csv(index=False)})
    write_shapes(tmp_path / "a.gpkg", shapely.points(COLUMN, ROW), Población=PEOPLE)
    people_nearby = (1 + (km_to_towns() / 10) ** 2) ** -2 @ PEOPLE
    for path in tmp_path.iterdir():
        assert measure(path)["x: distance (km)"].ravel() == pytest.approx(km_to_towns().min(axis=1), abs=0.01)
        logged = measure(path, sum="población")["x: log10(1 + sum nearby)"].ravel()
        assert 10**logged - 1 == pytest.approx(people_nearby, rel=0.02)


def test_projected_columns_are_named_and_wrong_settings_are_refused(tmp_path):
    path = tmp_path / "camps.csv"
    pd.DataFrame({"E": WEST + COLUMN * CELL, "N": SOUTH + ROW * CELL, "kind": ["tent", "hut"]}).to_csv(path)
    columns = {"lon": "E", "lat": "N"}
    distances = measure(path, columns=columns, crs=CRS)["x: distance (km)"]
    assert distances.ravel() == pytest.approx(km_to_towns().min(axis=1), abs=0.01)
    for settings, words in (
        ({}, "there is no column 'lat'"),
        ({"columns": columns}, "2 of 2 rows have no latitude and longitude"),
        ({"columns": columns, "crs": CRS, "sum": "kind"}, "no number above 0"),
        ({"columns": columns, "crs": CRS, "sum": "kinds"}, "Did you mean 'kind'"),
    ):
        with pytest.raises(InputError, match=words):
            measure(path, **settings)


def test_a_sum_serves_every_analysis_that_takes_layers(tiny, towns):
    pd.concat([towns, pd.DataFrame({"Nombre": ["Lost"]})]).to_csv(tiny.folder / "towns.csv", index=False)
    random = np.random.default_rng(2)
    lon, lat = degrees(random.normal(3.2, 0.5, 500).clip(0.1, 4.9), random.uniform(3, 3.9, 500))
    rows = random.choice(len(tiny.fires), 500, replace=False)
    tiny.fires.loc[rows, ["lon", "lat"]] = np.column_stack([lon, lat])
    tiny.text += '[[layers]]\nname = "people"\npath = "towns.csv"\nsum = "Población"\n'
    tiny.text += "[susceptibility]\npixel_m = 500\n[fine_map]\n[burned_area]\n"
    results = tiny.build()
    assert "Layer 'people' has no position in 1 rows, which are left out." in firemap.check_study(tiny.write()).notes
    classes = evidence_classes(results).query("layer == 'people'")
    share_burned = classes["with_fire"] / classes["pixels"]
    assert classes["class"].str.endswith("nearby").all()
    assert share_burned.iloc[-1] > 2 * share_burned.iloc[0]
