"""What all three estimators do with an analyst's table."""

import pickle

import numpy as np
import pandas as pd
import pytest
from sklearn.base import clone
from sklearn.compose import make_column_transformer
from sklearn.impute import SimpleImputer
from sklearn.model_selection import GridSearchCV, TimeSeriesSplit
from sklearn.pipeline import Pipeline

from firemap import InputError
from firemap.estimators import BalancedForestClassifier, BeliefClassifier, GAMClassifier
from firemap.scoring import BetaScorer, log_score

FOREST = BalancedForestClassifier(40, random_state=1)
BELIEF = BeliefClassifier(n_bins=3)  # as many as the fuel has, since a column with more classes weighs less


@pytest.fixture(scope="module", params=[GAMClassifier(), FOREST, BELIEF], ids=["gam", "forest", "belief"])
def fitted(request, training):
    return clone(request.param).fit(*training)


def test_new_rows_get_calibrated_probabilities_with_most_of_the_possible_skill(fitted, unseen):
    X, fire, chance = unseen
    probability = fitted.predict_proba(X)[:, 1]
    constant = log_score(fire, np.full(len(fire), fire.mean()))
    assert constant - log_score(fire, probability) > 0.7 * (constant - log_score(fire, chance))
    for rows in (probability > np.quantile(probability, 0.8), probability <= np.quantile(probability, 0.8)):
        assert probability[rows].mean() == pytest.approx(chance[rows].mean(), rel=0.15)


def test_the_rarer_of_two_named_classes_is_fire(fitted, training):
    X, fire = training
    named = clone(fitted).fit(X, np.where(fire, "fire", "none"))
    assert named.pos_label_ == "fire"
    np.testing.assert_array_equal(named.predict_proba(X)[:, ::-1], fitted.predict_proba(X))


def test_the_commoner_class_can_be_fire(fitted, training):
    X, fire = training
    turned = clone(fitted).set_params(pos_label=False).fit(X, fire)
    assert turned.pos_label_ is False
    assert np.corrcoef(turned.predict_proba(X)[:, 1], fitted.predict_proba(X)[:, 1])[0, 1] > 0.9


def test_categories_are_the_same_as_text_as_codes_and_in_an_array(fitted, training):
    X, fire = training
    expected = fitted.predict_proba(X)
    coded = X.assign(fuel=X["fuel"].map({"aspen": 3, "grass": 10, "pine": 200}))
    for table, key in ((coded, "fuel"), (coded.to_numpy(), 3), (X.to_numpy(), 3)):
        model = clone(fitted).set_params(categorical_features=[key]).fit(table, fire)
        np.testing.assert_array_equal(model.predict_proba(table), expected)
    reordered = X.astype({"fuel": pd.CategoricalDtype(["pine", "unused", "grass", "aspen"]), "temp": "Float64"})
    np.testing.assert_array_equal(pickle.loads(pickle.dumps(fitted)).predict_proba(reordered), expected)


def test_a_new_category_is_named_and_does_not_look_like_the_safest(fitted, training):
    X, _ = training
    with pytest.warns(UserWarning, match="'fuel' has categories that training lacked, such as 'Pine'"):
        new = fitted.predict_proba(X.assign(fuel="Pine"))[:, 1]
    assert new.mean() > fitted.predict_proba(X.assign(fuel="aspen"))[:, 1].mean()


def test_columns_that_never_vary_do_no_harm(fitted, training):
    X, fire = training
    X = X.assign(zero=0.0, district="north")
    probability = clone(fitted).fit(X, fire).predict_proba(X)[:, 1]
    assert np.corrcoef(probability, fitted.predict_proba(training[0])[:, 1])[0, 1] > 0.9


@pytest.mark.parametrize(
    ("estimator", "column", "words"),
    [
        (GAMClassifier(), [np.nan, *range(299)], "'x' is missing .NaN. in 1 rows"),
        (FOREST, [None, *"a" * 299], "'x' is missing"),
        (BeliefClassifier(), [np.inf, *range(299)], "'x' has infinite"),
        (GAMClassifier(), pd.date_range("2020", periods=300), "day of the year"),
        (GAMClassifier(), [f"{number},5" for number in range(300)], "300 categories, such as '0,5'"),
        (GAMClassifier(categorical_features=["xx"]), range(300), "Did you mean 'x'"),
        (GAMClassifier(pos_label="1"), range(300), "pos_label is '1', but the classes are 0 and 1"),
        (BeliefClassifier(calibration="formula"), range(300), "no calibration 'formula'"),
        (BalancedForestClassifier(max_features="all"), range(300), "max_features must be"),
    ],
)
def test_what_cannot_be_used_is_named(estimator, column, words):
    with pytest.raises(InputError, match=words):
        clone(estimator).fit(pd.DataFrame({"x": column}), np.arange(300) % 2)


@pytest.mark.parametrize(("estimator", "words"), [(FOREST, "300 predictors"), (GAMClassifier(), "5,700 coefficients")])
def test_too_wide_a_table_is_refused(estimator, words):
    with pytest.raises(InputError, match=words):
        clone(estimator).fit(np.random.default_rng(1).random((10, 300)), np.arange(10) % 2)


def test_a_search_over_a_pipeline_finds_that_the_effects_bend(training):
    X, fire = training
    fill_in = make_column_transformer((SimpleImputer(), ["temp"]), remainder="passthrough")
    pipeline = Pipeline([("fill", fill_in.set_output(transform="pandas")), ("gam", GAMClassifier())])
    search = GridSearchCV(pipeline, {"gam__smoothing": [1e7, None]}, scoring=BetaScorer(beta=9), cv=2)
    search.fit(X.assign(temp=X["temp"].mask(X["noise"] > 2)), fire)
    assert search.best_params_ == {"gam__smoothing": None}


@pytest.mark.filterwarnings("ignore:.*told nothing about held-out fires")
def test_groups_keep_a_forest_from_trusting_rows_that_repeat():
    random = np.random.default_rng(1)
    group = np.tile(np.arange(400), 4)
    X = random.random((400, 3))[group]
    fire = (random.random(400) < 0.2)[group]
    assert clone(FOREST).fit(X, fire).predict_proba(X)[fire, 1].mean() > 0.9
    assert clone(FOREST).fit(X, fire, groups=group).predict_proba(X)[fire, 1].mean() < 0.5


def test_rows_that_are_never_held_out_do_not_shape_the_calibration(training):
    X, fire = training
    probability = BeliefClassifier(cv=TimeSeriesSplit(2)).fit(X, fire).predict_proba(X)[:, 1]
    assert probability.min() < 0.02
    assert probability.mean() == pytest.approx(fire.mean(), rel=0.15)
