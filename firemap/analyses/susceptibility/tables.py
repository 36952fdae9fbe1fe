"""The susceptibility analysis's tables."""

from collections.abc import Iterator, Sequence
from typing import Annotated, Any, BinaryIO

import pandas as pd

from firemap.analyses.susceptibility.results import belief_tables, geotiff, logistic_tables, pixel_tables, validation
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.maps import EXPORTED, MAPS, SUPPORT, open_maps
from firemap.analyses.susceptibility.results.stored import open_stored
from firemap.errors import choose
from firemap.exports.choices import Cause, Model
from firemap.exports.tables import Choice, Tables
from firemap.names import ALL
from firemap.store.results import Results

Factors = Annotated[
    Sequence[str] | None, Choice("For the susceptibility tables; repeat it for each.", form="several", option="factor")
]
Discount = Annotated[float | None, Choice("For the evidence tables; by default the study's.", float)]
Weighting = Annotated[
    str | None, Choice("likelihood_ratio, or paper for Jaafari et al. (2019); by default the study's.")
]
Combination = Annotated[str | None, Choice("dempster or sum; by default the study's.")]
TABLES = Tables()


def _write_geotiff(results: Results, file: BinaryIO, model: str = "belief", **choices: Any) -> None:
    geotiff.write_geotiff(open_maps(results, **choices), model, file)


@TABLES.add()
def evidence_classes(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return belief_tables.class_table(maps, maps.factor_names if factors else maps.stored.factor_names)


@TABLES.add(write_geotiff=_write_geotiff)
def evidence_map(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> Iterator[pd.DataFrame]:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return pixel_tables.pixel_parts(maps, MASSES)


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
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    names = [choose("map", model, EXPORTED)] if model else [*MAPS, *SUPPORT]
    return pixel_tables.pixel_parts(maps, names)


@TABLES.add()
def susceptibility_scores(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return validation.scores(maps)


@TABLES.add()
def susceptibility_curves(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return validation.curves(maps)


@TABLES.add()
def susceptibility_shares(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return validation.class_shares(maps)


@TABLES.add()
def susceptibility_pairs(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return validation.pairs(maps)


@TABLES.add()
def logistic_steps(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return maps.logistic.steps


@TABLES.add()
def logistic_coefficients(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return logistic_tables.coefficients(maps.logistic)


@TABLES.add()
def logistic_sample(
    results: Results,
    cause: Cause = ALL,
    factors: Factors = None,
    discount: Discount = None,
    weighting: Weighting = None,
    combination: Combination = None,
) -> pd.DataFrame:
    maps = open_maps(results, cause, factors, discount, weighting, combination)
    return logistic_tables.sample(maps.logistic, maps.stored)


@TABLES.add()
def collinearity(results: Results) -> pd.DataFrame:
    return open_stored(results).collinearity
