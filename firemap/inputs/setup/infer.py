"""Working out a study's settings from its files. What the user has stated always stands."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs import headers
from firemap.inputs.files import Files
from firemap.inputs.maps import equal_area, project
from firemap.inputs.questions import Question
from firemap.inputs.setup import causes, columns, period, region
from firemap.inputs.setup.settings import Settings, dotted, merged, validated
from firemap.inputs.setup.survey import Survey, survey
from firemap.names import ADAPTIVE, BASELINE, INDEX
from firemap.seasons import MonthDay
from firemap.study import Period, Study

ZONE_NAMES = "name|nom|nombre|zone|district|region|label"
QUICK_MODELS = [BASELINE, INDEX, "gam", ADAPTIVE]


@dataclass(frozen=True)
class Proposal:
    survey: Survey
    settings: Settings
    remarks: dict[str, str]  # by dotted key: how it was chosen, where that needs checking
    boundary: gpd.GeoDataFrame  # in WGS84
    land: shapely.Geometry  # the same, in metres
    # Those that need not be answered: the settings are as by each one's first candidate, which is safe.
    questions: tuple[Question, ...] = ()


def propose(stated: Settings) -> Proposal:
    """`stated` is a study with at least `fires.path`. Its paths start at the working folder."""
    return settle(stated, survey(stated, Path()))


def settle(stated: Settings, surveyed: Survey) -> Proposal:
    """The quick half: the seasons, and all that follows from the training fires."""
    remarks = surveyed.remarks | {
        "period.season": f"the months that hold {period.SHARE_IN_SEASON:.0%} of the training fires",
        "occurrence.models": "leave this line out for all nine, which take about three times as long",
    }
    seasons = seasons_of(stated, surveyed)
    training = _training_fires(surveyed, validated(Period, seasons, "period"))
    fire_settings = surveyed.settings["fires"]
    if "cause" in training:
        listed = causes.infer(training["cause"], training["season"].to_numpy(), surveyed.preset)
        if listed:
            fire_settings = {"causes": listed} | fire_settings
            remarks["fires.causes"] = "any other cause counts in the totals only"

    lon, lat = training["lon"].to_numpy(), training["lat"].to_numpy()
    boundary = surveyed.boundary
    if boundary is None:
        boundary = region.around(lon, lat)
        remarks["region.boundary"] = "drawn around the training fires"
    land = project(boundary, equal_area(*region.centre(lon, lat))).dissolve()
    area_km2 = land.area[0] / 1e6
    remarks["region.cell_km"] = f"for {area_km2:,.0f} km² and {len(training):,} training fires"
    region_settings: Settings = {
        "boundary": "boundary.geojson",
        "crs": _projection_for(land),
        "cell_km": region.cell_km(area_km2, lon, lat),
    }
    zones = stated.get("region", {}).get("zones")
    if zones is not None and "name" not in zones:
        region_settings["zones"] = zones | {"name": _zone_name_column(zones["path"], surveyed.files)}

    inferred = {
        "region": region_settings,
        "period": seasons,
        **surveyed.settings,
        "fires": fire_settings,
        "occurrence": {"models": list(QUICK_MODELS)},
    }
    settings = merged(inferred, stated)
    validated(Study, settings)
    stated_keys = dotted(stated)
    remarks = {key: remark for key, remark in remarks.items() if key not in stated_keys}
    return Proposal(surveyed, settings, remarks, boundary, land.geometry[0])


def seasons_of(stated: Settings, surveyed: Survey) -> Settings:
    """The study's `[period]`, which may yet be invalid."""
    stated_period = stated.get("period", {})
    fire_dates = pd.DatetimeIndex(surveyed.fires["date"])
    inferred = {}
    if "train" not in stated_period or "test" not in stated_period:
        weather_dates = pd.DatetimeIndex(surveyed.stations["date"]) if len(surveyed.stations) else None
        inferred = period.infer(fire_dates, weather_dates)
    if "train" in stated_period and "season" not in stated_period:
        train = validated(Period, merged(inferred, stated_period), "period").train
        inferred |= period.season_in(fire_dates, train)
    return merged(inferred, stated_period)


def _training_fires(surveyed: Survey, seasons: Period) -> pd.DataFrame:
    """Each with its `season`."""
    fires = surveyed.fires
    start, _ = map(MonthDay.read, seasons.season)
    fires = fires.assign(season=period.season_of(pd.DatetimeIndex(fires["date"]), start.month))
    is_training = fires["season"].between(*seasons.train)
    if not is_training.any():
        raise InputError(
            f"there are no fires in the training seasons. {period.span('fires', fires['date'])}.",
            file=surveyed.source,
            setting="period.train",
            action="Check",
            wording="there are no fires in period.train.",
        )
    return fires[is_training].reset_index(drop=True)


def _projection_for(land: gpd.GeoDataFrame) -> str:
    middle = land.envelope.centroid.to_crs(4326)[0]
    return equal_area(round(middle.x, 1), round(middle.y, 1))


def _zone_name_column(pattern: str, files: Files) -> str:
    """One with a usual name, or else the text column with most distinct values."""
    zones = columns.preview(files.find(pattern, "region.zones")[0], "fires", {})
    frame = zones.sheet.frame
    text_columns = [name for name in zones.header if frame[name].dtype == "str"]
    most_varied = max(text_columns, key=lambda name: frame[name].nunique(), default="name")
    return headers.first_of(ZONE_NAMES, zones.header) or most_varied
