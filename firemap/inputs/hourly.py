"""From readings through the day to those of local noon, and the rain of the 24 hours before."""

import numpy as np
import pandas as pd

STATION = ["lat", "lon", "station"]
NOON, DAY = 720, 1440  # in minutes
NEAREST, FARTHEST = 90, 180  # from noon: a reading may always be the first, and never more than the second
RAIN_HOURS_NEEDED, MOST_RAIN = 20, 750


def steps(table: pd.DataFrame) -> pd.Series:
    """For each row, the usual minutes between its station's readings. `table` has their standard `time`."""
    station = table.groupby(STATION, dropna=False).ngroup()
    times = pd.DataFrame({"station": station, "time": table["time"]}).dropna().drop_duplicates().sort_values("time")
    gaps = times.groupby("station")["time"].diff().dt.total_seconds() / 60
    return station.map(gaps.groupby(times["station"]).median()).fillna(DAY)


def is_running_total(before: np.ndarray, after: np.ndarray) -> bool:
    """From successive values of rain. An hour's rain often falls from that of the hour before; a total hardly does."""
    wet = (before > 0) & ~np.isnan(after)
    return bool(wet.sum() >= 24 and (after > before)[wet].any() and (after < before - 0.01)[wet].mean() < 0.1)


def rises(before: np.ndarray, after: np.ndarray) -> np.ndarray:
    """Of a total that starts again from 0 now and then."""
    return np.where(after < before / 2, after, np.maximum(after - before, 0))


def at_noon(table: pd.DataFrame, names: list[str], rain_hours: int | None) -> pd.DataFrame:
    """A row per station and day. A row's rain fell in the last `rain_hours`, or else since the row before."""
    table = table.assign(step=steps(table)).groupby([*STATION, "time"], as_index=False)[[*names, "step"]].mean()
    by_station = table.groupby(STATION)
    gaps = (by_station["time"].diff().dt.total_seconds() / 60).groupby(
        [by_station.ngroup(), table["time"].dt.normalize()]
    )
    # A station may change its step, but a long wait is missing rows.
    table["step"] = (own := gaps.transform("median")).where(own <= FARTHEST, table["step"])
    if "rain" in names and not rain_hours:
        pair = by_station["rain"].shift().to_numpy(), table["rain"].to_numpy()
        table["rain"] = rises(*pair) if is_running_total(*pair) else table["rain"]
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
            sums["rain"][(sums["step"] >= 60 * RAIN_HOURS_NEEDED) & (sums["rain"] <= MOST_RAIN)].round(6), how="outer"
        )
    return days.dropna(how="all").reset_index()
