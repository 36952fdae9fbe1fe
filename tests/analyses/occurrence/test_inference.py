import numpy as np
import pytest

from firemap.analyses.occurrence.models import MODELS, inference
from firemap.analyses.occurrence.models.additive import AdditiveSettings
from firemap.analyses.occurrence.models.base import Job
from firemap.numerics import rows
from firemap.numerics.outcomes import UNKNOWN
from tests.analyses.occurrence.clustered_fires import Regime, draw, trials

CLUSTERED = Regime(spells=0.6, places=0.6, seasons=6, days=60, side=10)
EXPLAINED = Job(AdditiveSettings(), explain=True)


@pytest.mark.parametrize("model", ["gam", "logistic"])
def test_clustered_fires_fool_the_plain_tests_and_bands_but_not_ours(model):
    table = trials(model, CLUSTERED, 16)
    no_effect = table[table["term"].isin(["wind", "lakes", "day of the season"])]
    assert (no_effect["plain_p_value"] < 0.05).mean() > 0.2
    assert (no_effect["p_value"] < 0.05).mean() < 0.11
    assert (table.query("term == 'ffmc'")["p_value"] < 0.05).mean() > 0.85
    assert table["plain_coverage"].mean() < 0.85
    assert 0.9 < table["coverage"].mean() < 0.99


def test_independent_fires_cost_little_width():
    table = trials("gam", CLUSTERED._replace(spells=0, places=0), 6)
    assert table["design_effect"].median() < 1.2
    assert table["margin"].mean() < 1.4 * table["plain_margin"].mean()


@pytest.mark.parametrize("model", ["gam", "logistic"])
def test_explaining_a_fit_changes_no_prediction(model):
    cube, fire = draw(model, CLUSTERED, np.random.default_rng(0))
    explained, plain = (MODELS[model].fit(cube, fire, job).parameters for job in (EXPLAINED, Job(AdditiveSettings())))
    np.testing.assert_array_equal(MODELS[model].predict(explained, cube), MODELS[model].predict(plain, cube))


def test_the_tests_do_not_depend_on_how_the_rows_are_cut_into_blocks(monkeypatch):
    cube, fire = draw("gam", CLUSTERED, np.random.default_rng(0))
    fire[:70] = fire[:, :13] = UNKNOWN
    whole = MODELS["gam"].fit(cube, fire, EXPLAINED).parameters
    monkeypatch.setattr(rows, "CELLS_AT_ONCE", 17)
    in_blocks = MODELS["gam"].fit(cube, fire, EXPLAINED).parameters
    np.testing.assert_allclose(in_blocks.tests, whole.tests, rtol=1e-4)


@pytest.mark.parametrize("model", ["gam", "logistic"])
@pytest.mark.parametrize(("fires", "side"), [(0, 5), (1, 5), (40, 2)])
def test_tests_stay_finite_with_few_fires_or_cells(model, fires, side):
    cube, fire = draw(model, Regime(seasons=1, side=side), np.random.default_rng(0))
    fire[:] = 0
    fire[:fires, 1] = 1
    for table in MODELS[model].findings(MODELS[model].fit(cube, fire, EXPLAINED).parameters).values():
        assert np.isfinite(table.drop(columns="term").to_numpy(float)).all()


@pytest.mark.parametrize(("seasons", "clusters"), [(1, 16), (7, 21), (18, 18), (40, 20)])
def test_periods_are_unbroken_runs_of_days(seasons, clusters):
    season = np.repeat(np.arange(seasons), 60)
    period = inference.periods(season, np.ones(len(season), bool))
    assert (np.diff(period) >= 0).all()
    assert len(set(period)) == clusters
