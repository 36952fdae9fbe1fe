import shutil
import subprocess

import geopandas as gpd
import numpy as np
import pandas as pd
import pytest
import rasterio
import shapely
import statsmodels.api as sm
from affine import Affine
from pyproj import Transformer
from scipy import stats
from sklearn.metrics import roc_auc_score
from statsmodels.stats.outliers_influence import variance_inflation_factor

import firemap
from firemap.analyses.susceptibility.fitting import factors
from firemap.analyses.susceptibility.models.classes import choose_breaks
from firemap.analyses.susceptibility.results import pixel_tables, regression, ridge_logit, validation
from firemap.analyses.susceptibility.results.logistic_tables import SEPARATED_ERROR
from firemap.analyses.susceptibility.results.maps import MAPS, open_maps
from firemap.analyses.susceptibility.results.stored import open_stored
from firemap.analyses.susceptibility.settings import Susceptibility
from firemap.analyses.susceptibility.summary import SusceptibilitySummary
from firemap.geography import terrain
from firemap.geography.pixels import Pixels
from firemap.inputs.files import Files
from firemap.inputs.maps import read_layer
from firemap.study import Layer
from tests.analyses.susceptibility.landscape import LAYERS, NORTH, hills, landscape
from tests.conftest import ROOT
from tests.tiny import CRS, WEST, degrees, in_cells, write_raster, write_shapes


@pytest.fixture(scope="module")
def built(tmp_path_factory):
    tiny = landscape(tmp_path_factory.mktemp("land"))
    return tiny, tiny.build()


def factor_images(folder, file, pixels, **settings):
    layer = read_layer(Layer(name=settings.pop("name", "dem"), path=file), Files(folder), rasterio.CRS.from_string(CRS))
    with factors.open_layer(layer, pixels, Susceptibility(**settings)) as reader:
        whole = np.empty((len(reader.factors), *pixels.whole.shape))
        for window in pixels.tiles:
            whole[:, *window.slices] = reader.read(window)
        return dict(zip((factor.name for factor in reader.factors), whole, strict=True))


def test_slope_and_aspect_match_gdaldem_and_a_dem_in_degrees_gives_the_same(tmp_path):
    if not shutil.which("gdaldem"):
        pytest.skip("gdaldem is not installed")
    pixels = Pixels(CRS, 50, WEST, NORTH, 600, 700)
    x, y = pixels.centres(*np.indices(pixels.whole.shape))
    rough = hills(x, y) + np.random.default_rng(1).normal(0, 3, x.shape)
    references = {}
    for name, heights in (("rough", rough), ("smooth", hills(x, y))):
        write_raster(tmp_path / f"{name}.tif", heights.astype("float32"), 50)
        for kind in ("slope", "aspect"):
            subprocess.run(["gdaldem", kind, "-q", f"{name}.tif", "out.tif"], cwd=tmp_path, check=True)
            with rasterio.open(tmp_path / "out.tif") as file:
                references[name, kind] = file.read(1)[1:-1, 1:-1]
    ours = factor_images(tmp_path, "rough.tif", pixels, dem="dem", terrain=["slope", "aspect"])
    np.testing.assert_allclose(ours["slope"][1:-1, 1:-1], references["rough", "slope"], atol=1e-3)
    assert (ours["aspect"][1:-1, 1:-1] == terrain.compass_class(references["rough", "aspect"])).mean() > 0.999

    west, north, step = -126.1, 52.7, 0.0006
    lon, lat = np.meshgrid(west + step * (np.arange(1400) + 0.5), north - step * (np.arange(800) + 0.5))
    heights = hills(*Transformer.from_crs(4326, CRS, always_xy=True).transform(lon, lat))
    place = "EPSG:4326", Affine(step, 0, west, 0, -step, north)
    with rasterio.open(tmp_path / "degrees.tif", "w", "GTiff", 1400, 800, 1, *place, "float64") as file:
        file.write(heights, 1)
    ours = factor_images(tmp_path, "degrees.tif", pixels, dem="dem", terrain=["slope", "aspect"])
    np.testing.assert_allclose(ours["slope"][1:-1, 1:-1], references["smooth", "slope"], atol=0.05)
    assert (ours["aspect"][1:-1, 1:-1] == terrain.compass_class(references["smooth", "aspect"])).mean() > 0.99


