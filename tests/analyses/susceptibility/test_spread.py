import shutil

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
from typer.testing import CliRunner

import firemap
from firemap import cli
from firemap.analyses.susceptibility.results import pixel_tables, spread, two_way
from firemap.analyses.susceptibility.results.belief import COMBINATIONS, WEIGHTINGS, Combiner, Masses, class_masses
from firemap.analyses.susceptibility.results.maps import Maps, open_maps
from firemap.analyses.susceptibility.results.resamples import resamples
from firemap.analyses.susceptibility.results.resampling import RESAMPLES
from firemap.analyses.susceptibility.results.stored import StoredSusceptibility, open_stored
from tests.analyses.susceptibility.fresh_fires import Regime, WithFires, coverage, learn, liking_of, quarter_ratio
from tests.analyses.susceptibility.landscape import FORMAT_1, landscape
from tests.tiny import CRS, degrees, write_raster


@pytest.fixture(scope="module")
def results(tmp_path_factory):
    tiny = landscape(tmp_path_factory.mktemp("land"))
    tiny.edit('path = "fires.csv"', 'path = "fires.csv"\ncauses = { human = ["H"], lightning = ["L"] }')
    return tiny.build()


@pytest.mark.parametrize(
    "regime",
    [Regime(400, 8), Regime(400, 2), Regime(4000, 8), Regime(400, 8, cluster=8), Regime(100, 8, burn_side=6)],
    ids=["usual", "two seasons", "crowded", "clusters", "burns"],
)
def test_the_interval_holds_about_nine_in_ten_refits_on_fresh_fires(results, regime):
    assert coverage(results, liking_of(results), regime, studies=12, refits=40) == pytest.approx(0.9, abs=0.06)


def test_fires_of_one_season_are_resampled_by_block_and_keep_their_clusters(results):
    liking = liking_of(results)
    regime = Regime(400, 1, cluster=8)
    assert resamples(WithFires(results, regime.draw(liking, np.random.default_rng(1))), "all").unit == "block"
    assert coverage(results, liking, regime, studies=12, refits=40) == pytest.approx(0.9, abs=0.08)


@pytest.mark.parametrize("split", ["blocks", "random"])
def test_fires_with_one_made_up_date_are_never_surer_than_with_their_dates(tmp_path, split):
    tiny = landscape(tmp_path, settings=f'split = "{split}"')
    dated = firemap.table(tiny.build(), "susceptibility_map")["spread"]
    tiny.fires["date"] = "2016-06-01"
    undated = tiny.build()
    assert resamples(open_stored(undated), "all").unit == "block"
    assert 1 < firemap.table(undated, "susceptibility_map")["spread"].median() / dated.median() < 2


def test_a_quarter_of_the_fires_about_doubles_the_spread(results):
    marks = Regime(600, 8).draw(liking_of(results), np.random.default_rng(1))
    assert quarter_ratio(results, marks, repeats=6) == pytest.approx(2, abs=0.35)


@pytest.mark.parametrize("combination", COMBINATIONS)
@pytest.mark.parametrize("weighting", WEIGHTINGS)
def test_spread_is_the_standard_deviation_of_refitted_maps(results, weighting, combination, monkeypatch):
    monkeypatch.setattr(spread, "MOST_ROWS_A_TABLE", 30)  # so that it takes two tables
    built = open_stored(results)
    beliefs = []
    for number in range(RESAMPLES):
        layers = []
        for name in built.factor_names:
            with_fire = resamples(built, "human").with_fire[name][number]
            masses, _ = class_masses(built.counts("human", name).pixels, with_fire, 2, weighting)
            layers.append(Masses(*(built.factors[name].by_level(mass, 0) for mass in masses)))
        beliefs.append(Combiner(layers, combination)([built.sample_levels(name) for name in built.factor_names]).belief)
    choices = {"cause": "human", "discount": 2, "weighting": weighting, "combination": combination}
    table = firemap.table(results, "susceptibility_map", model="spread", **choices)
    np.testing.assert_allclose(table["spread"], np.std(beliefs, axis=0), atol=1e-6)


