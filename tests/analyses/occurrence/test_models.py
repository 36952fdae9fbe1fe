import numpy as np
import pygam
import pytest
import xarray as xr
from scipy import special, stats

from firemap.analyses.occurrence.models import MODELS, counts, gam, history
from firemap.analyses.occurrence.models.additive import AdditiveSettings
from firemap.analyses.occurrence.models.base import Job
from firemap.numerics import solver
from firemap.numerics.outcomes import UNKNOWN
from firemap.scoring import ranges
from firemap.scoring.ranges import stepped
from firemap.simulate import fires as truth

ALL_ROWS = Job(AdditiveSettings())
STATISTICAL = ["constant", "climatology", "logistic", "gam"]
GAM = MODELS["gam"]


def fitted_values(name, cube, fire, job=ALL_ROWS):
    model = MODELS[name]
    return model.predict(model.fit(cube, fire, job).parameters, cube)


def make_cube(seasons=4, days=60, side=7, year_round=False):
    """Two weather variables that already lie on the solver's bins, and one layer."""
    random = np.random.default_rng(0)
    row, column = np.divmod(np.arange(side * side), side)
    weather = random.integers(0, 256, (2, seasons * days, side * side)).astype(np.float32)
    season, day = np.divmod(np.arange(seasons * days), days)
    cube = xr.Dataset(
        {
            "weather": (("variable", "date", "cell"), weather),
            "static": (("feature", "cell"), random.random((1, side * side))),
        },
        {
            "variable": ["ffmc", "temp"],
            "feature": ["roads"],
            "layer": ("feature", ["roads"]),
            "season": ("date", season),
            "block": ("date", season),
            "day_of_season": ("date", day),
            "row": ("cell", row),
            "column": ("cell", column),
            "inside": ("cell", np.ones(side * side)),
        },
        {"year_round": year_round, "season_days": days},
    )
    logit = (
        -4 + np.sin(weather[0] / 50) + weather[1] / 256 + np.cos(day / days * 6.28)[:, None] + cube["static"].values[0]
    )
    probability = special.expit(logit + 0.1 * row)
    return cube, (random.random(logit.shape) < probability).astype(np.int8), probability


def test_the_solver_matches_pygam_at_fixed_smoothing(monkeypatch):
    monkeypatch.setattr(solver, "RIDGE", 1e-7)
    monkeypatch.setattr(solver, "TOLERANCE", 1e-8)
    cube, fire, _ = make_cube()
    fire[::7, ::3] = UNKNOWN
    ours = GAM.predict(gam.fit(cube, fire, ALL_ROWS, smoothing=np.array([2.0, 30, 5, 8, 3, 7])).parameters, cube)

    columns = [cube["static"][0], cube["day_of_season"], *cube["weather"], cube["column"], cube["row"]]
    table = np.column_stack(
        [c.broadcast_like(cube["weather"][0]).transpose("date", "cell").values.ravel() for c in columns]
    )
    surface = [pygam.s(at, n_splines=5, lam=lam, edge_knots=[-0.5, 6.5]) for at, lam in ((4, 3), (5, 7))]
    terms = pygam.s(0, 10, lam=2) + pygam.s(1, 20, lam=30) + pygam.s(2, 20, lam=5) + pygam.s(3, 20, lam=8)
    known = fire.ravel() != UNKNOWN
    theirs = pygam.LogisticGAM(terms + pygam.te(*surface), tol=1e-7).fit(table[known], fire.ravel()[known])
    np.testing.assert_allclose(ours.ravel(), theirs.predict_proba(table), rtol=1e-4)


def test_reml_straightens_a_line_and_lets_a_wave_bend():
    cube, fire, _ = make_cube(seasons=20)
    parameters = gam.fit(cube, fire, ALL_ROWS).parameters
    freedom = dict(zip(parameters.terms, parameters.degrees_of_freedom, strict=True))
    assert freedom["temp"] < 3
    assert 5 < freedom["ffmc"] < 12


def test_a_year_round_curve_joins_at_new_year():
    cube, fire, _ = make_cube(days=365, year_round=True)
    effect = gam.fit(cube, fire, ALL_ROWS).parameters.day_effect
    assert abs(effect[0] - effect[-1]) < 0.02
    assert effect[0] - effect[182] == pytest.approx(2, abs=0.25)


def test_a_fit_that_stops_early_says_so(monkeypatch):
    cube, fire, _ = make_cube()
    assert gam.fit(cube, fire, ALL_ROWS).warnings == []
    monkeypatch.setattr(solver, "MOST_STEPS", 2)
    assert "did not converge" in gam.fit(cube, fire, ALL_ROWS).warnings[0]


