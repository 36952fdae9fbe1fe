import mpmath
import numpy as np
import pandas as pd
import pytest
from hypothesis import given
from hypothesis import strategies as st
from sklearn.metrics import brier_score_loss, log_loss

import firemap
from firemap.scoring import auc_pr, beta_score, log_score


def test_beta_scores_match_the_reference(shared):
    for row in pd.read_csv(shared / "reference/beta_scores.csv").itertuples():
        for outcome, expected in ((1, row.score_if_fire), (0, row.score_if_no_fire)):
            score = beta_score([outcome], [row.p], alpha=row.alpha, beta=row.beta)
            assert score == pytest.approx(expected, rel=1e-9, abs=1e-300), row


def test_auc_pr_matches_the_reference(shared):
    rows = pd.read_csv(shared / "reference/auc_pr_input.csv")
    for column, expected, _ in pd.read_csv(shared / "reference/auc_pr_expected.csv").itertuples(index=False):
        assert auc_pr(rows["fire"], rows[column]) == pytest.approx(expected, rel=1e-9)


ROW = np.arange(2000)
SMOOTH = ROW * 37 % 101 / 100
RARE_FIRES = ROW * 53 % 97 < 8 * SMOOTH * SMOOTH  # 65 of them


@pytest.mark.parametrize(
    ("observed", "predicted", "prroc"),
    [
        ([1, 0, 1, 0], [0.9, 0.8, 0.7, 0.6], 0.797267445945918),
        ([0, 0, 1, 0, 1], [0.9, 0.8, 0.7, 0.6, 0.5], 0.259819564920521),
        ([1, 0, 1, 1, 0, 0, 1, 0], [0.9, 0.9, 0.5, 0.5, 0.5, 0.2, 0.1, 0.1], 0.532428292673658),
        (RARE_FIRES, SMOOTH, 0.053062598387754),
        (RARE_FIRES, np.floor(SMOOTH * 4.5) / 5, 0.0526318044956084),
    ],
)
def test_auc_pr_agrees_with_prroc(observed, predicted, prroc):
    """From R's PRROC 1.4: pr.curve(predicted[observed == 1], predicted[observed == 0])$auc.integral."""
    assert auc_pr(observed, predicted) == pytest.approx(prroc, rel=1e-12)


def test_the_log_and_brier_scores_agree_with_scikit_learn():
    predicted = 0.001 + SMOOTH / 10
    assert log_score(RARE_FIRES, predicted) == pytest.approx(log_loss(RARE_FIRES, predicted), rel=1e-12)
    half_brier = brier_score_loss(RARE_FIRES, predicted) / 2
    assert beta_score(RARE_FIRES, predicted, alpha=1, beta=1) == pytest.approx(half_brier, rel=1e-12)


@pytest.mark.parametrize("beta", [9, 99, 999])
@pytest.mark.parametrize("p", [5e-5, 0.0006, 0.01, 0.2])
def test_the_scores_of_phelps_and_woolford_equal_their_defining_integrals(beta, p):
    """Phelps and Woolford (2021) take α = 1 with these values of β. This uses no incomplete beta function."""
    with mpmath.workdps(40):
        if_fire = (1 - mpmath.mpf(p)) ** (beta + 1) / (beta + 1)
        if_no_fire = mpmath.quad(lambda t: t * (1 - t) ** (beta - 1), mpmath.linspace(0, p, 5))
    assert beta_score([1], [p], alpha=1, beta=beta) == pytest.approx(float(if_fire), rel=1e-9, abs=0)
    assert beta_score([0], [p], alpha=1, beta=beta) == pytest.approx(float(if_no_fire), rel=1e-9, abs=0)


@pytest.mark.parametrize("alpha", [-0.99, -0.5, -1e-9, 0, 0.3, 1, 20])
@pytest.mark.parametrize("beta", [-0.9, 0, 1e-6, 1.5, 9, 999])
def test_beta_score_matches_high_precision_integrals(alpha, beta):
    with mpmath.workdps(60):
        a, b = mpmath.mpf(alpha), mpmath.mpf(beta)
        for p in (1e-12, 1e-4, 0.0011, 0.02, 0.3, 0.5, 0.9, 1 - 1e-9):
            exact = mpmath.betainc(a + 1, b, 0, p), mpmath.betainc(b + 1, a, 0, 1 - mpmath.mpf(p))
            for outcome in (0, 1):
                score = beta_score([outcome], [p], alpha=alpha, beta=beta)
                assert score == pytest.approx(float(exact[outcome]), rel=1e-9, abs=1e-290), (p, outcome)


def test_scores_by_hand():
    assert log_score([1, 0], [0.5, 0.75]) == pytest.approx(1.5 * np.log(2))
    assert auc_pr([1, 1, 0], [0.9, 0.8, 0.1]) == 1
    assert auc_pr([1, 0, 0, 0], [0.2] * 4) == pytest.approx(0.25)


@pytest.mark.parametrize("shape", [(0, 0), (-0.5, -0.5), (0, 9), (1, 99)])
def test_certainty_is_free_when_right_and_dearest_when_wrong(shape):
    alpha, beta = shape
    assert beta_score([1, 0], [1, 0], alpha=alpha, beta=beta) == 0
    wrong = beta_score([1], [0], alpha=alpha, beta=beta)
    assert wrong == (np.inf if alpha <= 0 else pytest.approx(1 / 100))


@given(st.floats(-0.9, 5), st.floats(-0.9, 30), st.integers(1, 9), st.floats(0.01, 0.99))
def test_no_forecast_beats_the_true_rate(alpha, beta, fires, forecast):
    observed = np.arange(10) < fires
    honest, other = (beta_score(observed, np.full(10, p), alpha=alpha, beta=beta) for p in (fires / 10, forecast))
    assert honest <= other * (1 + 1e-9)


@pytest.mark.parametrize(
    ("observed", "predicted", "alpha", "words"),
    [
        ([1, 0], [0.5], 1, "same shape"),
        ([], [], 1, "empty"),
        ([2], [0.5], 1, "observed must be 0 or 1"),
        ([1], [1.5], 1, "predicted must be from 0 to 1"),
        ([1], [np.nan], 1, "missing"),
        ([1], [0.5], -1, "alpha must be a number above -1"),
    ],
)
def test_bad_arguments_are_named(observed, predicted, alpha, words):
    with pytest.raises(ValueError, match=words):
        beta_score(observed, predicted, alpha=alpha, beta=1)


@pytest.mark.parametrize("shape", [(1, 9), (1, 999), (0, 0), (-0.5, -0.5), (0, 9), (9, 1), (2.5, 400), (20, 9999)])
def test_stored_summaries_give_the_scores_of_the_exported_rows(demo, shape):
    alpha, beta = shape
    rows = firemap.table(demo, "predictions").dropna()
    for entry in firemap.score(demo, alpha=alpha, beta=beta).itertuples():
        fire, p = (rows.loc[rows["cause"] == entry.cause, name] for name in ("fire", entry.model))
        assert (entry.rows, entry.observed) == (len(fire), fire.sum())
        assert entry.beta_score == pytest.approx(beta_score(fire, p, alpha=alpha, beta=beta), rel=1e-4, abs=0)
        assert (entry.log_score, entry.auc_pr) == pytest.approx((log_score(fire, p), auc_pr(fire, p)), rel=1e-12)
