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
from firemap.analyses.susceptibility.views import rasters, wording
from firemap.language import mark, tr, translated
from firemap.language.units import shown_unit
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

EXPLANATIONS = {
    "belief": mark("Belief is the evidence for fire."),
    "disbelief": mark("Disbelief is the evidence against fire."),
    "uncertainty": mark(
        "Uncertainty is what belief and disbelief leave over. It mostly falls as belief rises, so for how "
        "thin the evidence is, see Spread or Belief against evidence."
    ),
    "plausibility": mark("Plausibility is 1 minus disbelief."),
    "spread": mark("Spread is the standard deviation of belief when the training fires are resampled by {unit}."),
    TWO_WAY: mark(
        "Evidence is thin in the third of the land where belief moves most, for its size, when the training fires "
        "are resampled by {unit}, and firm where it moves least. Belief is surely low or high if all of its 90% "
        "interval is in that third. "
        "Green land has a class or a pair of classes that training hardly saw, or a factor with no data."
    ),
    "logistic": mark("The logistic map is a regression on the factors that are on."),
    "ensemble": mark("The ensemble is the mean of belief and the logistic map."),
    "boosted": mark("The boosted map also learns from where past fires were, and does not follow the factor switches."),
}
THIRDS = (
    mark("Belief is {belief}, in the lowest third of the land."),
    mark("Belief is {belief}, in the middle third of the land."),
    mark("Belief is {belief}, in the highest third of the land."),
)
RESAMPLING_UNITS = (mark("season"), mark("block"))
CHANCE_AUC = 0.5
THREE_FIGURES = partial(text.significant, digits=3)


def cautions(maps: Maps) -> None:
    """What would make the maps misleading. It comes and goes, so it belongs below them, or they would jump."""
    if not maps.stored.fire_pixels(maps.cause):
        layout.finding(tr("No pixel had a training fire of this cause, so these maps say nothing of the land."))
        return
    scores = validation.scores(maps).query("split == 'validation' and model == 'ebf'")
    if (scores["auc_low"] <= CHANCE_AUC).any():
        layout.finding(
            tr(
                "Belief is not clearly better than chance, an AUC of {auc}, on the held-out fires. "
                "Firm evidence means that belief is steady, not that it is right.",
                auc=text.significant(CHANCE_AUC),
            )
        )


def explanation(maps: Maps, shown: Sequence[str]) -> None:
    """Below the maps: what they show."""
    unit = resamples(maps.stored, maps.cause).unit
    sentences = [tr(EXPLANATIONS[name], unit=tr(unit)) for name in dict.fromkeys(shown)]
    if {"spread", TWO_WAY} & set(shown):
        interval = spread.interval(maps.over_land("belief"), maps.over_land("spread"))
        typical_width = np.median(interval.high - interval.low)
        sentences.append(
            tr(
                "With {pixels} pixels of training fire, belief’s 90% interval is typically {width} wide. "
                "It does not allow for a change in where fires start, or in how they are recorded.",
                pixels=text.number(maps.stored.fire_pixels(maps.cause)),
                width=text.significant(typical_width),
            )
        )
    layout.note(" ".join(sentences))
    layout.note(
        tr(
            "Pixels are {width} wide; click one for its factors. These values rank the land, and are not "
            "probabilities. Colours are fitted to each map, so their limits move with the cause and the factors.",
            width=text.measure(maps.stored.pixels.size, "m"),
        )
    )


def map_downloads(maps: Maps, shown: Sequence[str], in_classes: bool) -> None:
    """Each map on screen, and the two that the two-way map is made from."""
    names = [*shown, "belief", "spread"] if TWO_WAY in shown else shown
    with layout.controls():
        for name in dict.fromkeys(names):
            is_continuous = name in shown and name != TWO_WAY and not in_classes
            make_file = partial(_geotiff, maps, name, is_continuous)
            label = tr("{map} as a GeoTIFF", map=tr(rasters.TITLES[name]))
            downloads.file(label, f"{name}.tif", "image/tiff", make_file)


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
        st.button(
            text.label(tr("Close")),
            icon=":material/close:",
            type="tertiary",
            on_click=partial(address.update, pixel=None),
        )


def _verdict(maps: Maps, pixel: int, values: pd.Series) -> str:
    if np.isnan(values["belief"]):
        return tr("The fire records do not cover this pixel, so it has no belief.")
    evidence, third = divmod(int(values[TWO_WAY]), len(two_way.BELIEFS))
    sentences = [
        f"{text.capitalised(tr(two_way.EVIDENCE[evidence]))}.",
        tr(THIRDS[third], belief=THREE_FIGURES(values["belief"])),
        tr(
            "Its 90% interval is {low} to {high}: where it would fall if learned from as many other seasons "
            "like these.",
            low=THREE_FIGURES(values["belief_low"]),
            high=THREE_FIGURES(values["belief_high"]),
        ),
    ]
    if unfamiliar := pixel_tables.hardly_seen_at(maps, pixel):
        classes = "; ".join(map(_class_or_pair, unfamiliar))
        sentences.append(tr("It may be too narrow here, as training hardly saw {classes}.", classes=classes))
    return " ".join(sentences)


def _class_or_pair(classes: list[tuple[str, str]]) -> str:
    labels = [f"{wording.factor_name(factor)} ({wording.class_name(name)})" for factor, name in classes]
    return labels[0] if len(labels) == 1 else tr("{one} with {other}", one=labels[0], other=labels[1])


def _factor_table(factors: pd.DataFrame, place: str) -> None:
    columns = [
        Column("factor", place, wording.factor_name, words=True),
        Column("class", tr("Class"), wording.class_name, words=True, beside="about"),
        Column("belief", tr("Belief"), text.fixed(3), bar=True),
        Column("disbelief", tr("Disbelief"), text.fixed(3)),
        Column("uncertainty", tr("Uncertainty"), text.fixed(3)),
    ]
    layout.table(factors.assign(about=list(map(_about, factors["value"], factors["unit"]))), columns)


def _about(value: float, unit: str) -> str:
    if np.isnan(value):
        return ""
    return tr("about {number}", number=wording.with_unit(THREE_FIGURES(shown_unit(unit).of(value)), unit))


def _map_table(maps: Maps, values: pd.Series) -> None:
    rows = [{"map": name, "value": values[name], "fifth": _fifth(maps, name, values[name])} for name in MAPS]
    columns = [
        Column("map", tr("Map"), translated(rasters.TITLES).__getitem__, words=True),
        Column("value", tr("Here"), THREE_FIGURES),
        Column("fifth", tr("Fifth of the land")),
    ]
    layout.table(pd.DataFrame(rows), columns)


def _fifth(maps: Maps, name: str, value: float) -> str:
    if np.isnan(value):
        return tr("No data")
    return tr(FIFTH_NAMES[np.searchsorted(maps.breaks(name), value)])
