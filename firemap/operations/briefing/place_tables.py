"""The briefing's hot spots and bases, as tables and words."""

import numpy as np
import pandas as pd

from firemap.language import tr
from firemap.names import ALL
from firemap.operations.briefing.facts import Base, Basing, HotSpot
from firemap.store import places
from firemap.store.results import Results
from firemap.ui import text
from firemap.ui.map.links import address_of

ZOOM = 9  # a cell and its neighbours fill the map


def hot_spot_table(results: Results, spots: list[HotSpot], date: np.datetime64, cause: str, model: str) -> pd.DataFrame:
    """`query` is a dictionary of the daily map's choices."""
    table = pd.DataFrame([spot.model_dump() for spot in spots], columns=list(HotSpot.model_fields))
    by_town = places.describe(results, table["lat"], table["lon"])
    near = [words or text.position(spot.lat, spot.lon) for words, spot in zip(by_town, spots, strict=True)]
    choices = {"date": str(date)}
    if cause != ALL:
        choices["cause"] = cause
    if model != results.occurrence.default_model and model in results.models:
        choices["model"] = model
    queries = [choices | address_of(results, spot.lat, spot.lon, ZOOM) for spot in spots]
    return table.assign(near=near, query=queries)[["near", "zone", "lat", "lon", "chance", "query"]]


def base_table(basing: list[Basing]) -> pd.DataFrame:
    rows = [{"aircraft": of_type.aircraft} | base.model_dump() for of_type in basing for base in of_type.bases]
    return pd.DataFrame(rows, columns=["aircraft", *Base.model_fields])


def advice(basing: Basing) -> str:
    aircraft = text.capitalised(basing.aircraft)
    if not basing.moves:
        return tr("{aircraft}: no move is worth its ferrying.", aircraft=aircraft)
    moves = [
        tr(
            "{count} from {origin} to {destination} ({distance})",
            count=text.number(move.count),
            origin=move.origin,
            destination=move.destination,
            distance=text.amount(move.km, "km"),
        )
        for move in basing.moves
    ]
    return tr("{aircraft}: move {moves}.", aircraft=aircraft, moves=text.listed(moves))
