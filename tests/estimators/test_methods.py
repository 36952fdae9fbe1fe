"""Each estimator against the truth, an outside implementation, or the study's model."""

import subprocess
import sys

import numpy as np
import pandas as pd
import pytest
from pygam import LogisticGAM
from scipy import special

from firemap.analyses.occurrence.models.base import Job
from firemap.analyses.occurrence.models.features import Features, LabelledRows
from firemap.analyses.occurrence.models.forests import ForestSettings, RandomForest
from firemap.analyses.susceptibility.results.belief import class_masses
from firemap.estimators import BalancedForestClassifier, BeliefClassifier, GAMClassifier
from firemap.numerics import table_design
from firemap.numerics.design import FIRST_VARIABLE, Design, Term
from tests.conftest import ROOT
from tests.estimators.conftest import FUEL_EFFECTS


@pytest.fixture(scope="module")
def gam(training):
    return GAMClassifier().fit(*training)


@pytest.mark.parametrize("rows", [table_design.MOST_ROWS_TO_FORM, table_design.MOST_ROWS_TO_FORM + 1])
def test_a_tables_derivatives_are_those_of_the_same_rows_on_a_grid(rows):
    random = np.random.default_rng(1)
    terms = [Term("x", FIRST_VARIABLE + number, random.normal(size=(256, 4)), np.ones((1, 4))) for number in range(3)]
    table = table_design.TableDesign(
        terms, random.integers(256, size=(3, rows), dtype=np.uint8), random.random(rows) < 0.2
    )
    coefficients = random.normal(0, 0.3, table.width)
    on_grid = Design(terms, table.rows).derivatives(coefficients)
    for found, expected in zip(table.derivatives(coefficients), on_grid, strict=True):
        np.testing.assert_allclose(found, expected, atol=1e-8)


def test_with_the_same_smoothing_the_gam_agrees_with_pygam(training):
    X, fire = training
    X = X[["temp", "wind"]].to_numpy()
    ours = GAMClassifier(smoothing=5).fit(X, fire).predict_proba(X)[:, 1]
    theirs = LogisticGAM(lam=5).fit(X, fire).predict_proba(X)
    assert np.abs(ours - theirs).max() < 0.01


def test_partial_effects_find_the_true_ones(gam, training):
    X, _ = training
    wind = gam.partial_effect("wind")
    true_effect = np.sin(wind["value"] / 5) - np.sin(X["wind"] / 5).mean()
    assert true_effect.between(wind["low"], wind["high"]).mean() > 0.85
    assert (wind["high"] - wind["low"]).median() < 0.6
    assert gam.partial_effect("fuel").set_index("value")["effect"].to_dict() == pytest.approx(FUEL_EFFECTS, abs=0.2)
    assert gam.partial_effect(2)["effect"].abs().median() < 0.1
    assert gam.degrees_of_freedom_[1] > 4 > gam.degrees_of_freedom_[2]


def test_contributions_add_up_to_the_logit_of_fire(training):
    X, fire = training
    gam = GAMClassifier().fit(X, np.where(fire, "fire", "none"))
    contributions = gam.contributions(X)
    assert contributions.index.equals(X.index)
    assert contributions.mean().abs().max() < 0.01
    logit = gam.intercept_ + contributions.sum(axis=1)
    np.testing.assert_allclose(special.expit(logit), gam.predict_proba(X)[:, 0])
    np.testing.assert_allclose(-logit, gam.decision_function(X))


def test_one_wild_value_does_not_flatten_a_curve(gam, training):
    X, fire = training
    wild = X.copy()
    wild.iloc[0, 1] = 9999
    assert np.abs(GAMClassifier().fit(wild, fire).predict_proba(X) - gam.predict_proba(X)).mean() < 0.005


def test_the_forests_votes_are_those_of_a_studys_forest(training):
    X, fire = training
    X = X.drop(columns="fuel")
    forest = BalancedForestClassifier(15, calibration="none", random_state=1, n_jobs=2).fit(X, fire)
    features = Features.of_rows(X.to_numpy(np.float32).T)
    job = Job(ForestSettings(trees=15), seed=(forest._seed,))
    trees = RandomForest().learn(LabelledRows(features, fire.to_numpy()[:, None]), job)
    np.testing.assert_array_equal(forest.predict_proba(X)[:, 1], RandomForest().score(trees, features).ravel())


def test_masses_follow_dempsters_rule_and_a_missing_value_is_no_evidence(training):
    X, fire = training
    model = BeliefClassifier().fit(X[["temp", "fuel"]], fire)
    table = model.class_masses().set_index(["column", "class"])
    by_fuel = fire.groupby(X["fuel"]).agg(["size", "sum"])
    expected = class_masses(by_fuel["size"].to_numpy(), by_fuel["sum"].to_numpy(), discount=5).masses
    np.testing.assert_array_equal(table.loc["fuel", "belief"], expected.belief)

    hot = table.loc["temp"].iloc[-1]
    grass = table.loc["fuel"].loc["grass"]
    rows = pd.DataFrame({"temp": [34, 34, np.nan], "fuel": ["grass", None, None]}, index=["both", "one", "none"])
    masses = model.masses(rows)
    conflict = hot.belief * grass.disbelief + hot.disbelief * grass.belief
    for_fire = hot.belief * grass.belief + hot.belief * grass.uncertainty + hot.uncertainty * grass.belief
    assert masses.loc["both", "belief"] == pytest.approx(for_fire / (1 - conflict))
    assert masses.loc["one"].tolist() == pytest.approx(hot[masses.columns].tolist())
    assert masses.loc["none"].tolist() == [0, 0, 1, 1]


def test_rows_with_missing_values_do_not_look_safe(training):
    X, fire = training
    model = BeliefClassifier().fit(X, fire)
    blank = X.head(1).astype(object).map(lambda _: None)
    assert model.predict_proba(blank)[0, 1] == pytest.approx(fire.mean(), rel=0.5)


def test_importing_firemap_and_its_scores_loads_no_heavy_library():
    heavy = {"sklearn", "numba", "pygam", "xarray", "firemap.estimators"}
    script = f"import sys, firemap.scoring; print(sorted(set(sys.modules) & {heavy}))"
    assert subprocess.check_output([sys.executable, "-c", script], cwd=ROOT, text=True).strip() == "[]"
