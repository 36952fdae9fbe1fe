"""Pairing each outcome with its probability: by label where both sides have labels, and otherwise by position."""

from __future__ import annotations

import math
import sys
from collections.abc import Callable, Sequence
from typing import TYPE_CHECKING, Any

import numpy as np
from numpy.typing import ArrayLike

from firemap.errors import InputError, choose, listing
from firemap.scoring.checks import outcomes_and_probabilities

if TYPE_CHECKING:
    import pandas as pd
    import xarray as xr

Dimensions = str | Sequence[str]
Score = Callable[[np.ndarray, np.ndarray], float]  # of flat and checked outcomes and probabilities


def score_pairs(
    score: Score, observed: ArrayLike, predicted: ArrayLike, keep: Dimensions | None, skipna: bool, name: str
) -> float | xr.DataArray:
    """One score of all pairs, or an array called `name` with one for each place along the dimensions in `keep`."""
    if _is_xarray(observed, "Dataset") or _is_xarray(predicted, "Dataset"):
        raise InputError('A Dataset may hold several variables. Choose one, as in dataset["gam"].')
    if _is_xarray(observed) and _is_xarray(predicted):
        observed, predicted = _aligned_arrays(observed, predicted)
        if keep is not None:
            return _scores_along(keep, score, observed, predicted, skipna).rename(name)
    elif keep is not None:
        raise InputError("keep names dimensions, so observed and predicted must both be xarray DataArrays.")
    elif _has_labels(observed) and _has_labels(predicted):
        observed, predicted = _aligned_tables(observed, predicted)

    outcome = _values(observed)
    probability = _values(predicted)
    if skipna and outcome.shape == probability.shape:
        outcome, probability = _complete_pairs(outcome, probability)
        if not outcome.size:
            raise InputError("There is nothing to score: no pair has both an observed and a predicted value.")
    return score(*outcomes_and_probabilities(outcome, probability))


def _is_xarray(values: object, kind: str = "DataArray") -> bool:
    # Whoever has such an object has imported its library, and nobody else should wait for it.
    return "xarray" in sys.modules and isinstance(values, getattr(sys.modules["xarray"], kind))


def _is_pandas(values: object) -> bool:
    pandas = sys.modules.get("pandas")
    return pandas is not None and isinstance(values, pandas.Series | pandas.DataFrame)


def _has_labels(values: object) -> bool:
    return _is_pandas(values) or _is_xarray(values)


def _values(values: Any) -> np.ndarray:
    """As a plain array, with NaN for each kind of missing value."""
    if isinstance(values, np.ma.MaskedArray):
        return np.ma.filled(values.astype(float), np.nan)
    array = np.asarray(values)
    if array.dtype.kind in "biuf":
        return array

    import pandas as pd

    try:
        return np.where(pd.isna(array), np.nan, array.astype(object)).astype(float)
    except (TypeError, ValueError):
        found = listing(pd.unique(array.ravel()), most=3)
        raise InputError(f"observed must be 0 or 1 and predicted from 0 to 1, but one holds {found}.") from None


def _complete_pairs(outcome: np.ndarray, probability: np.ndarray) -> tuple[np.ndarray, np.ndarray]:
    is_complete = ~(np.isnan(outcome) | np.isnan(probability))
    return outcome[is_complete], probability[is_complete]


def _positions(observed: pd.Index, predicted: pd.Index, axis: str) -> np.ndarray | slice:
    """Where each of the observed labels is among the predicted ones. Both must have the same labels."""
    if _has_named_levels(observed) and _has_named_levels(predicted):
        if set(observed.names) != set(predicted.names):
            raise InputError(
                f"observed is labelled by {listing(observed.names)}, but predicted by {listing(predicted.names)}."
            )
        predicted = predicted.reorder_levels(observed.names)
    if observed.equals(predicted):
        return slice(None)
    if not (observed.is_unique and predicted.is_unique):
        raise InputError(
            f"observed and predicted differ in their {axis}, where some labels repeat, so they cannot be paired. "
            "Give each value a label of its own, or pass .to_numpy() to pair them by position."
        )

    positions = predicted.to_flat_index().get_indexer(observed.to_flat_index())
    only_observed = observed[positions < 0]
    only_predicted = predicted.delete(positions[positions >= 0])
    if len(only_observed) or len(only_predicted):
        example = [*only_observed[:1], *only_predicted[:1]][0]
        raise InputError(
            f"observed and predicted differ in their {axis}: {len(only_observed):,} labels are only in observed and "
            f"{len(only_predicted):,} only in predicted, such as {example}. "
            "Select the labels that they share, or pass .to_numpy() to pair them by position."
        )
    return positions


def _has_named_levels(index: pd.Index) -> bool:
    return index.nlevels > 1 and None not in index.names


def _aligned_tables(observed: Any, predicted: Any) -> tuple[Any, Any]:
    """Series or DataFrames. A DataArray beside one of them is taken as a Series, indexed by its dimensions."""
    if _is_xarray(observed):
        observed = observed.to_series()
    if _is_xarray(predicted):
        predicted = predicted.to_series()
    if observed.ndim != predicted.ndim:
        raise InputError('A DataFrame pairs only with another DataFrame. Choose one column, as in rows["gam"].')
    predicted = predicted.iloc[_positions(observed.index, predicted.index, "index")]
    if observed.ndim == 2:
        predicted = predicted.iloc[:, _positions(observed.columns, predicted.columns, "columns")]
    return observed, predicted


def _aligned_arrays(observed: Any, predicted: Any) -> tuple[xr.DataArray, xr.DataArray]:
    """In one shape and order. One of them may lack dimensions of the other, and is repeated along those."""
    import xarray as xr

    shared = [dimension for dimension in observed.dims if dimension in predicted.dims]
    if len(shared) < min(observed.ndim, predicted.ndim):
        raise InputError(
            f"observed has the dimensions {listing(observed.dims)}, but predicted has {listing(predicted.dims)}. "
            "Rename those that are the same."
        )
    for dimension in shared:
        # A dimension without a coordinate is labelled 0, 1, 2 and so on.
        positions = _positions(observed.get_index(dimension), predicted.get_index(dimension), repr(dimension))
        predicted = predicted.isel({dimension: positions})
    observed, predicted = xr.align(observed, predicted, join="override", copy=False)
    observed, predicted = xr.broadcast(observed, predicted)
    return observed, predicted


def _scores_along(
    keep: Dimensions, score: Score, observed: xr.DataArray, predicted: xr.DataArray, skipna: bool
) -> xr.DataArray:
    import xarray as xr

    kept = [keep] if isinstance(keep, str) else list(keep)
    for dimension in kept:
        choose("dimension", dimension, map(str, observed.dims))
    pooled = [dimension for dimension in observed.dims if dimension not in kept]

    def score_of_place(outcome: np.ndarray, probability: np.ndarray) -> float:
        outcome = _values(outcome)
        probability = _values(probability)
        if skipna:
            outcome, probability = _complete_pairs(outcome, probability)
        return score(*outcomes_and_probabilities(outcome, probability)) if outcome.size else math.nan

    scores = xr.apply_ufunc(
        score_of_place,
        observed.compute(),
        predicted.compute(),
        input_core_dims=[pooled, pooled],
        vectorize=True,
        keep_attrs=False,  # a probability's unit and description are not the score's
    )
    return scores.transpose(*kept)
