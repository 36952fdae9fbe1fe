"""statsmodels' logistic regression, kept finite on separated data. Importing it is slow, so wait until it is needed."""

from itertools import pairwise

import numpy as np
from statsmodels.discrete.discrete_model import Logit

RIDGE = 1e-8  # on standardised columns: it only keeps a class with no fire from running off to infinity
LAST_STEP = 1e-4  # Newton's method converges quadratically, so the error after such a step is about its square
NEGLIGIBLE_GAIN = 1e-9  # in deviance
NEWTON_STEPS = 50  # at most
TRUST_REGION_STEPS = 500


class RidgeLogit(Logit):
    """The log likelihood is less RIDGE · Σβ² / 2."""

    def deviance(self, params: np.ndarray) -> float:
        """-2 log likelihood, without the penalty."""
        logit_of_outcome = (2 * self.endog - 1) * (self.exog @ params)
        return 2 * float(np.logaddexp(0, -logit_of_outcome).sum())

    def loglike(self, params: np.ndarray) -> float:
        return -(self.deviance(params) + RIDGE * float(params @ params)) / 2

    def score(self, params: np.ndarray) -> np.ndarray:
        return super().score(params) - RIDGE * params

    def hessian(self, params: np.ndarray) -> np.ndarray:
        return super().hessian(params) - RIDGE * np.eye(len(params))

    def maximise(self) -> np.ndarray:
        """The coefficients. Newton's method never shortens a step, so a trust region takes over if it fails."""
        # The default callback only warns of separation, which the table of coefficients flags term by term.
        quietly = {"disp": False, "warn_convergence": False, "callback": lambda *_: None}
        with np.errstate(over="ignore"):
            fitted = self.fit(
                method="newton", tol=LAST_STEP, maxiter=NEWTON_STEPS, ridge_factor=0, retall=True, **quietly
            )
            # A separated term drifts on after the fit has stopped improving, so take the first step that is as good.
            _, *path = fitted.mle_retvals["allvecs"]
            for params, next_params in pairwise(path):
                if abs(self.score(params) @ (next_params - params)) < NEGLIGIBLE_GAIN:
                    return params
            if fitted.mle_retvals["converged"] and np.isfinite(fitted.params).all():
                return fitted.params
            return self.fit(
                method="minimize", min_method="trust-exact", gtol=1e-12, maxiter=TRUST_REGION_STEPS, **quietly
            ).params