def test_spread_follows_the_factors_by_command_and_grows_for_a_rarer_cause(results, tmp_path):
    arguments = ["export", str(results.folder), "susceptibility_map", "--factor", "road", "--out"]
    assert CliRunner().invoke(cli.app, [*arguments, str(tmp_path / "map.csv")]).exit_code == 0
    by_road = pd.read_csv(tmp_path / "map.csv")
    assert by_road["spread"].nunique() == 5
    assert by_road["belief"].between(by_road["belief_low"], by_road["belief_high"], inclusive="neither").all()
    every, lightning = (firemap.table(results, "susceptibility_map", cause=cause) for cause in ("all", "lightning"))
    assert lightning["spread"].median() > 1.2 * every["spread"].median()


def test_many_factors_of_many_classes_keep_their_combinations_apart():
    classes = list(np.random.default_rng(1).integers(256, size=(12, 50), dtype=np.uint8).repeat(2, axis=1))
    classes[0][0] ^= 1
    combinations, position = spread.distinct_combinations(classes, [256] * 12)
    assert len(combinations[0]) == 51
    np.testing.assert_array_equal(np.array(combinations)[:, position], classes)


def test_a_small_hot_class_is_thin_wide_safe_land_is_firm_and_a_rare_pair_is_marked(tmp_path):
    tiny = landscape(tmp_path, ["cover", "height"], "breaks.height = [1]")
    pine, rock = 1, 3
    cover = np.resize(np.array([4, 5, 6, 7], "uint8"), (80, 100))  # the wide classes that burn
    cover[:, :40] = rock
    cover[38:43, 60:80] = pine
    cover[0, 99] = 9
    height = np.where(np.arange(80) < 42, 0.0, 2.0)[:, None] * np.ones(100)
    height[42, 62:] = 0  # leaves two pixels of pine on high ground
    write_raster(tmp_path / "cover.tif", cover, 500, nodata=9)
    write_raster(tmp_path / "height.tif", height, 500)
    liking = np.select([cover == pine, cover == rock], [2, 0], 1).ravel()
    row, column = np.divmod(np.random.default_rng(1).choice(8000, len(tiny.fires), p=liking / liking.sum()), 100)
    tiny.fires["lon"], tiny.fires["lat"] = degrees((column + 0.5) / 20, 4 - (row + 0.5) / 20)
    maps = open_maps(tiny.build())
    by_cover = open_maps(maps.stored.results, factors=["cover"])  # height's two classes move all pixels alike

    def verdict(row, column):
        return two_way.CLASS_NAMES[int(pixel_tables.at_pixel(by_cover, row * 100 + column).values["two_way"])]

    assert verdict(39, 70) == "High belief, thin evidence"
    assert verdict(70, 10) == "Low belief, firm evidence"
    marked = firemap.table(tiny.out, "susceptibility_map").query("hardly_seen == 1")["pixel"]
    assert marked.tolist() == [99, 4260, 4261]
    assert pixel_tables.hardly_seen_at(maps, 4260) == [[("cover", "pine"), ("height", "over 1")]]
    assert pixel_tables.hardly_seen_at(maps, 99) == [[("cover", "no data")]]


def test_seasons_that_agree_by_luck_do_not_make_a_class_well_known(results):
    built = open_stored(results)
    pine = built.factors["cover"].class_names.index("pine")
    marks = Regime(400, 2, season_swing=0).draw(liking_of(results), np.random.default_rng(1))
    in_pine = built.sample_pixel[built.sample_classes("cover") == pine]
    neighbours = pd.DataFrame({"fire": 1000 + np.arange(16), "season": [0, 1] * 8, "pixel": in_pine[:16]})
    marks = pd.concat([marks[~marks["pixel"].isin(in_pine)], neighbours])
    counts = resamples(WithFires(results, marks), "all").with_fire["cover"][:, pine]
    assert counts.std() == pytest.approx(np.sqrt(16), rel=0.25)


