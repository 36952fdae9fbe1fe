"""scikit-learn's own checks."""

import pytest
from sklearn.utils.estimator_checks import check_dataframe_column_names_consistency, parametrize_with_checks

from firemap.estimators import BalancedForestClassifier, BeliefClassifier, GAMClassifier

ESTIMATORS = [GAMClassifier(), BalancedForestClassifier(n_estimators=20), BeliefClassifier()]

# Many of the checks' tables are noise, and the estimators say so.
pytestmark = pytest.mark.filterwarnings("ignore:.*told nothing about held-out fires")


@parametrize_with_checks(ESTIMATORS)
def test_scikit_learns_checks(estimator, check):
    check(estimator)


@pytest.mark.parametrize("estimator", ESTIMATORS, ids=repr)
def test_columns_are_checked_by_name(estimator):
    check_dataframe_column_names_consistency(type(estimator).__name__, estimator)
