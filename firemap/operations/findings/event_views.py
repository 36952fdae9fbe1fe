"""The lists of the busiest days and the largest fires, whose entries open that morning's briefing."""

from collections.abc import Callable
from urllib.parse import urlencode

import numpy as np
import pandas as pd
import streamlit as st

from firemap.operations.briefing.zone_tables import level_looks
from firemap.operations.findings import events, forecasts
from firemap.store.results import Results
from firemap.ui import address, downloads, layout, text
from firemap.ui.markup import Column

DATE = Column("date", "Day", lambda date: text.day(np.datetime64(date, "D")), words=True)
ZONE = Column("zone", "Zone", words=True)
PLACE = Column("zone", "Place", words=True, beside="near")
ALARM_MARK = "▲ "
Quote = Callable[[pd.Series], tuple[str, str]]  # from one forecast, its main words and the small ones under them


def busiest_days(results: Results, area: str) -> None:
    rows = events.busiest_days(results, area)
    if rows.empty:
        st.info("No fire has been reported on a forecast day.")
        return
    columns = [DATE, ZONE] if area == forecasts.ALL_ZONES else [DATE]
    columns.append(Column("observed", "Fires", text.count, bar=True))
    _list(results, rows, columns, _quote_fires)
    downloads.table("Busiest days", "issued_busiest_days", lambda: rows)


def largest_fires(results: Results) -> None:
    rows = events.largest_fires(results)
    if rows.empty:
        st.info("No fire of a forecast day has a size.")
        return
    columns = [DATE, PLACE, Column("size_ha", "Size (ha)", text.count, bar=True)]
    _list(results, rows, columns, _quote_chance if rows["chance"].notna().any() else _quote_fires)
    downloads.table("Largest fires", "issued_largest_fires", lambda: rows)


def _quote_fires(said: pd.Series) -> tuple[str, str]:
    return text.fires(said["expected"]), f"{text.between(said['low'], said['high'])}, level {said['level']}"


def _quote_chance(said: pd.Series) -> tuple[str, str]:
    return text.whole_percent(said["chance"]), f"level {said['level']}"


def _list(results: Results, rows: pd.DataFrame, columns: list[Column], quote: Quote) -> None:
    """A row per event, and a column for each quoted lead, the longest first."""
    table = rows.drop_duplicates("rank").set_index("rank")
    columns = list(columns)
    for lead in reversed(events.LEADS_QUOTED):
        name = f"{text.counted(lead, 'day')} before" if lead else "That morning"
        said = rows[rows["lead"] == lead].set_index("rank")
        entries = [_entry(results, said.loc[rank] if rank in said.index else None, quote) for rank in table.index]
        parts = [name, f"{name} beside", f"{name} look", f"{name} link"]
        table[parts] = entries
        columns.append(Column(name, name, beside=parts[1], look=parts[2], link=parts[3]))
    columns.append(Column("alarm_from", "Alarm stood from", _alarm_from))
    if forecasts.has_climatology(results):
        columns.append(Column("climatology_alarm", "Climatology", lambda alarm: "Alarm" if alarm else "No alarm"))
    layout.table(table, columns, tight=True)


def _entry(results: Results, said: pd.Series | None, quote: Quote) -> list[str]:
    """Its words, its small words, its style and its link."""
    if said is None:
        return [text.UNKNOWN, "not issued", "level", ""]
    words, small_words = quote(said)
    if said["alarm"]:
        words = ALARM_MARK + words
    (look,) = level_looks(results, [said["level"]])
    choices = address.carried(issued=said["issued"].date(), date=said["date"].date(), revision=None, cause=None)
    return [words, small_words, look, f"./?{urlencode(choices, doseq=True)}"]


def _alarm_from(lead: float) -> str:
    if np.isnan(lead):
        return "No alarm"
    return f"{text.counted(int(lead), 'day')} before" if lead else "That morning"
