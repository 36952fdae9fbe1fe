"""Each reading's typical value, for the audit; and refusing a unit that makes it absurd."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.weather.rows import DAYS_A_YEAR, WETTEST_YEAR_MM, WeatherFiles, share_in_tenths
from firemap.weather.variables import READINGS, weather_variable

FEWEST_VALUES = 100
CALMEST_MEAN_KMH = 7
WINDIEST_MEAN_KMH = 38
WET_YEAR_MM = 4000
COLDEST_UPPER_QUARTILE_C = 4
LIGHTEST_DOWNPOUR_MM = 4
FEWEST_WET_DAYS = 30
PHRASES = {"temp": "{:.1f} °C", "rh": "{:.0f}% humidity", "wind": "a wind of {:.1f} km/h"}


def note_typical(rows: pd.DataFrame, audit: Audit) -> None:
    """`rows` are those of the training seasons."""
    means = rows[[name for name in READINGS if name in rows]].mean().dropna()
    at_noon = [PHRASES[name].format(mean) for name, mean in means.items() if name in PHRASES]
    parts = []
    if at_noon:
        parts.append(f"{', '.join(at_noon)} at noon")
    if "rain" in means:
        yearly_mm = DAYS_A_YEAR * means["rain"]
        parts.append(f"{means['rain']:.1f} mm of rain a day, at which rate a year has {yearly_mm:,.0f} mm")
    if parts:
        audit.notes.append(f"The training seasons' mean weather: {'; '.join(parts)}.")


def refuse_absurd(found: WeatherFiles, source: str, audit: Audit) -> None:
    """For a study's own files, which have no record to be compared with."""
    readings = {name: found.rows[name].dropna().to_numpy() for name in READINGS if name in found.rows}
    readings = {name: values for name, values in readings.items() if len(values) >= FEWEST_VALUES}
    is_fahrenheit = any(units.get("temp") == "degF" for units in found.units.values())

    if "rain" in readings:
        _refuse_deluge(readings["rain"], source)
    if "temp" in readings and is_fahrenheit:
        _refuse_celsius_read_as_fahrenheit(readings["temp"], source)
    if "wind" in readings:
        _refuse_no_wind(readings["wind"], source)
    if "wind" in readings and "wind" in found.assumed:
        _refuse_wind_unlike_kmh(readings["wind"], source)
    if "rain" in readings and "rain" in found.assumed:
        _refuse_rain_unlike_mm(readings["rain"], source)

    assumed = [weather_variable(name) for name in READINGS if name in found.assumed]
    if assumed:
        listed = ", ".join(f"{variable.label.lower()} in {variable.unit}" for variable in assumed)
        audit.notes.append(f"The weather names no unit for these, and its values fit the standard one: {listed}.")


def _refuse_deluge(rain: np.ndarray, source: str) -> None:
    yearly_mm = DAYS_A_YEAR * rain.mean()
    if yearly_mm > WETTEST_YEAR_MM:
        raise InputError(
            f"as it is read, its rain comes to {yearly_mm:,.0f} mm a year.",
            file=source,
            setting="weather.units.rain",
            remedy="Set weather.units.rain to its unit, and weather.rain_hours to the hours that one value covers.",
        )


def _refuse_celsius_read_as_fahrenheit(temp: np.ndarray, source: str) -> None:
    if np.quantile(temp, 0.75) < COLDEST_UPPER_QUARTILE_C:
        raise InputError(
            f"read as °F, its temperatures average {temp.mean():.0f} °C. They look like °C already.",
            file=source,
            setting="weather.units.temp",
            example="degC",
            remedy='Say so under [weather], as in units = { temp = "degC" }.',
        )


def _refuse_no_wind(wind: np.ndarray, source: str) -> None:
    if not wind.any():
        raise InputError(
            "its wind is 0 throughout.",
            file=source,
            setting="weather.columns.wind",
            action="Check",
            remedy="Name the right column in weather.columns.wind.",
        )


def _refuse_wind_unlike_kmh(wind: np.ndarray, source: str) -> None:
    if wind.mean() < CALMEST_MEAN_KMH and np.ptp(wind) > 0:
        raise InputError(
            f"nothing says what unit its wind is in, and a mean of {wind.mean():.1f} is low for km/h.",
            file=source,
            setting="weather.units.wind",
            example="m/s",
            remedy='Say which it is under [weather], as in units = { wind = "m/s" }.',
        )
    if wind.mean() > WINDIEST_MEAN_KMH:
        raise InputError(
            f"nothing says what unit its wind is in, and a mean of {wind.mean():.0f} is high for km/h.",
            file=source,
            setting="weather.units.wind",
            example="km/h",
            remedy='If it is right, say so under [weather], as in units = { wind = "km/h" }.',
        )


def _refuse_rain_unlike_mm(rain: np.ndarray, source: str) -> None:
    wet_days = rain[rain > 0]
    yearly = DAYS_A_YEAR * rain.mean()
    is_in_whole_numbers = share_in_tenths(wet_days / 10) == 1
    if yearly > WET_YEAR_MM and is_in_whole_numbers:
        raise InputError(
            f"its rain is in whole numbers, and comes to {yearly:,.0f} a year. That looks like tenths of a mm.",
            file=source,
            setting="weather.units.rain",
            example="mm",
            remedy='Divide it by 10, or say under [weather] that units = { rain = "mm" }.',
            file_remedy="Divide it by 10.",
        )
    if len(wet_days) < FEWEST_WET_DAYS:
        return
    downpour = np.quantile(wet_days, 0.99)
    if downpour < LIGHTEST_DOWNPOUR_MM and share_in_tenths(wet_days) < 0.5:
        raise InputError(
            f"nothing says what unit its rain is in, and hardly a day has over {downpour:.2f}. "
            "That looks like inches or metres.",
            file=source,
            setting="weather.units.rain",
            example="in",
            remedy='Say which it is under [weather], as in units = { rain = "in" }.',
        )
