"""The columns that tell a table's forecasts apart: an ensemble's `member`, and an archive's `issued` or `lead`."""

from typing import Any

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs import headers, values
from firemap.inputs.records import Records
from firemap.inputs.tables import column_named
from firemap.inputs.times import Reader
from firemap.inputs.weather.members import refuse_too_many
from firemap.inputs.weather.request import WeatherRequest
from firemap.inputs.weather.rows import MEMBER, MORNING, series_keys
from firemap.seasons import DAY

MEMBER_NAMES = "member|ensemble_member|realization"
ISSUED_NAMES = "issued"
LEAD_NAMES = "lead|lead_days"
MORNING_NAMES = f"{ISSUED_NAMES}|{LEAD_NAMES}"
LONGEST_LEAD_DAYS = 46  # that of ECMWF's extended range. A longer one is most likely in hours


def forecast_columns(records: Records, request: WeatherRequest) -> dict[str, Any]:
    """Those of `MEMBER` and `MORNING` that apply, with a value for each of the files' rows."""
    columns: dict[str, Any] = {}
    if request.issued is None:
        return columns
    member = _further_column(records, MEMBER_NAMES)
    if member is not None:
        names = values.text(member).mask(values.is_blank(member), "")
        refuse_too_many(names[records.ledger.kept & (names != "")].nunique(), records.source)
        columns[MEMBER] = names.array
    if request.is_archive:
        columns[MORNING] = _mornings(records, request).astype("M8[s]")
    return columns


def _further_column(records: Records, names: str) -> pd.Series | None:
    """One that has no role, under the first of `names`, written as "a|b"."""
    name = headers.first_of(names, list(records.others[0].columns))
    return None if name is None else column_named(records.others, name, records.source, setting="")


def _mornings(records: Records, request: WeatherRequest) -> np.ndarray:
    issued = _further_column(records, ISSUED_NAMES)
    lead = _further_column(records, LEAD_NAMES)
    if issued is not None:
        day_first = request.files.day_first.get("weather")
        reader = Reader(records.source, "weather", None, request.timezone, day_first, None)
        mornings = reader.moments(issued.to_frame("date"), None).date
        _refuse_any(records, np.isnat(mornings), "no date under `issued`", "Write dates as 2020-07-31.")
        return mornings
    if lead is None:
        raise InputError(
            "nothing says on which morning its forecasts were issued.",
            file=records.source,
            remedy="Give it a column `issued`, or `lead` in days. Or name each morning's file as in 2021-06-02.csv.",
        )
    days = values.numbers(lead, records.source)
    is_lead = (days == days.round()) & (days >= 0) & (days <= LONGEST_LEAD_DAYS)
    remedy = f"Give whole days, from 0 for the morning's own day to {LONGEST_LEAD_DAYS}."
    _refuse_any(records, ~is_lead, "a `lead` that is not a number of days", remedy)
    return records.date - np.where(is_lead, days, 0).astype(int) * DAY


def _refuse_any(records: Records, is_bad: np.ndarray, fault: str, remedy: str) -> None:
    is_bad = is_bad & records.ledger.kept
    if is_bad.any():
        problem = f"{is_bad.sum():,} of its rows have {fault} ({records.ledger.examples(is_bad)})."
        raise InputError(problem, file=records.source, remedy=remedy)


def with_hours_before_members(rows: pd.DataFrame) -> pd.DataFrame:
    """Of rows through the day. A member's first rain is that of the 24 hours to noon, which start amid the readings.

    So each member gets a copy of its station's readings of the day before its own first row.
    """
    if MEMBER not in rows:
        return rows
    is_member = rows[MEMBER] != ""
    keys = series_keys(rows)
    starts = rows[is_member].groupby(keys)["time"].min().rename("start").reset_index()
    is_late_enough = rows["time"] >= starts["start"].min() - DAY
    readings = rows[~is_member & is_late_enough].drop(columns=MEMBER)
    copies = readings.merge(starts, on=[key for key in keys if key != MEMBER])
    is_just_before = copies["time"].between(copies["start"] - DAY, copies["start"], inclusive="left")
    return pd.concat([rows, copies[is_just_before].drop(columns="start")], ignore_index=True)
