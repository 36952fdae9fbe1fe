import numpy as np
import pytest
from scipy import special
from sklearn.linear_model import LogisticRegression

from firemap.numerics import lasso


def with_intercept(predictors):
    return np.column_stack([np.ones(len(predictors)), predictors])


def test_a_lasso_fit_agrees_with_scikit_learn_from_any_start():
    random = np.random.default_rng(1)
    x = random.normal(size=(600, 6)) * [1, 5, 0.1, 1, 1, 1]
    y = random.random(600) < special.expit(x[:, 0] - 0.1 * x[:, 1])
    ours = lasso.Sample(with_intercept(x), y).fit(0.02)
    theirs = LogisticRegression(l1_ratio=1, C=1 / (600 * 0.02), solver="saga", tol=1e-9).fit(x / x.std(axis=0), y)
    assert ours * np.r_[1, x.std(axis=0)] == pytest.approx(np.r_[theirs.intercept_, theirs.coef_[0]], abs=1e-5)
    assert lasso.Sample(with_intercept(x), y).fit(0.02, np.full(7, 2.0)) == pytest.approx(ours, abs=1e-4)
    assert 2 <= np.count_nonzero(ours[1:]) < 6


@pytest.mark.parametrize(
    ("penalty", "coefficients"),
    [
        (0.05, [-0.4827084, 0.7299461, -0.0795357, 0, 0]),
        (0.005, [-0.5054410, 1.1079268, -0.1512079, 0.0368359, -0.0817455]),
    ],
)
def test_a_lasso_fit_agrees_with_glmnet(penalty, coefficients):
    """From R's glmnet 5.0: coef(glmnet(x, y, family = "binomial", lambda = penalty, thresh = 1e-14))."""
    row = np.arange(200)
    x = np.column_stack([np.sin(row), 5 * np.cos(0.7 * row), row % 7 / 10, np.sin(row) ** 2])
    y = x[:, 0] - 0.1 * x[:, 1] + 1.5 * np.sin(12.3 * row) > 0.3
    assert lasso.Sample(with_intercept(x), y).fit(penalty) == pytest.approx(coefficients, abs=1e-5)


@pytest.mark.parametrize("level", [-2.5, 1.5])
def test_the_ensemble_recovers_the_true_odds_whichever_outcome_is_rare(level):
    random = np.random.default_rng(2)
    x = random.normal(size=(8000, 5))
    y = random.random(8000) < special.expit(level + x[:, 0] - 0.5 * x[:, 1])
    ensemble = lasso.fit_ensemble(np.c_[x, x[:, 4]], y, 20, [1])
    assert ensemble.coefficients == pytest.approx([level, 1, -0.5, 0, 0, 0, 0], abs=0.12)
    assert ensemble.mean_rank[:2].tolist() == [1, 2]
    assert ensemble.drop_rate[:2].tolist() == [0, 0]
    assert ensemble.drop_rate[2:].mean() > 0.1
