"""Working out a study's settings from its files. What the user has stated always stands."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import numpy as np
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.files import Files
from firemap.inputs.maps import equal_area, project
from firemap.inputs.setup import columns, period, region
from firemap.inputs.setup.settings import Settings, dotted, merged, validated
from firemap.inputs.setup.survey import Survey, survey
from firemap.names import ADAPTIVE, BASELINE
from firemap.study import Period, Study

ZONE_NAMES = "name|nom|nombre|zone|district|region|label"


@dataclass(frozen=True)
class Proposal:
    survey: Survey
    settings: Settings
    remarks: dict[str, str]  # by dotted key: how it was chosen, where that needs checking
    boundary: gpd.GeoDataFrame  # in WGS84
    land: shapely.Geometry  # the same, in metres


def propose(stated: Settings) -> Proposal:
    """`stated` is a study with at least `fires.path`. Its paths start at the working folder."""
    return settle(stated, survey(stated, Path()))


def settle(stated: Settings, found: Survey) -> Proposal:
    """The quick half: the seasons, and all that follows from the training fires."""
    remarks = found.remarks | {
        "period.season": "the months that hold 98% of the training fires",
        "occurrence.models": "leave this line out for all eight, which take about three times as long",
    }
    seasons = seasons_of(stated, found)
    spec = validated(Period, seasons, "period")
    season = period.season_of(pd.DatetimeIndex(found.fires["date"]), int(spec.season[0].split("-")[0]) - 1)
    is_training = (season >= spec.train[0]) & (season <= spec.train[1])
    if not is_training.any():
        raise InputError(
            f"there are no fires in the training seasons. {period.span('fires', found.fires['date'])}.",
            file=found.source,
            setting="period.train",
            action="Check",
            wording="there are no fires in period.train.",
        )
    training = found.fires[is_training].reset_index(drop=True)
    fires = found.settings["fires"]
    if "cause" in training and (causes := columns.causes(training["cause"], season[is_training], found.preset)):
        fires = {"causes": causes} | fires
        remarks["fires.causes"] = "any other cause counts in the totals only"

    lon, lat = training["lon"].to_numpy(), training["lat"].to_numpy()
    boundary = found.boundary
    if boundary is None:
        boundary = region.around(lon, lat)
        remarks["region.boundary"] = "drawn around the training fires"
    land = project(boundary, equal_area(*region.centre(lon, lat))).dissolve()
    remarks["region.cell_km"] = f"for {land.area[0] / 1e6:,.0f} km² and {len(lon):,} training fires"
    area = _region(stated.get("region", {}), land, lon, lat, found.files)

    inferred = {"region": area, "period": seasons} | found.settings | {"fires": fires}
    settings = merged(inferred | {"occurrence": {"models": [BASELINE, "gam", ADAPTIVE]}}, stated)
    validated(Study, settings)
    given = dotted(stated)
    remarks = {key: remark for key, remark in remarks.items() if key not in given}
    return Proposal(found, settings, remarks, boundary, land.geometry[0])


def seasons_of(stated: Settings, found: Survey) -> Settings:
    """The study's `[period]`, which may yet be invalid."""
    given = stated.get("period", {})
    dates = pd.DatetimeIndex(found.fires["date"])
    inferred = {}
    if not given.keys() >= {"train", "test"}:
        inferred = period.infer(dates, pd.DatetimeIndex(found.stations["date"]) if len(found.stations) else None)
    if "train" in given and "season" not in given:
        inferred |= period.season_in(dates, validated(Period, merged(inferred, given), "period").train)
    return merged(inferred, given)


def _region(stated: Settings, land: gpd.GeoDataFrame, lon: np.ndarray, lat: np.ndarray, files: Files) -> Settings:
    middle = land.envelope.centroid.to_crs(4326)[0]
    settings: Settings = {
        "boundary": "boundary.geojson",
        "crs": equal_area(round(middle.x, 1), round(middle.y, 1)),
        "cell_km": region.cell_km(land.area[0] / 1e6, lon, lat),
    }
    if "zones" in stated and "name" not in stated["zones"]:
        seen = columns.glance(files.find(stated["zones"]["path"], "region.zones")[0], "fires", {})
        frame = seen.sheet.frame
        texts = [name for name in seen.header if frame[name].dtype == "str"]
        most_varied = max(texts, key=lambda name: frame[name].nunique(), default="name")
        settings["zones"] = stated["zones"] | {"name": headers.first_of(ZONE_NAMES, seen.header) or most_varied}
    return settings
