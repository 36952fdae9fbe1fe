"""What goes with the susceptibility page's maps: how to read them, the clicked pixel, and their downloads."""

import io
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.susceptibility.results import pixel_tables, spread, two_way, validation
from firemap.analyses.susceptibility.results.geotiff import write_geotiff
from firemap.analyses.susceptibility.results.maps import FIFTH_NAMES, MAPS, TWO_WAY, Maps
from firemap.analyses.susceptibility.results.resamples import resamples
from firemap.analyses.susceptibility.views import rasters
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

EXPLANATIONS = {
    "belief": "Belief is the evidence for fire.",
    "disbelief": "Disbelief is the evidence against fire.",
    "uncertainty": "Uncertainty is what belief and disbelief leave over. It mostly falls as belief rises, so for how "
    "thin the evidence is, see Spread or Belief against evidence.",
    "plausibility": "Plausibility is 1 minus disbelief.",
    "spread": "Spread is the standard deviation of belief when the training fires are resampled by {unit}.",
    TWO_WAY: "Evidence is thin in the third of the land where belief moves most, for its size, when the training fires "
    "are resampled by {unit}, and firm where it moves least. Belief is surely low or high if all of its 90% interval "
    "is in that third. "
    "Green land has a class or a pair of classes that training hardly saw, or a factor with no data.",
    "logistic": "The logistic map is a regression on the factors that are on.",
    "ensemble": "The ensemble is the mean of belief and the logistic map.",
    "boosted": "The boosted map also learns from where past fires were, and does not follow the factor switches.",
}
THIRDS = ("lowest", "middle", "highest")
CHANCE_AUC = 0.5
THREE_FIGURES = partial(text.significant, digits=3)


def cautions(maps: Maps) -> None:
    """What would make the maps misleading. It comes and goes, so it belongs below them, or they would jump."""
    if not maps.stored.fire_pixels(maps.cause):
        layout.finding("No pixel had a training fire of this cause, so these maps say nothing of the land.")
        return
    scores = validation.scores(maps).query("split == 'validation' and model == 'ebf'")
    if (scores["auc_low"] <= CHANCE_AUC).any():
        layout.finding(
            f"Belief is not clearly better than chance, an AUC of {CHANCE_AUC}, on the held-out fires. "
            "Firm evidence means that belief is steady, not that it is right."
        )


def explanation(maps: Maps, shown: Sequence[str]) -> None:
    """Below the maps: what they show."""
    unit = resamples(maps.stored, maps.cause).unit
    sentences = [EXPLANATIONS[name].format(unit=unit) for name in dict.fromkeys(shown)]
    if {"spread", TWO_WAY} & set(shown):
        interval = spread.interval(maps.over_land("belief"), maps.over_land("spread"))
        typical_width = np.median(interval.high - interval.low)
        sentences.append(
            f"With {maps.stored.fire_pixels(maps.cause):,} pixels of training fire, "
            f"belief’s 90% interval is typically {text.significant(typical_width)} wide. "
            "It does not allow for a change in where fires start, or in how they are recorded."
        )
    layout.note(" ".join(sentences))
    layout.note(
        f"Pixels are {maps.stored.pixels.size:,g} m wide; click one for its factors. These values rank the land, and "
        "are not probabilities. Colours are fitted to each map, so their limits move with the cause and the factors."
    )


def map_downloads(maps: Maps, shown: Sequence[str], in_classes: bool) -> None:
    """Each map on screen, and the two that the two-way map is made from."""
    names = [*shown, "belief", "spread"] if TWO_WAY in shown else shown
    with layout.controls():
        for name in dict.fromkeys(names):
            is_continuous = name in shown and name != TWO_WAY and not in_classes
            make_file = partial(_geotiff, maps, name, is_continuous)
            downloads.file(f"{rasters.TITLES[name]} as a GeoTIFF", f"{name}.tif", "image/tiff", make_file)


def _geotiff(maps: Maps, name: str, is_continuous: bool) -> bytes:
    colour_limits = None
    if is_continuous:
        edges = rasters.scale_of(maps, name, in_classes=False).edges
        colour_limits = (edges[0], edges[-1])
    file = io.BytesIO()
    write_geotiff(maps, name, file, colour_limits)
    return file.getvalue()


def clicked_pixel(maps: Maps, pixel: int) -> None:
    report = pixel_tables.at_pixel(maps, pixel)
    if report is None:
        return
    layout.finding(_verdict(maps, pixel, report.values))
    left, right = st.columns([2, 1], gap="large")
    with left:
        _factor_table(report.factors, text.position(report.values["lat"], report.values["lon"], 4))
    with right:
        _map_table(maps, report.values)
        st.button("Close", icon=":material/close:", type="tertiary", on_click=partial(address.update, pixel=None))


def _verdict(maps: Maps, pixel: int, values: pd.Series) -> str:
    if np.isnan(values["belief"]):
        return "The fire records do not cover this pixel, so it has no belief."
    evidence, third = divmod(int(values[TWO_WAY]), len(two_way.BELIEFS))
    words = (
        f"{two_way.EVIDENCE[evidence].capitalize()}. "
        f"Belief is {THREE_FIGURES(values['belief'])}, in the {THIRDS[third]} third of the land. "
        f"Its 90% interval is {THREE_FIGURES(values['belief_low'])} to {THREE_FIGURES(values['belief_high'])}: "
        "where it would fall if learned from as many other seasons like these."
    )
    unfamiliar = pixel_tables.hardly_seen_at(maps, pixel)
    if unfamiliar:
        words += f" It may be too narrow here, as training hardly saw {'; '.join(unfamiliar)}."
    return words


def _factor_table(factors: pd.DataFrame, place: str) -> None:
    columns = [
        Column("factor", place, words=True),
        Column("class", "Class", words=True, beside="about"),
        Column("belief", "Belief", text.fixed(3), bar=True),
        Column("disbelief", "Disbelief", text.fixed(3)),
        Column("uncertainty", "Uncertainty", text.fixed(3)),
    ]
    layout.table(factors.assign(about=list(map(_about, factors["value"], factors["unit"]))), columns)


def _about(value: float, unit: str) -> str:
    if np.isnan(value):
        return ""
    space = "" if unit in ("", "°") else " "
    return f"about {THREE_FIGURES(value)}{space}{unit}"


def _map_table(maps: Maps, values: pd.Series) -> None:
    rows = [{"map": name, "value": values[name], "fifth": _fifth(maps, name, values[name])} for name in MAPS]
    columns = [
        Column("map", "Map", rasters.TITLES.__getitem__, words=True),
        Column("value", "Here", THREE_FIGURES),
        Column("fifth", "Fifth of the land"),
    ]
    layout.table(pd.DataFrame(rows), columns)


def _fifth(maps: Maps, name: str, value: float) -> str:
    if np.isnan(value):
        return "No data"
    return FIFTH_NAMES[np.searchsorted(maps.breaks(name), value)]
