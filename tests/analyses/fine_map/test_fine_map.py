import numpy as np
import pytest
import rasterio

import firemap
from firemap.errors import InputError
from tests.analyses.fine_map.villages import VILLAGES, village_study
from tests.tiny import CELL, SOUTH, WEST, degrees

DAY = "2020-06-10"
VILLAGE_LAYER = '\n[[layers]]\nname = "villages"\npath = "villages.gpkg"\n'


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    return village_study(tmp_path_factory.mktemp("villages")).build()


def exported(results, folder, date=DAY, **choices):
    firemap.export(results, "fine_day", folder / "day.tif", date=date, **choices)
    with rasterio.open(folder / "day.tif") as file:
        return file.read(1), file.res


def by_cell(image, side=10):
    """Cells x pixels, with squares that are no cells left out."""
    squares = image.reshape(-1, side, image.shape[1] // side, side).swapaxes(1, 2).reshape(-1, side**2)
    return squares[np.isfinite(squares).any(axis=1)]


@pytest.mark.parametrize("cause", ["all", "human", "lightning"])
def test_the_pixels_add_up_to_the_cell_and_those_outside_get_nothing(results, tmp_path, cause):
    image, size = exported(results, tmp_path, cause=cause)
    cells = firemap.table(results, "day", date=DAY, cause=cause)
    assert size == (1000, 1000)
    assert np.nansum(by_cell(image), axis=1) == pytest.approx(cells["probability"], rel=1e-5)
    row, column = np.indices(image.shape)
    assert np.array_equal(np.isnan(image), row + column <= 6)


def test_human_fires_are_placed_at_the_villages_and_lightning_stays_at_the_cell(results, tmp_path):
    lightning = by_cell(exported(results, tmp_path, cause="lightning")[0])
    assert np.nanmax(lightning, axis=1) == pytest.approx(np.nanmin(lightning, axis=1))
    spots = firemap.table(results, "hot_spots", date=DAY, cause="human")
    lon, lat = degrees(*VILLAGES.T)
    for spot in spots.head(4).itertuples():
        assert np.hypot(68 * (lon - spot.lon), 111 * (lat - spot.lat)).min() < 1.5
    assert spots["probability"].is_monotonic_decreasing
    assert spots["probability"][0] == pytest.approx(np.nanmax(exported(results, tmp_path, cause="human")[0]))


def test_the_scores_agree_with_a_count_over_every_pixel_and_day(results):
    from firemap.analyses.fine_map.results.maps import open_maps

    maps = open_maps(results)
    days = np.flatnonzero(np.isin(results.season, results.test_seasons))
    chances = np.full((len(results.dates), 20, 100), np.nan)
    for day in days:
        for cell, of_pixels in maps.of_day(day, results.occurrence.default_model, "human"):
            chances[day, cell] = of_pixels
    fires = maps.fires[maps.fires["day"].isin(days) & (maps.fires["cause"] == "human")]
    has_fire = np.zeros(chances.shape, bool)
    has_fire[fires["day"], fires["cell"], fires["place"]] = True
    is_land = np.isfinite(chances)
    caught = np.mean(chances[fires["day"], fires["cell"], fires["place"]] >= np.quantile(chances[is_land], 0.99))

    def log_score(chance):
        return -np.log(np.where(has_fire[is_land], chance, 1 - chance)).sum()

    scores = firemap.table(results, "fine_scores").set_index(["cause", "map"]).loc["human"]
    assert scores["top_1_percent"]["pixel"] == pytest.approx(caught, abs=0.03)
    skill = 1 - log_score(chances[is_land]) / log_score(has_fire[is_land].mean())
    assert scores["log_skill"]["pixel"] == pytest.approx(skill, abs=0.002)
    assert scores["top_1_percent"]["pixel"] > 3 * scores["top_1_percent"]["cell"]


def test_a_day_knows_only_the_fires_before_it(results, tmp_path):
    tiny = village_study(tmp_path)
    is_later = tiny.fires["date"] >= DAY
    tiny.fires.loc[is_later, "lon"] += 0.02
    moved = tiny.build()

    def shares(of_results, date):
        pixels = by_cell(exported(of_results, tmp_path, date, cause="human")[0])
        return np.nan_to_num(pixels / np.nansum(pixels, axis=1, keepdims=True))

    assert shares(moved, DAY) == pytest.approx(shares(results, DAY), rel=1e-4)
    assert shares(moved, "2020-06-30") != pytest.approx(shares(results, "2020-06-30"), rel=1e-2)


def test_snapped_positions_stay_at_the_cell_even_with_a_layer_that_marks_them(tmp_path):
    tiny = village_study(tmp_path)
    random = np.random.default_rng(1)
    centres = random.choice(VILLAGES, len(tiny.fires)) + random.normal(0, 30 / CELL, (len(tiny.fires), 2))
    tiny.fires["lon"], tiny.fires["lat"] = degrees(*centres.T)
    tiny.text += VILLAGE_LAYER
    pixels = by_cell(exported(tiny.build(), tmp_path)[0])
    assert np.nanmax(pixels, axis=1) == pytest.approx(np.nanmin(pixels, axis=1))


def test_cells_of_no_whole_number_of_km_with_a_susceptibility_map_and_a_forecast(tmp_path):
    tiny = village_study(tmp_path)
    tiny.edit("cell_km = 10", "cell_km = 7.5")
    tiny.text += VILLAGE_LAYER + "[susceptibility]\n"
    tiny.build()
    weather, fires = tiny.season_after()
    fires = fires[fires["date"] < "2021-06-10"].reset_index(drop=True)
    new_place = np.array([3.55, 2.45])
    places = np.random.default_rng(2).normal(new_place, 0.04, (len(fires) // 3, 2))
    fires.loc[: len(places) - 1, ["lon", "lat"]] = np.column_stack(degrees(*places.T))
    fires.loc[: len(places) - 1, "cause"] = "H"
    weather[weather["date"] <= "2021-06-12"].to_csv(tmp_path / "new_weather.csv", index=False)
    fires.to_csv(tmp_path / "new_fires.csv", index=False)
    firemap.forecast(
        tiny.out, weather=tmp_path / "new_weather.csv", fires=tmp_path / "new_fires.csv", issued="2021-06-10"
    )

    image, size = exported(tiny.out, tmp_path, "2021-06-11", cause="human")
    cells = firemap.table(tiny.out, "day", date="2021-06-11", cause="human")
    assert size == (937.5, 937.5)
    assert np.nansum(by_cell(image, side=8), axis=1) == pytest.approx(cells["probability"], rel=1e-5)
    with rasterio.open(tmp_path / "day.tif") as file:
        row, column = file.index(*(new_place * CELL + [WEST, SOUTH]))
    its_cell = image[row // 8 * 8 :, column // 8 * 8 :][:8, :8]
    assert image[row, column] > 2 * np.median(its_cell)


def test_a_study_can_do_without_it(tiny):
    tiny.edit(', "logistic"', "")
    tiny.text += "[fine_map]\nenabled = false\n"
    with pytest.raises(InputError, match="no 1 km map"):
        firemap.table(tiny.build(), "hot_spots")
