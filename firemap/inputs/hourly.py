"""From readings through the day to those of local noon, and the rain of the 24 hours before."""

import numpy as np
import pandas as pd

STATION = ["lat", "lon", "station"]
NOON, DAY = 720, 1440  # in minutes
NEAREST, FARTHEST = 90, 180  # from noon: a reading may always be the first, and never more than the second
RAIN_HOURS_NEEDED = 20


def steps(table: pd.DataFrame) -> pd.Series:
    """For each row, the usual minutes between its station's readings. `table` has their standard `time`."""
    station = table.groupby(STATION, dropna=False).ngroup()
    times = pd.DataFrame({"station": station, "time": table["time"]}).dropna().drop_duplicates().sort_values("time")
    gaps = times.groupby("station")["time"].diff().dt.total_seconds() / 60
    return station.map(gaps.groupby(times["station"]).median()).fillna(DAY)


def at_noon(table: pd.DataFrame, names: list[str], rain_hours: int | None) -> pd.DataFrame:
    """A row per station and day. Each row's rain fell since the row before, or else in the last `rain_hours`."""
    table = table.assign(step=steps(table)).groupby([*STATION, "time"], as_index=False)[[*names, "step"]].mean()
    minute, reach = table["time"].to_numpy("M8[m]").astype(int), (table["step"] / 2).clip(upper=FARTHEST)
    table["date"], away = (minute // DAY).astype("M8[D]"), np.abs(minute % DAY - NOON - 0.5)
    near = table.assign(away=away)[away <= np.maximum(reach, NEAREST)].sort_values("away", kind="stable")
    days = near.groupby(["date", *STATION])[names].first()
    if "rain" in names and rain_hours != 24:
        ends = ((minute - NOON - reach - 1) // DAY + 1).to_numpy(int).astype("M8[D]")
        # Sums over several steps overlap, so each counts for its share.
        rain = table["rain"] * (table["step"] / (60 * rain_hours) if rain_hours else 1)
        sums = table.assign(date=ends, rain=rain, step=table["step"] * rain.notna()).groupby(["date", *STATION])
        sums = sums[["rain", "step"]].sum()
        days = days.drop(columns="rain").join(
            sums["rain"][sums["step"] >= 60 * RAIN_HOURS_NEEDED].round(6), how="outer"
        )
    return days.dropna(how="all").reset_index()