def test_a_valley_is_wet_its_windward_side_is_exposed_and_a_plain_is_flat(tmp_path):
    pixels = Pixels(CRS, 100, WEST, NORTH, 30, 41)
    row, column = np.indices(pixels.whole.shape)
    write_raster(tmp_path / "valley.tif", 100.0 * np.abs(column - 20) + 2 * row, 100)
    write_raster(tmp_path / "plain.tif", np.where(column == 5, -9999, 70.0), 100)
    valley, plain = (factor_images(tmp_path, f"{n}.tif", pixels, dem="dem", wind_from=270) for n in ("valley", "plain"))
    assert (valley["wetness"].argmax(axis=1)[:-2] == 20).all()
    np.testing.assert_allclose(
        valley["wind exposure"][:, [0, 10, 30, 40]], [[-0.707, -0.707, 0.707, 0.707]] * 30, atol=1e-3
    )
    assert [terrain.COMPASS[int(point)] for point in valley["aspect"][5, [10, 20, 30]]] == ["E", "N", "W"]
    assert np.isnan(plain["aspect"][:, 5]).all()
    assert {terrain.COMPASS[int(point)] for point in np.delete(plain["aspect"], 5, axis=1).flat} == {"flat"}


def test_a_compass_direction_is_never_averaged_as_a_number(tiny):
    write_raster(tiny.folder / "aspect.tif", np.resize([350.0, 10.0], (80, 100)), 500)
    coarse = factor_images(tiny.folder, "aspect.tif", Pixels(CRS, 2000, WEST, NORTH, 20, 25), name="aspect")
    assert (coarse["aspect"] == terrain.COMPASS.index("N")).all()
    tiny.text += '[[layers]]\nname = "Aspect"\npath = "aspect.tif"'
    assert (firemap.table(tiny.build(), "cells")["Aspect: northward"] > 0.98).all()


def test_distances_on_a_large_grid_are_close_to_exact_and_reach_beyond_it(tmp_path):
    shapes = [shapely.LineString([(0.2, 3.1), (1.5, 2), (2, 3.9)]), shapely.LineString([(3.5, 0), (3.6, 9)])]
    write_shapes(tmp_path / "roads.gpkg", shapes)
    pixels = Pixels(CRS, 30, WEST, NORTH, 1100, 1000)
    ours = factor_images(tmp_path, "roads.gpkg", pixels, name="roads")["roads"][::7, ::7] * 1000
    centres = shapely.points(*pixels.centres(*np.indices(pixels.whole.shape)[:, ::7, ::7]))
    exact = shapely.distance(centres, in_cells(shapely.multilinestrings(shapes)))
    assert np.abs(ours - exact)[exact < 800].max() <= 5.1
    assert np.quantile(np.abs(ours - exact), 0.95) < 5 < np.abs(ours - exact).max() < 130


def test_natural_breaks_fall_in_the_gaps():
    values = np.random.default_rng(1).normal(np.repeat([10, 50, 200], [700, 200, 100]), 2)
    assert np.bincount(np.searchsorted(choose_breaks(values, 3, "natural"), values)).tolist() == [700, 200, 100]


def test_the_first_rasters_own_grid_is_kept_and_a_map_is_a_cloud_optimised_geotiff(tmp_path):
    tiny = landscape(tmp_path, ["height", "road"])
    write_raster(tmp_path / "height.tif", np.random.default_rng(1).random((667, 900)), 60, west=WEST - 17)
    tiny.edit("pixel_m = 500", "pixel_m = 60")
    firemap.export(tiny.build(), "susceptibility_map", tmp_path / "map.tif", model="ensemble")
    rows = firemap.table(tiny.out, "susceptibility_map", model="ensemble")[::997]
    with rasterio.open(tmp_path / "map.tif") as file:
        assert (file.transform.c, file.res) == (WEST - 17, (60, 60))
        assert (file.tags(ns="IMAGE_STRUCTURE")["LAYOUT"], file.overviews(1)) == ("COG", [2])
        places = Transformer.from_crs(4326, CRS, always_xy=True).transform(rows["lon"], rows["lat"])
        np.testing.assert_allclose(
            [value for [value] in file.sample(zip(*places, strict=True))], rows["ensemble"], 1e-6
        )