@pytest.mark.parametrize("name", STATISTICAL)
def test_a_model_predicts_the_same_after_saving_and_matches_the_training_total(name, tmp_path):
    cube, fire, _ = make_cube()
    model = MODELS[name]
    parameters = model.fit(cube, fire, ALL_ROWS).parameters
    np.savez(tmp_path / "model.npz", allow_pickle=False, **parameters.as_arrays())
    predicted = model.predict(model.load(dict(np.load(tmp_path / "model.npz", allow_pickle=False))), cube)
    np.testing.assert_array_equal(predicted, model.predict(parameters, cube))
    assert predicted.sum() == pytest.approx(fire.sum(), rel=0.02)


@pytest.mark.parametrize("name", STATISTICAL)
@pytest.mark.parametrize("fires", [0, 1, 3])
def test_a_model_stays_finite_with_almost_no_fires(name, fires):
    cube, fire, _ = make_cube()
    fire[:] = 0
    fire[np.arange(fires) * 70, 5] = 1
    predicted = fitted_values(name, cube, fire)
    assert np.isfinite(predicted).all()
    assert predicted.sum() == pytest.approx(fires, abs=0.6)


def test_a_training_rows_historical_rate_leaves_out_its_own_season():
    cube, fire, _ = make_cube()
    fire[:] = 0
    fire[:6, 0] = 1
    in_training, afterwards = (special.expit(rates) for rates in history.historical_rates(cube, fire))
    smallest = 6 / 240
    assert in_training[[0, 60], 0] == pytest.approx([smallest, 6 / 180 + smallest])
    assert afterwards[:2] == pytest.approx([2 * smallest, smallest])


def test_fires_per_burning_cell_and_the_spread_of_totals_are_recovered():
    random = np.random.default_rng(1)
    activity, burning = random.uniform(0.001, 0.1, 20_000), random.poisson(3, 20_000)
    fires = burning + random.poisson(burning * 2 * activity**0.5)
    assert counts.fit_fires_per_cell(activity, burning, fires) == pytest.approx([2, 0.5], rel=0.1)

    mean = random.uniform(0.01, 40, 5000)
    for power in (0, -0.5):
        size = 2 / mean**power
        fitted = counts.fit_dispersion(mean, random.negative_binomial(size, size / (size + mean)))
        assert fitted == pytest.approx([0.5, power], abs=0.1)
    dispersion = stepped(0.5 * mean**-0.5)
    size = 1 / dispersion
    expected = stats.nbinom.ppf([[0.05], [0.95]], size, size / (size + mean))
    np.testing.assert_array_equal(ranges.count_range(mean, dispersion), expected)
    np.testing.assert_allclose(
        ranges.chance_of_more(3, mean, dispersion), stats.nbinom.sf(3, size, size / (size + mean))
    )


@pytest.mark.parametrize(
    ("term", "curve", "low", "high"),
    [
        ("ffmc", truth.ffmc_effect, 70, 93),
        ("day of the season", lambda day: truth.season_effect(day + 60), 35, 235),
        ("roads: length (km)", truth.road_effect, 0, 15),
        ("towns: distance (km)", truth.town_effect, 3, 50),
    ],
)
def test_the_gam_recovers_the_true_curves(calm_district, term, curve, low, high):
    arrays = np.load(calm_district[0].contents / "models/gam/fit-0.npz")
    values, effect, _ = arrays["curves"][arrays["terms"].tolist().index(term)]
    common = (values >= low) & (values <= high)
    assert np.std(effect[common] - curve(values[common])) < 0.3 * np.std(curve(values[common]))


def test_the_gam_comes_close_to_the_true_probabilities(calm_district):
    results, known = calm_district
    test = slice(results.span(2023).start, None)
    predicted, true = results.probability("gam", "human", test), known["human"][test]
    assert predicted.sum() == pytest.approx(true.sum(), rel=0.05)
    assert np.corrcoef(predicted.ravel(), true.ravel())[0, 1] > 0.95


def test_one_wild_value_in_a_layer_does_not_flatten_its_curve():
    cube, fire, _ = make_cube(side=12)
    usual = fitted_values("gam", cube, fire)
    cube["static"][0, 5] = -9999
    assert np.corrcoef(usual.mean(axis=0), fitted_values("gam", cube, fire).mean(axis=0))[0, 1] > 0.97


@pytest.mark.parametrize("name", ["logistic", "gam"])
def test_undersampling_is_corrected_by_its_offset(name):
    cube, fire, _ = make_cube(seasons=20)
    whole = fitted_values(name, cube, fire)
    tenth = fitted_values(name, cube, fire, Job(AdditiveSettings(undersample=0.1)))
    assert not np.allclose(whole, tenth, rtol=0.01)
    assert tenth.sum() == pytest.approx(fire.sum(), rel=0.04)
