"""Working out a study's settings from its files. What the user has stated always stands."""

from dataclasses import dataclass
from pathlib import Path

import geopandas as gpd
import pandas as pd
import shapely

from firemap.errors import InputError
from firemap.inputs.areas import split_far_islands
from firemap.inputs.maps import equal_area, project
from firemap.inputs.questions import Question
from firemap.inputs.setup import causes, period, region, views, zoning
from firemap.inputs.setup.days_off import holidays_at, main_country
from firemap.inputs.setup.placing import as_areas
from firemap.inputs.setup.readers import briefing_in
from firemap.inputs.setup.settings import Settings, dotted, merged, validated, without_withdrawn
from firemap.inputs.setup.survey import AREA, Survey, survey
from firemap.seasons import Calendar, MonthDay
from firemap.study import Period, Study
from firemap.study.inputs import Zones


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
    valid_seasons = validated(Period, seasons, "period")
    calendar = Calendar(valid_seasons)
    training = _training_fires(surveyed, valid_seasons)
    fire_settings = surveyed.settings["fires"]
    grouping = causes.Grouping()
    if "cause" in training and "causes" not in stated["fires"]:
        grouping = causes.infer(training, surveyed.preset)
        if grouping.causes:
            fire_settings = {"causes": grouping.causes} | fire_settings
            remarks["fires.causes"] = "any other cause counts in the totals only"
        else:
            remarks["fires.columns.*"] = f"all fires count as one cause, since {grouping.why_one}"

    lon, lat = training["lon"].to_numpy(), training["lat"].to_numpy()
    boundary = surveyed.boundary
    if boundary is None:
        boundary = region.around(lon, lat, is_real=not stated.get("simulated"))
        remarks["region.boundary"] = "drawn around the training fires"
    land = project(boundary, equal_area(*region.centre(lon, lat))).dissolve()
    area_km2 = land.area[0] / 1e6
    remarks["region.cell_km"] = f"for {area_km2:,.0f} km², {len(training):,} training fires and a short first build"
    cause_count = len(stated["fires"].get("causes") or grouping.causes) or 1
    finest_km = region.cell_km(area_km2, lon, lat)
    region_settings: Settings = {
        "boundary": stated.get("region", {}).get("boundary") or "boundary.geojson",
        "crs": _projection_for(split_far_islands(land)[0]),
        "cell_km": views.quick_cell_km(finest_km, area_km2, calendar, cause_count, len(training)),
    }
    if len(split_far_islands(boundary)[1]):
        region_settings["far_islands"] = True
        remarks["region.far_islands"] = "parts that lie far from the rest are kept, since they have many of the fires"
    if zones := _zones(stated.get("region", {}), surveyed, training):
        region_settings["zones"] = zones
        if "column" in zones:
            remarks["region.zones.*"] = "each cell takes the zone of the training fires in and near it"

    layers = views.layers(stated)
    inferred = {
        "region": region_settings,
        "period": seasons,
        **surveyed.settings,
        "holidays": "" if stated.get("simulated") else holidays_at(lon, lat) or "",
        "fires": fire_settings,
        **views.analyses(bool(layers), surveyed.fires, calendar),
    }
    if briefing := briefing_in(None if stated.get("simulated") else main_country(lon, lat)):
        inferred["briefing"] = briefing
    settings = merged(inferred, stated | {"layers": layers})
    if not zones:
        settings["region"].pop("zones", None)
    elif "path" in zones:
        settings["region"]["zones"].pop("column", None)
    validated(Study, settings)
    stated_keys = dotted(stated)
    remarks = {key: remark for key, remark in remarks.items() if key not in stated_keys}
    questions = (grouping.question,) if grouping.question else ()
    return Proposal(surveyed, settings, remarks, boundary, land.geometry[0], questions)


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


def _zones(stated_region: Settings, surveyed: Survey, training: pd.DataFrame) -> Settings:
    """The study's `region.zones`, which is empty for none. A map outranks a column of the fires."""
    stated = stated_region.get("zones")
    if stated is None:
        parts = {}
        if surveyed.boundary is not None:
            parts = zoning.boundary_parts(as_areas(stated_region["boundary"]), len(surveyed.boundary), surveyed.files)
        areas = training.filter(regex=f"^{AREA}").rename(columns=lambda title: title.removeprefix(AREA))
        column = None if parts else zoning.zone_column(areas, training["lon"].to_numpy(), training["lat"].to_numpy())
        return {"column": column} if column else parts
    if stated and not isinstance(stated, dict):
        validated(Zones, stated, "region.zones")
    zones = without_withdrawn(stated or {})
    if "path" in zones and "name" not in zones:
        zones["name"] = zoning.name_column(zones["path"], surveyed.files)
    return zones
