"""What goes with the susceptibility page's maps: how to read them, the clicked pixel, and their downloads."""

import io
from collections.abc import Sequence
from functools import partial

import numpy as np
import pandas as pd
import streamlit as st

from firemap.analyses.susceptibility.results import spread, tables, two_way, validation
from firemap.analyses.susceptibility.results.belief import MASSES
from firemap.analyses.susceptibility.results.geotiff import write_geotiff
from firemap.analyses.susceptibility.results.models import TWO_WAY, Maps
from firemap.analyses.susceptibility.results.resamples import resamples
from firemap.analyses.susceptibility.views import rasters
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

READINGS = {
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
THREE_FIGURES = partial(text.significant, digits=3)


def cautions(maps: Maps) -> None:
    """What would make the maps misleading. It comes and goes, so it belongs below them, or they would jump."""
    fire_pixels = maps.stored.fire_pixels(maps.cause)
    if not fire_pixels:
        layout.finding("No pixel had a training fire of this cause, so these maps say nothing of the land.")
    elif maps.stored.validated:
        scores = validation.scores(maps).query("split == 'validation' and model == 'ebf'")
        if (scores["auc_low"] <= 0.5).any():
            layout.finding(
                "Belief is not clearly better than chance, an AUC of 0.5, on the held-out fires. "
                "Firm evidence means that belief is steady, not that it is right."
            )


def reading(maps: Maps, shown: Sequence[str]) -> None:
    """Below the maps: what they show."""
    unit = resamples(maps.stored, maps.cause).unit
    sentences = [READINGS[name].format(unit=unit) for name in dict.fromkeys(shown)]
    if {"spread", TWO_WAY} & set(shown):
        land = maps.stored.area()
        low, high = spread.interval(maps.sampled["belief"][land], maps.sampled["spread"][land])
        sentences.append(
            f"With {maps.stored.fire_pixels(maps.cause):,} pixels of training fire, "
            f"belief’s 90% interval is typically {text.significant(np.median(high - low))} wide. "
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
            make = partial(_geotiff, maps, name, is_continuous)
            downloads.file(f"{rasters.TITLES[name]} as a GeoTIFF", f"{name}.tif", "image/tiff", make)


def _geotiff(maps: Maps, name: str, is_continuous: bool) -> bytes:
    limits = rasters.scale_of(maps, name, in_classes=False).edges[[0, -1]] if is_continuous else None
    file = io.BytesIO()
    write_geotiff(maps, name, file, limits)
    return file.getvalue()


def pixel(maps: Maps, number: int) -> None:
    found = tables.at_pixel(maps, number)
    if not found:
        return
    factors, here = found
    layout.finding(_verdict(maps, number, here))
    left, right = st.columns([2, 1], gap="large")
    with left:
        _factor_table(factors, text.position(here["lat"], here["lon"], 4))
    with right:
        _map_table(maps, here)
        st.button("Close", icon=":material/close:", type="tertiary", on_click=partial(address.update, pixel=None))


def _verdict(maps: Maps, number: int, here: pd.Series) -> str:
    if np.isnan(here["belief"]):
        return "The fire records do not cover this pixel, so it has no belief."
    belief, low, high = (THREE_FIGURES(here[name]) for name in ("belief", "belief_low", "belief_high"))
    evidence, third = divmod(int(here[TWO_WAY]), len(two_way.BELIEFS))
    words = (
        f"{two_way.EVIDENCE[evidence].capitalize()}. Belief is {belief}, in the {THIRDS[third]} third of the land. "
        f"Its 90% interval is {low} to {high}: "
        "where it would fall if learned from as many other seasons like these."
    )
    if unfamiliar := tables.hardly_seen_at(maps, number):
        words += f" It may be too narrow here, as training hardly saw {'; '.join(unfamiliar)}."
    return words


def _factor_table(factors: pd.DataFrame, place: str) -> None:
    values = [
        "" if np.isnan(row.value) else f"about {THREE_FIGURES(row.value)} {row.unit}".replace(" °", "°")
        for row in factors.itertuples()
    ]
    columns = [
        Column("factor", place, words=True),
        Column("class", "Class", words=True, beside="about"),
        *(Column(name, name.capitalize(), text.fixed(3), bar=name == "belief") for name in MASSES[:3]),
    ]
    layout.table(factors.assign(about=values), columns)


def _map_table(maps: Maps, here: pd.Series) -> None:
    values = here[list(maps.on_offer)]
    fifths = [
        "No data" if np.isnan(value) else validation.CLASS_NAMES[np.searchsorted(maps.breaks(name), value)]
        for name, value in values.items()
    ]
    columns = [
        Column("index", "Map", rasters.TITLES.__getitem__, words=True),
        Column("value", "Here", THREE_FIGURES),
        Column("fifth", "Fifth of the land"),
    ]
    layout.table(values.rename("value").reset_index().assign(fifth=fifths), columns)