def test_the_scores_are_the_auc_of_the_exported_maps_and_boosting_finds_the_hot_spot(built):
    tiny, results = built
    maps, scores = firemap.table(results, "susceptibility_map"), firemap.table(results, "susceptibility_scores")
    x, y = Transformer.from_crs(4326, CRS, always_xy=True).transform(tiny.fires["lon"], tiny.fires["lat"])
    pixel = ((NORTH - y) // 500 * 100 + (x - WEST) // 500).astype(int)
    for row in scores.itertuples():
        fire = np.isin(maps["pixel"], pixel[(tiny.fires["date"] < "2019") == (row.split == "train")])
        assert row.auc == pytest.approx(
            roc_auc_score(fire, maps[{"ebf": "belief"}.get(row.model, row.model)]), abs=1e-4
        )
        assert row.auc_low < row.auc < row.auc_high
    later = scores[scores["split"] == "validation"].set_index("model")["auc"]
    assert later["boosted"] > later.drop("boosted").max() + 0.03 > later.min() > 0.65
    shares = firemap.table(results, "susceptibility_shares").groupby("model")[["land", "validation_fires"]]
    np.testing.assert_allclose(shares.sum(), 1)
    assert (shares.last()["validation_fires"] > 0.35).all()
    curves = firemap.table(results, "susceptibility_curves").query("model == 'logistic' and split == 'validation'")
    assert np.trapezoid(curves["fires"], curves["false_alarms"]) == pytest.approx(later["logistic"], abs=0.005)


def test_no_data_is_no_class_and_a_fire_free_class_is_lowest(built):
    classes = firemap.table(built[1], "evidence_classes").query("layer == 'cover'").set_index("class")
    assert (classes["pixels"].sum(), sorted(classes.index)) == (90 * 80, ["grass", "pine", "rock"])
    assert (classes["with_fire"]["rock"], classes["belief"].idxmin()) == (0, "rock")
    factors_there = pixel_tables.at_pixel(open_maps(built[1]), 99).factors.set_index("factor")
    assert factors_there.loc["cover", ["class", "uncertainty"]].tolist() == ["No data", 1]
    terms = firemap.table(built[1], "logistic_coefficients").set_index("class")
    assert terms["separated"][terms["separated"]].index.tolist() == ["rock"]
    assert firemap.table(built[1], "susceptibility_map")[list(MAPS)].stack().between(0, 1).all()


def test_all_fires_in_one_of_two_classes_gives_a_sane_map(tiny):
    write_shapes(tiny.folder / "park.gpkg", [shapely.box(0, 0, 2, 4)])
    tiny.fires = tiny.fires[tiny.fires["lon"] < degrees(1.8, 2)[0]]
    tiny.text = tiny.text.split("[weather]")[0] + '[[layers]]\nname = "park"\npath = "park.gpkg"\n[susceptibility]'
    maps = firemap.table(tiny.build(), "susceptibility_map")
    inside = maps["lon"] < degrees(2, 2)[0]
    for name in ("belief", "logistic", "ensemble", "boosted"):
        assert maps[name][inside].mean() > maps[name][~inside].mean() + 0.2
    assert (maps["uncertainty"] > 0).all()


def test_the_logistic_tables_match_statsmodels(built):
    choices = {"factors": ["height", "road"]}
    sample, terms, steps = (
        firemap.table(built[1], f"logistic_{n}", **choices) for n in ("sample", "coefficients", "steps")
    )
    fit = sm.Logit(sample["fire"], sm.add_constant(sample[terms["factor"][1:]])).fit(disp=0)
    expected = [
        fit.params,
        fit.bse,
        fit.tvalues**2,
        fit.pvalues,
        np.exp(fit.params),
        *np.exp(fit.conf_int()).T.to_numpy(),
    ]
    np.testing.assert_allclose(terms.loc[:, "beta":"odds_high"].T, expected, rtol=1e-3)
    for row in steps.itertuples():
        fit = sm.Logit(sample["fire"], sm.add_constant(sample[steps["factor"][: row.step]])).fit(disp=0)
        cox_snell = 1 - np.exp(-fit.llr / len(sample))
        assert (row.minus_2_log_likelihood, row.cox_snell) == pytest.approx((-2 * fit.llf, cox_snell))
        assert row.nagelkerke == pytest.approx(cox_snell / (1 - np.exp(2 * fit.llnull / len(sample))))
    assert len(steps) == 2


def test_a_factor_that_later_ones_explain_is_removed_again():
    random = np.random.default_rng(5)
    one, other, noise = random.normal(size=(3, 3000, 1))
    columns = {"one": one, "other": other, "both": one + other + 0.8 * noise, "nothing": random.normal(size=(3000, 2))}
    chosen, _, steps = regression.stepwise(columns, (one + other > random.logistic(size=one.shape))[:, 0])
    assert chosen == ["one", "other"]
    assert steps[["factor", "change"]].to_numpy()[[0, -1]].tolist() == [["both", "entered"], ["both", "removed"]]


def test_r_squared_matches_table_2_of_jaafari_et_al():
    """Jaafari et al. (2019), Table 2. Its rows are not stated: we infer 70% of their 132 fires, and as many more."""
    rows = 2 * 92
    null_deviance = 2 * rows * np.log(2)
    for deviance, cox_snell, nagelkerke in (
        (240.749, 0.075, 0.100),
        (235.434, 0.101, 0.135),
        (224.975, 0.151, 0.201),
        (220.813, 0.170, 0.227),
        (215.842, 0.192, 0.256),
    ):
        assert regression.cox_snell(deviance, null_deviance, rows) == pytest.approx(cox_snell, abs=5e-4)
        assert regression.nagelkerke(deviance, null_deviance, rows) == pytest.approx(nagelkerke, abs=5e-4)


@pytest.mark.filterwarnings("error")
@pytest.mark.parametrize("newton_steps", [ridge_logit.NEWTON_STEPS, 1], ids=["newton", "trust region"])
def test_separated_data_give_a_finite_fit_with_a_huge_error(newton_steps, monkeypatch):
    monkeypatch.setattr(ridge_logit, "NEWTON_STEPS", newton_steps)
    columns = np.random.default_rng(2).lognormal(0, 2, (400, 3))
    fire = columns[:, 0] > 1
    fit = regression.fit(columns, fire)
    table = regression.coefficient_table(fit)
    assert np.isfinite(table).all(axis=None)
    assert table["standard_error"][1] * columns[:, 0].std() > SEPARATED_ERROR
    np.testing.assert_array_equal(fit.coefficients[0] + columns @ fit.coefficients[1:] > 0, fire)


def test_wilcoxons_z_has_the_sign_of_the_differences():
    differences = np.random.default_rng(1).normal(-0.3, 1, 200).round(1)
    z, p = validation.signed_rank(differences)
    assert z < 0
    assert p == pytest.approx(stats.wilcoxon(differences, method="asymptotic").pvalue)


def test_a_collinear_factor_is_dropped_and_the_order_of_layers_changes_nothing(tmp_path, built):
    tiny = landscape(tmp_path, list(LAYERS)[::-1])
    tiny.text += '[[layers]]\nname = "temperature"\npath = "temperature.tif"'
    with rasterio.open(tmp_path / "height.tif") as file:
        write_raster(tmp_path / "temperature.tif", 20 - file.read(1) / 150, 500)
    results = tiny.build()
    assert firemap.table(results, "collinearity").query("not kept")["factor"].tolist() == ["temperature"]
    assert "'temperature' is left out" in " ".join(results.manifest["notes"])
    pd.testing.assert_frame_equal(*(firemap.table(study, "susceptibility_map") for study in (results, built[1])))


def test_the_vif_matches_statsmodels(tmp_path):
    results = landscape(tmp_path, ["height", "road"], 'dem = "height"\nterrain = ["slope", "wetness"]').build()
    stored = open_stored(results)
    columns = [stored.factors[name].values[stored.sample_levels(name)] for name in stored.factor_names]
    design = sm.add_constant(np.transpose(columns))
    expected = [variance_inflation_factor(design, number + 1) for number in range(len(columns))]
    np.testing.assert_allclose(firemap.table(results, "collinearity")["vif"], expected, rtol=1e-6)


def test_later_fires_change_no_map(tmp_path, built):
    tiny = landscape(tmp_path)
    tiny.fires.loc[tiny.fires["date"] > "2019", ["lon", "lat"]] = degrees(4.5, 3.5)
    tiny.fires = tiny.fires[(tiny.fires["date"] < "2019") | (tiny.fires.index % 2 == 0)]
    pd.testing.assert_frame_equal(*(firemap.table(study, "susceptibility_map") for study in (tiny.build(), built[1])))


@pytest.mark.parametrize("split", ["blocks", "random"])
def test_the_other_splits_hold_out_about_three_tenths(tmp_path, split):
    results = landscape(tmp_path, settings=f'split = "{split}"').build()
    stored = open_stored(results)
    fires = stored.summary.fires
    assert fires.train + fires.validation == 900
    assert fires.validation == pytest.approx(270, abs=0 if split == "random" else 130)
    learned = firemap.table(results, "evidence_classes").query("layer == 'road'")["pixels"].sum()
    assert learned == pytest.approx(8000 if split == "random" else 5600, rel=0.04)
    training_blocks = set(stored.sample_block[stored.has_fire("all")])
    shared = training_blocks & set(stored.sample_block[stored.has_fire("all", "validation")])
    assert bool(shared) == (split == "random")


def test_burn_polygons_mark_all_their_pixels_and_stay_whole_in_a_split(tmp_path):
    tiny = landscape(tmp_path, settings='split = "random"')
    burns = [shapely.box(step, 1, step + 0.2, 1.2) for step in np.arange(0, 4.5, 0.5)] + [shapely.box(2, 3, 2.01, 3.01)]
    dates = pd.to_datetime([f"{2015 + number % 6}-06-01" for number in range(10)])
    gpd.GeoDataFrame({"date": dates}, geometry=in_cells(burns), crs=CRS).to_crs(3857).to_file(tmp_path / "burns.gpkg")
    tiny.edit("fires.csv", "burns.gpkg")
    scores = firemap.table(tiny.build(), "susceptibility_scores").query("model == 'ebf'")
    assert scores["fire_pixels"].tolist() in ([6 * 16 + 1, 3 * 16], [7 * 16, 2 * 16 + 1])


def test_settings_that_cannot_work_are_refused(tmp_path):
    for settings, words in (
        ('dem = "road"', "not a raster of heights"),
        ("wind_from = 270", "need heights"),
        ("breaks.slpoe = [5]\ndem = 'height'", "Did you mean 'slope'"),
    ):
        with pytest.raises(firemap.InputError, match=words):
            landscape(tmp_path, settings=settings).build()
    tiny = landscape(tmp_path)
    tiny.edit("pixel_m = 500", "pixel_m = 1")
    with pytest.raises(firemap.InputError, match="the limit is 400,000,000"):
        tiny.build()


def test_castilla_la_mancha_gives_the_trials_figures(shared, tmp_path):
    results = firemap.build_study(ROOT / "examples/castilla_la_mancha.toml", tmp_path / "out", data_dir=shared / "data")
    auc = firemap.table(results, "susceptibility_scores").query("split == 'validation'").set_index("model")["auc"]
    assert auc[["ebf", "logistic", "ensemble"]].tolist() == pytest.approx([0.54, 0.57, 0.55], abs=0.015)
    assert auc["boosted"] > 0.715


@pytest.mark.parametrize("split", ["years", "blocks"])
def test_large_burns_are_learned_from_and_never_lie_on_both_sides(tmp_path, split):
    tiny = landscape(tmp_path, settings=f'split = "{split}"')
    fires = gpd.GeoDataFrame(tiny.fires[["date"]], geometry=shapely.points(tiny.fires[["lon", "lat"]]), crs=4326)[::15]
    fires.set_geometry(fires.to_crs(CRS).buffer(2000)).to_file(tmp_path / "burns.gpkg")
    tiny.edit("fires.csv", "burns.gpkg")
    results = tiny.build()
    counted = results.summary(SusceptibilitySummary).fires
    assert counted.train + counted.validation == len(fires)
    auc = firemap.table(results, "susceptibility_scores").query("model == 'boosted'").set_index("split")["auc"]
    assert auc["train"] > 0.8
    assert auc["validation"] > 0.55


def test_a_skewed_layer_keeps_its_classes():
    values = np.random.default_rng(0).lognormal(0, 3, 9000)
    assert np.bincount(np.searchsorted(choose_breaks(values, 5), values)) == pytest.approx([1800] * 5, rel=0.25)


def test_web_mercator_is_not_taken_for_metres_and_the_highest_float_is_no_data(tmp_path):
    tiny = landscape(tmp_path, ["height", "road"])
    west, north = Transformer.from_crs(CRS, 3857, always_xy=True).transform(WEST - 2000, NORTH + 2000)
    image = np.where(np.arange(200) < 30, 3.4e38, np.arange(200.0)) * np.ones((200, 1))
    with rasterio.open(
        tmp_path / "height.tif", "w", "GTiff", 200, 200, 1, "EPSG:3857", Affine(500, 0, west, 0, -500, north), "float32"
    ) as file:
        file.write(image, 1)
    pixels = firemap.table(tiny.build(), "evidence_classes").groupby("layer")["pixels"].sum()
    assert 6000 < pixels["height"] < 7500 < pixels["road"] == 8000


def test_the_wind_is_from_true_north_whatever_the_grid(tmp_path):
    x, y = Transformer.from_crs(4326, 3978, always_xy=True).transform(-125, 52)
    pixels = Pixels("EPSG:3978", 100, x, y, 20, 20)
    lat = Transformer.from_crs(3978, 4326, always_xy=True).transform(*pixels.centres(*np.indices((20, 20))))[1]
    with rasterio.open(
        tmp_path / "plane.tif", "w", "GTiff", 20, 20, 1, pixels.crs, pixels.transform(pixels.whole), "float64"
    ) as file:
        file.write((lat - 52) * 50_000, 1)
    facing_south = factor_images(tmp_path, "plane.tif", pixels, dem="dem", wind_from=270, terrain=["wind exposure"])
    assert np.abs(facing_south["wind exposure"]).max() < 0.01
