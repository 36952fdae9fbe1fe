"""The logistic model's coefficients, and the rows that it was fitted on."""

import numpy as np
import pandas as pd

from firemap.analyses.susceptibility.results import regression
from firemap.analyses.susceptibility.results.logistic import Logistic
from firemap.analyses.susceptibility.results.pixel_tables import places
from firemap.analyses.susceptibility.results.stored import StoredSusceptibility

SEPARATED_ERROR = 10  # the standard error of a standardised column's β


def coefficients(logistic: Logistic) -> pd.DataFrame:
    """Of the last step. A term that parts the sample's fires from the rest is `separated`: its β has no bound."""
    labels = [("constant", "", "")]
    deviations = [0.0]  # the standard deviation of each term's column
    for name in logistic.chosen:
        terms = logistic.terms[name]
        labels += [(name, class_name, terms.reference_class) for class_name in terms.class_names]
        deviations.extend(logistic.columns(name).std(axis=0))
    estimates = regression.coefficient_table(logistic.fit)
    estimates["separated"] = estimates["standard_error"] * deviations > SEPARATED_ERROR
    return pd.concat([pd.DataFrame(labels, columns=["factor", "class", "against"]), estimates], axis=1)


def sample(logistic: Logistic, stored: StoredSusceptibility) -> pd.DataFrame:
    """The rows and columns that the model could choose from, to fit again elsewhere."""
    headers = ["fire"]
    columns = [logistic.fire]
    for name, terms in logistic.terms.items():
        headers += [f"{name}: {class_name}" if class_name else name for class_name in terms.class_names]
        columns.append(logistic.columns(name))
    table = pd.DataFrame(np.column_stack(columns), columns=headers)
    return pd.concat([places(stored.pixels, stored.sample_pixel[logistic.rows]), table], axis=1)
