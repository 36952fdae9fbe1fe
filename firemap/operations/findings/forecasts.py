"""The forecasts that the findings are about: each morning's last revision, on the days whose fires are in."""

from functools import lru_cache

import numpy as np
import pandas as pd

from firemap.analyses.occurrence.results import days, leads
from firemap.names import ALL, BASELINE, REGION
from firemap.store.results import Results

ALL_ZONES = "All zones"  # their days taken together, each zone judged by itself


def last_revisions(rows: pd.DataFrame) -> pd.DataFrame:
    return rows[rows["revision"] == rows.groupby("issued")["revision"].transform("max")]


def has_climatology(results: Results) -> bool:
    """Only a study that lists it among its models has its ranges."""
    return BASELINE in results.models


@lru_cache(maxsize=16)
def scored_totals(results: Results, cause: str = ALL) -> pd.DataFrame:
    """A row per morning, day and zone. Climatology's totals stand beside the forecast's, on the very same rows."""
    results.parts_of(cause)  # refuses an unknown cause
    rows = leads.forecast_table(results, "issued")
    rows = last_revisions(rows[rows["cause"] == cause]).dropna(subset=["expected", "observed"])
    compared = {f"climatology_{name}": name for name in ("expected", "low", "high")}
    if not has_climatology(results):
        return rows.assign(**dict.fromkeys(compared, np.nan)).reset_index(drop=True)

    current = results.current
    day = pd.Index(current.dates).get_indexer(rows["date"].to_numpy("datetime64[D]"))
    zone = zone_numbers(results, rows)
    usual = {column: days.totals(current, name, cause, BASELINE)[day, zone] for column, name in compared.items()}
    return rows.assign(**usual).dropna(subset=list(compared)).reset_index(drop=True)


def zone_numbers(results: Results, rows: pd.DataFrame) -> np.ndarray:
    """Each row's place among the region and its zones."""
    return pd.Index(days.region_and_zones(results)).get_indexer(rows["zone"])


def areas(results: Results) -> list[str]:
    """What findings can be given for."""
    region, *zones = days.region_and_zones(results)
    return [region, ALL_ZONES, *zones] if zones else [region]


def by_area(results: Results, rows: pd.DataFrame) -> pd.DataFrame:
    """With every zone's rows a second time, as those of `ALL_ZONES`. Groups of `zone` come in the order of `areas`."""
    of_zones = rows[rows["zone"] != REGION].assign(zone=ALL_ZONES)
    rows = pd.concat([rows, of_zones], ignore_index=True)
    rows = rows[rows["zone"].isin(areas(results))]
    return rows.assign(zone=pd.Categorical(rows["zone"], areas(results)))
