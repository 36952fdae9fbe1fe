"""The susceptibility analysis's tables."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, BinaryIO

import pandas as pd

from firemap.analyses.susceptibility.results import geotiff, models, validation
from firemap.analyses.susceptibility.results import tables as model_tables
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.errors import choose
from firemap.exports.choices import Cause, Model
from firemap.exports.tables import Choice, Tables
from firemap.names import ALL
from firemap.store.results import Results

Factors = Annotated[
    Sequence[str] | None, Choice("For the susceptibility tables; repeat it for each.", form="several", option="factor")
]
Discount = Annotated[float | None, Choice("For the evidence tables; by default the study's.", float)]
Weighting = Annotated[str | None, Choice("likelihood_ratio or paper; by default the study's.")]
Combination = Annotated[str | None, Choice("dempster or sum; by default the study's.")]
TABLES = Tables()


def _write_geotiff(results: Results, file: BinaryIO, model: str = "belief", **choices: Any) -> None:
    geotiff.write_geotiff(models.maps(results, **choices), model, file)


@TABLES.add()
def evidence_classes(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = models.maps(results, cause, factors, discount, weighting, combination)
    return model_tables.classes(maps, maps.names if factors else None)


@TABLES.add(write_geotiff=_write_geotiff)
def evidence_map(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> Iterator[pd.DataFrame]:
    return model_tables.pixel_parts(models.maps(results, cause, factors, discount, weighting, combination), MASSES)


@TABLES.add(write_geotiff=_write_geotiff)
def susceptibility_map(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
    model: Model = None,
) -> Iterator[pd.DataFrame]:
    maps = models.maps(results, cause, factors, discount, weighting, combination)
    names = [choose("map", model, models.EXPORTED)] if model else [*maps.on_offer, *models.SUPPORT]
    return model_tables.pixel_parts(maps, names)


@TABLES.add()
def susceptibility_scores(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return validation.scores(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def susceptibility_curves(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return validation.curves(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def susceptibility_shares(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return validation.class_shares(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def susceptibility_pairs(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return validation.pairs(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def logistic_steps(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return models.maps(results, cause, factors, discount, weighting, combination).logistic.steps


@TABLES.add()
def logistic_coefficients(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return model_tables.coefficients(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def logistic_sample(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    return model_tables.logistic_sample(models.maps(results, cause, factors, discount, weighting, combination))


@TABLES.add()
def collinearity(results: Results) -> pd.DataFrame:
    return model_tables.collinearity(models.maps(results))
