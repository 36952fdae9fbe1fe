"""The whole outlook for a GIS: as CF NetCDF, and as a Cloud-Optimised GeoTIFF with a QGIS style."""

from dataclasses import replace
from itertools import pairwise

import numpy as np
import pandas as pd

from firemap.exports import gis, netcdf
from firemap.exports.gridding import Cube, Variable, Variables, cell_raster, gridded
from firemap.language import tr
from firemap.names import ALL, CLASS_NAMES
from firemap.operations.briefing.content import Briefing
from firemap.operations.publishing.document import zone_days
from firemap.operations.publishing.standing import labels_of
from firemap.ui import text
from firemap.ui.map.scales import FIRE
from firemap.ui.templating import render

CHANCE = "chance of at least one fire in the cell on the day"
ZONE_FIGURES = {
    "expected": "expected fires, after any override",
    "low": "lower end of the 90% range of fires",
    "high": "upper end of the 90% range of fires",
    "model_expected": "expected fires, by the model alone",
    "normal": "fires that are normal for the date",
    "busy_over": "a busy day has more fires than this",
    "chance_of_busy": "chance of a busy day",
    "large_fire_chance": "chance of at least one large fire",
    "large_fire_usual": "usual chance of at least one large fire",
    "level_number": "preparedness level from 1, after any override",
}


def forecast_nc(briefing: Briefing) -> bytes:
    results = briefing.results
    zones = briefing.morning.forecast.zone.tolist()
    about_zones = {"long_name": "name of the zone; the first is the whole region"}
    attrs = {"title": f"Fire occurrence forecast: {results.name}", "references": text.credit(results.study)}
    cube = Cube(
        variables=_maps(briefing) | _zone_totals(briefing, zones),
        coordinates={"zone": Variable(("zone",), np.array(zones, object), about_zones)},
        attrs=attrs | labels_of(briefing),
    )
    return netcdf.netcdf_bytes(gridded(results, netcdf.dated(cube, briefing.morning.forecast.date)))


def _maps(briefing: Briefing) -> Variables:
    maps = {}
    for number, cause in enumerate(briefing.results.cause_choices):
        of_cause = briefing if cause == briefing.cause else replace(briefing, cause=cause)
        chances = of_cause.probability.astype(np.float32)
        name = "probability" if cause == ALL else f"probability_{_as_name(cause, number)}"
        about = {"long_name": CHANCE, "units": "1", "cause": cause, "valid_range": np.array([0, 1], np.float32)}
        maps[name] = Variable(("date", "cell"), chances, about)
    return maps


def _as_name(cause: str, number: int) -> str:
    """CF allows only plain letters, digits and underscores. The attribute `cause` has the cause as it is written."""
    return cause if cause.isascii() and cause.isidentifier() else str(number)


def _zone_totals(briefing: Briefing, zones: list[str]) -> Variables:
    table = zone_days(briefing)
    about = {name: {"long_name": meaning, "units": "1"} for name, meaning in ZONE_FIGURES.items()}
    about["level_number"]["comment"] = f"The levels are: {'; '.join(briefing.level_names)}."
    if briefing.large_fire_ha is None:
        del about["large_fire_chance"], about["large_fire_usual"]
    else:
        about["large_fire_chance"]["comment"] = f"A large fire reaches {briefing.large_fire_ha:g} ha."
    for name in briefing.weather_names:
        about[name] = netcdf.weather_attrs(name)

    def by_day_and_zone(name: str) -> np.ndarray:
        wide: pd.DataFrame = table.pivot(index="date", columns="zone", values=name)
        return wide[zones].to_numpy(np.float32, na_value=np.nan)

    return {name: Variable(("date", "zone"), by_day_and_zone(name), attrs) for name, attrs in about.items()}


def forecast_tif(briefing: Briefing) -> bytes:
    """A band for each day, named by its date."""
    raster = cell_raster(briefing.results.built)
    dates = briefing.morning.forecast.date.astype("datetime64[D]").astype(str).tolist()
    tags = labels_of(briefing) | {"quantity": CHANCE}
    images = raster.image(briefing.probability.astype(np.float32))
    return gis.geotiff_bytes(raster, images, dates, tags, driver="COG", resampling="average")


def forecast_qml(briefing: Briefing) -> bytes:
    """QGIS loads a style that has its raster's name. This one shows the first day in the dashboard's classes."""
    breaks = briefing.legend
    limits = [text.chance(limit, digits=4) for limit in breaks]
    spans = [f"< {limits[0]}", *(f"{low} – {high}" for low, high in pairwise(limits)), f"≥ {limits[-1]}"]
    # A class in QGIS includes its upper end, and on the dashboard it does not.
    highest = [*np.nextafter(np.array(breaks, np.float32), np.float32(0)).tolist(), 1.0]
    classes = [
        {"label": f"{tr(name)} ({span})", "highest": value, "colour": colour}
        for name, span, value, colour in zip(CLASS_NAMES, spans, highest, FIRE, strict=True)
    ]
    return render("operations/publishing/templates/forecast.qml", classes=classes).encode()
