"""What the weather leaves behind: the Canadian FWI System's codes, or else the memory of rain.

Both take a state and return the next one, so that a later day can follow on. Days with no weather are
skipped: the state waits through them.
"""

import warnings
from types import ModuleType

import numpy as np
import xarray as xr

from firemap.study.weather import StartCodes
from firemap.weather.variables import FIRE_WEATHER, MOISTURE_CODES, READINGS

Arrays = dict[str, np.ndarray]

START_UP: dict[str, float] = StartCodes().model_dump()
LONGEST_MEMORY_DAYS = 53  # the Drought Code's time lag
RAIN_HALF_LIFE_DAYS = {"recent_rain": 2, "long_rain": 14}
# Lawson and Armitage (2008), table 9: for codes that stop before freeze-up, on moderately drained sites.
CARRY_OVER_FRACTION = 0.75
WETTING_EFFICIENCY = 0.75


def xclim_fire() -> ModuleType:
    with warnings.catch_warnings(action="ignore"):  # one of its imports warns that matplotlib is absent
        from xclim.compute import fire

    return fire


def start_up_codes(places: int) -> Arrays:
    return {code: np.full(places, start) for code, start in START_UP.items()}


def fire_weather(readings: Arrays, dates: np.ndarray, lat: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """FFMC, DMC, DC, ISI, BUI and FWI from days x cells of noon readings (Van Wagner and Pickett 1985).

    The readings are in °C, %, km/h and mm. `state` has the moisture codes of the day before, if they are known.
    """
    state = start_up_codes(len(lat)) | {code: state[code] for code in MOISTURE_CODES if code in state}
    codes = {name: np.full((len(dates), len(lat)), np.nan) for name in FIRE_WEATHER}
    # xclim takes missing rain for none, and one missing temperature blanks every later code.
    usable = ~np.any([np.isnan(readings[name]).any(axis=1) for name in READINGS], axis=0)
    if not usable.any():
        return codes, state

    def daily(name: str) -> xr.DataArray:
        return xr.DataArray(readings[name][usable], dims=("time", "cell"), coords={"time": dates[usable]})

    with np.errstate(divide="ignore", invalid="ignore"):
        computed = xclim_fire().fire_weather_ufunc(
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
    last_day = np.flatnonzero(usable)[-1]
    return codes, {code: codes[code][last_day] for code in MOISTURE_CODES}


def with_indices(codes: Arrays, wind: np.ndarray) -> Arrays:
    """The three moisture codes, with the ISI, BUI and FWI that follow from them."""
    fire = xclim_fire()
    with np.errstate(divide="ignore", invalid="ignore"):
        isi = fire.initial_spread_index(wind, codes["ffmc"])
        bui = fire.build_up_index(codes["dmc"], codes["dc"])
        return codes | {"isi": isi, "bui": bui, "fwi": fire.fire_weather_index(isi, bui)}


def overwintered(last_dc: np.ndarray, winter_rain_mm: np.ndarray) -> Arrays:
    """The codes that follow a winter (Lawson and Armitage 2008, equations 2 to 4).

    Only the Drought Code remembers the season before.
    """
    dc = xclim_fire().overwintering_drought_code(
        xr.DataArray(last_dc, attrs={"units": ""}),
        xr.DataArray(winter_rain_mm, attrs={"units": "mm"}),
        CARRY_OVER_FRACTION,
        WETTING_EFFICIENCY,
        START_UP["dc"],
    )
    return start_up_codes(len(last_dc)) | {"dc": dc.to_numpy()}


def rain_memory(rain: np.ndarray, state: Arrays) -> tuple[Arrays, Arrays]:
    """Exponentially weighted mean daily rain, up to and including each day.

    >>> memories, _ = rain_memory(np.array([[6.0], [0], [0]]), {})
    >>> memories["recent_rain"].ravel().round(2).tolist()
    [6.0, 2.49, 1.36]
    """
    memories = {}
    state_after = {}
    for name, half_life in RAIN_HALF_LIFE_DAYS.items():
        share_kept = 0.5 ** (1 / half_life)
        # Dividing by the weight so far stops a season's first days from looking like a drought.
        total, weight = state.get(name, np.zeros((2, rain.shape[1])))
        memories[name] = np.full(rain.shape, np.nan)
        for day in np.flatnonzero(~np.isnan(rain).any(axis=1)):
            total = share_kept * total + rain[day]
            weight = share_kept * weight + 1
            memories[name][day] = total / weight
        state_after[name] = np.array([total, weight])
    return memories, state_after
