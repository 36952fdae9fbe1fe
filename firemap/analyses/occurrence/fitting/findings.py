"""What each model learned, as tables."""

from collections.abc import Iterator
from pathlib import Path

import numpy as np
import pandas as pd
from scipy import stats

from firemap.analyses.occurrence.fitting.fitted import Fitted
from firemap.analyses.occurrence.models.history import HISTORICAL_RATE
from firemap.store.tables import write_table
from firemap.weather.variables import LOGGED


def write_findings(fits: dict[str, Fitted], folder: Path) -> list[str]:
    """Write one model's tables for all causes, and return their names."""
    tables: dict[str, list[pd.DataFrame]] = {}
    for cause, fitted in fits.items():
        for name, table in _findings(fitted):
            table.insert(0, "cause", cause)
            tables.setdefault(name, []).append(table)
    for name, parts in tables.items():
        write_table(pd.concat(parts), folder, name)
    return list(tables)


def _findings(fitted: Fitted) -> Iterator[tuple[str, pd.DataFrame]]:
    arrays = fitted.whole | fitted.findings
    if "importance" in arrays:
        yield "importance", pd.DataFrame({"term": arrays["shuffled"], "importance": arrays["importance"]})
    if "curves" not in arrays:
        return
    chi_squared, freedom = arrays["likelihood_ratios"].T
    tests = {"term": arrays["tested"], "chi_squared": chi_squared, "df": freedom}
    # Each pair of a cell's fires enters its historical rate from both sides, which doubles χ² under no effect.
    scale = np.where(arrays["tested"] == HISTORICAL_RATE, 2, 1)
    yield "term_tests", pd.DataFrame(tests | {"p_value": stats.chi2.sf(chi_squared / scale, freedom)})

    value, effect, error = arrays["curves"].transpose(1, 0, 2)
    terms = arrays["terms"][: len(value)]
    if fitted.candidate.kind == "logistic":
        # A centred line's error grows from zero at the centre, at the rate of its slope's error.
        span = np.ptp(value, axis=1)
        slope, slope_error = (effect[:, -1] - effect[:, 0]) / span, (error[:, -1] + error[:, 0]) / span
        yield "coefficients", pd.DataFrame({"term": terms, "coefficient": slope, "standard_error": slope_error})
    else:
        value = np.array([np.expm1(x) if term in LOGGED else x for term, x in zip(terms, value, strict=True)])
        columns = {"value": value, "effect": effect, "low": effect - 1.96 * error, "high": effect + 1.96 * error}
        flat = {name: np.ravel(values).astype(np.float32) for name, values in columns.items()}
        yield "effects", pd.DataFrame({"term": np.repeat(terms, effect.shape[1]), **flat})