@pytest.mark.parametrize(
    ("belief", "relative_spread", "expected"),
    [
        (0.05, 0.05, "Low belief, firm evidence"),
        (0.19, 0.05, "Low belief, thin evidence"),
        (0.8, 0.025, "High belief, fair evidence"),
        (0.8, 0.05, "High belief, thin evidence"),
        (0.51, 0.025, "High belief, thin evidence"),
    ],
)
def test_belief_that_stays_in_its_third_is_not_lightly_called_thin(belief, relative_spread, expected):
    breaks = two_way.Breaks(belief=two_way.Thirds(0.2, 0.5), relative_spread=two_way.Thirds(0.01, 0.02))
    belief = np.array([belief])
    relative_spread = np.array([relative_spread])
    interval = spread.interval(belief, relative_spread * np.sqrt(belief * (1 - belief)))
    [number] = two_way.classify(belief, interval, relative_spread, np.array([False]), breaks)
    assert two_way.CLASS_NAMES[number] == expected


def test_the_demos_two_way_map_has_all_four_corners(demo):
    classes = firemap.table(demo, "susceptibility_map", model="two_way")["two_way"].dropna().astype(int)
    shares = classes.map(two_way.CLASS_NAMES.__getitem__).value_counts(normalize=True)
    for belief in ("Low", "High"):
        assert shares[f"{belief} belief, firm evidence"] > 0.05
        assert shares[f"{belief} belief, thin evidence"] > 0.005
    maps = firemap.table(demo, "susceptibility_map")
    assert abs(maps["spread"].corr(maps["belief"], "spearman")) < 0.5


def test_a_geotiffs_breaks_give_the_classes_that_are_drawn(results, tmp_path):
    maps = open_maps(results)
    for name in ("belief", "spread"):
        firemap.export(results, "susceptibility_map", tmp_path / f"{name}.tif", model=name)
        with rasterio.open(tmp_path / f"{name}.tif") as file:
            classes = np.searchsorted(np.array(file.tags()["class_breaks"].split(","), float), file.read(1).ravel())
        np.testing.assert_array_equal(classes, np.searchsorted(maps.breaks(name), maps.sampled[name]))


def as_format_1(results):
    earlier = StoredSusceptibility(results)
    earlier.summary = earlier.summary.model_copy(update={"resamples": 0})
    return earlier


def test_format_1_gets_the_same_resamples_from_its_fires(results, tmp_path):
    for cause in results.cause_choices:
        np.testing.assert_equal(*(resamples(source, cause) for source in (open_stored(results), as_format_1(results))))
    shutil.unpack_archive(FORMAT_1, tmp_path)
    first_release = open_stored(firemap.open_results(tmp_path))
    assert first_release.summary.resamples == 0
    for name in first_release.factor_names:
        classes = first_release.sample_classes(name)[first_release.is_drawn_fire("human")]
        assert np.bincount(classes).tolist() == first_release.counts("human", name).with_fire.tolist()
    assert firemap.table(tmp_path, "susceptibility_map")["spread"].between(0.005, 0.1).all()


def test_a_burn_is_one_event_however_many_pixels_it_has(tmp_path):
    tiny = landscape(tmp_path)
    fires = gpd.GeoDataFrame(tiny.fires[["date"]], geometry=shapely.points(tiny.fires[["lon", "lat"]]), crs=4326)[::15]
    fires.set_geometry(fires.to_crs(CRS).buffer(1500)).to_file(tmp_path / "burns.gpkg")
    tiny.edit("fires.csv", "burns.gpkg")
    results = tiny.build()
    as_burns = firemap.table(results, "susceptibility_map")["spread"].median()
    pixel = open_stored(results).sample_pixel[open_stored(results).has_fire("all")]
    season = np.random.default_rng(1).integers(4, size=len(pixel))
    as_points = learn(results, pd.DataFrame({"fire": pixel, "season": season, "pixel": pixel}), ["spread"])["spread"]
    assert as_burns > 2 * np.median(as_points)
    earlier = Maps(as_format_1(results), "all", open_maps(results).factor_names, 5, WEIGHTINGS[0], COMBINATIONS[0])
    assert np.median(earlier.sampled["spread"]) == pytest.approx(as_burns, rel=0.25)


@pytest.mark.parametrize("fires", [0, 1])
def test_a_cause_with_next_to_no_fires_has_a_map_that_is_all_hardly_seen(results, fires):
    marks = pd.DataFrame({"fire": [0], "season": [0], "pixel": [4020]})[:fires]
    maps = learn(results, marks, ["spread", "belief_low", "belief_high", "hardly_seen"])
    assert np.isfinite(list(maps.values())).all()
    assert maps["hardly_seen"].all()
