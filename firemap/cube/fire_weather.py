"""What the weather leaves behind: the Canadian FWI System's codes, or else the memory of rain.

Both take a state and return the next one, so that a later day can follow on. Days with no weather are
skipped: the state waits through them.
"""

import warnings

import numpy as np
import xarray as xr

from firemap.names import FIRE_WEATHER

Arrays = dict[str, np.ndarray]

START_UP = {"ffmc": 85.0, "dmc": 6.0, "dc": 15.0}
RAIN_HALF_LIFE_DAYS = {"recent_rain": 2, "long_rain": 14}


def fire_weather(readings: Arrays, dates: np.ndarray, lat: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """FFMC, DMC, DC, ISI, BUI and FWI from days x cells of noon readings (Van Wagner and Pickett 1985)."""
    with warnings.catch_warnings(action="ignore"):  # one of its imports warns that matplotlib is absent
        from xclim.compute.fire import fire_weather_ufunc

    state = {code: state.get(code, np.full(len(lat), start)) for code, start in START_UP.items()}
    codes = {name: np.full((len(dates), len(lat)), np.nan) for name in FIRE_WEATHER}
    # xclim takes missing rain for none, and one missing temperature blanks every later code.
    usable = ~np.any([np.isnan(field).any(axis=1) for field in readings.values()], axis=0)
    if not usable.any():
        return codes, state

    def daily(name: str) -> xr.DataArray:
        return xr.DataArray(readings[name][usable], dims=("time", "cell"), coords={"time": dates[usable]})

    with np.errstate(divide="ignore", invalid="ignore"):
        computed = fire_weather_ufunc(
            tas=daily("temp"),
            pr=daily("rain"),
            hurs=daily("rh"),
            sfcWind=daily("wind"),
            lat=xr.DataArray(lat, dims="cell"),
            ffmc0=xr.DataArray(state["ffmc"], dims="cell"),
            dmc0=xr.DataArray(state["dmc"], dims="cell"),
            dc0=xr.DataArray(state["dc"], dims="cell"),
            indexes=["FWI"],
        )
    for name, field in codes.items():
        field[usable] = computed[name.upper()].transpose("time", "cell").to_numpy()
    return codes, {code: codes[code][np.flatnonzero(usable)[-1]] for code in START_UP}


def rain_memory(rain: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """Exponentially weighted mean daily rain, up to and including each day."""
    memories, after = {}, {}
    for name, half_life in RAIN_HALF_LIFE_DAYS.items():
        keep = 0.5 ** (1 / half_life)
        # Dividing by the weight so far stops a season's first days from looking like a drought.
        total, weight = state.get(name, np.zeros((2, rain.shape[1])))
        memories[name] = np.full(rain.shape, np.nan)
        for day in np.flatnonzero(~np.isnan(rain).any(axis=1)):
            total, weight = keep * total + rain[day], keep * weight + 1
            memories[name][day] = total / weight
        after[name] = np.array([total, weight])
    return memories, after
