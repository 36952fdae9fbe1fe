"""The parts of the Aircraft page that show one day: its demand, and the suggested bases."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.analyses.aircraft.results import stored
from firemap.analyses.aircraft.results.basing import Suggestion, suggest_basing
from firemap.analyses.aircraft.results.demand import Demand
from firemap.analyses.aircraft.results.fleet import Fleet
from firemap.language import tr
from firemap.store.results import Results
from firemap.ui import downloads, layout, text
from firemap.ui.markup import Column

LEAST_SHOWN_TARGETS = 0.005  # fewer would read as 0.00


def base_marks(results: Results, fleet: Fleet) -> dict[str, Any]:
    """The bases, their areas and their aircraft, as the map takes them."""
    areas = results.document(f"{stored.FOLDER}/areas")
    return areas | {"names": stored.base_names(results), "counts": list(fleet.placed)}


def _with_ranges(rows: pd.DataFrame) -> pd.DataFrame:
    return rows.assign(range=[text.between(low, high) for low, high in zip(rows["low"], rows["high"], strict=True)])


def _demand_columns(rows: pd.DataFrame, place_column: Column) -> list[Column]:
    columns = [
        place_column,
        Column("expected", tr("Expected targets"), text.fires, bar=True),
        Column("range", tr("90% range")),
    ]
    if rows["observed"].notna().any():
        columns.append(Column("observed", tr("Reported"), text.count))
    return columns


def zones(demand: Demand) -> None:
    rows = demand.by_zone().drop(columns="dispersion")
    columns = _demand_columns(rows, Column("zone", tr("Zone"), text.zone_name, words=True))
    layout.table(_with_ranges(rows), columns, total=True, height=330, tight=True)
    with layout.controls():
        downloads.table(tr("By zone"), "target_zones", lambda: rows, demand.first_date)
        downloads.table(tr("By cell"), "target_map", demand.by_cell, demand.first_date)


def about_reported(demand: Demand) -> None:
    """A day with fires and no marks on its map must not pass for a day without targets."""
    has_fire_reports = demand.results.array("daily/fires_known")[demand.span.start]
    if has_fire_reports and np.isnan(demand.observed).all():
        layout.note(
            tr("This day’s fire reports do not say which fires had this aircraft, so its targets are not known.")
        )


def about_cell(demand: Demand, cell: int) -> None:
    row = demand.by_cell().iloc[cell]
    layout.note(
        tr(
            "The chance of a target in cell {cell}, {zone}: {chance}.",
            cell=cell,
            zone=text.zone_name(row["zone"]),
            chance=text.chance(row["probability"]),
        )
    )


def placement(demand: Demand, fleet: Fleet) -> None:
    suggestion = suggest_basing(demand, fleet)
    layout.finding(_advice(suggestion))
    _base_table(suggestion.bases)

    note = tr("“Short” is the chance of more targets in a base’s area than its own aircraft can take.")
    out_of_reach = suggestion.totals.out_of_reach
    if out_of_reach >= LEAST_SHOWN_TARGETS:
        note += " " + tr(
            "{targets} expected targets lie beyond {distance} of every base.",
            targets=text.number(out_of_reach, 2),
            distance=text.amount(fleet.reach_km, "km"),
        )
    layout.note(note)
    with layout.controls():
        downloads.table(tr("Placement"), "basing", lambda: suggestion.bases, demand.first_date)
        downloads.table(tr("Moves"), "basing_moves", lambda: suggestion.moves, demand.first_date)


def _advice(suggestion: Suggestion) -> str:
    totals = suggestion.totals
    expected = text.number(totals.expected, 2)
    if suggestion.moves.empty:
        return tr(
            "No move is worth its ferrying. The fleet covers {covered} of {expected} expected targets.",
            covered=text.number(totals.covered_now, 2),
            expected=expected,
        )
    return tr(
        "Move {moves}. That covers {covered} of {expected} expected targets, a gain of {gain}.",
        moves="; ".join(map(_move, suggestion.moves.to_dict("records"))),
        covered=text.number(totals.covered_suggested, 2),
        expected=expected,
        gain=text.formatted(totals.covered_suggested - totals.covered_now, ".2g"),
    )


def _move(move: dict[Any, Any]) -> str:
    return tr(
        "{aircraft} from {origin} to {destination} ({distance})",
        aircraft=move["count"],
        origin=move["from"],
        destination=move["to"],
        distance=text.amount(move["km"], "km"),
    )


def _base_table(bases: pd.DataFrame) -> None:
    def shortages(chances: pd.Series) -> list[str]:
        return [tr("short: {chance}", chance=text.whole_percent(chance)) for chance in chances]

    rows = _with_ranges(bases).assign(
        look=np.where(bases["aircraft_now"] == bases["aircraft_suggested"], "", "better"),
        short_now=shortages(bases["chance_short_now"]),
        short_suggested=shortages(bases["chance_short_suggested"]),
    )
    columns = [
        *_demand_columns(bases, Column("base", tr("Base"), words=True)),
        Column("aircraft_now", tr("Aircraft now"), beside="short_now"),
        Column("aircraft_suggested", tr("Suggested"), beside="short_suggested", look="look"),
    ]
    layout.table(rows, columns, height=380, tight=True)
