"""The GAM, the balanced forest and the evidential belief function as scikit-learn classifiers of two classes.

They fit plain tables with the code that fits a study's models.
"""

from firemap.estimators.belief import BeliefClassifier
from firemap.estimators.forest import BalancedForestClassifier
from firemap.estimators.gam import GAMClassifier

__all__ = ["BalancedForestClassifier", "BeliefClassifier", "GAMClassifier"]
