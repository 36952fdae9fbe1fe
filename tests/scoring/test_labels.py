"""Scores of pandas and xarray objects, and scorers for scikit-learn."""

from functools import partial

import numpy as np
import pandas as pd
import pytest
import xarray as xr
from sklearn.linear_model import LogisticRegression
from sklearn.model_selection import cross_val_score

from firemap import InputError
from firemap.scoring import BetaScorer, auc_pr, beta_score, log_score

every_score = pytest.mark.parametrize("score", [log_score, auc_pr, partial(beta_score, alpha=1, beta=9)])

RANDOM = np.random.default_rng(1)
COORDINATES = {"date": pd.date_range("2020-07-01", periods=30), "cell": list("abcd")}
CHANCE = xr.DataArray(RANDOM.random((30, 4)), COORDINATES, attrs={"units": "1"})
FIRE = RANDOM.random((30, 4)) < CHANCE
SHUFFLED = CHANCE.isel(date=RANDOM.permutation(30), cell=[2, 0, 3, 1]).T


@every_score
def test_labels_decide_the_pairs(score):
    expected = score(FIRE.values, CHANCE.values)
    assert score(FIRE, SHUFFLED) == expected
    assert score(FIRE.to_series(), SHUFFLED.to_series()) == expected
    assert score(FIRE.to_series(), SHUFFLED) == expected
    assert score(FIRE.to_pandas(), SHUFFLED.T.to_pandas()) == expected
    assert score(FIRE.stack(row=["date", "cell"]), SHUFFLED.stack(row=["date", "cell"])) == expected
    assert score(FIRE.chunk(), SHUFFLED.chunk()) == expected
    assert score(FIRE, CHANCE.values) == expected


def test_columns_of_one_table_pair_up_though_its_index_repeats():
    rows = pd.DataFrame({"fire": [1, 0], "gam": [0.8, 0.4]}, index=[7, 7])
    assert log_score(rows["fire"], rows["gam"]) == log_score([1, 0], [0.8, 0.4])


@pytest.mark.parametrize(
    ("observed", "predicted", "words"),
    [
        (pd.Series([1, 0], [1, 5]), pd.Series([0.5, 0.5]), "1 labels are only in observed and 1 only in predicted"),
        (pd.Series([1, 0, 0], [1, 1, 2]), pd.Series([0.5] * 3, [1, 2, 1]), "some labels repeat"),
        (FIRE, CHANCE.isel(date=slice(1, None)), "'date': 1 labels are only in observed.*2020-07-01"),
        (FIRE, CHANCE.drop_vars("cell"), "differ in their 'cell'"),
        (FIRE, CHANCE.rename(date="time"), "Rename"),
        (FIRE.to_series(), CHANCE.rename(date="time").to_series(), "labelled by"),
        (FIRE, CHANCE.to_dataset(name="gam"), "Choose one"),
        (FIRE.to_series(), CHANCE.to_dataframe("gam"), "Choose one column"),
        (pd.Series(["fire", "none"]), [0.5, 0.5], "holds 'fire', 'none'"),
        (FIRE, CHANCE * np.nan, "nothing to score"),
    ],
)
def test_what_cannot_be_paired_is_refused(observed, predicted, words):
    with pytest.raises(InputError, match=words):
        log_score(observed, predicted, skipna=True)


@pytest.mark.parametrize(
    ("observed", "predicted"),
    [
        ([1, 0, np.nan], [0.8, 0.4, 0.5]),
        (pd.Series([True, False, None], dtype="boolean"), [0.8, 0.4, 0.5]),
        ([1, 0, 1], pd.Series([0.8, 0.4, None], dtype="Float64")),
        (np.ma.masked_array([1, 0, 1], [False, False, True]), [0.8, 0.4, 0.5]),
    ],
)
def test_a_missing_value_is_an_error_unless_it_is_to_be_skipped(observed, predicted):
    with pytest.raises(InputError, match="skipna=True"):
        log_score(observed, predicted)
    assert log_score(observed, predicted, skipna=True) == log_score([1, 0], [0.8, 0.4])


@every_score
def test_kept_dimensions_get_a_score_each(score):
    models = xr.concat([SHUFFLED, SHUFFLED / 2], pd.Index(["gam", "half"], name="model"))
    scores = score(FIRE.where(FIRE["cell"] != "d"), models, keep=["model", "cell"], skipna=True)
    assert scores.dims == ("model", "cell")
    assert not scores.attrs
    assert scores.sel(model="half", cell="b") == score(FIRE.values[:, 1], CHANCE.values[:, 1] / 2)
    assert scores.sel(cell="d").isnull().all()
    with pytest.raises(InputError, match="Did you mean 'cell'"):
        score(FIRE, CHANCE, keep="cells")
    with pytest.raises(InputError, match="DataArrays"):
        score(FIRE.to_series(), CHANCE.to_series(), keep="cell")


def test_a_place_without_fire_has_no_auc_pr():
    areas = auc_pr(FIRE & (FIRE["cell"] != "a"), CHANCE, keep="cell")
    assert areas.isnull().values.tolist() == [True, False, False, False]


def test_scorers_agree_with_scikit_learns_and_know_which_class_is_fire():
    X = CHANCE.values.reshape(-1, 1)
    fire = FIRE.values.ravel()
    folds = partial(cross_val_score, LogisticRegression(), X, cv=3, error_score="raise")
    np.testing.assert_allclose(folds(fire, scoring=BetaScorer(alpha=0, beta=0)), folds(fire, scoring="neg_log_loss"))

    named = np.where(fire, "fire", "none")
    expected = folds(fire, scoring=BetaScorer(beta=9))
    np.testing.assert_allclose(folds(named, scoring=BetaScorer(beta=9, pos_label="fire")), expected)
    assert not np.allclose(folds(named, scoring=BetaScorer(beta=9, pos_label="none")), expected)
    with pytest.raises(InputError, match="which of 'fire', 'none' stands for fire"):
        folds(named, scoring=BetaScorer())
    with pytest.raises(InputError, match="knows only"):
        BetaScorer()(LogisticRegression().fit(X, fire), X, named)
