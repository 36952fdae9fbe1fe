"""The tables of the 1 km map."""

from collections.abc import Iterator
from typing import BinaryIO

import pandas as pd

from firemap.analyses.fine_map.results import day_files
from firemap.analyses.fine_map.results.hot_spots import hot_spots
from firemap.analyses.fine_map.results.maps import open_maps
from firemap.analyses.fine_map.results.trust import rests_on
from firemap.analyses.fine_map.summary import SCORES_TABLE
from firemap.exports.choices import Cause, Date, Model
from firemap.exports.tables import Tables
from firemap.names import ALL
from firemap.store.mapped_days import find_day
from firemap.store.results import Results

TABLES = Tables()


def _write_geotiff(
    results: Results, file: BinaryIO, date: Date = None, model: Model = None, cause: Cause = ALL
) -> None:
    maps = open_maps(results)
    file.write(day_files.geotiff(maps, find_day(results, date), model or results.occurrence.default_model, cause))


@TABLES.add(with_forecasts=True, write_geotiff=_write_geotiff)
def fine_day(results: Results, date: Date = None, model: Model = None, cause: Cause = ALL) -> Iterator[pd.DataFrame]:
    maps = open_maps(results)
    return day_files.pixel_rows(maps, find_day(results, date), model or results.occurrence.default_model, cause)


@TABLES.add("hot_spots", with_forecasts=True)
def hot_spots_of_day(results: Results, date: Date = None, model: Model = None, cause: Cause = ALL) -> pd.DataFrame:
    return hot_spots(results, find_day(results, date), model, cause)


@TABLES.add()
def fine_scores(results: Results) -> pd.DataFrame:
    open_maps(results)  # which says why, if there is no such map
    return results.table(SCORES_TABLE)


@TABLES.add()
def fine_sources(results: Results) -> pd.DataFrame:
    rows = [
        {"cause": cause, "fires": trust.fires, "located_fires": trust.located_fires, "map": rests_on(trust)}
        for cause, trust in open_maps(results).summary.trust.items()
    ]
    return pd.DataFrame(rows)
