"""Each reading's typical value, for the audit; and refusing a unit that makes it absurd."""

import numpy as np
import pandas as pd

from firemap.errors import InputError
from firemap.inputs.audit import Audit
from firemap.inputs.weather.rows import WETTEST_YEAR_MM, WeatherFiles, share_in_tenths
from firemap.weather.variables import READINGS, weather_variable

FEWEST_VALUES = 100
CALMEST_MEAN_KMH = 7
WINDIEST_MEAN_KMH = 38
WET_YEAR_MM = 4000
COLDEST_UPPER_QUARTILE_C = 4
LIGHTEST_DOWNPOUR_MM = 4


def note_typical(rows: pd.DataFrame, audit: Audit) -> None:
    """`rows` are those of the training seasons."""
    means = rows[[name for name in READINGS if name in rows]].mean().dropna()
    forms = {"temp": "{:.1f} °C", "rh": "{:.0f}% humidity", "wind": "a wind of {:.1f} km/h"}
    at_noon = [forms[name].format(mean) for name, mean in means.items() if name in forms]
    parts = [f"{', '.join(at_noon)} at noon"] if at_noon else []
    if "rain" in means:
        parts.append(f"{means['rain']:.1f} mm of rain a day, at which rate a year has {365 * means['rain']:,.0f} mm")
    if parts:
        audit.notes.append(f"The training seasons' mean weather: {'; '.join(parts)}.")


def refuse_absurd(found: WeatherFiles, source: str, audit: Audit) -> None:
    """For a study's own files, which have no record to be compared with."""
    rows = found.rows
    values = {name: rows[name].dropna().to_numpy() for name in READINGS if name in rows}
    values = {name: known for name, known in values.items() if len(known) >= FEWEST_VALUES}
    if "rain" in values and 365 * values["rain"].mean() > WETTEST_YEAR_MM:
        raise InputError(
            f"as it is read, its rain comes to {365 * values['rain'].mean():,.0f} mm a year.",
            file=source,
            setting="weather.units.rain",
            remedy="Set weather.units.rain to its unit, and weather.rain_hours to the hours that one value covers.",
        )
    is_fahrenheit = any(units.get("temp") == "degF" for units in found.units.values())
    if is_fahrenheit and "temp" in values and np.quantile(values["temp"], 0.75) < COLDEST_UPPER_QUARTILE_C:
        raise InputError(
            f"read as °F, its temperatures average {values['temp'].mean():.0f} °C. They look like °C already.",
            file=source,
            setting="weather.units.temp",
            example="degC",
            remedy='Say so under [weather], as in units = { temp = "degC" }.',
        )
    if "wind" in found.assumed & values.keys() and values["wind"].mean() < CALMEST_MEAN_KMH and np.ptp(values["wind"]):
        raise InputError(
            f"nothing says what unit its wind is in, and a mean of {values['wind'].mean():.1f} is low for km/h.",
            file=source,
            setting="weather.units.wind",
            example="m/s",
            remedy='Say which it is under [weather], as in units = { wind = "m/s" }.',
        )
    if "wind" in values and not values["wind"].any():
        raise InputError(
            "its wind is 0 throughout.",
            file=source,
            setting="weather.columns.wind",
            action="Check",
            remedy="Name the right column in weather.columns.wind.",
        )
    if "wind" in found.assumed & values.keys() and values["wind"].mean() > WINDIEST_MEAN_KMH:
        raise InputError(
            f"nothing says what unit its wind is in, and a mean of {values['wind'].mean():.0f} is high for km/h.",
            file=source,
            setting="weather.units.wind",
            example="km/h",
            remedy='If it is right, say so under [weather], as in units = { wind = "km/h" }.',
        )
    if "rain" in found.assumed & values.keys():
        wet = values["rain"][values["rain"] > 0]
        if 365 * values["rain"].mean() > WET_YEAR_MM and share_in_tenths(wet / 10) == 1:
            raise InputError(
                f"its rain is in whole numbers, and comes to {365 * values['rain'].mean():,.0f} a year. That looks "
                "like tenths of a mm.",
                file=source,
                setting="weather.units.rain",
                example="mm",
                remedy='Divide it by 10, or say under [weather] that units = { rain = "mm" }.',
                file_remedy="Divide it by 10.",
            )
        if len(wet) >= 30 and np.quantile(wet, 0.99) < LIGHTEST_DOWNPOUR_MM and share_in_tenths(wet) < 0.5:
            raise InputError(
                f"nothing says what unit its rain is in, and hardly a day has over {np.quantile(wet, 0.99):.2f}. "
                "That looks like inches or metres.",
                file=source,
                setting="weather.units.rain",
                example="in",
                remedy='Say which it is under [weather], as in units = { rain = "in" }.',
            )
    assumed = [weather_variable(name) for name in READINGS if name in found.assumed]
    if assumed:
        listed = ", ".join(f"{variable.label.lower()} in {variable.unit}" for variable in assumed)
        audit.notes.append(f"The weather names no unit for these, and its values fit the standard one: {listed}.")
